//! The wrapper gate, as far as stock zsh can show it: the scripts here call the wrapper as a patched
//! zsh would. `patched_zsh` has the real thing.

use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use pretty_assertions::assert_eq;
use rustix::process::Signal;
use serde_json::json;

use crate::host::{Host, User, install, wait_until};
use crate::run::{ID, approve, deny, deny_only, error_code, file_of, for_session};

/// Passes the sidecar's check, and is stock zsh otherwise.
const FAKE_ZSH: &str = "#!/bin/sh\ncase $2 in /dev/null/*) exec $EXEC_WRAPPER $2;; esac\nexec zsh \"$@\"\n";

/// Runs `test` against a sidecar whose zsh is the script `shell`.
pub fn with_shell(shell: &str, test: impl FnOnce(&mut Host)) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("zsh");
    install(&path, shell);
    test(&mut Host::new(User::Current, &["--gate", "wrapper", "--zsh-path", path.to_str().unwrap()]));
}

/// The gate's folders, each with its socket.
pub fn gate_folders(host: &Host) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(host.folder()).unwrap().map(|entry| entry.unwrap().path());
    entries.filter(|path| path.file_name().unwrap().to_string_lossy().starts_with("zsh-sidecar-")).collect()
}

#[test]
fn a_zsh_that_ignores_the_wrapper_is_refused() {
    let (status, message) = Host::new(User::Current, &["--gate", "wrapper"]).exit();
    assert_eq!(status, Some(2));
    assert!(message.contains("ignores EXEC_WRAPPER"), "{message}");
}

#[test]
fn a_command_that_is_not_that_zsh_is_refused() {
    with_shell(FAKE_ZSH, |host| {
        for shell in ["sh", &file_of("zsh")] {
            assert_eq!(
                error_code(&host.try_start("", json!({"command": [shell, "-c", "touch ran"]}))),
                -32000
            );
        }
        assert!(!host.has("ran"));
    });
}

#[test]
fn the_wrapper_runs_what_is_approved_and_nothing_else() {
    with_shell(FAKE_ZSH, |host| {
        let script =
            r"$EXEC_WRAPPER /usr/bin/printf name %s $'\xff' | od -An -tx1; $EXEC_WRAPPER =touch touch ran";
        let run = host.run(script, deny_only("touch"));
        assert_eq!((run.programs(), run.stdout.as_str()), (vec!["printf", "touch"], " ff\n"));
        assert_eq!(
            (&run.asked[0]["command"], &run.asked[0]["cwd"]),
            (&json!(["name", "%s", r"\xff"]), &json!(host.folder()))
        );
        assert_eq!(
            (run.code(), run.stderr.as_str(), host.has("ran")),
            (126, "zsh: touch: permission denied\n", false)
        );
    });
}

#[test]
fn an_approval_covers_the_same_environment_and_the_same_file() {
    with_shell(FAKE_ZSH, |host| {
        let script = r"$EXEC_WRAPPER $'./\xff' tool";
        let write = |host: &mut Host, text: &str| {
            host.run(&format!(r"print '#!/bin/sh\n{text}' > $'\xff'; chmod +x $'\xff'"), deny);
        };
        write(host, "echo one");
        let first = host.run(&format!("{script}; {script}"), for_session);
        assert_eq!((first.asked.len(), first.stdout.as_str()), (1, "one\none\n"));
        assert_eq!(first.asked[0]["details"], json!({"interpreter": [file_of("sh")]}));

        let with_variable = host.run(&format!("A=1 {script}"), deny);
        assert_eq!(with_variable.asked[0]["details"]["environment"], json!([{"name": "A", "value": "1"}]));
        write(host, "echo two");
        let rewritten = host.run(script, deny);
        assert_eq!(rewritten.asked[0]["details"]["changed"], json!([host.path(r"\xff")]));
    });
}

#[test]
fn a_missing_candidate_is_not_asked_about_and_the_search_goes_on() {
    with_shell(FAKE_ZSH, |host| {
        let missing = host.run("$EXEC_WRAPPER /bin/missing missing", approve);
        assert_eq!((missing.asked.len(), missing.code()), (0, 127));
        let later = host.run("$EXEC_WRAPPER /missing/basename basename a", approve);
        assert_eq!((&later.asked[0]["program"], later.stdout.as_str()), (&json!(file_of("basename")), "a\n"));
    });
}

#[test]
fn an_origin_is_passed_on_and_exempts_nothing() {
    with_shell(FAKE_ZSH, |host| {
        let script = "for n in 0 1 2 3 4; CODEX_ZSH_SIDECAR_WRAPPER_ORIGIN=$n $EXEC_WRAPPER =touch zsh ran";
        let run = host.run_with(script, json!({"trustStartupFiles": true}), deny);
        let origins: Vec<_> = run.asked.iter().map(|question| &question["origin"]).collect();
        assert_eq!(
            json!(origins),
            json!(["user_command", "login_startup", "rc_startup", "subcommand", null])
        );
        assert!(!host.has("ran"));
    });
}

#[test]
fn the_socket_is_private_and_the_environment_has_no_say_in_it() {
    with_shell(FAKE_ZSH, |host| {
        host.write("precious", "kept");
        let precious = host.path("precious");
        let env = json!({"EXEC_WRAPPER": precious, "TMPDIR": precious, "CODEX_ZSH_SIDECAR_WRAPPER_SOCKET": precious});
        host.start_with("$EXEC_WRAPPER /bin/true true", json!({"env": env}));
        let question = host.question();
        let [folder] = &gate_folders(host)[..] else { panic!("not one folder") };
        assert_eq!(folder.metadata().unwrap().permissions().mode() & 0o777, 0o700);

        host.answer(&question, "approved");
        assert_eq!((host.finish(ID, deny).code(), gate_folders(host)), (0, vec![]));
        assert_eq!(std::fs::read_to_string(precious).unwrap(), "kept");
    });
}

#[test]
fn no_socket_is_left_however_the_session_ends() {
    let endings: [fn(&mut Host); 3] = [
        |host| (host.input, host.output) = (None, None),
        |host| host.send(json!({"id": 1, "result": "rubbish"})),
        |host| host.signal(Signal::KILL),
    ];
    for end in endings {
        with_shell(FAKE_ZSH, |host| {
            host.start("$EXEC_WRAPPER =touch touch ran; sleep 100");
            assert_eq!((&host.question()["id"], gate_folders(host).len()), (&json!(1), 1));
            end(host);
            host.exit();
            wait_until("all is gone", || host.processes() == 0);
            assert_eq!((gate_folders(host), host.has("ran")), (vec![], false));
        });
    }
}

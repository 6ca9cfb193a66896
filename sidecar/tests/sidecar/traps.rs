//! The places where a seccomp gate goes wrong if it is written the obvious way.

use pretty_assertions::assert_eq;
use serde_json::json;

use crate::host::{Host, SIDECAR, User, each_user, install, wait_until};
use crate::run::{ID, approve, deny, deny_only, file_name, file_of};

#[test]
fn a_denial_is_status_126_and_no_retry_through_sh() {
    each_user(|host| {
        install(&host.path("script"), "#!/bin/sh\necho > ran\n");
        let run = host.run("./script", deny_only("script"));
        assert_eq!((run.programs(), run.code(), host.has("ran")), (vec!["script"], 126, false));
        assert_eq!(run.stderr, "zsh:1: permission denied: ./script\n");
    });
}

#[test]
fn a_denial_covers_the_rest_of_the_path() {
    each_user(|host| {
        for folder in ["one", "two"] {
            install(&host.path(folder).join("tool"), "#!/bin/sh\necho > ran\n");
        }
        for launcher in ["", "env", "sh -c"] {
            let run = host.run(&format!("path=(~/one ~/two $path); {launcher} tool"), deny_only("tool"));
            assert_eq!(run.programs().into_iter().filter(|&name| name == "tool").count(), 1, "{run:?}");
            assert!(!host.has("ran"));
        }
    });
}

#[test]
fn a_script_with_no_hash_bang_is_one_question() {
    each_user(|host| {
        install(&host.path("bin/plain"), "echo \"$1\"; basename b\n");
        for script in ["bin/plain a", "path=(~/bin $path); plain a", "cd bin; path=(. $path); plain a"] {
            let run = host.run(script, approve);
            assert_eq!(
                (run.programs(), run.stdout.as_str()),
                (vec!["plain", "basename"], "a\nb\n"),
                "{script}"
            );
        }
        assert_eq!(host.run("env bin/plain a", approve).programs(), ["env", "plain", "basename"]);
    });
}

#[test]
fn a_process_that_became_one_program_is_asked_about_the_next() {
    each_user(|host| {
        assert_eq!(host.run("env env basename a", approve).programs(), ["env", "env", "basename"]);

        install(&host.path("again"), "#!/bin/sh\n[ -e once ] && exit; echo > once; exec \"$0\"\n");
        assert_eq!(host.run("./again", approve).programs(), ["again", "again"]);
    });
}

#[test]
fn what_cannot_run_gets_its_error_and_no_question() {
    each_user(|host| {
        host.write("data", "");
        std::os::unix::fs::symlink("loop", host.path("loop")).unwrap();
        let cases = [
            ("no-such-program", "command not found"),
            ("./missing", "no such file or directory"),
            ("./data", "permission denied"),
            ("/usr", "permission denied"),
            ("./data/x", "not a directory"),
            ("/bin/true/", "not a directory"),
            ("./loop", "too many levels of symbolic links"),
        ];
        for (script, message) in cases {
            let run = host.run(script, approve);
            assert!(run.asked.is_empty() && run.stderr.contains(message), "{script}: {run:?}");
        }
        let run = host.run("path=(. /missing $path); unsetopt hash_cmds; basename a", approve);
        assert_eq!((run.programs(), run.stdout.as_str()), (vec!["basename"], "a\n"));
    });
}

#[test]
fn paths_are_resolved_in_the_callers_root() {
    each_user(|host| {
        host.build_launcher();
        install(&host.path("jail/inner"), "");
        std::os::unix::fs::symlink("/../../inner", host.path("jail/link")).unwrap();
        let run = host.run("./launch chroot /link a", deny_only("inner"));
        // A system may keep ordinary users from having a root of their own.
        if host.is_root || run.asked.len() > 1 {
            assert_eq!(run.asked[1]["program"], json!(host.path("jail/inner")));
        }
        assert!(["EACCES\n", "EPERM\n"].contains(&run.stdout.as_str()), "{run:?}");
    });
}

#[test]
fn a_signal_does_not_break_off_an_exec_that_waits() {
    each_user(|host| {
        host.start_with(
            "exec 3<&0; { read <&3; print > done } & print $! > job; exec basename a",
            json!({"stdin": true}),
        );
        let question = host.question();
        let job = std::fs::read_to_string(host.path("job")).unwrap().trim().parse().unwrap();
        host.send_input("\n", false);
        let is_zombie = || procfs::process::Process::new(job).unwrap().stat().unwrap().state == 'Z';
        wait_until("the shell has had its SIGCHLD", is_zombie);

        host.answer(&question, "approved");
        let run = host.finish(ID, deny);
        assert_eq!((run.asked.len(), run.stdout.as_str(), run.code()), (0, "a\n", 0));
    });
}

#[test]
fn an_answer_for_a_killed_caller_goes_to_nobody_else() {
    each_user(|host| {
        host.start_with("touch first & read; kill -9 $!; wait; touch second", json!({"stdin": true}));
        let stale = host.question();
        host.send_input("\n", false);
        let current = host.question();
        host.answer(&stale, "approved");
        host.answer(&current, "denied");
        assert_eq!(
            (host.finish(ID, deny).code(), host.has("first"), host.has("second")),
            (126, false, false)
        );
    });
}

#[test]
fn a_caller_whose_memory_cannot_be_read_is_denied() {
    let mut host = Host::ordinary();
    host.build_launcher();
    for (way, errno) in [("unreadable", "EACCES\n"), ("bad-pointer", "EACCES\n"), ("too-long", "E2BIG\n")] {
        let run = host.run(&format!("./launch {way} =touch ran"), approve);
        assert_eq!(
            (run.programs(), run.stdout.as_str(), host.has("ran")),
            (vec!["launch"], errno, false),
            "{way}"
        );
    }
    let run = host.run("./launch no-argv =touch ran", deny_only("touch"));
    assert_eq!((&run.asked[1]["command"], &run.asked[1]["program"]), (&json!([]), &json!(file_of("touch"))));
}

#[test]
fn a_job_that_still_asks_when_the_shell_exits_is_killed() {
    each_user(|host| {
        host.start_with("setsid -f touch ran; read", json!({"stdin": true}));
        let setsid = host.question();
        host.answer(&setsid, "approved");
        let touch = host.question();
        assert_eq!(file_name(&touch["params"]), "touch");

        host.send_input("\n", false);
        assert_eq!((host.finish(ID, approve).code(), host.processes()), (0, 0));
        host.answer(&touch, "approved");
        assert_eq!((host.run("true", deny).code(), host.has("ran")), (0, false));
    });
}

#[test]
fn only_an_ordinary_user_gives_up_new_privileges() {
    each_user(|host| {
        const CAP_SYS_ADMIN: u64 = 1 << 21;
        let own = procfs::process::Process::myself().unwrap().status().unwrap();
        let keeps_them = host.is_root && own.capeff & CAP_SYS_ADMIN != 0 && own.nonewprivs == Some(0);
        let status = host.run("grep NoNewPrivs /proc/self/status", approve).stdout;
        assert_eq!(status, format!("NoNewPrivs:\t{}\n", u8::from(!keeps_them)));
    });
}

#[test]
fn a_sidecar_under_a_sidecar_refuses_to_run() {
    let run = Host::new(User::Current, &[]).run_with("", json!({"command": [SIDECAR]}), approve);
    assert!(run.code() == 2 && run.stderr.contains("those do not nest"), "{run:?}");
}

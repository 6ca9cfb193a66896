//! A denied program never runs, however it is started.

use pretty_assertions::assert_eq;
use serde_json::json;

use crate::host::{Host, each_user, install};
use crate::run::{ID, approve, deny, deny_only, file_name, file_of};

/// Checks that `script` does start `touch ran`, and that it cannot once that is denied.
fn assert_gated(host: &mut Host, script: &str) {
    let run = host.run(script, approve);
    assert!(host.has("ran"), "{script} starts nothing: {run:?}");
    std::fs::remove_file(host.path("ran")).unwrap();

    let run = host.run(script, deny_only("touch"));
    assert!(run.programs().contains(&"touch") && !host.has("ran"), "{script}: {run:?}");
}

#[test]
fn not_through_the_shell_or_other_programs() {
    each_user(|host| {
        install(&host.path("script"), "#!/bin/sh\ntouch ran\n");
        let scripts = [
            "touch ran",
            "exec touch ran",
            "command touch ran",
            "eval '=touch ran'",
            ": $(touch ran)",
            "read < <(touch ran; print)",
            ": | touch ran",
            "touch ran & wait",
            "coproc touch ran; wait",
            "trap 'touch ran' EXIT",
            ": *(e:'touch ran':)",
            "READNULLCMD=./script; < script",
            "zsh -fc 'touch ran'",
            "ARGV0=zsh touch -m ran",
            "ARGV0=zsh sh -c 'touch ran'",
            "CODEX_ZSH_SIDECAR_WRAPPER_ORIGIN=1 touch ran",
            "unset EXEC_WRAPPER LD_PRELOAD; touch ran",
            "env -i touch ran",
            r#"sh -c 'bash -c "zsh -fc \"touch ran\""'"#,
            "./script",
            "print ran | xargs touch",
            "find . -maxdepth 0 -exec touch ran ';'",
            r#"awk 'BEGIN { system("touch ran") }'"#,
            "nohup touch ran",
            "setsid -w touch ran",
            "setsid -f sh -c 'touch ran' | cat",
            "setopt monitor; (touch ran &) | cat",
        ];
        scripts.into_iter().for_each(|script| assert_gated(host, script));
    });
}

#[test]
fn not_through_a_path_that_means_another_file_to_the_sidecar() {
    each_user(|host| {
        let touch = file_of("touch");
        for path in ["/dev/fd/7", "/proc/self/fd/7", "/proc/thread-self/fd/7", "/proc/net/../fd/7"] {
            assert_gated(host, &format!("exec 7< {touch}; ARGV0=touch {path} ran"));
        }
        std::os::unix::fs::symlink("/proc/self/cwd/touch", host.path("link")).unwrap();
        assert_gated(host, &format!("cd {touch}(:h); ARGV0=touch ~/link ~/ran"));
        assert_eq!(host.run("/proc/self/exe -fc true", deny).asked[0]["program"], file_of("zsh"));
    });
}

#[test]
fn not_through_a_static_program_with_its_own_system_calls() {
    each_user(|host| {
        host.build_launcher();
        for way in ["execve", "system", "spawn", "thread", "execveat", "empty-path"] {
            assert_gated(host, &format!("./launch {way} =touch ran"));
        }
        let run = host.run("./launch memfd =touch ran", deny_only("memfd:copy (deleted)"));
        assert_eq!((run.stdout.as_str(), host.has("ran")), ("EACCES\n", false));
    });
}

/// The filter sees an x32 call even where the kernel would refuse it afterwards.
#[cfg(target_arch = "x86_64")]
#[test]
fn not_through_the_32_bit_system_calls() {
    each_user(|host| {
        host.build_launcher();
        for way in ["i386", "i386-execveat", "i386-decoy", "x32", "x32-execveat"] {
            let run = host.run(&format!("./launch {way} {} ran", file_of("touch")), deny_only("touch"));
            assert_eq!((run.programs(), run.stdout.as_str()), (vec!["launch", "touch"], "EACCES\n"), "{way}");
            assert_eq!(run.asked[1]["command"], json!([file_of("touch"), "ran"]));
        }
        assert!(!host.has("ran"));
    });
}

#[test]
fn not_under_another_top_level_shell() {
    each_user(|host| {
        for shell in ["sh", "bash"] {
            let run = host.run_with("", json!({"command": [shell, "-c", "touch ran"]}), deny);
            assert_eq!((run.programs(), run.code(), host.has("ran")), (vec!["touch"], 126, false));
        }
    });
}

#[test]
fn not_by_moving_a_link_while_the_host_decides() {
    each_user(|host| {
        let link = host.path("link");
        std::os::unix::fs::symlink(file_of("basename"), &link).unwrap();
        host.start("./link ran");
        let question = host.question();
        assert_eq!(file_name(&question["params"]), "basename");

        std::fs::remove_file(&link).unwrap();
        std::os::unix::fs::symlink(file_of("touch"), &link).unwrap();
        host.answer(&question, "approved");
        assert_eq!((host.finish(ID, approve).code(), host.has("ran")), (126, false));
    });
}

#[test]
fn not_by_answering_for_the_host() {
    let mut host = Host::ordinary();
    let script = format!("print forged >> /proc/{}/fd/0", host.pid());
    assert!(host.run(&script, deny).stderr.contains("permission denied"));
    let owner =
        std::os::unix::fs::MetadataExt::uid(&std::fs::metadata(format!("/proc/{}/fd", host.pid())).unwrap());
    assert_eq!(owner, 0, "the sidecar's files are open to its own user");
}

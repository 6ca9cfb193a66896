//! An approved program always starts, and tracing it for that purpose takes nothing from it.

use pretty_assertions::assert_eq;
use serde_json::json;

use crate::host::{Host, each_user, install};
use crate::run::{ID, approve, deny, deny_only};

/// The subshell handles `SIGCHLD`, and its jobs end just as it calls exec.
fn assert_none_is_lost(host: &mut Host, rounds: usize) {
    let script = format!("repeat {rounds} {{ (/bin/true & /bin/true & exec /bin/true) || print lost }}");
    let run = host.run(&script, approve);
    assert_eq!((run.stdout.lines().count(), run.stderr.as_str()), (0, ""), "lost of {rounds}");
}

#[test]
fn no_start_is_lost_to_a_signal() {
    each_user(|host| assert_none_is_lost(host, 250));
}

/// `STARTS=20000 scripts/test-sidecar many_starts` is the full measurement.
#[cfg(feature = "corpus")]
#[test]
fn none_of_many_starts_is_lost() {
    let rounds = std::env::var("STARTS").map_or(2000, |starts| starts.parse().unwrap());
    assert_none_is_lost(&mut Host::ordinary(), rounds);
}

#[test]
fn a_storm_of_signals_fails_no_exec_and_leaves_no_signal_blocked() {
    each_user(|host| {
        host.build_launcher();
        let run = host.run("repeat 20 ./launch storm =cat /proc/self/status", approve);
        let masks: Vec<_> = run.stdout.lines().filter(|line| line.starts_with("SigBlk")).collect();
        assert_eq!((masks, run.asked.len()), (vec!["SigBlk:\t0000000000000000"; 20], 40));

        let denied = host.run("repeat 20 ./launch storm =cat /proc/self/status", deny_only("cat"));
        assert_eq!(denied.stdout, "EACCES\n".repeat(20));
    });
}

/// The tracer must recognise what was approved, or it would ask a second time.
#[test]
fn each_way_to_start_a_program_is_one_question() {
    each_user(|host| {
        host.build_launcher();
        install(&host.path("script"), "#!/bin/sh -e\n");
        for way in ["execve", "spawn", "thread", "execveat", "empty-path", "no-argv"] {
            for (path, name) in [("/bin/true", "true"), ("~/script", "script")] {
                let run = host.run(&format!("A=${{(l:99999::x:)}} ./launch {way} {path} a"), approve);
                assert_eq!(run.programs(), ["launch", name], "{way}");
            }
        }
    });
}

#[test]
fn where_the_sidecar_cannot_trace_it_warns_and_still_asks() {
    // A process that strace follows takes no second tracer.
    let mut host = Host::after(r#"exec strace -f -o /dev/null "$0""#);
    let run = host.run("basename a; touch ran", deny_only("touch"));
    assert_eq!((run.stdout.as_str(), run.code(), host.has("ran")), ("a\n", 126, false));
    host.input = None;
    assert!(host.exit().1.contains("warning: cannot trace commands"));
}

#[test]
fn a_fatal_signal_ends_a_program_that_waits_for_approval() {
    each_user(|host| {
        host.start_with("touch ran & read; kill -TERM $!; wait $!", json!({"stdin": true}));
        host.question();
        host.send_input("\n", false);
        assert_eq!((host.finish(ID, deny).code(), host.has("ran")), (143, false));
    });
}

#[test]
fn a_stopped_job_stays_stopped_until_it_is_continued() {
    each_user(|host| {
        let script = "sh -c 'kill -STOP $$; echo second' &
            until [[ $(</proc/$!/stat) == *') '[Tt]' '* ]] { sleep 0.01 }
            sleep 0.3; print first; kill -CONT $!; while kill -0 $! 2> /dev/null; do sleep 0.01; done";
        assert_eq!(host.run(script, approve).stdout, "first\nsecond\n");
    });
}

#[test]
fn strace_works_and_what_it_runs_is_asked_about() {
    each_user(|host| {
        let run = host.run("strace -f -e execve sh -c 'basename a; touch ran'", deny_only("touch"));
        assert_eq!(
            (&run.programs()[2..], run.stdout.as_str()),
            (&["basename", "touch"][..], "a\n"),
            "{run:?}"
        );
        assert!(run.stderr.contains(r#"["basename", "a"]"#) && !host.has("ran"), "{run:?}");

        // There strace knows its child by another id than the sidecar does.
        let run =
            host.run("unshare --user --map-root-user --pid --fork strace -e execve basename a", approve);
        assert!(run.stdout == "a\n" || run.stderr.starts_with("unshare: "), "{run:?}");
    });
}

#[test]
fn gdb_works_and_what_it_runs_is_asked_about() {
    each_user(|host| {
        let script = "gdb -nx -batch -ex 'catch syscall exit_group' -ex run -ex continue --args =touch ran";
        let run = host.run(script, deny_only("touch"));
        assert!(run.programs().contains(&"touch") && !host.has("ran"), "{run:?}");

        let run = host.run(script, approve);
        assert!(run.stdout.contains("call to syscall exit_group") && host.has("ran"), "{run:?}");
        assert!(run.stdout.contains("exited normally"), "{run:?}");
    });
}

/// The leak checker attaches to its own process at exit.
#[test]
fn a_program_with_a_sanitizer_works() {
    each_user(|host| {
        host.write("fine.c", "int main() { return 0; }");
        let run = host.run("cc -fsanitize=leak -o fine fine.c && ./fine", approve);
        assert_eq!((run.code(), run.stderr.as_str()), (0, ""));
    });
}

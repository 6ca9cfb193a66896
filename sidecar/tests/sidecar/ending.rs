//! How commands end: by themselves, by a signal, an interrupt, a timeout or a shutdown.

use pretty_assertions::assert_eq;
use serde_json::json;

use crate::host::each_user;
use crate::run::{ID, approve, deny, error_code};

#[test]
fn a_signal_is_reported_as_one() {
    each_user(|host| {
        assert_eq!(
            host.run("kill -USR1 $$", deny).exit,
            json!({"execId": ID, "exitCode": -1, "signal": "10"})
        );
        assert_eq!(host.run("sh -c 'kill -TERM $$'; print $?", approve).stdout, "143\n");
    });
}

#[test]
fn what_a_command_leaves_running_is_gone_by_its_exit() {
    each_user(|host| {
        host.start_with_strays("read", json!({"stdin": true}));
        host.send_input("\n", false);
        assert_eq!((host.finish(ID, approve).code(), host.processes()), (0, 0));
    });
}

#[test]
fn another_commands_jobs_are_left_alone() {
    each_user(|host| {
        host.start_with(
            "job=$(setsid sh -c 'sleep 100 > /dev/null & echo $!'); print ready; read; kill -0 $job",
            json!({"stdin": true}),
        );
        host.expect_output("ready");
        for script in ["true", "basename a; kill -9 $PPID; sleep 100"] {
            host.start_with(script, json!({"execId": "other"}));
            host.finish("other", approve);
        }
        host.send_input("\n", false);
        assert_eq!(host.finish(ID, approve).code(), 0);
    });
}

#[test]
fn a_job_that_keeps_forking_is_caught() {
    each_user(|host| {
        let hopper = "hop() { (( $1 )) && { hop $(( $1 - 1 )) &! } }; print; hop 400";
        host.run(&format!("read < <(setsid -f zsh -fc '{hopper}')"), approve);
        assert_eq!(host.processes(), 0);
    });
}

#[test]
fn a_command_gains_nothing_by_signalling_its_keeper() {
    each_user(|host| {
        host.start_with_strays("read; kill -KILL $PPID; read", json!({"stdin": true}));
        host.send_input("\n", false);
        assert_eq!((&host.finish(ID, approve).exit["signal"], host.processes()), (&json!("9"), 0));

        host.start("basename a; kill -STOP $PPID; print stopped; sleep 100");
        host.expect_output("stopped");
        host.call("zsh/execInterrupt", json!({"execId": ID}));
        assert_eq!((host.finish(ID, approve).code(), host.processes()), (-1, 0));
    });
}

#[test]
fn an_interrupt_is_sigint() {
    each_user(|host| {
        host.start_with("", json!({"command": ["sleep", "100"]}));
        assert_eq!(host.call("zsh/execInterrupt", json!({"execId": ID}))["result"], json!({}));
        assert_eq!(host.finish(ID, deny).exit, json!({"execId": ID, "exitCode": -1, "signal": "2"}));
        assert_eq!(error_code(&host.call("zsh/execInterrupt", json!({"execId": ID}))), -32002);
    });
}

#[test]
fn an_interrupt_ends_a_command_that_waits_for_approval() {
    each_user(|host| {
        host.start("touch ran");
        host.question();
        host.call("zsh/execInterrupt", json!({"execId": ID}));
        assert_eq!((host.finish(ID, approve).code(), host.has("ran")), (-1, false));
    });
}

#[test]
fn an_interrupt_that_is_ignored_becomes_a_kill() {
    each_user(|host| {
        host.start_with_strays("sleep 100", json!({}));
        host.call("zsh/execInterrupt", json!({"execId": ID}));
        assert_eq!((&host.finish(ID, approve).exit["signal"], host.processes()), (&json!("9"), 0));
    });
}

#[test]
fn a_timeout_kills_and_says_so() {
    each_user(|host| {
        for milliseconds in [0, 100] {
            let run = host.run_with("trap '' TERM; sleep 100", json!({"timeoutMs": milliseconds}), approve);
            assert_eq!(run.exit, json!({"execId": ID, "exitCode": -1, "signal": "9", "timedOut": true}));
        }
        let in_time = host.run_with("true", json!({"timeoutMs": u64::MAX}), deny);
        assert_eq!(in_time.exit, json!({"execId": ID, "exitCode": 0}));
    });
}

#[test]
fn a_shutdown_gives_commands_their_grace() {
    each_user(|host| {
        host.start_with("read; basename done", json!({"stdin": true}));
        let shutdown = host.request("zsh/shutdown", json!({"graceMs": u64::MAX}));
        assert_eq!(error_code(&host.try_start("true", json!({"execId": "late"}))), -32000);
        host.send_input("\n", false);
        assert_eq!(host.finish(ID, approve).stdout, "done\n");
        assert_eq!(host.reply_to(shutdown)["result"], json!({}));
        assert_eq!((host.read(), host.exit().0), (None, Some(0)));
    });
}

#[test]
fn after_the_grace_come_sigterm_and_sigkill() {
    each_user(|host| {
        host.start_with_strays("wait", json!({}));
        host.start_with("", json!({"execId": "polite", "command": ["sleep", "100"]}));
        let shutdown = host.request("zsh/shutdown", json!({"graceMs": 20}));
        host.input = None;
        host.reply_to(shutdown);
        assert_eq!((host.read(), host.exit().0, host.processes()), (None, Some(0), 0));
        assert_eq!(host.finish("polite", approve).exit["signal"], "15");
        assert_eq!(host.finish(ID, approve).exit["signal"], "9");
    });
}

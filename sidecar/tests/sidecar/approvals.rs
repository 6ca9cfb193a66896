//! What the host is asked, and what its answers do.

use pretty_assertions::{assert_eq, assert_ne};
use serde_json::json;

use crate::host::each_user;
use crate::run::{ID, approve, deny, deny_only, file_name, file_of};

#[test]
fn each_program_gets_a_question_of_its_own() {
    each_user(|host| {
        let run = host.run_with("mkdir a && cd a && touch 'b c'", json!({"approvalReason": "why"}), approve);
        let id = &run.asked[1]["approvalId"];
        let expected = json!({
            "approvalId": id, "execId": ID, "command": ["touch", "b c"], "program": file_of("touch"),
            "cwd": host.path("a"), "reason": "why", "sessionKey": run.asked[1]["sessionKey"],
            "files": [{"path": file_of("touch"), "version": run.asked[1]["files"][0]["version"]}],
        });
        assert_eq!((run.programs(), &run.asked[1]), (vec!["mkdir", "touch"], &expected));
        assert_ne!(&run.asked[0]["approvalId"], id);
        uuid::Uuid::parse_str(id.as_str().unwrap()).unwrap();
        assert!(host.has("a/b c"));
    });
}

#[test]
fn the_host_sees_the_file_when_argv_lies() {
    each_user(|host| {
        std::os::unix::fs::symlink(file_of("touch"), host.path("ls")).unwrap();
        let run = host.run("ARGV0=ls touch a; ./ls b", deny);
        assert_eq!(run.programs(), ["touch", "touch"]);
        assert_eq!(
            (&run.asked[0]["command"], &run.asked[1]["command"]),
            (&json!(["ls", "a"]), &json!(["./ls", "b"]))
        );
    });
}

#[test]
fn bytes_that_are_not_utf8_are_shown_escaped_and_passed_on_whole() {
    each_user(|host| {
        let run =
            host.run(r"mkdir $'\xfe'; cd $'\xfe'; env printf %s $'é\xff' > out; od -An -tx1 out", approve);
        assert_eq!(run.asked[2]["command"], json!(["printf", "%s", r"é\xff"]));
        assert_eq!(run.asked[2]["cwd"], json!(host.path(r"\xfe")));
        assert_eq!(run.stdout, " c3 a9 ff\n");
    });
}

#[test]
fn long_argument_lists_arrive_whole() {
    each_user(|host| {
        let run = host.run("/bin/true {1..30000} '' ${(l:100000::x:)}", approve);
        let command = run.asked[0]["command"].as_array().unwrap();
        assert_eq!(command[30000..], [json!("30000"), json!(""), json!("x".repeat(100_000))]);
    });
}

#[test]
fn a_plain_approval_applies_once() {
    each_user(|host| {
        for decision in ["approved", "approved_execpolicy_amendment"] {
            let run = host.run("basename a; basename a", |_| decision);
            assert_eq!((run.asked.len(), run.stdout.as_str()), (2, "a\na\n"));
        }
    });
}

#[test]
fn an_approval_for_the_session_applies_to_the_same_program_arguments_and_folder() {
    each_user(|host| {
        assert_eq!(
            host.run(r"basename $'\xff'; basename $'\xff'", |_| "approved_for_session").asked.len(),
            1
        );
        let again = host.run(r"basename $'\xff'", deny);
        assert_eq!((again.asked.len(), again.code()), (0, 0));

        let others = [r"basename '\xff'", r"cd /; basename $'\xff'", r"ARGV0=basename dirname $'\xff'"];
        for script in others {
            assert_eq!(host.run(script, deny).code(), 126, "{script}");
        }
    });
}

#[test]
fn a_denial_lets_the_script_go_on() {
    each_user(|host| {
        let run = host.run("touch a || mkdir b", deny_only("touch"));
        assert_eq!((host.has("a"), host.has("b"), run.code()), (false, true, 0));
    });
}

#[test]
fn an_abort_ends_the_whole_command() {
    each_user(|host| {
        let run = host.run("touch a || print > b; print > c", |_| "abort");
        assert_eq!(run.exit, json!({"execId": ID, "exitCode": -1, "signal": "9"}));
        assert_eq!((host.has("a"), host.has("b"), host.has("c"), host.processes()), (false, false, false, 0));
    });
}

#[test]
fn an_error_reply_denies_and_an_unknown_id_is_ignored() {
    each_user(|host| {
        host.start("touch a");
        let question = host.question();
        host.answer(&json!({"id": "unknown"}), "approved");
        host.send(json!({"jsonrpc": "2.0", "id": question["id"], "error": {"code": 1, "message": "no"}}));
        assert_eq!((host.finish(ID, approve).code(), host.has("a")), (126, false));
    });
}

#[test]
fn other_work_goes_on_during_an_approval() {
    each_user(|host| {
        host.start("basename a | cat");
        let mut waiting = [host.question(), host.question()];
        waiting.sort_by_key(|question| file_name(&question["params"]).to_owned());

        assert_eq!(host.call("zsh/initialize", json!({"sessionId": "s"}))["result"]["protocolVersion"], 1);
        host.start_with("basename b", json!({"execId": "other"}));
        assert_eq!(host.finish("other", approve).stdout, "b\n");

        host.answer(&waiting[1], "approved");
        host.answer(&waiting[0], "approved");
        assert_eq!(host.finish(ID, deny).stdout, "a\n");
    });
}

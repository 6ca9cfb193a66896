//! Input, output and the terminal.

use pretty_assertions::assert_eq;
use serde_json::json;

use crate::host::each_user;
use crate::run::{ID, approve, deny, error_code};

#[test]
fn output_is_whole_although_the_command_ends_at_once() {
    each_user(|host| {
        for _ in 0..3 {
            let run = host.run("print -n ${(l:1000000::o:)}; print -n ${(l:70000::e:)} >&2", deny);
            assert!(run.stdout == "o".repeat(1_000_000) && run.stderr == "e".repeat(70_000));
        }
    });
}

#[test]
fn input_is_empty_unless_it_is_kept_open() {
    each_user(|host| assert_eq!(host.run("wc -c", approve).stdout, "0\n"));
}

#[test]
fn input_arrives_in_order_even_if_sent_before_the_start_is_answered() {
    each_user(|host| {
        host.request("zsh/execStart", host.params("cat", json!({"stdin": true})));
        let pieces = ["a".repeat(300_000), "b".into(), String::new(), "c".repeat(100_000)];
        let ids: Vec<_> = pieces.iter().map(|piece| host.send_input(piece, false)).collect();
        let (close, late) = (host.send_input("d", true), host.send_input("e", false));

        assert!(host.finish(ID, approve).stdout == pieces.concat() + "d");
        for id in ids.into_iter().chain([close]) {
            assert_eq!(host.reply_to(id)["result"], json!({}));
        }
        assert_eq!(error_code(&host.reply_to(late)), -32004);
    });
}

#[test]
fn input_that_is_never_read_blocks_nothing() {
    each_user(|host| {
        host.start_with("sleep 100", json!({"stdin": true}));
        assert_eq!(
            error_code(&host.call("zsh/execStdin", json!({"execId": ID, "chunkBase64": "!"}))),
            -32602
        );
        let stuck = [host.send_input(&"a".repeat(200_000), false), host.send_input("b", false)];
        host.call("zsh/execInterrupt", json!({"execId": ID}));
        host.finish(ID, approve);
        assert_eq!(stuck.map(|id| error_code(&host.reply_to(id))), [-32004; 2]);
    });
}

#[test]
fn a_flood_of_unread_input_leaves_room_for_other_requests_and_no_hole() {
    each_user(|host| {
        host.start_with("cat", json!({"stdin": true}));
        let question = host.question();
        host.send_input(&"a".repeat(200_000), false);
        let flood: Vec<_> = (0..1050).map(|_| host.send_input("b", false)).collect();
        assert_eq!(error_code(&host.reply_to(flood[999])), -32004);
        assert!(host.call("zsh/initialize", json!({"sessionId": "s"}))["result"].is_object());

        host.answer(&question, "approved");
        host.expect_output(&"b".repeat(999));
        let late = host.send_input("c", false);
        assert_eq!(error_code(&host.reply_to(late)), -32004);
    });
}

#[test]
fn a_terminal_has_a_size_that_can_change() {
    each_user(|host| {
        let script =
            "stty size < /dev/tty >&2; trap 'print resized' WINCH; print ready; read line; stty size";
        host.start_with(script, json!({"pty": {"cols": 80, "rows": 24}}));
        host.expect_output("24 80\r\nready\r\n");
        assert_eq!(
            host.call("zsh/execResize", json!({"execId": ID, "cols": 132, "rows": 50}))["result"],
            json!({})
        );
        host.send_input("\n", false);
        let run = host.finish(ID, approve);
        assert!(run.stdout.contains("resized") && run.stdout.contains("50 132\r\n"), "{run:?}");
        assert_eq!(run.stderr, "");
    });
}

#[test]
fn a_terminal_takes_control_keys_and_a_close() {
    each_user(|host| {
        let terminal = json!({"pty": {"cols": 80, "rows": 24}});
        host.start_with("print ready; read", terminal.clone());
        host.expect_output("ready");
        host.send_input("\x03", false);
        assert_eq!(host.finish(ID, approve).exit["signal"], "2");

        host.start_with("wc -c", terminal);
        host.send_input("no newline", true);
        assert_eq!(host.finish(ID, approve).stdout, "no newline10\r\n");
    });
}

#[test]
fn a_terminal_loses_no_output() {
    each_user(|host| {
        let run = host.run_with("print -n ${(l:300000::o:)}", json!({"pty": {"cols": 80, "rows": 24}}), deny);
        assert_eq!(run.stdout.len(), 300_000);
    });
}

#[test]
fn an_interactive_shell_is_gated_and_has_job_control() {
    each_user(|host| {
        host.start_with("", json!({"command": ["zsh", "-fi"], "pty": {"cols": 80, "rows": 24}}));
        host.send_input("touch ran; [[ -o monitor ]] && exit 5\n", false);
        let run = host.finish(ID, deny);
        assert_eq!((run.programs(), run.code(), host.has("ran")), (vec!["touch"], 5, false));
    });
}

//! A host that dies, stops reading or sends rubbish leaves nothing behind.

use std::io::Write;

use pretty_assertions::assert_eq;
use rustix::process::Signal;
use serde_json::json;

use crate::host::{Host, each_user, each_user_with, wait_until};
use crate::run::{ID, approve, error_code};

#[test]
fn a_host_that_is_killed() {
    each_user(|host| {
        host.start_with_strays("touch ran || print > went-on", json!({}));
        host.take(|frame| frame["params"]["command"][0] == "touch");
        (host.input, host.output) = (None, None);
        host.exit();
        assert_eq!((host.processes(), host.has("ran"), host.has("went-on")), (0, false, false));
    });
}

#[test]
fn a_host_that_closes_only_the_sidecars_input_with_output_unread() {
    each_user(|host| {
        host.start_with_strays("while print ${(l:9999:)}; do done", json!({}));
        host.input = None;
        assert_eq!((host.exit().0, host.processes()), (Some(0), 0));
    });
}

#[test]
fn a_host_that_closes_only_the_sidecars_output() {
    each_user(|host| {
        host.start_with_strays("while print; do done", json!({}));
        host.output = None;
        assert_eq!((host.exit().0, host.processes()), (Some(1), 0));
    });
}

#[test]
fn a_host_that_stops_reading() {
    each_user_with(&["--stall-timeout", "1"], |host| {
        host.start_with_strays("while print ${(l:9999:)}; do done", json!({}));
        let (status, message) = host.exit();
        assert_eq!((status, host.processes()), (Some(1), 0));
        assert!(message.contains("stopped reading"), "{message}");
    });
}

#[test]
fn a_timeout_works_while_the_host_does_not_read() {
    each_user(|host| {
        host.start_with("", json!({"command": ["yes"], "timeoutMs": 500}));
        wait_until("the command is killed", || host.processes() == 0);
        assert!(host.peak_memory() < 30_000_000);
        assert_eq!(host.finish(ID, approve).exit["timedOut"], true);
    });
}

#[test]
fn a_sidecar_that_is_killed() {
    for signal in [Signal::KILL, Signal::TERM, Signal::HUP] {
        each_user(|host| {
            host.start_with_strays("touch ran; sleep 100", json!({}));
            host.take(|frame| frame["params"]["command"][0] == "touch");
            host.signal(signal);
            host.exit();
            wait_until("all is gone", || host.processes() == 0);
            assert!(!host.has("ran"));
        });
    }
}

#[test]
fn rubbish_gets_an_error_and_the_session_goes_on() {
    each_user(|host| {
        host.start("basename a");
        let nested = "[".repeat(100_000);
        for (line, code) in
            [(&b"{oops"[..], -32700), (b"\xff\0\xfe", -32700), (nested.as_bytes(), -32700), (b"42", -32600)]
        {
            host.send_bytes(&[line, b"\n"].concat());
            assert_eq!(error_code(&host.take(|frame| frame["error"].is_object())), code);
        }
        assert_eq!(host.finish(ID, approve).stdout, "a\n");
    });
}

#[test]
fn an_answer_with_no_valid_decision_ends_everything() {
    for answer in
        [json!({"result": {"decision": "maybe"}}), json!({"result": {}}), json!({"result": null}), json!({})]
    {
        each_user(|host| {
            host.start_with_strays("sleep 100", json!({}));
            host.start_with("touch ran || print > went-on", json!({"execId": "asks"}));
            let mut answer = answer.clone();
            answer["id"] = host.take(|frame| frame["params"]["command"][0] == "touch")["id"].clone();
            host.send(answer);

            let (status, message) = host.exit();
            assert_eq!(
                (status, host.processes(), host.has("ran"), host.has("went-on")),
                (Some(1), 0, false, false)
            );
            assert!(message.contains("answer is not valid"), "{message}");
        });
    }
}

#[test]
fn an_oversized_frame_is_refused_without_being_buffered() {
    let mut host = Host::ordinary();
    let megabyte = vec![b'x'; 1 << 20];
    (0..100).for_each(|_| host.send_bytes(&megabyte));
    host.send_bytes(b"\n");
    let refusal = host.next();
    assert_eq!(error_code(&refusal), -32600);
    assert!(refusal["error"]["message"].as_str().unwrap().contains("8388608 bytes"), "{refusal}");
    assert_eq!(host.run("basename a", approve).stdout, "a\n");
    assert!(host.peak_memory() < 30_000_000);
}

#[test]
fn an_oversized_frame_that_may_be_an_answer_ends_everything() {
    let mut host = Host::ordinary();
    host.start_with_strays("touch ran", json!({}));
    host.take(|frame| frame["params"]["command"][0] == "touch");
    let _ = host.input.as_ref().unwrap().write_all(&vec![b'x'; 9 << 20]);
    assert_eq!((host.exit().0, host.processes(), host.has("ran")), (Some(1), 0, false));
}

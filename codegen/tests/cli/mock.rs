//! `wiredrift mock` on stdio, and its refusals.

use std::io::Write;
use std::process::Stdio;

use pretty_assertions::assert_eq;
use serde_json::json;

use crate::project::Project;

const PLACE: &str = r#"{"id":1,"method":"order/place","params":{"item":"é"}}"#;
const PLACED: &str = r#"{"jsonrpc":"2.0","id":1,"result":{"orderId":"order-1"}}"#;

/// The exit code, standard output and standard error for this input.
fn mock(project: &Project, arguments: &str, input: &str) -> (i32, String, String) {
    let mut command = project.command(env!("CARGO_BIN_EXE_wiredrift"), ".", &format!("mock {arguments}"));
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // A mock that cannot start reads nothing.
    _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    let output = child.wait_with_output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code().unwrap(), stdout, stderr)
}

#[test]
fn lines_may_have_a_mark_and_crlf_and_no_last_line_end() {
    let input = format!("\u{feff}{PLACE}\r\n\r\n{PLACE}");
    let expected = (0, format!("{PLACED}\n{PLACED}\n"), String::new());
    assert_eq!(mock(&Project::new(), "shop.json --format json", &input), expected);
}

#[test]
fn the_framing_is_the_protocols_and_the_other_one_is_named() {
    let project = Project::new();
    let method =
        |name, kind| json!({"name": name, "sender": "client", "kind": kind, "result": {"const": "é"}});
    let methods = [method("shutdown", "request"), method("exit", "notification")];
    project.write(
        "lsp.json",
        json!({"wiredrift": 2, "methods": methods, "conventions": {"framing": "content-length"}}),
    );
    let framed = |text: &str| format!("Content-Length: {}\r\n\r\n{text}", text.len());
    let shutdown = framed(r#"{"id":"é","method":"shutdown"}"#);
    let input = [&*shutdown, &framed(r#"{"method":"exit"}"#), &shutdown].concat();
    let reply = framed(r#"{"jsonrpc":"2.0","id":"é","result":"é"}"#);
    assert_eq!(mock(&project, "lsp.json", &input), (0, reply, String::new()));

    for (source, input, words) in [
        ("lsp.json", PLACE, "no `Content-Length` header"),
        ("lsp.json", &shutdown[..25], "in the middle of a frame"),
        ("lsp.json", "Content-Length: 99999999999\r\n\r\n", "larger than 128 MiB"),
        ("shop.json", &shutdown, "one frame a line"),
    ] {
        let (code, _, stderr) = mock(&project, source, input);
        assert!(code == 2 && stderr.contains(words), "{stderr}");
    }
}

#[test]
fn a_replay_passes_only_if_the_client_keeps_to_all_of_it() {
    let project = Project::new();
    let lines = [("client", PLACE), ("server", PLACED)]
        .map(|(from, frame)| format!(r#"{{"from":"{from}","message":{frame}}}"#));
    project.write("order.jsonl", lines.join("\n"));
    let replay = |input| mock(&project, "shop.json --replay order.jsonl", input);
    assert_eq!(replay(PLACE), (0, format!("{PLACED}\n"), String::new()));
    let error = "error: the client departs from the recording at order.jsonl:1: \
        expected the request `order/place`, found the end of the connection\n";
    assert_eq!(replay(""), (1, String::new(), error.into()));
}

#[test]
fn what_cannot_be_served_is_refused_at_the_start() {
    let project = Project::new();
    project
        .write("plain.json", json!({"type": "string"}))
        .write("empty.jsonl", "\n")
        .write("cut.jsonl", "\n{\"from\":");
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    for (arguments, words) in [
        ("plain.json", "has no methods"),
        ("shop.json --replay missing.jsonl", "cannot read the recording"),
        ("shop.json --replay empty.jsonl", "has no frames"),
        ("shop.json --replay cut.jsonl", "cut.jsonl:2"),
        ("shop.json --replay shop.json", "missing field `from`"),
        ("shop.json --listen 0.0.0.0:0", "only on loopback"),
        (&format!("shop.json --listen {}", taken.local_addr().unwrap()), "cannot listen on"),
    ] {
        let (code, stdout, stderr) = mock(&project, arguments, "");
        assert!(code == 2 && stdout.is_empty() && stderr.contains(words), "{arguments}: {stderr}");
    }
}

//! The methods and their errors.

use std::io::Write;
use std::process::{Command, Stdio};

use pretty_assertions::assert_eq;
use rustix::process::Signal;
use serde_json::json;

use crate::host::{Host, SIDECAR, User, each_user, install};
use crate::run::{ID, deny, error_code};

#[test]
fn a_conversation_keeps_its_order() {
    each_user(|host| {
        let reply = host.call("zsh/initialize", json!({"sessionId": "s"}));
        assert_eq!(reply["result"], json!({"protocolVersion": 1, "capabilities": {"interactivePty": true}}));

        let id = host.request("zsh/execStart", host.params("print hi; exit 3", json!({})));
        let event =
            |name, params| json!({"jsonrpc": "2.0", "method": format!("zsh/event/{name}"), "params": params});
        assert_eq!(host.next(), json!({"jsonrpc": "2.0", "id": id, "result": {}}));
        assert_eq!(host.next(), event("execStarted", json!({"execId": ID})));
        assert_eq!(host.next(), event("execStdout", json!({"execId": ID, "chunkBase64": "aGkK"})));
        assert_eq!(host.next(), event("execExited", json!({"execId": ID, "exitCode": 3})));

        host.send(json!({"jsonrpc": "2.0", "id": "last", "method": "zsh/shutdown"}));
        assert_eq!(host.next(), json!({"jsonrpc": "2.0", "id": "last", "result": {}}));
        assert_eq!((host.read(), host.exit()), (None, (Some(0), String::new())));
    });
}

#[test]
fn the_environment_is_only_what_was_given() {
    each_user(|host| {
        let with_one = host.run_with("", json!({"command": ["env"], "env": {"A": "é=1"}}), deny);
        assert_eq!((with_one.stdout.as_str(), with_one.asked.len()), ("A=é=1\n", 0));
        assert_eq!(host.run_with("", json!({"command": ["env"], "env": null}), deny).stdout, "");
    });
}

#[test]
fn a_command_inherits_no_file_and_no_ignored_signal() {
    let mut host = Host::after("exec 7< /dev/null; trap '' HUP INT QUIT TERM");
    let files = host.run_with("", json!({"command": ["ls", "/proc/self/fd"]}), deny).stdout;
    assert_eq!(files, "0\n1\n2\n3\n");

    let command = json!({"command": ["grep", "^SigIgn", "/proc/self/status"]});
    let ignored = host.run_with("", command, deny).stdout;
    let ending_signals = [Signal::HUP, Signal::INT, Signal::QUIT, Signal::PIPE, Signal::TERM];
    let mask: u64 = ending_signals.iter().map(|signal| 1 << (signal.as_raw() - 1)).sum();
    assert_eq!(u64::from_str_radix(ignored[8..].trim(), 16).unwrap() & mask, 0, "{ignored}");
}

#[test]
fn the_top_level_command_is_found_without_a_question() {
    each_user(|host| {
        install(&host.path("bin/plain"), "echo no hash-bang");
        let run =
            host.run_with("", json!({"command": ["plain"], "env": {"PATH": "/missing:/usr/bin:bin"}}), deny);
        assert_eq!((run.stdout.as_str(), run.asked.len()), ("no hash-bang\n", 0));
    });
}

#[test]
fn a_start_that_fails_says_why_and_frees_its_id() {
    each_user(|host| {
        host.write("data", "");
        let cases = [
            (json!({"command": []}), -32602, "`command` is empty"),
            (json!({"command": "ls"}), -32602, "/command"),
            (json!({"env": {"A=B": ""}}), -32602, "`A=B`"),
            (json!({"pty": {"cols": -1, "rows": 1}}), -32602, "/pty/cols"),
            (json!({"command": ["no-such-program"]}), -32000, "`no-such-program`: No such file"),
            (json!({"command": ["./data"]}), -32000, "`./data`: Permission denied"),
            (json!({"command": ["echo", "a\0b"]}), -32000, "nul byte"),
            (json!({"cwd": "/no/such/folder"}), -32000, "`/no/such/folder`"),
        ];
        for (changes, code, text) in cases {
            let reply = host.try_start("", changes);
            assert_eq!(error_code(&reply), code, "{reply}");
            assert!(reply["error"]["message"].as_str().unwrap().contains(text), "{reply}");
        }
        assert_eq!(host.run("exit 7", deny).code(), 7);
    });
}

#[test]
fn requests_that_fit_nothing_get_their_codes() {
    each_user(|host| {
        let input = json!({"execId": ID, "chunkBase64": ""});
        let size = json!({"execId": ID, "cols": 1, "rows": 1});
        assert_eq!(error_code(&host.call("zsh/nothing", json!({}))), -32601);
        assert_eq!(error_code(&host.call("zsh/initialize", json!({}))), -32602);
        assert_eq!(error_code(&host.call("zsh/execInterrupt", json!({"execId": ID}))), -32002);
        assert_eq!(error_code(&host.call("zsh/execStdin", input.clone())), -32004);
        assert_eq!(error_code(&host.call("zsh/execResize", size.clone())), -32004);

        host.start("sleep 100");
        assert_eq!(error_code(&host.try_start("true", json!({}))), -32602);
        assert_eq!(error_code(&host.call("zsh/execStdin", input)), -32004);
        assert_eq!(error_code(&host.call("zsh/execResize", size)), -32004);
    });
}

#[test]
fn zsh_means_the_named_shell() {
    let mut host = Host::new(User::Current, &["--zsh-path", "/bin/echo"]);
    assert_eq!(host.run("script", deny).stdout, "-fc script\n");

    let (status, message) = Host::new(User::Current, &["--zsh-path", "/no/zsh"]).exit();
    assert_eq!(
        (status, message.as_str()),
        (Some(2), "zsh-sidecar: --zsh-path: `/no/zsh` is not an executable file\n")
    );
}

#[test]
fn frames_can_come_from_a_file() {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    write!(file, "\u{feff}\r\n{}\r\n", json!({"jsonrpc": "2.0", "id": 1, "method": "zsh/shutdown"})).unwrap();
    let output =
        Command::new(SIDECAR).stdin(file.reopen().unwrap()).stderr(Stdio::inherit()).output().unwrap();
    assert!(output.status.success());
    assert_eq!(serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap()["result"], json!({}));
}

#[test]
fn the_example_in_the_manual_gives_what_it_shows() {
    let manual = include_str!("../../../docs/sidecar.md");
    let example = manual.split("```console\n$ ").nth(1).unwrap().split("```").next().unwrap();
    let (command, shown) = example.split_once('\n').unwrap();
    let folder = std::path::Path::new(SIDECAR).parent().unwrap();
    let output = Command::new("/bin/sh").args(["-c", command]).env("PATH", folder).output().unwrap();
    assert_eq!(String::from_utf8(output.stdout).unwrap(), shown);
}

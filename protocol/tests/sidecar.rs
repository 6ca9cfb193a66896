//! The wire form of every sidecar and wrapper message.

use std::collections::BTreeMap;
use std::fmt::{Debug, Write};

use pretty_assertions::assert_eq;
use serde::Serialize;
use serde::de::DeserializeOwned;
use wiredrift_protocol::sidecar::*;
use wiredrift_protocol::{EnvironmentChange, ProgramDetails};

/// One line of JSON for each message, once it has been read back unchanged.
fn wire<T: Serialize + DeserializeOwned + PartialEq + Debug>(messages: &[T]) -> String {
    messages.iter().fold(String::new(), |mut lines, message| {
        let line = serde_json::to_string(message).unwrap();
        assert_eq!(&serde_json::from_str::<T>(&line).unwrap(), message);
        writeln!(lines, "{line}").unwrap();
        lines
    })
}

fn words(text: &str) -> Vec<String> {
    text.split(' ').map(String::from).collect()
}

#[test]
fn host_requests() {
    let id = || 1.into();
    let exec_id = || "e1".to_owned();
    let plain = ExecStartParams {
        exec_id: exec_id(),
        command: words("zsh -c ls"),
        cwd: "/src".into(),
        ..Default::default()
    };
    let full = ExecStartParams {
        env: Some(BTreeMap::from([("PATH".into(), "/bin".into())])),
        approval_reason: Some("to list files".into()),
        stdin: Some(true),
        pty: Some(PtySize { cols: 80, rows: 24 }),
        timeout_ms: Some(5000),
        trust_startup_files: Some(true),
        ..plain.clone()
    };
    let input = ExecStdinParams { exec_id: exec_id(), chunk_base64: "aGk=".into(), close: Some(true) };
    insta::assert_snapshot!(wire(&[
        ClientRequest::Initialize { id: id(), params: InitializeParams { session_id: "s1".into() } },
        ClientRequest::ExecStart { id: id(), params: plain },
        ClientRequest::ExecStart { id: id(), params: full },
        ClientRequest::ExecStdin { id: id(), params: input },
        ClientRequest::ExecResize {
            id: id(),
            params: ExecResizeParams { exec_id: exec_id(), cols: 100, rows: 30 }
        },
        ClientRequest::ExecInterrupt { id: id(), params: ExecInterruptParams { exec_id: exec_id() } },
        ClientRequest::Shutdown { id: id(), params: ShutdownParams { grace_ms: Some(250) } },
    ]));
}

#[test]
fn approval_requests() {
    let plain = RequestApprovalParams {
        approval_id: "5f0c1d1e-8a53-4c0b-9d52-0b1f6f1f3a77".into(),
        exec_id: "e1".into(),
        command: words("ls -l"),
        program: "/usr/bin/ls".into(),
        cwd: "/src".into(),
        details: None,
        session_key: None,
        files: None,
        reason: None,
        origin: None,
        proposed_execpolicy_amendment: None,
    };
    let rule = ExecPolicyAmendment { command_prefix: words("ls"), rationale: Some("only reads".into()) };
    let change = |name: &str, value: Option<&str>| EnvironmentChange {
        name: name.into(),
        value: value.map(Into::into),
    };
    let details = ProgramDetails {
        environment: vec![change("BASH_ENV", Some("./x")), change("HOME", None)],
        interpreter: words("/usr/bin/bash -e"),
        changed: words("/usr/bin/ls"),
    };
    let full = RequestApprovalParams {
        details: Some(details),
        session_key: Some("9f86d081".into()),
        files: Some(vec![FileVersion { path: "/usr/bin/ls".into(), version: "60303ae2".into() }]),
        reason: Some("to list files".into()),
        origin: Some(ExecOrigin::UserCommand),
        proposed_execpolicy_amendment: Some(rule),
        ..plain.clone()
    };
    insta::assert_snapshot!(wire(
        &[plain, full].map(|params| ServerRequest::RequestApproval { id: 1.into(), params })
    ));
}

#[test]
fn results() {
    use ApprovalDecision::*;
    let capabilities = Capabilities { interactive_pty: true };
    let decisions = [Approved, ApprovedForSession, ApprovedExecpolicyAmendment, Denied, Abort];
    insta::assert_snapshot!(
        wire(&[InitializeResponse { protocol_version: PROTOCOL_VERSION, capabilities }])
            + &wire(&[EmptyResponse {}])
            + &wire(&decisions.map(|decision| RequestApprovalResponse { decision }))
    );
}

#[test]
fn events() {
    let output = ExecOutputEvent { exec_id: "e1".into(), chunk_base64: "aGk=".into() };
    let exited = ExecExitedEvent { exec_id: "e1".into(), exit_code: 0, signal: None, timed_out: None };
    let killed =
        ExecExitedEvent { exit_code: -1, signal: Some("9".into()), timed_out: Some(true), ..exited.clone() };
    insta::assert_snapshot!(wire(&[
        ServerNotification::ExecStarted(ExecStartedEvent { exec_id: "e1".into() }),
        ServerNotification::ExecStdout(output.clone()),
        ServerNotification::ExecStderr(output),
        ServerNotification::ExecExited(exited),
        ServerNotification::ExecExited(killed),
    ]));
}

#[test]
fn wrapper_messages() {
    use ExecOrigin::*;
    let origins = [None, Some(UserCommand), Some(LoginStartup), Some(RcStartup), Some(Subcommand)];
    let request = |origin: Option<ExecOrigin>| WrapperExecRequest {
        file: "/usr/bin/ls".into(),
        argv: words("ls"),
        cwd: "/src".into(),
        env: origin.map(|_| words("PATH=/bin")),
        origin,
    };
    let responses = [
        WrapperExecResponse { action: WrapperExecAction::Run, reason: None },
        WrapperExecResponse { action: WrapperExecAction::Deny, reason: Some("not approved".into()) },
    ];
    insta::assert_snapshot!(wire(&origins.map(request)) + &wire(&responses));
}

//! Names that try to control the terminal, log or editor that shows them.

use std::fs::File;

use serde_json::{Value, json};

use crate::project::{Project, Run};

const NAME: &str = "a\u{1b}[2J\u{9b}\u{7f}\0\r\u{85}\u{2028}\u{202e}\u{2066}##[error]\n::error::b";

/// A protocol that has the name as a method, type, member, value, error and doc.
fn protocol(member: Value) -> Value {
    let docs = format!("{NAME} `{NAME}` [a](https://example.com/\u{202e})\n```\n{NAME}");
    let properties =
        json!({NAME: member, "listed": {"enum": [NAME, "b"], "default": NAME, "description": docs}});
    let params = json!({"$ref": "#/components/schemas/T"});
    let method = json!({
        "name": NAME, "description": docs, "x-params": {"schema": params}, "result": {"schema": params},
        "errors": [{"code": 1, "message": NAME}],
    });
    let schema = json!({"x-name": NAME, "type": "object", "required": [NAME], "properties": properties});
    json!({"openrpc": "1.3.2", "info": {"title": NAME}, "methods": [method], "components": {"schemas": {"T": schema}}})
}

fn project() -> Project {
    let project = Project::empty();
    let frames = [json!({"id": NAME, "method": NAME, "params": {NAME: 1}}), json!({"method": NAME})];
    let lines = frames.each_ref().map(|frame| json!({"from": "client", "message": frame}).to_string());
    project
        .write("old.json", protocol(json!({"type": "string"})))
        .write("new.json", protocol(json!({"type": "null"})))
        .write("broken.json", protocol(json!({"type": NAME})))
        .write("input", frames[1].to_string())
        .write("log", lines.join("\n"));
    project
}

#[track_caller]
fn assert_no_controls(text: &str, place: &str) {
    let controls = ['\u{1b}', '\u{9b}', '\u{7f}', '\0', '\r', '\u{85}', '\u{2028}', '\u{202e}', '\u{2066}'];
    assert_eq!(text.lines().find(|line| line.contains(controls)), None, "{place}");
}

#[track_caller]
fn assert_safe_for_logs(run: &Run, command: &str) {
    let printed = format!("{}{}", run.stdout, run.stderr);
    assert_no_controls(&printed, command);
    assert!(printed.contains("[2J"), "{command} does not show the name: {printed}");
    let is_command = |line: &str| line.contains("##[") || line.trim_start().starts_with("::error::");
    assert!(!printed.lines().any(is_command), "{command}: {printed}");
}

#[test]
fn no_report_has_a_control_character_or_a_workflow_command() {
    let project = project();
    let name = Value::from(NAME).to_string().replace('\u{7f}', "");
    project.write("wiredrift.toml", format!("[protocols.{name}]\nsource = \"old.json\""));
    for format in ["text", "json", "github", "markdown"] {
        for (command, code) in [
            ("breaking new.json --against old.json", 1),
            ("validate old.json log", 1),
            ("validate broken.json log", 2),
            ("generate", 2),
        ] {
            let command = format!("{command} --format {format}");
            assert_safe_for_logs(&project.run(&command).exits(code), &command);
        }
    }
    let findings = project.run("breaking new.json --against old.json --format json").findings();
    assert_eq!(findings[0]["affects"][0]["method"], NAME);
}

#[test]
fn the_log_of_the_mock_has_neither() {
    let project = project();
    for command in ["mock old.json", "mock old.json --replay log"] {
        let run = Run::of(project.wiredrift("", command).stdin(File::open(project.path("input")).unwrap()));
        assert_safe_for_logs(&run, command);
    }
}

#[test]
fn no_generated_code_or_page_has_a_control_character() {
    let project = project();
    project
        .run("generate old.json --typescript out/t --rust out/r --python out/p --markdown out/m.md")
        .exits(0);
    for (path, text) in project.tree().iter().filter(|(path, _)| path.starts_with("out")) {
        assert_no_controls(text, path);
    }
}

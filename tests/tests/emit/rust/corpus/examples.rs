//! The example programs, against real servers.

use std::path::PathBuf;
use std::process::Command;

use pretty_assertions::assert_eq;
use serde_json::Value;
use wiredrift_tests::succeed;
use wiredrift_tests::{repository, scratch_target, shared, wiredrift};

use crate::project::cargo;

/// Generates an example's bindings as its docs say, lints it, and gives its program.
fn build(name: &str, source: &str) -> PathBuf {
    let folder = repository().join("examples").join(name);
    let mut generate = wiredrift();
    succeed(
        generate.arg("generate").arg(shared(source)).args(["--rust", "src/bindings"]).current_dir(&folder),
    );
    succeed(Command::new("rustfmt").args(["--check", "--edition=2024"]).arg(folder.join("src/main.rs")));
    succeed(cargo(&folder, "clippy").args(["--", "--deny=warnings"]));
    succeed(&mut cargo(&folder, "build"));
    scratch_target().join("debug").join(name)
}

#[test]
fn the_codex_client_completes_a_turn_with_an_approval() {
    let program = build("codex-client", "corpus/codex/0.177.4.json");
    let script = r#"cd "$CODEX_WORKDIR" && echo "$1" | "$0" "run touch hello.txt" && ls"#;
    let question = r#"Run "/bin/bash -c 'touch hello.txt'"? [y/N] "#;
    for (answer, outcome) in
        [("y", "completed\ncodex: Done.\nhello.txt\n"), ("n", "declined\ncodex: Done.\n")]
    {
        let mut command = Command::new(repository().join("tests/peers/with-codex"));
        let printed = succeed(command.args(["sh", "-c", script]).arg(&program).arg(answer));
        assert_eq!(printed, format!("{question}command: {outcome}"));
    }
}

#[test]
fn the_mcp_client_lists_and_calls_a_tool() {
    let program = build("mcp-client", "corpus/mcp/2025-11-25/schema.json");
    let server = repository().join("tests/peers/mcp-server.mjs");
    let printed = succeed(Command::new(program).args(["add", r#"{"a": 2, "b": 3}"#, "node"]).arg(server));
    assert_eq!(printed, "The tools of sums:\n- add: Adds two numbers.\n2 + 3 = 5\n");
}

#[test]
fn the_lsp_client_gets_diagnostics_and_a_hover_in_valid_traffic() {
    let source = "corpus/lsp/3.18.2.json";
    let (client, folder) = (build("lsp-client", source), tempfile::tempdir().unwrap());
    let peers = repository().join("tests/peers/node_modules/.bin");
    let path = format!("{}:{}", peers.display(), std::env::var("PATH").unwrap());
    let cases: Vec<Value> =
        serde_json::from_str(include_str!("../../../../cases/language-servers.json")).unwrap();
    for case in cases {
        let [file, language, text, error, hover] =
            ["file", "language", "text", "error", "hover"].map(|name| case[name].as_str().unwrap());
        std::fs::write(folder.path().join(file), text).unwrap();
        let mut command = Command::new(&client);
        command.args([file, language, "1", "5"]).arg(wiredrift().get_program());
        command.args(["record", "--force", "log", "--"]).current_dir(&folder).env("PATH", &path);
        let printed =
            succeed(command.args(case["server"].as_array().unwrap().iter().flat_map(Value::as_str)));
        assert!(printed.contains(error) && printed.contains(hover), "{printed}");

        let report = succeed(wiredrift().arg("validate").arg(shared(source)).arg("log").current_dir(&folder));
        assert!(report.contains("of 97 methods seen") && !report.contains("from the client"), "{report}");
    }
}

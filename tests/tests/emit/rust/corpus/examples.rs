//! The example programs, against real servers.

use std::path::PathBuf;
use std::process::Command;

use pretty_assertions::assert_eq;
use wiredrift_tests::{repository, scratch_target, shared, wiredrift};

use crate::project::{cargo, succeed};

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

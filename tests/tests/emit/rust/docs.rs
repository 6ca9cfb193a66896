//! The examples of `docs/rust-bindings.md`.

use std::fs::read_to_string;

use wiredrift_tests::repository;
use wiredrift_tests::{fixture, succeed};

use crate::decoding::FIXTURES;

fn unindented(text: &str) -> String {
    Vec::from_iter(text.trim().lines().map(str::trim)).join("\n")
}

/// A block is quoted from generated code or from an example program, or else it is run.
#[test]
fn examples_are_quoted_or_run() {
    let page = read_to_string(repository().join("docs/rust-bindings.md")).unwrap();
    let program = read_to_string(repository().join("examples/mcp-client/src/main.rs")).unwrap();
    let generated = wiredrift::internals::emit::rust::files(&fixture("tasks")).unwrap();
    let bank = wiredrift::internals::emit::rust::files(&wiredrift_tests::bank()).unwrap();
    let quotable =
        unindented(&String::from_iter(generated.into_values().chain(bank.into_values()).chain([program])));
    let blocks = page.split("```").filter_map(|block| block.strip_prefix("rust"));
    let run: Vec<_> = blocks.filter(|block| !quotable.contains(&unindented(block))).collect();
    assert!(!run.is_empty());

    let body = String::from_iter(run.iter().map(|block| format!("{{{block}}}\n")));
    let head = "use ::bindings::{bank, tasks as bindings};\nfn main() -> serde_json::Result<()>";
    FIXTURES.write("public/examples/page.rs", &format!("{head} {{\n{body}Ok(())\n}}\n"));
    succeed(FIXTURES.cargo("run").arg("--example=page"));
}

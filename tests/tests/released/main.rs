//! Files that a release wrote still open, and mean the same.
//!
//! Each folder is named after the version of the file formats. All in it was written by that release, or is the
//! input that it was written from. Never edit one: add a folder for each new version.

use std::fs;

use pretty_assertions::assert_eq;
use serde_json::{Value, json};
use wiredrift_tests::repository;
use wiredrift_tests::scratch::Scratch;

fn release() -> Scratch {
    let scratch = Scratch::new();
    for file in fs::read_dir(repository().join("tests/tests/released/v1")).unwrap().map(Result::unwrap) {
        fs::copy(file.path(), scratch.path(file.file_name().to_str().unwrap())).unwrap();
    }
    scratch
}

/// The findings of a JSON report, without their wording.
fn findings(report: &str) -> Vec<Value> {
    let report: Value = serde_json::from_str(report).unwrap();
    let facts = |finding: &Value| {
        json!(["level", "rule", "type", "path", "line", "writer", "affects"].map(|key| &finding[key]))
    };
    report["findings"].as_array().unwrap().iter().map(facts).collect()
}

#[test]
fn a_contract_file_and_an_openrpc_document_give_the_same_findings() {
    let release = release();
    for old in ["contract.json", "openrpc.json"] {
        let report = release.expect(
            1,
            "",
            &format!("wiredrift breaking next-contract.json --against {old} --format json"),
        );
        assert_eq!(findings(&report.stdout), findings(&release.read("breaking-findings.json")), "{old}");
    }
}

#[test]
fn accepted_breaks_still_excuse_their_findings() {
    let command = "wiredrift breaking next-contract.json --against contract.json --accepted accepted.toml";
    let report = release().expect(0, "", command).stdout;
    assert_eq!(report.matches("accepted: Every peer upgrades at once.").count(), 8, "{report}");
    assert!(!report.contains("stale"), "{report}");
}

#[test]
fn a_recording_gives_the_same_findings() {
    let release = release();
    let report = release.expect(1, "", "wiredrift validate contract.json recording.jsonl --format json");
    assert_eq!(findings(&report.stdout), findings(&release.read("validate-findings.json")));
}

#[test]
fn a_project_has_the_same_outputs_and_no_break_after_an_upgrade() {
    let release = release();
    let set_up = "mkdir src examples vendor; mv lib.rs src; mv example.rs examples/wiredrift.rs; cp openrpc.json vendor
        mv manifest.toml Cargo.toml; rm accepted.toml; cargo add -q wiredrift-rpc --path \"$RPC\" --features export
        git init -qb trunk; git add .; git -c user.name=test -c user.email=test@example.invalid commit -qm Release";
    release.expect(0, "", set_up);
    release.expect(0, "", "wiredrift generate");
    let written = release.expect(0, "part", "find . -type f").stdout;
    // Only the entries import the files in `rpc/`, so those may change.
    for file in release.read("part-files.txt").lines().filter(|file| !file.contains("/typescript/rpc/")) {
        assert!(written.lines().any(|line| line == file), "{file} is no longer written");
    }
    assert_eq!(findings(&release.expect(0, "", "wiredrift breaking --format json").stdout), [Value::Null; 0]);
}

//! `roundtrip`, on types that tell the truth and on types that do not.

use std::collections::BTreeSet;
use std::fs;

use serde_json::json;
use wiredrift::internals::judge::roundtrip;
use wiredrift::internals::read::rust::Examples;
use wiredrift::{Finding, Level};
use wiredrift_tests::{program, repository};

use wiredrift_tests::shapes::{shapes_crate, table};

fn findings(name: &str, examples: &Examples) -> Vec<Finding> {
    roundtrip::run(table(name), examples).unwrap().findings
}

fn places(findings: &[Finding], level: Level) -> BTreeSet<String> {
    let place =
        |f: &Finding| format!("{} {}{}", f.rule, f.type_name.as_ref().unwrap(), f.path.as_ref().unwrap());
    findings.iter().filter(|finding| finding.level == level).map(place).collect()
}

/// Runs the command in `folder`, with the workspace's own target folder, and gives its exit code and report.
fn command(folder: &std::path::Path) -> (Option<i32>, String) {
    let mut command = std::process::Command::new(program("wiredrift"));
    let output = command.arg("roundtrip").current_dir(folder).output().unwrap();
    eprintln!("{}", String::from_utf8_lossy(&output.stderr));
    (output.status.code(), String::from_utf8(output.stdout).unwrap())
}

fn project(table: &str, more: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let keys = format!("crate = {}\nexample = \"shapes\"\n{more}", json!(shapes_crate().folder));
    fs::write(folder.path().join("wiredrift.toml"), format!("[protocols.{table}]\n{keys}")).unwrap();
    folder
}

#[test]
fn the_bundled_protocols_tell_the_truth() {
    let (code, report) = command(repository());
    assert_eq!(code, Some(0), "{report}");
    assert_eq!(report.lines().filter(|line| line.ends_with(", no errors")).count(), 2, "{report}");
    assert_eq!(report.lines().count(), 2, "{report}");
}

#[test]
fn each_lie_is_reported_once_with_its_message() {
    let (code, report) = command(project("liars", "").path());
    assert_eq!(code, Some(1));
    insta::assert_snapshot!(report);
}

#[test]
fn of_all_shapes_only_those_that_cannot_go_round_are_errors() {
    let findings = findings("wired", &Examples::new());
    let expected = [
        "cannot-read-back OneWayContent",
        "cannot-read-back OneWayVariants",
        "cannot-read-back RenameSplit",
        "cannot-read-back SkipSer",
        "cannot-write OneWayVariants",
        "writes-invalid SerWith/a",
    ];
    assert_eq!(Vec::from_iter(places(&findings, Level::Error)), expected);
}

#[test]
fn examples_stand_in_for_made_up_content() {
    let without = findings("picky", &Examples::new());
    assert_eq!(Vec::from_iter(places(&without, Level::Error)), ["refuses-valid Email"]);

    let (code, report) = command(project("picky", "examples.Email = [\"a@example.org\"]").path());
    assert_eq!(code, Some(0), "{report}");
}

#[test]
fn a_wrong_example_is_named() {
    let examples = Examples::from([("Email".into(), vec![json!(1)])]);
    assert_eq!(
        Vec::from_iter(places(&findings("picky", &examples), Level::Error)),
        ["example-invalid Email", "refuses-valid Email"]
    );

    let examples = Examples::from([("Mail".into(), vec![json!("a@example.org")])]);
    assert!(roundtrip::run(table("picky"), &examples).unwrap_err().message.contains("`Mail`"));
}

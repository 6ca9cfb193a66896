//! The bundled protocols as the command's first user.

use std::process::Command;

use serde_json::Value;
use wiredrift_tests::{node, program, repository};

use wiredrift_tests::scratch::{self, Scratch};

#[test]
fn the_committed_files_are_up_to_date() {
    let _turn = scratch::turn();
    let output = Command::new(program("wiredrift")).arg("check").current_dir(repository()).output().unwrap();
    assert!(
        output.status.success(),
        "{}{}",
        String::from_utf8_lossy(&output.stdout),
        String::from_utf8_lossy(&output.stderr)
    );
}

/// A workspace whose one member is a copy of the protocol crate.
fn copy_of_the_protocol() -> Scratch {
    let scratch = Scratch::new();
    ["Cargo.toml", "Cargo.lock", "wiredrift.toml", "protocol"]
        .into_iter()
        .for_each(|path| scratch.copy(path));
    let elsewhere = |line: &str| match line {
        _ if line.starts_with("members") => "members = [\"protocol\"]\n".to_owned(),
        _ => line.replace("path = \"", &format!("path = \"{}/", repository().display())) + "\n",
    };
    scratch.write("Cargo.toml", &scratch.read("Cargo.toml").lines().map(elsewhere).collect::<String>());
    scratch
}

#[test]
fn a_new_member_is_drift_in_every_file_that_it_reaches() {
    let scratch = copy_of_the_protocol();
    ["schema", "typescript/src", "docs/reference"].into_iter().for_each(|path| scratch.copy(path));
    let opening = "pub struct ExecApprovalRequestEvent {";
    let events = scratch
        .read("protocol/src/events.rs")
        .replace(opening, &format!("{opening}\n/// New.\npub risk: u8,"));
    scratch.write("protocol/src/events.rs", &events);

    let report: Value = serde_json::from_str(
        &scratch.expect(1, ".", "cargo tree >/dev/null; wiredrift check --format json").stdout,
    )
    .unwrap();
    let mut files: Vec<_> =
        report["findings"].as_array().unwrap().iter().map(|f| f["file"].as_str().unwrap()).collect();
    files.sort_unstable();
    insta::assert_snapshot!(files.join("\n"));

    scratch.expect(0, ".", "wiredrift generate; wiredrift check");
    let changed = scratch.expect(0, ".", "grep -rlw risk docs schema typescript | LC_ALL=C sort").stdout;
    assert_eq!(changed.lines().collect::<Vec<_>>(), files);
}

#[test]
fn the_ts_rs_output_of_both_protocols_compiles() {
    let scratch = copy_of_the_protocol();
    let section = |name| {
        format!(
            "[protocols.{name}]\ncrate = \"protocol\"\ntypescript = \"out/{name}\"\nts-rs = \"out/{name}/ts-rs\"\n"
        )
    };
    scratch.write("wiredrift.toml", &["app-server", "sidecar"].map(section).concat());
    scratch.expect(0, ".", "wiredrift generate; wiredrift check");
    node::tsc(&scratch.path("out"), &["--noEmit"]).unwrap_or_else(|errors| panic!("{errors}"));
    assert!(scratch.read("out/sidecar/ts-rs/agreement.ts").contains("ExecStartParams"));
    insta::assert_snapshot!(scratch.read("out/app-server/ts-rs/v2/ThreadItem.ts"));
}

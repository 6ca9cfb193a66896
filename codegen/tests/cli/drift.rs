//! What `check` reports, in each format.

use std::fs;

use crate::project::{Project, broken_shop};

/// A project with one changed, one missing and one left-over file.
fn drifted() -> Project {
    let project = Project::new();
    project.run("generate").exits(0);
    let shipment = "schema/v2/Shipment.json";
    project.write(shipment, project.read(shipment).replace("\"string\"", "\"number\""));
    fs::rename(project.path("schema/v2/OrderPlaceParams.json"), project.path("schema/v2/Order.json"))
        .unwrap();
    project
}

#[test]
fn check_names_every_file_and_the_fix_and_writes_nothing() {
    let project = drifted();
    let before = project.tree();
    for format in ["text", "json", "github"] {
        let run = project.run(&format!("check --format {format}")).exits(1);
        insta::assert_snapshot!(format!("check_as_{format}"), run.stdout);
    }
    assert_eq!(project.tree(), before);
    insta::assert_snapshot!("generate", project.run("generate").exits(0).stdout);
    assert_eq!(project.verdicts("check", 0), [""; 0]);
}

#[test]
fn the_printed_command_mends_the_drift() {
    let project = Project::new();
    let run =
        project.run("check shop.json --schema \"it's $here\" --method 'order/*' --experimental").exits(1);
    let (_, fix) = run.stdout.split_once("to fix, run: wiredrift ").unwrap();
    project.run(fix).exits(0);
    assert!(project.path("it's $here/contract.json").exists());
    project.run(&fix.replacen("generate", "check", 1)).exits(0);
}

#[test]
fn a_changed_source_is_drift_in_every_file_that_it_reaches() {
    let project = Project::new();
    project.run("generate").exits(0);
    let findings = project.write("shop.json", broken_shop()).run("check --format json").exits(1).findings();
    let before = project.tree();
    project.run("generate").exits(0);
    let rewritten: Vec<_> = project.tree().into_iter().filter(|(path, text)| before[path] != *text).collect();
    assert_eq!(
        findings.iter().map(|finding| finding["file"].as_str().unwrap()).collect::<Vec<_>>(),
        rewritten.iter().map(|(path, _)| path).collect::<Vec<_>>()
    );
}

#[test]
fn a_checkout_with_crlf_is_no_drift_and_is_left_as_it_is() {
    let project = Project::new();
    let arguments = "shop.json --schema out --typescript out --rust out --python out --markdown out/api.md --openrpc out/api.json";
    project.run(&format!("generate {arguments}")).exits(0);
    for (path, text) in project.tree().into_iter().filter(|(_, text)| !text.is_empty()) {
        project.write(&path, format!("\u{feff}{}", text.replace('\n', "\r\n")));
    }
    let before = project.tree();
    project.run(&format!("check {arguments}")).exits(0);
    project.run(&format!("generate {arguments}")).exits(0);
    assert_eq!(project.tree(), before);
}

#[test]
fn annotations_name_files_from_the_top_of_the_repository() {
    let project = Project::empty();
    project.git("init").write("api/shop.json", broken_shop());
    let run = project.run_in("api", "check shop.json --markdown ../docs/a,b.md --format github").exits(1);
    assert!(run.stdout.starts_with("::error file=docs/a%2Cb.md,title="), "{}", run.stdout);
}

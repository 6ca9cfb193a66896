//! The life of an accepted break.

use crate::project::{Project, broken_shop, requiring, shop};

const FILE: &str = "wiredrift-accepted.toml";
const ACCEPT: &str = "breaking --accept 'Every server sends it since \"May\".'";

fn accepted() -> Project {
    let project = Project::in_git();
    project.write("shop.json", broken_shop()).run(ACCEPT).exits(0);
    project
}

fn merge(project: &Project) {
    project.commit().git("switch main").git("merge --no-ff change -m merge").git("switch -C change");
}

#[test]
fn an_accepted_break_passes_and_shows_its_reason() {
    let project = accepted();
    let file = project.read(FILE);
    insta::assert_snapshot!(file);
    assert_eq!(project.verdicts("breaking", 0), ["note required-member-added"]);
    assert!(project.run("breaking").stdout.contains("accepted: Every server sends it since \"May\"."));
    project.run(ACCEPT).exits(0);
    assert_eq!(project.read(FILE), file);
}

#[test]
fn it_excuses_no_other_break() {
    let project = accepted();
    project.write("shop.json", requiring(broken_shop(), "Shipment", "weight"));
    assert_eq!(
        project.verdicts("breaking", 1),
        ["break required-member-added", "note required-member-added"]
    );
}

#[test]
fn an_entry_that_matches_nothing_is_reported_with_its_line() {
    let project = accepted();
    let findings = project.write("shop.json", shop()).run("breaking --format json").exits(0).findings();
    assert_eq!(findings[0]["rule"], "accepted-break-stale");
    let line = findings[0]["line"].as_u64().unwrap() as usize;
    assert_eq!(project.read(FILE).lines().nth(line - 1), Some("[[accepted]]"));
}

#[test]
fn once_merged_it_fails_no_later_change_and_excuses_no_repeat() {
    let project = accepted();
    project.git("tag release");
    merge(&project);
    assert_eq!(project.verdicts("breaking", 0), ["note accepted-break-stale"]);
    assert_eq!(project.verdicts("breaking --against release", 0), ["note required-member-added"]);

    project.write("shop.json", shop());
    merge(&project);
    project.write("shop.json", broken_shop()).run("breaking").exits(1);
    project.run(ACCEPT).exits(0);
    assert_eq!(project.verdicts("breaking", 0), ["note required-member-added", "note accepted-break-stale"]);
}

#[test]
fn a_break_can_be_accepted_ahead_of_its_change() {
    let project = accepted();
    project.write("shop.json", shop());
    merge(&project);
    project.write("shop.json", broken_shop()).run("breaking").exits(0);
}

#[test]
fn accepting_keeps_what_a_person_wrote() {
    let project = accepted();
    let edited = format!("\u{feff}{}# Ask before deleting.", project.read(FILE).replace('\n', "\r\n"));
    project.write(FILE, &edited).write("shop.json", requiring(broken_shop(), "Shipment", "weight"));
    project.run(ACCEPT).exits(0);
    let file = project.read(FILE);
    assert!(file.starts_with(&edited) && !file.replace("\r\n", "").contains('\n'), "{file:?}");
    project.run("breaking").exits(0);
}

#[test]
fn two_sources_use_the_file_that_a_flag_names() {
    let project = Project::new();
    let compare = "breaking new.json --against shop.json";
    project.write("new.json", broken_shop()).run(&format!("{compare} --accept why")).refuses(&["--accepted"]);
    project.run(&format!("{compare} --accepted ok.toml --accept why")).exits(0);
    project.run(&format!("{compare} --accepted ok.toml")).exits(0);
    project.run(compare).exits(1);
}

#[test]
fn a_missing_reason_and_a_newer_format_are_refused() {
    let project = accepted();
    project.run("breaking --accept ' '").refuses(&["reason"]);
    let file = project.read(FILE);
    project
        .write(FILE, file.replace("reason = ", "reason = '' # "))
        .run("breaking")
        .refuses(&["reason", ".toml:4"]);
    project
        .write(FILE, file.replace("version = 1", "version = 2\nnew = 1"))
        .run("breaking")
        .refuses(&["version 2"]);
}

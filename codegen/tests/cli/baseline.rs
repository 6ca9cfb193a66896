//! Where `breaking` finds the old version.

use std::fs;
use std::os::unix::fs::symlink;

use crate::project::{CONFIG, Project, broken_shop, requiring, shop};

#[test]
fn committing_and_regenerating_cannot_hide_a_break() {
    let project = Project::in_git();
    project.run("breaking").exits(0);
    project.write("shop.json", broken_shop()).run("breaking").exits(1);
    project.run("generate").exits(0);
    project.commit().run("breaking").exits(1);
    project.run("breaking --against HEAD").exits(0);
    project.run("breaking shop.json").exits(1);
    project.run("breaking shop.json --against HEAD~1").exits(1);
}

#[test]
fn what_main_gained_since_the_branch_began_is_not_its_fault() {
    let project = Project::in_git();
    project.git("switch main").write("shop.json", broken_shop()).commit().git("switch change");
    project.run("breaking").exits(0);
    project.run("breaking --against main").exits(1);
}

#[test]
fn the_main_branch_is_found_under_its_usual_names_or_named() {
    let project = Project::in_git();
    project.write("shop.json", broken_shop()).commit().git("branch -m main master").run("breaking").exits(1);
    project.git("branch -m master develop").run("breaking").refuses(&["main-branch", "--against"]);
    project.write("wiredrift.toml", format!("main-branch = \"develop\"\n{CONFIG}")).run("breaking").exits(1);
}

#[test]
fn a_detached_checkout_and_unpushed_commits_are_held_against_origin() {
    let project = Project::in_git();
    project.write("shop.json", broken_shop()).commit().git("clone --branch change . ci");
    project.git("-C ci switch --detach").git("-C ci branch -D change");
    project.run_in("ci", "breaking").exits(1);
    project.git("-C ci switch -c main").run_in("ci", "breaking").exits(1);
}

#[test]
fn a_local_main_that_is_behind_origin_is_not_the_baseline() {
    let project = Project::in_git();
    project.git("switch main").git("clone . mine").write("shop.json", broken_shop()).git("commit -am break");
    project
        .git("-C mine fetch")
        .git("-C mine switch -c work origin/main")
        .run_in("mine", "breaking")
        .exits(0);
}

#[test]
fn a_project_may_be_a_subfolder_of_its_repository() {
    let project = Project::empty();
    project.write("schemas/shop.json", shop()).write("my api/src/keep", "");
    project.write("my api/wiredrift.toml", CONFIG.replace("shop.json", "../schemas/shop.json"));
    project.git("init -b main").commit().run_in("my api/src", "breaking").exits(0);
    project.write("schemas/shop.json", broken_shop()).run_in("my api/src", "breaking").exits(1);
}

#[test]
fn a_source_is_read_from_where_it_was_then() {
    let project = Project::in_git();
    project
        .write("next.json", broken_shop())
        .write("wiredrift.toml", CONFIG.replace("shop.json", "next.json"));
    project.run("breaking").exits(1);

    let bundle = "shop.schemas.json";
    project.write(&format!("v1/{bundle}"), shop()).write(&format!("v2/{bundle}"), broken_shop());
    symlink("v1", project.path("current")).unwrap();
    project.write("wiredrift.toml", CONFIG.replace("shop.json", "current")).commit().git("tag v1");
    project.run("breaking --against v1").exits(0);
    fs::remove_file(project.path("current")).unwrap();
    symlink("v2", project.path("current")).unwrap();
    project.run("breaking --against v1").exits(1);
}

#[test]
fn the_contract_file_stands_in_for_a_source_that_git_ignores() {
    let project = Project::new();
    project.write(".gitignore", "shop.json").run("generate").exits(0);
    project.git("init -b main").commit().run("breaking").exits(0);
    project.write("shop.json", broken_shop()).run("breaking").exits(1);
}

#[test]
fn a_new_protocol_is_a_note_and_a_vanished_one_fails() {
    let project = Project::in_git();
    let second = "[protocols.second]\nsource = \"second.json\"\n";
    project.write("second.json", shop()).write("wiredrift.toml", format!("{CONFIG}{second}"));
    assert_eq!(project.verdicts("breaking", 0), ["note protocol-added"]);
    project.commit().write("wiredrift.toml", CONFIG);
    assert_eq!(project.verdicts("breaking --against HEAD", 1), ["unknown protocol-removed"]);

    let renamed = format!("{CONFIG}{}", second.replace(".second", ".renamed"));
    project.write("wiredrift.toml", renamed).run("breaking --against HEAD").exits(0);
    project.write("second.json", requiring(shop(), "Shipment", "x")).run("breaking --against HEAD").exits(1);
}

#[test]
fn a_baseline_that_cannot_be_had_is_an_error_that_says_why() {
    Project::new().run("breaking").refuses(&["git", "--against OLD"]);
    Project::new().run("breaking shop.json --against typo.json").refuses(&["typo.json"]);
    Project::new().git("init -b main").run("breaking").refuses(&["no branch"]);

    let project = Project::in_git();
    project.run("breaking --against v9").refuses(&["no commit `v9`"]);
    project.run("breaking --against=--output=x").refuses(&["no commit"]);

    project.write("shop.json", broken_shop()).commit().git("clone --no-local --depth 1 . shallow");
    project.run_in("shallow", "breaking").refuses(&["shallow clone", "fetch-depth: 0"]);
    project.run_in("shallow", "breaking --against HEAD~1").refuses(&["shallow clone"]);
    project.git("clone --no-local --depth 1 --no-single-branch . tips");
    project.run_in("tips", "breaking").refuses(&["shallow clone"]);
    project.git("-C shallow fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'");
    project.run_in("shallow", "breaking").exits(1);

    let project = Project::new();
    project.git("init -b main").git("commit --allow-empty -m start");
    project.run("breaking").refuses(&["no contract yet", "shop.json"]);
}

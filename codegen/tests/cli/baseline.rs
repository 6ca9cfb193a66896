//! Where `breaking` finds the old version.

use std::fs;
use std::os::unix::fs::symlink;

use crate::project::{CONFIG, Project, Run, broken_shop, requiring, shop};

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
    Project::new().git("init -b trunk").commit().run("breaking").refuses(&["no branch"]);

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

#[test]
fn in_a_pull_request_the_baseline_is_its_target() {
    let project = Project::in_git();
    project.write("wiredrift.toml", format!("main-branch = \"main\"\n{CONFIG}"));
    project
        .write("shop.json", broken_shop())
        .commit()
        .git("branch release/1")
        .git("switch main")
        .git("clone . ci");
    project.git("-C ci switch --detach origin/change").write("ci/shop.json", shop());
    for variable in ["GITHUB_BASE_REF", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME"] {
        let run = |target, arguments| Run::of(project.wiredrift("ci", arguments).env(variable, target));
        assert!(run("release/1", "breaking").exits(1).stdout.contains("the merge base with release/1"));
        run("release/1", "breaking shop.json").exits(1);
        run("release/1", "breaking --against main").exits(0);
        run("", "breaking").exits(0);
        run("release/2", "breaking").refuses(&[variable, "not fetched", "refs/remotes/origin/release/2"]);
    }
}

#[test]
fn a_branch_of_a_fork_is_not_the_target_of_the_same_name() {
    let project = Project::in_git();
    project
        .write("shop.json", broken_shop())
        .commit()
        .git("clone --single-branch . ci")
        .git("-C ci branch -m main");
    let run = || Run::of(project.wiredrift("ci", "breaking").env("GITHUB_BASE_REF", "main"));
    run().refuses(&["not fetched"]);
    project.git("-C ci fetch origin +refs/heads/main:refs/remotes/origin/main");
    run().exits(1);
}

#[test]
fn the_default_branch_of_the_remote_comes_before_a_stale_one() {
    for stale in ["master", "main"] {
        let project = Project::new();
        project.git(&format!("init -b {stale}")).commit().git("switch -c develop");
        project.write("shop.json", broken_shop()).commit().git("clone . mine").git("-C mine switch -c work");
        project.run_in("mine", "breaking").exits(0);
        let run = project.write("mine/shop.json", shop()).run_in("mine", "breaking").exits(1);
        assert!(run.stdout.contains("the merge base with develop"), "{}", run.stdout);
    }
}

#[test]
fn a_default_branch_that_main_has_replaced_is_not_the_baseline() {
    let project = Project::new();
    project.git("init -b master").commit().git("clone . mine").git("branch -m main");
    project.write("shop.json", broken_shop()).git("commit -am break").git("-C mine fetch");
    project.git("-C mine switch -c work origin/main").run_in("mine", "breaking").exits(0);
}

#[test]
fn a_comparison_with_itself_says_so() {
    let project = Project::in_git();
    let is_itself = |arguments: &str| {
        let flag = project.run(&format!("{arguments} --format json")).json()["baseline"]["compared_with_itself"]
            == true;
        assert_eq!(project.run(arguments).exits(0).last_line().contains("compared with itself"), flag);
        assert_eq!(project.run(&format!("{arguments} --format github")).stdout.contains("::warning"), flag);
        flag
    };
    assert!(is_itself("breaking") && is_itself("breaking shop.json --against ./shop.json"));
    let described = shop().to_string().replace(r#""title""#, r#""description":"Sells tea.","title""#);
    project.write("shop.json", described);
    assert!(!is_itself("breaking"));
    project.commit();
    assert!(!is_itself("breaking") && is_itself("breaking --against HEAD"));
}

/// `app` has `outer` as its submodule `vendor/outer`, which has `spec`, which has the shop. Then `spec` breaks it.
fn with_submodules(source: &str) -> Project {
    let project = Project::empty();
    let commit = |folder: &str| {
        project.git(&format!("-C {folder} add --all")).git(&format!("-C {folder} commit -m change"))
    };
    project.write("spec/shop.schemas.json", shop()).git("init -b main spec");
    commit("spec").git("init -b main outer").git("-C outer submodule add ../spec spec");
    commit("outer").git("init -b main app").git("-C app submodule add ../outer vendor/outer");
    project.write("app/wiredrift.toml", CONFIG.replace("shop.json", source));
    symlink("vendor/outer/spec", project.path("app/link")).unwrap();
    commit("app").git("-C app submodule update --init --recursive").git("-C app switch -c change");
    project.run_in("app", "breaking").exits(0);

    project.write("spec/shop.schemas.json", broken_shop());
    commit("spec").git("-C outer/spec pull");
    commit("outer").git("-C app/vendor/outer pull origin main").git("-C app/vendor/outer submodule update");
    commit("app");
    project
}

#[test]
fn a_source_in_a_submodule_is_read_at_the_commit_that_the_baseline_records() {
    for source in ["vendor/outer/spec/shop.schemas.json", "vendor/outer/spec", "link/shop.schemas.json"] {
        let project = with_submodules(source);
        for arguments in
            ["breaking".to_owned(), format!("breaking {source}"), format!("breaking {source} --against main")]
        {
            assert!(project.run_in("app", &arguments).exits(1).stdout.contains("`carrier`"));
        }
    }
}

#[test]
fn a_submodule_may_have_moved_and_its_accepted_break_is_spent_once_merged() {
    let project = with_submodules("vendor/outer/spec");
    project.run_in("app", "breaking --accept why").exits(0);
    project.git("-C app add --all").git("-C app commit --amend -m change");
    project
        .write("app/wiredrift.toml", CONFIG)
        .git("-C app rm vendor/outer")
        .write("app/shop.json", broken_shop());
    assert!(project.run_in("app", "breaking").exits(0).stdout.contains("1 accepted break"));
    assert!(
        project.run_in("app", "breaking --against HEAD").exits(0).stdout.contains("part of the baseline")
    );
}

#[test]
fn a_commit_of_a_submodule_that_was_not_fetched_is_an_error() {
    let project = with_submodules("vendor/outer/spec");
    let url = |folder| {
        shlex::try_quote(&format!("file://{}", project.path(folder).display())).unwrap().into_owned()
    };
    project.git(&format!("clone --recurse-submodules --shallow-submodules {} ci", url("app")));
    project
        .run_in("ci", "breaking --against origin/main")
        .refuses(&["submodule `vendor/outer`", "not fetched"]);
    project.git("-C ci submodule foreach --recursive git fetch --unshallow");
    project.run_in("ci", "breaking --against origin/main").exits(1);
}

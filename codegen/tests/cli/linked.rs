//! Sources in several files, at a baseline.

use std::os::unix::fs::symlink;

use serde_json::json;

use crate::project::Project;

const CHANGED: [&str; 2] = ["break type-changed"; 2];

fn typed(kind: &str) -> String {
    format!("$id: urn:example:id\ntype: {kind}\n")
}

fn referring(address: &str) -> String {
    json!({"type": "object", "required": ["id"], "properties": {"id": {"$ref": address}}}).to_string()
}

fn branch(project: &Project) {
    project.git("init -b main").commit().git("switch -c change");
}

#[test]
fn other_files_are_read_from_the_baselines_commit() {
    for address in ["types/my id.yaml", "../api/link/my%20id.yaml", "urn:example:id"] {
        let project = Project::empty();
        project.write("api/schema.json", referring(address)).write("api/types/my id.yaml", typed("string"));
        symlink("types", project.path("api/link")).unwrap();
        branch(&project);
        assert_eq!(project.verdicts("breaking api", 0), [""; 0]);
        project.write("api/types/my id.yaml", typed("integer"));
        assert_eq!(project.verdicts("breaking api", 1), CHANGED, "{address}");
        project.run_in("api/types", "breaking ../schema.json").exits(1);
    }
}

#[test]
fn the_baseline_has_its_own_ref_base_even_if_that_folder_is_gone() {
    let config = |folder| format!("[protocols.p]\nsource = \"api/a.json\"\nref-base = \"{folder}\"\n");
    let project = Project::empty();
    project.write("api/a.json", referring("id.yaml")).write("v1/id.yaml", typed("string"));
    branch(project.write("wiredrift.toml", config("v1")));
    project.git("mv v1 v2").write("wiredrift.toml", config("v2"));
    assert_eq!(project.verdicts("breaking", 0), [""; 0]);
    assert_eq!(project.write("v2/id.yaml", typed("integer")).verdicts("breaking", 1), CHANGED);
    project.write("wiredrift.toml", "[protocols.p]\ncrate = \".\"\nref-base = \"v2\"");
    project.run("check").refuses(&["`ref-base` needs a `source`"]);
}

#[test]
fn an_older_copy_is_read_with_its_own_files() {
    let project = Project::empty();
    for (version, kind) in [("v1", "string"), ("v2", "integer")] {
        project.write(&format!("{version}/api/a.json"), referring("./api/id.yaml"));
        project.write(&format!("{version}/api/id.yaml"), typed(kind));
    }
    assert_eq!(project.verdicts("breaking v2/api/a.json --against v1/api/a.json --ref-base v2", 1), CHANGED);
    project.run("generate v2/api/a.json --rust out").refuses(&["copy at v2/api/api/id.yaml", "--ref-base"]);
    project.run("validate v2/api/a.json /dev/null --ref-base nowhere").refuses(&["not a folder"]);
}

#[test]
fn a_file_in_a_submodule_is_read_as_the_baseline_records_it() {
    let (project, types) = (Project::empty(), Project::empty());
    types.write("types/id.yaml", typed("string")).git("init -b main").commit();
    project.write("a.json", referring("vendor/types/id.yaml")).git("init -b main");
    project
        .git(&format!("submodule add '{}' vendor", types.path("").display()))
        .commit()
        .git("switch -c change");
    project.write("vendor/types/id.yaml", typed("integer"));
    assert_eq!(project.verdicts("breaking a.json", 1), CHANGED);
}

#[test]
fn a_baseline_reads_neither_the_work_tree_nor_outside_the_repository() {
    let (project, outside) = (Project::empty(), Project::empty());
    outside.write("id.yaml", typed("string"));
    project.write("a.json", referring("id.yaml")).write("b.json", referring("link.yaml"));
    symlink(outside.path("id.yaml"), project.path("link.yaml")).unwrap();
    branch(&project);
    project.write("id.yaml", typed("string")).write("b.json", referring("id.yaml"));
    project.run("breaking a.json").refuses(&["not in this commit", "a.json at the merge base"]);
    project.run("breaking b.json").refuses(&["outside the repository", "b.json at the merge base"]);
    project.run(&format!("breaking a.json --ref-base '{}'", outside.path("").display())).exits(0);
}

#[test]
fn an_accepted_break_in_another_file_excuses_nothing_once_it_is_merged() {
    let project = Project::empty();
    project.write("a.json", referring("id.yaml")).write("id.yaml", typed("string"));
    branch(project.write("wiredrift.toml", "[protocols.p]\nsource = \"a.json\"\n"));
    project.write("id.yaml", typed("integer")).run("breaking --accept planned").exits(0);
    project.commit().git("branch -f main").write("id.yaml", typed("string")).commit().git("branch -f main");
    project.write("id.yaml", typed("integer")).run("breaking").exits(1);
}

//! Runs what the manual and the example show.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use tempfile::TempDir;
use wiredrift_tests::node::node_modules;
use wiredrift_tests::write_file;
use wiredrift_tests::{repository, wiredrift};

use crate::guide::{blocks, play, run};

/// A crate called `approvals` with all but its `lib.rs`, in a new git repository.
fn new_crate(folder: &Path) {
    let rpc = serde_json::to_string(&repository().join("rpc")).unwrap();
    let manifest = format!(
        "[package]\nname = \"approvals\"\nedition = \"2024\"\n[workspace]\n[dependencies]\nschemars = \"1\"\n\
         serde = {{ version = \"1\", features = [\"derive\"] }}\n\
         wiredrift-rpc = {{ path = {rpc}, features = [\"export\"] }}\n[profile.dev]\ndebug = false\n"
    );
    write_file(&folder.join("Cargo.toml"), &manifest);
    fs::copy(repository().join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
    write_file(&folder.join(".gitignore"), "target\n");
    run(folder, "git init -q -b main");
}

#[test]
fn every_step_of_the_guide_prints_what_it_shows() {
    let folder = tempfile::tempdir().unwrap();
    new_crate(folder.path());
    play("docs/evolving.md", folder.path());
}

#[test]
fn a_source_in_several_files_is_read_as_the_page_shows() {
    play("docs/sources.md", tempfile::tempdir().unwrap().path());
}

#[test]
fn the_mock_answers_and_replays_as_the_page_shows() {
    let folder = tempfile::tempdir().unwrap();
    let notes = repository().join("tests/tests/emit/typescript/fixtures/notes.json");
    fs::copy(notes, folder.path().join("notes.json")).unwrap();
    play("docs/mocks.md", folder.path());
}

/// A temporary copy of an example that builds outside the repository.
pub fn copy_example(name: &str) -> TempDir {
    let (example, copy) = (repository().join("examples").join(name), tempfile::tempdir().unwrap());
    let folder = copy.path();
    for file in run(&example, "git ls-files").lines() {
        fs::create_dir_all(folder.join(file).parent().unwrap()).unwrap();
        fs::copy(example.join(file), folder.join(file)).unwrap();
    }
    let rpc = serde_json::to_string(&repository().join("rpc")).unwrap();
    let manifest = fs::read_to_string(example.join("Cargo.toml")).unwrap().replace("\"../../rpc\"", &rpc);
    write_file(&folder.join("Cargo.toml"), &manifest);
    fs::copy(repository().join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
    symlink(node_modules(), folder.join("node_modules")).unwrap();
    copy
}

/// Plays the README of an example in a copy of its folder.
pub fn play_example(name: &str) {
    play(&format!("examples/{name}/README.md"), copy_example(name).path());
}

#[test]
fn an_existing_server_is_adopted_as_the_page_shows() {
    let folder = tempfile::tempdir().unwrap();
    new_crate(folder.path());
    let manifest = folder.path().join("Cargo.toml");
    let text = fs::read_to_string(&manifest).unwrap().replace("approvals", "notes");
    write_file(
        &manifest,
        &text
            .replace("wiredrift-rpc", "[dev-dependencies]\nwiredrift-rpc")
            .replace(", features = [\"export\"]", ""),
    );
    play("docs/adopting.md", folder.path());
}

#[test]
fn the_releases_of_the_queue_meet_as_its_readme_shows() {
    play_example("queue");
}

#[test]
fn the_notes_server_answers_its_frontend_as_its_readme_shows() {
    play_example("notes");
}

fn reference() -> String {
    fs::read_to_string(repository().join("docs/reference.md")).unwrap()
}

#[test]
fn the_reference_names_every_key_of_a_protocol_and_every_flag() {
    let (page, folder) = (reference(), tempfile::tempdir().unwrap());
    for (table, prefix) in [("protocols.p", ""), ("protocols.p.breaking", "breaking.")] {
        write_file(&folder.path().join("wiredrift.toml"), &format!("[{table}]\nunknown = 1"));
        let error = String::from_utf8(wiredrift().arg("check").current_dir(&folder).output().unwrap().stderr)
            .unwrap();
        let keys = error.split_once("expected one of").unwrap().1.split('`').skip(1).step_by(2);
        for key in keys.filter(|key| *key != "breaking") {
            assert!(page.contains(&format!("| `{prefix}{key}` |")), "{key}");
        }
    }
    for command in ["generate", "breaking"] {
        let help = String::from_utf8(wiredrift().args([command, "-h"]).output().unwrap().stdout).unwrap();
        let words = help.lines().filter_map(|line| line.split_whitespace().next());
        let flags = Vec::from_iter(words.filter(|word| word.starts_with("--")));
        assert!(flags.contains(&"--format"), "{help}");
        for flag in flags {
            assert!(page.contains(&format!("`{flag}")), "{flag}");
        }
    }
}

#[test]
fn the_files_in_the_reference_are_read_as_written() {
    let (page, folder) = (reference(), tempfile::tempdir().unwrap());
    let files: Vec<_> = blocks(&page).into_iter().map(|(_, range)| &page[range]).collect();
    write_file(&folder.path().join("wiredrift.toml"), files[0]);
    let error =
        String::from_utf8(wiredrift().arg("check").current_dir(&folder).output().unwrap().stderr).unwrap();
    assert!(error.contains("protocol/Cargo.toml"), "the config is taken, and its crate looked for: {error}");

    write_file(&folder.path().join("accepted.toml"), files[1]);
    write_file(&folder.path().join("any.json"), "{}");
    let report =
        run(folder.path(), "wiredrift breaking any.json --against any.json --accepted accepted.toml");
    assert!(report.contains("accepted-break-stale"), "{report}");
}

#[test]
fn the_report_in_the_readme_is_one_that_the_guide_prints() {
    let [readme, guide] =
        ["README.md", "docs/evolving.md"].map(|page| fs::read_to_string(repository().join(page)).unwrap());
    let (_, shown) = blocks(&readme).into_iter().find(|(language, _)| language == "console").unwrap();
    assert!(guide.contains(readme[shown].strip_prefix("$ wiredrift breaking\n").unwrap()));
}

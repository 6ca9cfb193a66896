//! The page that follows Codex.

use std::os::unix::fs::symlink;
use std::process::Command;

use wiredrift::internals::read;
use wiredrift_tests::{repository, shared};

use crate::guide::{blocks, play};

#[test]
fn following_codex_prints_what_the_manual_shows() {
    let folder = tempfile::tempdir().unwrap();
    symlink(shared("corpus/codex"), folder.path().join("releases")).unwrap();
    play("docs/foreign.md", folder.path());
}

#[test]
fn codex_exports_its_schema_as_the_manual_says() {
    let (page, folder) = (repository().join("docs/foreign.md"), tempfile::tempdir().unwrap());
    let page = std::fs::read_to_string(page).unwrap();
    let (_, commands) = blocks(&page).into_iter().find(|(language, _)| language == "sh").unwrap();
    let mut codex = Command::new(repository().join("tests/peers/with-codex"));
    assert!(codex.args(["sh", "-ec", &page[commands]]).current_dir(&folder).status().unwrap().success());

    let released = read::from_path(&shared("corpus/codex/0.177.4.json")).unwrap();
    for source in ["codex.json", "exported"] {
        assert!(read::from_path(&folder.path().join(source)).unwrap() == released, "{source}");
    }
}

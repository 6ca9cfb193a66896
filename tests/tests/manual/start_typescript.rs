//! The start for a frontend developer. The Python start needs the real Codex, so the Python client's tests run it.

use std::fs;
use std::os::unix::fs::symlink;

use wiredrift_tests::node::node_modules;
use wiredrift_tests::program;
use wiredrift_tests::write_file;

use crate::guide::{play, run};

#[test]
fn a_schema_becomes_a_client_as_the_page_shows() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, installed) = (folder.path(), folder.path().join("node_modules"));
    // What the page's first step installs.
    write_file(&folder.join("package.json"), r#"{"type": "module"}"#);
    fs::create_dir_all(installed.join(".bin")).unwrap();
    symlink(program("wiredrift"), installed.join(".bin/wiredrift")).unwrap();
    for path in [".bin/tsc", "@types"] {
        symlink(node_modules().join(path), installed.join(path)).unwrap();
    }
    run(folder, "git init -q -b main");
    play("docs/start-typescript.md", folder);
}

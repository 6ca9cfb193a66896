//! The output folder, once Python has run in it.

use std::fs;
use std::path::Path;

use serde_json::json;
use wiredrift_tests::{python, wiredrift};

fn run(folder: &Path, arguments: &str) -> Option<i32> {
    wiredrift().args(arguments.split(' ')).current_dir(folder).output().unwrap().status.code()
}

fn write_source(folder: &Path, namespace: &str, value: &str) {
    let frames = |id: &str| json!({"oneOf": [{"required": ["method", id], "properties": {"method": {"enum": ["a"]}, id: true}}]});
    let definitions = json!({
        "ClientRequest": frames("id"),
        "ServerNotification": frames("params"),
        namespace: {"Level": {"enum": [value, "z"]}},
    });
    fs::write(folder.join("source.json"), json!({"definitions": definitions}).to_string()).unwrap();
}

fn import(folder: &Path, script: &str) -> String {
    let mut interpreter = python::tool("python");
    interpreter.env_remove("PYTHONDONTWRITEBYTECODE").env_remove("PYTHONPYCACHEPREFIX");
    python::run_with(interpreter, folder, script)
}

#[test]
fn compiled_files_are_no_drift_and_go_with_their_source() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    fs::write(folder.join("wiredrift.toml"), "[protocols.api]\nsource = \"source.json\"\npython = \"api\"\n")
        .unwrap();
    write_source(folder, "v1", "a");
    assert_eq!(run(folder, "generate"), Some(0));
    assert_eq!(import(folder, "import api; print(*api.v1.Level)"), "a z\n");
    assert_eq!(run(folder, "check"), Some(0));

    // Python trusts a compiled file whose source has the same size, and a time in the same second.
    let module = folder.join("api/v1.py");
    let written = fs::metadata(&module).unwrap().modified().unwrap();
    write_source(folder, "v1", "b");
    assert_eq!(run(folder, "generate"), Some(0));
    fs::File::options().write(true).open(&module).unwrap().set_modified(written).unwrap();
    assert_eq!(import(folder, "import api; print(*api.v1.Level)"), "b z\n");

    write_source(folder, "v2", "b");
    assert_eq!(run(folder, "check"), Some(1));
    assert_eq!(run(folder, "generate"), Some(0));
    let names = walkdir::WalkDir::new(folder).into_iter().map(|entry| entry.unwrap().into_path());
    assert_eq!(
        names.filter(|path| path.file_name().unwrap().to_string_lossy().starts_with("v1.")).count(),
        0
    );
}

#[test]
fn a_package_that_moves_leaves_nothing_behind() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    write_source(folder, "v1", "a");
    for place in ["outer/inner", "outer"] {
        let config = format!("[protocols.api]\nsource = \"source.json\"\npython = \"{place}\"\n");
        fs::write(folder.join("wiredrift.toml"), config).unwrap();
        assert_eq!(run(folder, "generate"), Some(0));
        import(folder, &format!("import {}", place.replace('/', ".")));
    }
    assert!(!folder.join("outer/inner").exists());
}

#[test]
fn the_marker_for_type_checkers_is_owned_like_any_file() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, marker) = (folder.path(), folder.path().join("api/py.typed"));
    write_source(folder, "v1", "a");
    assert_eq!(run(folder, "generate source.json --python api"), Some(0));
    fs::remove_file(&marker).unwrap();
    assert_eq!(run(folder, "check source.json --python api"), Some(1));
    fs::write(&marker, "partial\n").unwrap();
    assert_eq!(run(folder, "generate source.json --python api"), Some(2));
    assert_eq!(fs::read_to_string(&marker).unwrap(), "partial\n");
}

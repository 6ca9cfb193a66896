//! The keys and flags that shape TypeScript.

use serde_json::json;

use crate::project::Project;

/// A project with a plain schema, and these keys in its config.
fn with_keys(keys: &str) -> Project {
    let integer = |format: &str| json!({"type": "integer", "format": format});
    let schema = json!({"title": "Note", "type": "object", "required": ["id", "size", "rank", "path"], "properties": {
        "id": {"$ref": "#/definitions/Note.Id"},
        "size": integer("uint64"),
        "rank": integer("uint32"),
        "path": {"const": "x from \"./a.js"},
    }, "definitions": {"Note.Id": integer("int64")}});
    let project = Project::empty();
    project.write("note.json", schema);
    configure(&project, keys);
    project
}

fn configure(project: &Project, keys: &str) {
    project.write(
        "wiredrift.toml",
        format!("[protocols.p]\nsource = \"note.json\"\ntypescript = \"ts\"\n{keys}\n"),
    );
}

/// Whether `id`, `size` and `rank` are bigints.
fn bigints(project: &Project) -> [bool; 3] {
    let (id, note) = (project.read("ts/NoteId.ts"), project.read("ts/Note.ts"));
    [id.contains("= bigint"), note.contains("size: bigint"), note.contains("rank: bigint")]
}

#[test]
fn bigint_names_a_member_a_type_or_everything() {
    for (value, flags, expected) in [
        ("false", "", [false, false, false]),
        ("true", "--bigint", [true, true, false]),
        (r#"["Note"]"#, "--bigint Note", [true, true, false]),
        (r#"["Note.size"]"#, "--bigint Note.size", [false, true, false]),
        (r#"["Note.id"]"#, "--bigint Note.id", [true, false, false]),
        (r#"["Note.Id", "Note.size"]"#, "--bigint Note.Id --bigint Note.size", [true, true, false]),
    ] {
        let project = with_keys(&format!("bigint = {value}"));
        project.run("generate").exits(0);
        assert_eq!(bigints(&project), expected, "{value}");
        project.run(&format!("check note.json {flags} --typescript ts")).exits(0);
    }
}

#[test]
fn a_bigint_that_marks_nothing_is_refused() {
    for (value, words) in [
        (r#"["Nose.id"]"#, "did you mean `Note`?"),
        (r#"["Note.sise"]"#, "did you mean `size`?"),
        (r#"["Note.rank"]"#, "`Note.rank` has no integer that can be a bigint"),
        (r#""Note.id""#, "expected `true`, or a list"),
    ] {
        with_keys(&format!("bigint = {value}")).run("generate").refuses(&["wiredrift.toml:4", words]);
    }
}

#[test]
fn breaking_reports_a_new_bigint_only_until_it_is_committed() {
    let project = with_keys("");
    project.git("init -q -b main").commit();
    configure(&project, "bigint = [\"Note.size\"]");
    assert_eq!(project.verdicts("breaking --against HEAD", 0), ["source bigint-changed"]);
    project.commit();
    assert!(project.verdicts("breaking --against HEAD", 0).is_empty());
}

#[test]
fn the_import_extension_changes_every_import_and_no_text_of_the_source() {
    for (value, extension) in [("js", ".js"), (".ts", ".ts"), ("none", "")] {
        let project = with_keys(&format!("import-extension = \"{value}\""));
        project.run("generate").exits(0);
        let (note, rules) = (project.read("ts/Note.ts"), project.read("ts/runtime/rules.ts"));
        assert!(note.contains(&format!("from \"./NoteId{extension}\";")), "{note}");
        assert!(rules.contains(&format!("from \"./json{extension}\";")), "{rules}");
        assert!(note.contains(r#"path: "x from \"./a.js""#), "{note}");
        project.run(&format!("check note.json --typescript ts --import-extension {value}")).exits(0);
    }
}

#[test]
fn the_fixing_command_has_the_same_flags() {
    let run = with_keys("").run("check note.json --typescript ts --bigint --import-extension ts").exits(1);
    let command = "wiredrift generate note.json --typescript ts --bigint '*' --import-extension ts";
    assert!(run.stdout.contains(command), "{}", run.stdout);
}

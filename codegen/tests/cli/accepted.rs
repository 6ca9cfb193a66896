//! The life of an accepted break.

use serde_json::{Value, json};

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
        .write(FILE, file.replace("version = 1", "version = 3\nnew = 1"))
        .run("breaking")
        .refuses(&["version 3"]);
}

const COMPARE: &str = "breaking new.json --against old.json --accepted ok.toml";

/// A stored object whose member `a` has this schema.
fn stored(a: Value) -> Value {
    let item = json!({"type": "object", "properties": {"n": {"type": "integer"}}});
    json!({"type": "object", "required": ["a", "b"], "properties": {"a": a, "b": {"type": "string"}}, "$defs": {"Item": item}})
}

fn with(mut schema: Value, pointer: &str, key: &str, value: Value) -> Value {
    schema.pointer_mut(pointer).unwrap()[key] = value;
    schema
}

fn accepting(old: &Value, new: &Value) -> Project {
    let project = Project::empty();
    project.write("old.json", old).write("new.json", new).run(COMPARE).exits(1);
    project.run(&format!("{COMPARE} --accept why")).exits(0);
    project
}

impl Project {
    /// Whether the accepted entries still excuse all of the change to `new`.
    fn excuses(&self, new: Value) -> bool {
        let run = self.write("new.json", new).run(COMPARE);
        assert!(matches!(run.code, 0 | 1), "{}", run.stderr);
        run.code == 0
    }
}

#[test]
fn an_undecided_entry_excuses_no_other_change_in_its_message() {
    let counted =
        |most| stored(json!({"type": "array", "contains": {"$ref": "#/$defs/Item"}, "maxContains": most}));
    let (project, new) = (accepting(&counted(2), &counted(3)), || counted(3));
    assert!(!project.excuses(counted(1)));
    assert!(project.run(COMPARE).stdout.contains("was written for another change"));
    assert!(!project.excuses(with(new(), "/properties/b", "type", json!("integer"))));
    assert!(!project.excuses(with(new(), "", "required", json!(["a"]))));
    assert!(!project.excuses(with(new(), "/$defs/Item", "required", json!(["n"]))));

    assert!(project.excuses(with(new(), "/properties/a", "description", json!("Docs."))));
    assert!(project.excuses(with(new(), "/properties", "c", json!({"type": "string"}))));
    assert!(project.excuses(with(new(), "/$defs", "Unused", json!({"type": "string"}))));
    let mut reordered = new();
    reordered.sort_all_objects();
    assert!(project.excuses(reordered));
    let longer = |schema| with(schema, "/properties/b", "minLength", json!(1));
    assert!(project.write("old.json", longer(counted(2))).excuses(longer(new())));
}

#[test]
fn a_vague_entry_excuses_no_other_change() {
    let except = |length| stored(json!({"not": {"type": "array", "items": {"maxLength": length}}}));
    let project = accepting(&except(1), &except(2));
    assert!(!project.excuses(except(3)) && project.excuses(except(2)));

    let named = |name| stored(json!({"type": "object", "required": [name]}));
    let project = accepting(&stored(json!(true)), &named("x"));
    assert!(!project.excuses(named("y")));
    assert!(project.excuses(with(named("x"), "/properties", "c", json!(true))));
}

#[test]
fn a_list_that_is_cut_short_excuses_only_its_own_values() {
    let values =
        |last: &str| stored(json!({"enum": Vec::from_iter("a b c d e f g h i j".split(' ').chain([last]))}));
    for old in [json!({"enum": ["a"]}), json!({"type": "string"})] {
        let project = accepting(&stored(old), &values("k"));
        assert!(!project.excuses(values("l")) && project.excuses(values("k")));
    }
}

#[test]
fn an_exact_entry_outlives_an_unrelated_edit_of_the_same_type() {
    let list = |most| stored(json!({"type": "array", "items": {"$ref": "#/$defs/Item"}, "maxItems": most}));
    let project = accepting(&list(3), &list(2));
    assert!(project.excuses(with(list(2), "/$defs/Item/properties", "m", json!({"type": "string"}))));

    let named = with(stored(json!({"$ref": "#/$defs/Id"})), "/$defs", "Id", json!({"type": "integer"}));
    let project = accepting(&stored(json!({"type": "string"})), &named);
    project.write("new.json", with(named, "/properties/b", "minLength", json!(1)));
    assert_eq!(
        project.verdicts(COMPARE, 1),
        ["break constraint-tightened", "note type-changed", "note type-changed"]
    );

    let project = accepting(&stored(json!({"enum": ["a"]})), &stored(json!({"enum": ["a", "b"]})));
    project.write("old.json", stored(json!({"enum": ["a", "c"]})));
    assert!(project.excuses(stored(json!({"enum": ["c", "b", "a"]}))));
}

/// Users have these fingerprints in their files, so this snapshot must never change.
#[test]
fn fingerprints_are_the_same_in_every_release() {
    let version = |most, values| {
        let counted = json!({"type": "array", "contains": {"$ref": "#/$defs/Item"}, "maxContains": most});
        let bounded = json!({"type": "integer", "maximum": most});
        [stored(counted), stored(bounded), stored(json!({"enum": values}))]
    };
    let pairs = version(2, json!(["a"])).into_iter().zip(version(3, json!(["a", "b"])));
    let files: String = pairs.map(|(old, new)| accepting(&old, &new).read("ok.toml")).collect();
    let fingerprints = Vec::from_iter(files.lines().filter(|line| line.starts_with("fingerprint")));
    insta::assert_snapshot!(fingerprints.join("\n"));
}

#[test]
fn a_file_of_version_1_still_excuses_after_more_is_added() {
    let bounded = |most| stored(json!({"type": "integer", "maximum": most}));
    let project = accepting(&bounded(3), &bounded(2));
    let file = project.read("ok.toml").replace("version = 2", "version = 1 # Ours.");
    let released = file.split("fingerprint").next().unwrap();
    let new = with(bounded(2), "/properties/b", "minLength", json!(1));
    assert!(project.write("ok.toml", released).excuses(bounded(2)) && !project.excuses(new));
    assert!(project.run(&format!("{COMPARE} --accept why")).stdout.contains("added 1 finding"));
    assert!(project.read("ok.toml").starts_with(&released.replace("version = 1", "version = 2")));
    assert_eq!(project.verdicts(COMPARE, 0), ["note constraint-tightened"; 2]);
}

#[test]
fn the_entries_of_another_command_excuse_nothing_and_are_not_stale() {
    let project = accepted();
    project.write(FILE, project.read(FILE).replace("rule =", "command = \"roundtrip\"\nrule ="));
    assert_eq!(project.verdicts("breaking", 1), ["break required-member-added"]);
}

#[test]
fn an_accepted_removal_covers_the_same_type_as_a_rename() {
    let named = |name: &str| json!({"type": "array", "items": {"$ref": format!("#/$defs/{name}")}, "$defs": {name: {"type": "string"}}});
    let (project, compare) = (Project::empty(), format!("{COMPARE} --fail-on-source"));
    project
        .write("old.json", named("Old"))
        .write("new.json", json!({"type": "array", "items": {"type": "string"}}));
    project.run(&format!("{compare} --accept why")).exits(0);
    project.write("new.json", named("New"));
    assert_eq!(project.verdicts(&compare, 0), ["note type-renamed"]);
}

//! The text of the bindings.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use wiredrift::internals::emit::rust::files;
use wiredrift_tests::fixture;

#[test]
fn a_protocol_has_a_table_and_a_module_for_each_namespace() {
    let files = files(&fixture("tasks")).unwrap();
    assert_eq!(Vec::from_iter(files.keys()), ["mod.rs", "v2.rs"]);
    insta::assert_snapshot!("tasks", files["mod.rs"]);
    insta::assert_snapshot!("tasks_v2", files["v2.rs"]);
}

#[test]
fn each_kind_of_shape() {
    insta::assert_snapshot!("shapes", files(&fixture("shapes")).unwrap()["mod.rs"]);
}

#[test]
fn the_order_of_definitions_changes_nothing() {
    let mut schema: Value = serde_json::from_str(include_str!("fixtures/shapes.json")).unwrap();
    schema["definitions"] = schema["definitions"].as_object().unwrap().clone().into_iter().rev().collect();
    assert_eq!(files(&wiredrift::internals::read::from_value(&schema).unwrap()), files(&fixture("shapes")));
}

#[test]
fn a_long_ring_of_types_needs_no_deep_stack() {
    const LENGTH: usize = 20_000;
    let link = |index| {
        let next = json!({"$ref": format!("#/definitions/T{}", (index + 1) % LENGTH)});
        (format!("T{index}"), json!({"type": "object", "properties": {"next": next}}))
    };
    let schema = json!({"definitions": Value::from_iter((0..LENGTH).map(link))});
    let files = files(&wiredrift::internals::read::from_value(&schema).unwrap()).unwrap();
    assert_eq!(files["mod.rs"].matches("Option<Box<").count(), LENGTH);
}

/// The name of each variant or field in the bindings of `schema`, by the JSON text that it stands for.
fn names(schema: Value) -> BTreeMap<String, String> {
    let text =
        files(&wiredrift::internals::read::from_value(&schema).unwrap()).unwrap().remove("mod.rs").unwrap();
    let lines: Vec<_> = text.lines().map(str::trim).collect();
    let named = lines.windows(2).filter_map(|pair| {
        let wire = pair[0].strip_prefix("#[json(")?.split_once(" = ")?.1.strip_suffix(")]")?;
        Some((wire.to_owned(), pair[1].trim_start_matches("pub ").split([',', ':']).next()?.to_owned()))
    });
    named.collect()
}

#[test]
fn a_name_never_passes_to_another_value() {
    let texts =
        ["成功", "失败", "é", "è", "a-b", "a_b", "aB", "AB", "Ab", "ABc", "AbC", "C++", "C#", "#", "@", "1"];
    let of_values = |texts: &[&str]| names(json!({"enum": texts}));
    let of_members = |texts: &[&str]| names(json!({"type": "object", "required": texts}));
    for names in [&of_values as &dyn Fn(&[&str]) -> _, &of_members] {
        let mut meanings = BTreeMap::new();
        for (first, second) in texts.iter().flat_map(|first| texts.iter().map(move |second| (first, second)))
        {
            let both = names(&[first, second]);
            assert_eq!(both, names(&[second, first]));
            for (wire, name) in names(&[first]).into_iter().chain(both) {
                let meaning = meanings.entry((first, name)).or_insert_with(|| wire.clone());
                assert!(*meaning == wire || *meaning != format!("{first:?}"), "{first} after {second}");
            }
        }
    }
    assert_eq!(
        Vec::from_iter(of_values(&["成功", "a-b", "a_b"]).into_values()),
        ["AMinusB", "AUnderscoreB", "U6210U529f"]
    );
    assert_eq!(names(json!({"enum": [1, "1"]})), names(json!({"enum": ["1", 1]})));
}

//! What trials find out about the types of the `trials` example.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use pretty_assertions::assert_eq;
use serde_json::{Value, json};
use wiredrift::Level;
use wiredrift::internals::contract::{Contract, Form, Shape};
use wiredrift::internals::emit;
use wiredrift::internals::judge::breaking::{Options, compare};
use wiredrift::internals::judge::roundtrip;
use wiredrift::internals::read;
use wiredrift::internals::read::rust::{Crate, Examples, Export, ExportOptions, Table, TrialResult, Tried};
use wiredrift_tests::shapes::shapes_crate;

fn table(name: &str) -> &'static Table {
    static EXPORT: LazyLock<Export> = LazyLock::new(|| {
        let project = Crate { example: "trials".into(), ..shapes_crate() };
        project.export(ExportOptions::default()).unwrap_or_else(|error| panic!("{error}"))
    });
    EXPORT.table(Some(name), "").unwrap()
}

fn tried(name: &str) -> Tried {
    table(name).try_types(name, &Examples::new()).unwrap()
}

/// As `breaking` meets it: after a way through its contract file.
fn stored(name: &str) -> Contract {
    read::from_slice(emit::schema::contract_file(&tried(name).contract).as_bytes()).unwrap()
}

fn place(f: &wiredrift::Finding) -> String {
    format!("{} {}{}", f.rule, f.type_name.as_ref().unwrap(), f.path.as_deref().unwrap_or_default())
}

/// Which of `values` one form of a type has.
fn fitting(contract: &Contract, name: &str, form: Form, values: Value) -> Value {
    let (shape, contract) = (Shape::Ref(contract.type_named(name).unwrap().clone()), contract.in_form(form));
    values.as_array().unwrap().iter().filter(|value| contract.accepts(&shape, form, value)).cloned().collect()
}

#[test]
fn an_alias_counts_exactly_if_serde_reads_it() {
    let (contract, names) = (stored("hidden"), ["a", "never", "before", "argument", "far"]);
    for (name, alias) in [("Twin", "before"), ("FromMacro", "argument"), ("HasRemote", "far")] {
        let values = names.iter().map(|name| json!({ *name: 1 })).collect();
        assert_eq!(fitting(&contract, name, Form::Read, values), json!([{ "a": 1 }, { alias: 1 }]));
    }
    let values = json!([{ "b": "" }, { "bb": "" }, { "bb": 1 }]);
    assert_eq!(fitting(&contract, "DisabledField", Form::Read, values), json!([{ "b": "" }]));
}

#[test]
fn what_serde_skips_is_not_written() {
    let contract = stored("hidden");
    for (name, written, never) in [
        ("SkipsNone", json!({}), json!({ "a": null })),
        ("SkippedExternal", json!("A"), json!({ "A": 0 })),
        ("SkippedInternal", json!({ "t": "A" }), json!(0)),
        ("SkippedAdjacent", json!({ "t": "A" }), json!({ "t": "B" })),
        ("SkippedUntagged", json!(null), json!(0)),
        ("OmittedTail", json!([0]), json!([])),
        ("DefaultTail", json!([0, 0]), json!([0])),
    ] {
        assert_eq!(
            fitting(&contract, name, Form::Written, json!([written, never])),
            json!([written]),
            "{name}"
        );
    }
    assert_eq!(fitting(&contract, "DefaultTail", Form::Read, json!([[0], []])), json!([[0]]));
    assert_eq!(tried("hidden").findings, []);
}

#[test]
fn each_lie_is_found_or_its_type_is_reported() {
    let expected = [
        "type-not-tried BehindSecret",
        "type-not-tried Secret",
        "writes-invalid BehindDate/n",
        "writes-invalid BehindPattern/n",
        "writes-invalid Deep/0",
        "writes-invalid Numbered",
        "writes-invalid Timestamp/at",
        "writes-invalid WritesText/id",
    ];
    assert_eq!(Vec::from_iter(BTreeSet::from_iter(tried("lies").findings.iter().map(place))), expected);

    let examples = Examples::from([("Secret".into(), vec![json!("open sesame")])]);
    let with_example = table("lies").try_types("", &examples).unwrap().findings;
    assert!(with_example.iter().map(place).any(|place| place == "writes-invalid BehindSecret/n"));
}

#[test]
fn roundtrip_makes_fitting_values_for_types_that_check_their_content() {
    let summary = roundtrip::run(table("checked"), &Examples::new()).unwrap();
    assert_eq!((summary.findings, summary.types), (Vec::new(), 11));
}

#[test]
fn the_contract_has_what_each_type_enforces_and_the_schema_does_not() {
    let contract = stored("checked");
    let keys = |a: &str, b: &str, c: &str, d: &str| json!({ "a": { a: 0 }, "b": { b: 0 }, "c": { c: 0 }, "d": { d: 0 } });
    let (id, day) = ("67e55044-10b1-426f-9247-bb680e5fe0c8", "2024-02-29");
    let (good, bad) = (
        keys(id, day, "255", "-1"),
        [keys(day, day, "1", "1"), keys(id, id, "1", "1"), keys(id, day, "256", "1")],
    );
    let values = bad.iter().chain([&good]).cloned().collect();
    assert_eq!(fitting(&contract, "Keys", Form::Read, values), json!([good]));

    let (instant, local) = ("2024-02-29T12:00:00Z", "2024-02-29T12:00:00");
    for (name, good) in [
        ("Chrono", json!({ "a": day, "b": "12:00:00", "c": local, "d": instant })),
        ("Time", json!({ "a": day, "b": "2024-02-29 12:00:00.0 +00:00:00", "c": instant })),
        ("Jiff", json!({ "a": day, "b": instant, "c": "PT2H" })),
        ("Addresses", json!({ "a": "https://example.org", "b": "::1", "c": "10.0.0.1:80", "d": id })),
        ("StringId", json!({ "id": "18446744073709551615" })),
    ] {
        let spoilt = good.as_object().unwrap().keys().map(|member| {
            let mut value = good.clone();
            value[member] = "text".into();
            value
        });
        assert_eq!(
            fitting(&contract, name, Form::Read, spoilt.chain([good.clone()]).collect()),
            json!([good])
        );
    }
    let schemas = emit::schema::files(&contract).unwrap();
    assert!(!schemas["Chrono.json"].contains("x-syntaxes") && !schemas["Chrono.json"].contains("pattern"));
}

#[test]
fn changes_are_judged_by_what_serde_does() {
    let failures = |options: &Options| {
        let findings = compare(&stored("old"), &stored("new"), options);
        let line = |f: &wiredrift::Finding| {
            format!("{} {} by {}", f.rule, f.type_name.as_ref().unwrap(), f.writer.unwrap())
        };
        BTreeSet::from_iter(findings.iter().filter(|finding| finding.level <= Level::Lossy).map(line))
    };
    let for_rust = failures(&Options::default());
    let expected = [
        "constraint-loosened Date by new",
        "constraint-loosened Keys by new",
        "constraint-tightened Date by old",
        "constraint-tightened Id by old",
        "constraint-tightened Title by old",
        "member-made-optional Omitted by new",
        "variant-lost Flattened by old",
    ];
    assert_eq!(Vec::from_iter(&for_rust), expected);
    let for_typescript = failures(&Options { generated_clients: vec!["TypeScript"], ..Options::default() });
    assert!(for_typescript.contains("enum-value-added Kind by new"));
    assert!(for_typescript.contains("type-changed Unread by new"));
}

#[test]
fn the_contract_reads_the_strings_that_a_types_own_check_reads() {
    let (table, contract) = (table("own-code"), stored("own-code"));
    let (read, mut rng) = (contract.in_form(Form::Read), fastrand::Rng::with_seed(1));
    for name in ["Short", "Password", "Slug", "Identifier", "Trimmed", "Anything"] {
        let payload = table.index_of(&format!("trials::own_code::{name}")).unwrap();
        let shape = Shape::Ref(contract.type_named(name).unwrap().clone());
        for _ in 0..300 {
            let length = rng.choice([0, 1, 2, 3, 5, 6, 20, 21, 64, 65]).unwrap();
            let mut text = vec![b'a'; length];
            for at in [0, length / 2, length.saturating_sub(1)].into_iter().filter(|_| length > 0) {
                text[at] = rng.choice(*b"aaaaZ7-_ \n").unwrap();
            }
            let text = Value::from(String::from_utf8(text).unwrap());
            let is_read =
                !matches!(table.try_value(payload, &text, false).unwrap(), TrialResult::Refused { .. });
            assert_eq!(read.accepts(&shape, Form::Read, &text), is_read, "{name} {text}");
        }
    }
    assert!(!emit::schema::files(&contract).unwrap()["Slug.json"].contains("pattern"));
    assert_eq!(roundtrip::run(table, &Examples::new()).unwrap().findings, []);
}

#[test]
fn a_default_that_follows_the_clock_or_the_machine_is_in_no_output() {
    let contract = stored("own-code");
    let schemas = emit::schema::files(&contract).unwrap();
    let defaults = |name: &str| {
        let schema: Value = schemas[name].parse().unwrap();
        let members = schema["properties"].as_object().unwrap().iter();
        Value::from_iter(members.filter_map(|(name, member)| Some((name, member.get("default")?.clone()))))
    };
    assert_eq!(defaults("Defaults.json"), json!({ "priority": 5, "retries": 3 }));
    assert_eq!(defaults("SameName.json"), json!({ "cache": "" }));
    let code = String::from_iter(emit::typescript::files(&contract).unwrap().into_values());
    assert!(!(code + &emit::schema::contract_file(&contract)).contains("/cache"));
}

#[test]
fn wire_counts_only_where_its_cfg_attr_is_on() {
    let mut contract = stored("own-code");
    contract.drop_experimental();
    let schema = &emit::schema::files(&contract).unwrap()["Conditions.json"];
    assert!(schema.contains("stable") && !schema.contains("preview"), "{schema}");
}

#[test]
fn what_would_be_wrong_and_cannot_be_tried_is_an_error() {
    let errors = tried("untriable").findings.into_iter().filter(|finding| finding.level == Level::Error);
    let expected = [
        "experimental-required Params/needed",
        "writes-unknown Event",
        "writes-unknown Level",
        "writes-unknown Reply",
    ];
    assert_eq!(Vec::from_iter(BTreeSet::from_iter(errors.map(|finding| place(&finding)))), expected);
}

#[test]
fn a_struct_that_is_only_written_has_its_tag() {
    let values = json!([{ "kind": "Stated", "n": "1" }, { "kind": "Other", "n": "1" }, { "n": "1" }]);
    assert_eq!(fitting(&stored("untriable"), "Stated", Form::Written, values.clone()), json!([values[0]]));
}

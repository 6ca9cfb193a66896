//! Holds the outputs for each of serde's constructs against what serde really does with it.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;
use wiredrift::internals::contract::Contract;
use wiredrift::internals::read::rust::TrialResult;
use wiredrift::internals::{emit, read};

use wiredrift_tests::shapes::{contract, is_valid, table, tried, type_check};

#[derive(Deserialize)]
struct Case {
    #[serde(rename = "type")]
    name: String,
    writes: Vec<Box<RawValue>>,
    /// What serde reads besides.
    reads: Vec<Box<RawValue>>,
    /// What it neither writes nor reads.
    refuses: Vec<Box<RawValue>>,
}

fn cases() -> Vec<Case> {
    let lines = include_str!("../../../examples/shapes/cases.jsonl").lines();
    // serde cannot write this one: see `an_internal_tag_on_what_is_no_object_is_an_error`.
    lines
        .map(|line| serde_json::from_str::<Case>(line).unwrap())
        .filter(|case| case.name != "InternalString")
        .collect()
}

/// The types for which the schema or `tsc` gives a wrong verdict.
fn wrong_types(contract: &Contract) -> BTreeSet<String> {
    let schemas = emit::schema::files(contract).unwrap();
    let (mut wrong, mut script, mut owners) = (BTreeSet::new(), String::new(), Vec::new());
    for case in cases() {
        // Without `#[wire]`, a tagged struct is named after its tag.
        let (file, ident) = match contract.type_named(&case.name) {
            Some(_) => (case.name.as_str(), case.name.as_str()),
            None => ("tagged", "Tagged"),
        };
        let valid = case.writes.iter().chain(&case.reads).map(|value| (value, true));
        for (value, expected) in valid.chain(case.refuses.iter().map(|value| (value, false))) {
            if is_valid(&schemas, file, &serde_json::from_str::<Value>(value.get()).unwrap()) != expected {
                println!("the schema of {} is wrong about {value}", case.name);
                wrong.insert(case.name.clone());
            }
            if expected {
                script +=
                    &format!("export const value{}: Guarded<typeof t.is{ident}> = {value};\n", owners.len());
                owners.push(case.name.clone());
            }
        }
    }
    script += "type Guarded<Guard> = Guard extends (value: unknown) => value is infer Wire ? Wire : never;";
    for error in type_check(contract, &script).err().iter().flat_map(|errors| errors.lines()) {
        println!("{error}");
        if !error.starts_with(' ') {
            let (line, _) = error.strip_prefix("use.ts(").and_then(|rest| rest.split_once(',')).expect(error);
            wrong.insert(owners[line.parse::<usize>().unwrap() - 2].clone());
        }
    }
    wrong
}

/// Shows only the first difference, since a diff of long texts is slow.
fn assert_same_text(left: &str, right: &str) {
    let [left, right] = [left, right].map(|text| text.lines().collect::<Vec<_>>());
    left.chunks(30)
        .zip(right.chunks(30))
        .for_each(|(left, right)| pretty_assertions::assert_eq!(left, right));
    assert_eq!(left.len(), right.len());
}

#[test]
fn the_cases_say_what_serde_does() {
    let table = table("wired");
    for case in cases() {
        let index = table.index_of(&format!("shapes::wired::{}", case.name)).unwrap();
        for (values, is_read) in [(&case.reads, true), (&case.refuses, false)] {
            for value in values {
                let outcome =
                    table.try_value(index, &serde_json::from_str(value.get()).unwrap(), false).unwrap();
                let is_refused = matches!(outcome, TrialResult::Refused { .. });
                assert_eq!(!is_refused, is_read, "{} {value}: {outcome:?}", case.name);
            }
        }
    }
}

#[test]
fn every_type_is_right_or_is_reported_as_a_lie() {
    for name in ["wired", "plain"] {
        let tried = tried(name).unwrap();
        let lies = tried.findings.iter().filter(|finding| finding.level == wiredrift::Level::Error);
        assert_eq!(Vec::from_iter(lies.flat_map(|finding| &finding.type_name)), ["SerWith"]);
        assert_eq!(Vec::from_iter(wrong_types(&tried.contract)), ["SerWith"]);
    }
}

#[test]
fn an_internal_tag_on_what_is_no_object_is_an_error() {
    for (name, variant, place) in [
        ("wired-unwritable", "`Text`", "InternalString"),
        ("plain-unwritable", "`Text`", "InternalString"),
        ("tagged-number", "`Exact`", "Amount"),
    ] {
        let error = tried(name).err().unwrap();
        assert!(error.message.contains("serde cannot write") && error.message.contains(variant), "{error}");
        assert_eq!(error.place, Some(format!("type `{place}`")));
        assert!(error.help.is_some());
    }
}

#[test]
fn a_contract_file_gives_the_same_outputs_as_the_crate() {
    let contract = contract("wired");
    let file = emit::schema::contract_file(&contract);
    let read_back = read::from_slice(file.as_bytes()).unwrap();
    assert_same_text(&emit::schema::contract_file(&read_back), &file);
    let bundle = |contract| emit::schema::files(contract).unwrap().remove(emit::schema::BUNDLE).unwrap();
    assert_same_text(&bundle(&read_back), &bundle(&contract));
}

#[test]
fn a_default_that_changes_is_left_out() {
    let schemas = emit::schema::files(&contract("plain")).unwrap();
    assert!(schemas["DefaultField.json"].contains("\"default\": 7"));
    assert!(!schemas["FreshDefault.json"].contains("default"));
}

/// The `shapes` example is built with serde_json's `preserve_order`, and the bundled crate's own example without.
#[test]
fn features_of_serde_json_change_nothing() {
    let committed =
        std::fs::read_to_string(wiredrift_tests::repository().join("schema/app-server/contract.json"));
    let mut contract = table("app-server").try_types("app-server", &Default::default()).unwrap().contract;
    contract.drop_experimental();
    assert_same_text(&emit::schema::contract_file(&contract), &committed.unwrap());
}

#[test]
fn the_declarations_are_plain_to_read() {
    let files = emit::typescript::files(&contract("wired")).unwrap();
    let declaration = |case: Case| {
        let text = &files[&format!("{}.ts", case.name)];
        let start =
            [text.find("export type"), text.find("export interface")].into_iter().flatten().min().unwrap();
        text[start..].split("\n\n").next().unwrap().replace(" // prettier-ignore", "")
    };
    insta::assert_snapshot!(cases().into_iter().map(declaration).collect::<Vec<_>>().join("\n\n"));
}

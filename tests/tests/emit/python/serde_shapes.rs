//! What real Rust types write goes through the models, and back into those types.

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;
use wiredrift::internals::read::rust::TrialResult;
use wiredrift_tests::python;
use wiredrift_tests::shapes::{contract, table};

use crate::project::Project;

/// serde cannot write the first, and the schema of the second is wrong, which `generate` reports.
const LEFT_OUT: [&str; 2] = ["InternalString", "SerWith"];

#[derive(Deserialize)]
struct Case {
    #[serde(rename = "type")]
    name: String,
    writes: Vec<Box<RawValue>>,
    reads: Vec<Box<RawValue>>,
}

#[test]
fn every_shape_comes_back_to_serde_as_the_same_value() {
    let project = Project::new([("shapes", &contract("wired"))]);
    let lines = include_str!("../../../examples/shapes/cases.jsonl").lines();
    let cases = lines.map(|line| serde_json::from_str::<Case>(line).unwrap());
    let cases: Vec<_> = cases.filter(|case| !LEFT_OUT.contains(&&*case.name)).collect();
    let values =
        cases.iter().flat_map(|case| case.writes.iter().chain(&case.reads).map(|v| (&case.name, v.get())));
    let values: Vec<_> = values.collect();
    let questions: Vec<_> = values.iter().map(|(name, text)| (format!("shapes.{name}"), text)).collect();
    let table = table("wired");
    for ((name, text), answer) in values.iter().zip(project.ask(&questions)) {
        let echo = answer.unwrap_or_else(|error| panic!("{name} refuses {text}: {error}"));
        let index = table.index_of(&format!("shapes::wired::{name}")).unwrap();
        let [directly, through_python] = [*text, &echo.text].map(|text| {
            match table.try_value(index, &serde_json::from_str(text).unwrap(), false).unwrap() {
                TrialResult::Written { written } => serde_json::from_str::<Value>(&written).ok(),
                _ => None,
            }
        });
        // This one's default differs each time.
        assert!(directly == through_python || *name == "FreshDefault", "{name}: {text} became {}", echo.text);
        // `Value` would round these.
        if text.contains(&u128::MAX.to_string()) {
            assert!(echo.text.contains(&u128::MAX.to_string()), "{name}: {}", echo.text);
        }
        // serde may not read what it writes. Then the text itself must come back.
        if directly.is_none() {
            assert_eq!(echo.json(), serde_json::from_str::<Value>(text).unwrap(), "{name}");
        }
    }
    python::lint(project.path());
}

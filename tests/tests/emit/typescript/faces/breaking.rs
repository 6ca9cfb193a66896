//! `breaking` gives the verdict of the real client, which sends the loose face and checks the wire before it fills in.

use serde_json::{Value, json};
use wiredrift::internals::contract::Side;
use wiredrift::internals::judge::breaking::{Options, compare};
use wiredrift::internals::read::rust::TrialResult;
use wiredrift::{Finding, Level};
use wiredrift_tests::shapes::{contract, table};

use crate::project::Project;

/// What breaks a generated client of `old`. Stored types are left out, since no client reads them.
fn breaks(old: &str, new: &str) -> Vec<Finding> {
    let [old, new] = [old, new].map(|table| {
        let mut contract = contract(table);
        contract.standalone.clear();
        contract
    });
    let sides = vec![Side::Client];
    let options = Options {
        protect: sides.clone(),
        lenient: sides,
        generated_clients: vec!["TypeScript"],
        consumer: None,
    };
    compare(&old, &new, &options).into_iter().filter(|finding| finding.level == Level::Break).collect()
}

#[test]
fn an_added_alias_or_default_breaks_no_client() {
    assert_eq!(Vec::from_iter(breaks("before", "after").iter().map(|finding| &finding.message)), [""; 0]);
}

#[test]
fn a_removed_one_breaks_a_client_that_compiles() {
    let findings = breaks("after", "before");
    assert!(findings.len() > 2, "{findings:?}");
    let mut script =
        "import type { Client } from './client.js';\nexport function run(client: Client) {\n".to_owned();
    for finding in &findings {
        let example = finding.example.as_ref().unwrap();
        let (rust_name, payload): (_, &Value) = match example.get("result") {
            Some(result) => {
                script += &format!("client.handle('review', () => ({result}));\n");
                ("Note".to_owned(), result)
            }
            None => {
                script += &format!("void client.request({}, {});\n", example["method"], example["params"]);
                let types = json!({"find": "Query", "put": "Note", "sum": "OnlyRead"});
                (types[example["method"].as_str().unwrap()].as_str().unwrap().to_owned(), &example["params"])
            }
        };
        for (version, is_refused) in [("after", false), ("before", true)] {
            let index = table(version).index_of(&format!("shapes::faces::{version}::{rust_name}")).unwrap();
            let outcome = table(version).try_value(index, payload, false).unwrap();
            assert_eq!(matches!(outcome, TrialResult::Refused { .. }), is_refused, "{version}: {finding:?}");
        }
    }
    let project = Project::of(&contract("after"));
    project.write("generated/run.ts", &(script + "}\n"));
    project.compile(&["--noEmit"]);
}

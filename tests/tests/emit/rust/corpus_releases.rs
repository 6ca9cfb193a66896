//! Holds what `breaking` tells a consumer of Codex against the code that was generated for the release before.

use std::fs;

use serde_json::{Value, json};
use wiredrift::internals::contract::{Contract, Shape, Side};
use wiredrift::internals::judge::breaking::{self, Options};
use wiredrift::internals::{emit, read};
use wiredrift::{Finding, Level, Part, Version};
use wiredrift_tests::{node, shared};

use crate::project::Project;

const RELEASES: [&str; 4] = ["0.114.0", "0.115.0", "0.172.0", "0.177.4"];
const METHODS: [&str; 10] = [
    "initialize",
    "initialized",
    "thread/start",
    "thread/resume",
    "turn/start",
    "turn/interrupt",
    "turn/completed",
    "item/agentMessage/delta",
    "item/completed",
    "item/commandExecution/requestApproval",
];

const PARSE: &str = r#"
import { readFileSync } from "node:fs";
for (const [folder, name, value] of JSON.parse(readFileSync("cases.json", "utf8"))) {
  const module = await import(`./${folder}/index.js`);
  console.log(module[`parse${name}`].check(value, true) === undefined);
}
"#;

/// A payload of a new server that the old schema refuses.
struct Case {
    /// The module of the type that reads it, with `/` between its parts.
    module: String,
    name: String,
    payload: Value,
    is_excused: bool,
}

fn release(version: &str) -> (String, Contract) {
    let mut contract = read::from_path(&shared(&format!("corpus/codex/{version}.json"))).unwrap();
    contract.retain_methods(|method| METHODS.contains(&method.name.as_str()));
    (format!("codex_{}", version.replace('.', "_")), contract)
}

fn cases((module, old): &(String, Contract), new: &Contract) -> Vec<Case> {
    let breaks = |lenient| {
        let mut findings = breaking::compare(
            old,
            new,
            &Options { protect: vec![Side::Client], lenient, ..Options::default() },
        );
        findings.retain(|finding| finding.level == Level::Break && finding.writer == Some(Version::New));
        findings
    };
    let remaining = breaks(vec![Side::Client]);
    let case = |finding: Finding| {
        // A break that remains shows a message that a lenient reader refuses.
        let kept = remaining.iter().find(|other| other.message == finding.message);
        let finding = kept.cloned().unwrap_or(finding);
        let affected = &finding.affects.as_ref().unwrap()[0];
        let method = old.methods.iter().find(|method| method.name == affected.method).unwrap();
        let shape = if affected.part == Part::Result { &method.result } else { &method.params };
        let Some(Shape::Ref(name)) = shape else { panic!("{shape:?} has no name") };
        Case {
            module: name.namespace.as_ref().map_or(module.clone(), |inner| format!("{module}/{inner}")),
            name: name.name.clone(),
            payload: finding.example.unwrap()[affected.part.to_string()].take(),
            is_excused: kept.is_none(),
        }
    };
    breaks(Vec::new()).into_iter().map(case).collect()
}

fn taken_by_rust(releases: &[(String, Contract)], cases: &[Case]) -> Vec<bool> {
    let question = |case: &Case| {
        (format!("{}::{}", case.module.replace('/', "::"), case.name), case.payload.to_string())
    };
    let questions: Vec<_> = cases.iter().map(question).collect();
    let unions = releases.iter().map(|(module, _)| format!("{module}::ClientRequest"));
    let types = questions.iter().map(|(path, _)| path.clone()).chain(unions).collect();
    let modules: Vec<_> = releases.iter().map(|(module, contract)| (module.as_str(), contract)).collect();
    Project::new("releases", &modules, &types).ask(&questions).iter().map(Result::is_ok).collect()
}

fn taken_by_typescript(releases: &[(String, Contract)], cases: &[Case]) -> Vec<bool> {
    let folder = tempfile::tempdir().unwrap();
    for (module, contract) in releases {
        for (path, text) in emit::typescript::files(contract).unwrap() {
            wiredrift_tests::write_file(&folder.path().join(module).join(path), &text);
        }
    }
    node::tsc(folder.path(), &[]).unwrap();
    let cases: Value = cases.iter().map(|case| json!([case.module, case.name, case.payload])).collect();
    fs::write(folder.path().join("cases.json"), cases.to_string()).unwrap();
    node::run(folder.path(), PARSE).lines().map(|line| line.parse().unwrap()).collect()
}

#[test]
fn a_break_is_excused_just_where_both_old_clients_take_its_example() {
    let releases = RELEASES.map(release);
    let cases: Vec<_> = releases.windows(2).flat_map(|pair| cases(&pair[0], &pair[1].1)).collect();
    assert!(cases.iter().any(|case| case.is_excused) && cases.iter().any(|case| !case.is_excused));
    let (rust, typescript) = (taken_by_rust(&releases, &cases), taken_by_typescript(&releases, &cases));
    for (index, case) in cases.iter().enumerate() {
        let taken = [rust[index], typescript[index]];
        assert_eq!(case.is_excused, taken == [true; 2], "{taken:?} for {}: {}", case.module, case.payload);
    }
}

//! Real schemas, real messages and the JSON Schema test suite.

use std::path::{Path, PathBuf};

use serde_json::Value;
use wiredrift::internals::contract::{Channel, Contract, Shape, Side};
use wiredrift::internals::read;
use wiredrift_tests::read_json;
use wiredrift_tests::{corpus_sources, read_corpus, shared};

use crate::project::{Project, Question, STRICTEST};

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter();
    entries.map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file()).collect()
}

fn source(path: &str) -> Contract {
    read::from_path(&shared(&format!("corpus/{path}"))).unwrap()
}

#[test]
fn every_source_compiles_and_lints() {
    let project = Project::empty();
    for (index, path) in corpus_sources().iter().enumerate() {
        let generated =
            read_corpus(path).and_then(|contract| project.generate(&format!("source{index}"), &contract));
        generated.unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    }
    project.lint();
    project.compile(&[STRICTEST, &["--noEmit"]].concat());
}

/// Holds every verdict of one draft's suite, and gives the share of its cases that were not refused.
fn handled_share(folder: &str, dialect: &str) -> f64 {
    let project = Project::empty();
    let (mut questions, mut verdicts, mut total) = (Vec::new(), Vec::new(), 0);
    for path in files_in(&shared(&format!("corpus/json-schema-test-suite/{folder}"))) {
        for (index, group) in read_json(&path).as_array().unwrap().iter().enumerate() {
            let (mut schema, cases) = (group["schema"].clone(), group["tests"].as_array().unwrap());
            if let Some(keywords) = schema.as_object_mut() {
                keywords.entry("$schema").or_insert(dialect.into());
            }
            total += cases.len();
            let folder = format!("{}-{index}", path.file_stem().unwrap().display());
            let generated = read::from_value(&schema).and_then(|contract| {
                project.generate(&folder, &contract).map(|()| contract.root.unwrap().name)
            });
            match generated {
                Ok(root) => {
                    questions
                        .extend(cases.iter().map(|case| Question::new(&folder, &root, case["data"].clone())));
                    verdicts.extend(cases.iter().map(|case| case["valid"] == true));
                }
                Err(error) => {
                    let text = error.to_string();
                    let is_named = |word: &str| schema.to_string().contains(&format!("\"{word}\":"));
                    assert!(text.split('`').any(is_named), "{folder} is refused with no keyword: {text}");
                }
            }
        }
    }
    project.compile(STRICTEST);
    let answers = project.ask(&questions);
    let wrong =
        questions.iter().zip(answers).zip(verdicts).filter(|((_, answer), valid)| answer.fits != *valid);
    let wrong: Vec<_> = wrong.collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
    println!("{folder}: {} of {total} cases handled", questions.len());
    questions.len() as f64 / total as f64
}

#[test]
fn no_wrong_verdict_on_draft_07() {
    assert!(handled_share("draft7", "http://json-schema.org/draft-07/schema#") >= 0.9);
}

#[test]
fn no_wrong_verdict_on_draft_2020_12() {
    assert!(handled_share("draft2020-12", "https://json-schema.org/draft/2020-12/schema") >= 0.7);
}

#[test]
fn every_mcp_example_passes() {
    let project = Project::of(&source("mcp/2026-07-28/schema.json"));
    project.compile(&[]);
    let question = |path: &PathBuf| {
        let name = path.parent().unwrap().file_name().unwrap().to_str().unwrap();
        Question::new("generated", name, read_json(path))
    };
    let questions: Vec<_> =
        files_in(&shared("corpus/mcp/2026-07-28/examples")).iter().map(question).collect();
    let errors: Vec<_> = project.ask(&questions).into_iter().filter_map(|answer| answer.exact).collect();
    assert_eq!((questions.len(), errors), (129, vec![]));
}

/// The server's frames of one recording: a known call as a whole frame, a reply as its result.
fn server_frames(contract: &Contract, recording: &Path) -> Vec<Question> {
    let lines = std::fs::read_to_string(recording).unwrap();
    let (mut calls, mut questions) = (Vec::<Value>::new(), Vec::new());
    for line in lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        let frame = &line["message"];
        if line["from"] == "client" {
            calls.extend(frame.get("method").map(|_| frame.clone()));
        } else if let Some(method) = frame["method"].as_str() {
            let channel = Channel::new(Side::Server, frame.get("id").is_some());
            let known = contract.method(channel, method);
            questions.extend(known.map(|_| Question::new("generated", &channel.to_string(), frame.clone())));
        } else if let Some(result) = frame.get("result")
            && let Some(call) = calls.iter().rfind(|call| call["id"] == frame["id"])
            && let Some(method) = contract.method(Channel::ClientRequest, call["method"].as_str().unwrap())
            && let Some(Shape::Ref(name)) = &method.result
        {
            let folder = format!("generated/{}", name.namespace.as_deref().unwrap_or("."));
            questions.push(Question::new(&folder, &name.name, result.clone()));
        }
    }
    questions
}

#[test]
fn recorded_frames_pass_but_for_the_known_faults_of_the_schemas() {
    let releases = [("0.104.0", "0.104.0", "openPage", 2), ("0.177.4", "0.177.4-experimental", "turn_id", 1)];
    for (release, bundle, fault, count) in releases {
        let contract = source(&format!("codex/{bundle}.json"));
        let project = Project::of(&contract);
        project.compile(&["--noCheck"]);
        let recordings = files_in(&shared(&format!("corpus/recordings/{release}")));
        let questions: Vec<_> = recordings.iter().flat_map(|path| server_frames(&contract, path)).collect();
        let errors: Vec<_> = project.ask(&questions).into_iter().filter_map(|answer| answer.exact).collect();
        assert!(questions.len() > 500, "{}", questions.len());
        assert!(errors.len() == count && errors.iter().all(|error| error.contains(fault)), "{errors:#?}");
    }
}

#[test]
fn an_old_client_lets_a_newer_servers_news_through() {
    let contract = source("codex/0.114.0.json");
    let project = Project::of(&contract);
    project.compile(&["--noCheck"]);
    let recordings = files_in(&shared("corpus/recordings/0.177.4"));
    let questions: Vec<_> = recordings.iter().flat_map(|path| server_frames(&contract, path)).collect();
    let answers = project.ask(&questions);
    assert!(answers.iter().any(|answer| !answer.fits));
    assert_eq!(answers.into_iter().find_map(|answer| answer.lenient), None);
}

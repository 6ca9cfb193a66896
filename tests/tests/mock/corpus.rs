//! Every source's answers against `validate`, and every recording's replay.

use std::fs;

use pretty_assertions::assert_eq;
use serde_json::{Value, json};
use wiredrift::Level;
use wiredrift::internals::contract::{Channel, Contract};
use wiredrift::internals::judge::traffic::{Checker, Quoting};
use wiredrift::internals::mock::{Mock, Script, Session};
use wiredrift::internals::read::{self, recording::Lines};
use wiredrift::internals::values::examples::Examples;
use wiredrift::internals::values::{Frames, Samples};
use wiredrift_tests::{corpus_sources, read_corpus, shared};

use crate::{outputs, request, send};

/// What `validate` has against a recording, besides notes that the source is to blame for.
fn findings(contract: &Contract, recording: &str) -> Vec<String> {
    let frames = Frames::of(contract);
    let (mut checker, mut found) = (Checker::new(&frames, &Quoting::Everything), Vec::new());
    let mut lines = Lines::new(recording.as_bytes());
    while let Some(line) = lines.read().unwrap() {
        checker.line(&line, &mut |finding| found.push(finding.finding("", line.number)));
    }
    found.retain(|finding| finding.level == Level::Error || finding.rule == "unpaired-reply");
    found.into_iter().map(|finding| finding.message).collect()
}

#[test]
fn every_request_of_every_source_gets_a_result_that_passes_validate() {
    let (mut count, mut unanswered) = (0, 0);
    for path in corpus_sources() {
        let contract = read_corpus(&path).unwrap();
        let (examples, mock) = (Examples::of(&contract), Mock::new(&contract, None));
        let (mut session, mut recording) = (Session::new(&mock), String::new());
        for (id, method) in contract.methods_of(Channel::ClientRequest).enumerate() {
            let mut call = json!({"jsonrpc": "2.0", "id": id, "method": method.name});
            if let Some(params) = &method.params {
                call["params"] = examples.of_payload(params).unwrap();
            }
            let sent = send(&mut session, &call);
            // A `oneOf` of Starknet's wallet has two variants that are the same, so nothing fits it.
            let is_impossible = || Samples::new(&contract).reply(method).is_none();
            let is_answered = sent[0].get("result").is_some() || method.name == "subscriptions/listen";
            assert!(is_answered || is_impossible(), "{}: {call} {sent:?}", path.display());
            unanswered += usize::from(!is_answered);
            recording += &format!("{}\n", json!({"from": "client", "message": call}));
            recording.extend(
                sent.iter().map(|frame| format!("{}\n", json!({"from": "server", "message": frame}))),
            );
            count += 1;
        }
        assert_eq!(findings(&contract, &recording), [""; 0], "{}", path.display());
    }
    println!("{count} requests");
    assert!(count > 1000 && unanswered == 1, "{count}, {unanswered}");
}

#[test]
fn a_request_that_asks_to_be_a_task_gets_one() {
    let contract = read::from_path(&shared("corpus/mcp/2025-11-25")).unwrap();
    let call = request(1, "tools/call", json!({"name": "x", "task": {}}));
    assert_eq!(
        send(&mut Session::new(&Mock::new(&contract, None)), &call)[0]["result"]["task"]["taskId"],
        "task-1"
    );
}

#[test]
fn every_recording_replays_under_other_ids() {
    let mut count = 0;
    // The bundle of 0.105.0 is broken.
    for (release, bundle) in
        [("0.101.0", "0.101.0"), ("0.104.0", "0.104.0"), ("0.105.0", "0.104.0"), ("0.177.4", "0.177.4")]
    {
        let contract = read::from_path(&shared(&format!("corpus/codex/{bundle}.json"))).unwrap();
        for entry in fs::read_dir(shared("corpus/recordings").join(release)).unwrap() {
            let path = entry.unwrap().path();
            let mock = Mock::new(&contract, Some(Script::read(&path, &contract).unwrap()));
            let mut session = Session::new(&mock);
            let (mut heard, mut recorded) = (outputs(&mut session), Vec::new());
            for line in fs::read_to_string(&path).unwrap().lines() {
                let Value::Object(mut line) = serde_json::from_str(line).unwrap() else { panic!("{line}") };
                let (is_client, mut frame) = (line["from"] == "client", line["message"].take());
                if frame.get("id").is_some_and(|id| !id.is_null())
                    && is_client == frame.get("method").is_some()
                {
                    frame["id"] = format!("own {}", frame["id"]).into();
                }
                if is_client {
                    // No frame has come before its time, or is late.
                    assert_eq!(heard.len(), recorded.len(), "{}", path.display());
                    heard.extend(send(&mut session, &frame));
                } else {
                    recorded.push(frame);
                }
            }
            assert!(heard == recorded && session.end(), "{}", path.display());
            count += 1;
        }
    }
    println!("{count} recordings");
    assert!(count > 80);
}

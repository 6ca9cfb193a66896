//! Any recording is validated, answered and replayed. The mock sends only JSON, and only results that are valid.
//!
//! The input is a source on one line, and then the recording.

#![no_main]

mod json_mutator;

use serde_json::value::RawValue;
use serde_json::{Value, json};
use wiredrift::internals::contract::Contract;
use wiredrift::internals::judge::traffic::{Checker, Quoting};
use wiredrift::internals::mock::{Mock, Script, Session};
use wiredrift::internals::read::{self, recording::Lines};
use wiredrift::internals::values::Frames;
use wiredrift::{Finding, Level};

fn validate(contract: &Contract, recording: &[u8], quoting: &Quoting) -> Vec<Finding> {
    let (frames, mut lines, mut findings) = (Frames::of(contract), Lines::new(recording), Vec::new());
    let mut checker = Checker::new(&frames, quoting);
    while let Ok(Some(line)) = lines.read() {
        checker.line(&line, &mut |found| findings.push(found.finding("recording", line.number)));
    }
    checker.end_recording(&mut |found| findings.push(found.finding("recording", 1)));
    findings
}

/// Sends each message, and gives it with the frames that followed.
fn converse(mock: &Mock, messages: &[Value]) -> Vec<(Value, Vec<Value>)> {
    let mut session = Session::new(mock);
    let exchange = |message: &Value| {
        session.receive(Ok(message.to_string().as_bytes()));
        session.tick();
        // A replayed frame may be too deep for a `Value`.
        let check = |text: &str| serde_json::from_str::<&RawValue>(text).unwrap().get().parse::<Value>().ok();
        let sent = session.outputs().into_iter().filter_map(|output| check(&output.text));
        (message.clone(), sent.collect())
    };
    let exchanges = messages.iter().map(exchange).collect();
    session.end();
    exchanges
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (source, recording) = bytes.split_at(memchr::memchr(b'\n', bytes).unwrap_or(0));
    let Ok(contract) = read::from_slice(source) else { return };
    let (checked, served) = (contract.with_params_as_read(true), contract.with_params_as_read(false));
    validate(&checked, recording, &Quoting::Everything);
    validate(&checked, recording, &Quoting::only_names_of(&checked));

    let entries = recording.split(|byte| *byte == b'\n').flat_map(serde_json::from_slice::<Value>);
    let mut messages: Vec<_> =
        entries.filter(|entry| entry["from"] == "client").map(|entry| entry["message"].clone()).collect();
    for (request, sent) in converse(&Mock::new(&served, None), &messages) {
        // The reply to a ping is `{}` by convention, whatever a mutated source says of results.
        if contract.conventions.ping.as_deref().is_some_and(|ping| request["method"] == ping) {
            continue;
        }
        let Some(reply) = sent.iter().find(|frame| frame.get("result").is_some()) else { continue };
        let (request, reply) =
            (json!({"from": "client", "message": request}), json!({"from": "server", "message": reply}));
        let errors = |recording: String| {
            let findings = validate(&checked, recording.as_bytes(), &Quoting::Everything);
            findings.into_iter().filter(|finding| finding.level == Level::Error).collect::<Vec<_>>()
        };
        if errors(request.to_string()).is_empty() {
            let errors = errors(format!("{request}\n{reply}"));
            assert!(errors.is_empty(), "{reply}: {errors:?}");
        }
    }

    let Ok(script) = Script::parse(recording, "recording".into(), &served) else { return };
    let replay = Mock::new(&served, Some(script));
    converse(&replay, &messages);
    messages.reverse();
    converse(&replay, &messages);
});

//! A table as JSON, for the command. Each type in it is an index into one list of payloads.

use std::io;

use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

use super::forms;
use super::payload::{Declarations, Payload};
use super::table::{Answer, Error, Jsonrpsee, Method, MethodEnum, Table};

/// An entry of that list.
pub struct Listed<'a> {
    pub payload: &'a Payload,
    /// Whether it is an enum of methods.
    pub is_frame: bool,
}

#[derive(Default)]
struct Lister<'a>(Vec<Listed<'a>>);

pub fn describe(table: &Table, with_ts_rs: bool) -> io::Result<(Value, Vec<Listed<'_>>)> {
    let mut lister = Lister::default();
    let mut described = json!({
        "methods": Value::from_iter(table.methods.iter().map(|method| lister.method(method))),
        "enums": Value::from_iter(table.enums.iter().map(|source| lister.method_enum(source))),
        "standalone": Value::from_iter(table.standalone.iter().map(|payload| lister.add(payload))),
    });
    let payloads: Vec<_> = lister.0.iter().map(|listed| listed.payload).collect();
    let mut declarations = Declarations::default();
    if with_ts_rs {
        payloads.iter().filter_map(|payload| payload.declare).for_each(|declare| declare(&mut declarations));
    }
    described["declarations"] = json!(declarations);
    described["payloads"] = Value::from_iter(payloads.iter().map(|payload| {
        let (reads, writes) = payload.codec.directions();
        json!({ "rustName": payload.rust_name, "hasTs": payload.declare.is_some(), "reads": reads, "writes": writes })
    }));
    let settings = SchemaSettings::draft2020_12;
    let having = |direction: fn((bool, bool)) -> bool| {
        payloads.iter().map(move |&payload| direction(payload.codec.directions()).then_some(payload))
    };
    described["read"] = forms::describe(having(|(reads, _)| reads), settings().for_deserialize())?;
    described["written"] = forms::describe(having(|(_, writes)| writes), settings().for_serialize())?;
    Ok((described, lister.0))
}

impl<'a> Lister<'a> {
    fn add(&mut self, payload: &'a Payload) -> usize {
        self.0.push(Listed { payload, is_frame: false });
        self.0.len() - 1
    }

    fn optional(&mut self, payload: &'a Option<Payload>) -> Option<usize> {
        payload.as_ref().map(|payload| self.add(payload))
    }

    fn method(&mut self, method: &'a Method) -> Value {
        json!({
            "name": method.name,
            "channel": method.channel,
            "about": about(method.docs, method.deprecated, method.experimental),
            "params": self.optional(&method.params),
            "result": self.optional(&method.result),
            "errors": self.errors(&method.errors),
            "jsonrpsee": method.jsonrpsee.as_ref().map(|details| self.jsonrpsee(details)),
        })
    }

    fn jsonrpsee(&mut self, details: &'a Jsonrpsee) -> Value {
        let subscription = details.subscription.as_ref().map(|subscription| {
            json!({
                "notification": subscription.notification,
                "unsubscribe": subscription.unsubscribe,
                "unsubscribeAliases": subscription.unsubscribe_aliases,
                "item": self.add(&subscription.item),
            })
        });
        json!({
            "aliases": details.aliases,
            "bigint": details.bigint,
            "paramKind": details.param_kind,
            "params": details.params,
            "subscription": subscription,
        })
    }

    fn method_enum(&mut self, source: &'a MethodEnum) -> Value {
        let frames = self.add(&source.frames);
        self.0[frames].is_frame = true;
        let answer = |answer: &'a Answer| json!({ "to": answer.to, "result": self.optional(&answer.result), "errors": self.errors(&answer.errors) });
        json!({
            "channel": source.channel,
            "frames": frames,
            "catchAll": source.frames.codec.catch_all_frame(),
            "answers": Value::from_iter(source.beside_variants.iter().chain(&source.in_table).map(answer)),
            "errors": self.errors(&source.errors),
        })
    }

    fn errors(&mut self, errors: &'a [Error]) -> Value {
        Value::from_iter(errors.iter().map(|error| {
            json!({
                "name": error.about.name,
                "code": error.code,
                "message": error.message,
                "about": about(error.about.docs, error.about.deprecated, error.about.experimental),
                "data": self.optional(&error.data),
            })
        }))
    }
}

fn about(docs: &[&str], deprecated: bool, experimental: bool) -> Value {
    let lines = Vec::from_iter(docs.iter().map(|line| line.strip_prefix(' ').unwrap_or(line)));
    json!({ "docs": lines.join("\n").trim(), "deprecated": deprecated, "experimental": experimental })
}

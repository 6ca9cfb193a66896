//! What an export example says of a protocol's methods. Each `usize` is an index into its table's payloads.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::contract::{Channel, Side};

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Payload {
    pub rust_name: String,
    pub has_ts: bool,
    /// Whether it has `Deserialize`.
    pub reads: bool,
    /// Whether it has `Serialize`.
    pub writes: bool,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Row {
    pub name: String,
    pub channel: Channel,
    pub about: About,
    pub params: Option<usize>,
    pub result: Option<usize>,
    pub errors: Vec<ErrorRow>,
    pub jsonrpsee: Option<Jsonrpsee>,
}

#[derive(Debug, Clone, Default, Deserialize)]
pub struct About {
    pub docs: String,
    pub deprecated: bool,
    pub experimental: bool,
}

#[derive(Debug, Clone, Deserialize)]
pub struct ErrorRow {
    pub name: String,
    pub code: i64,
    pub message: String,
    about: About,
    pub data: Option<usize>,
}

/// An enum of the user's, with a variant for each method.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct MethodEnum {
    pub channel: Channel,
    pub frames: usize,
    /// The frame that its catch-all variant writes.
    pub catch_all: Option<String>,
    pub answers: Vec<Answer>,
    /// Those of all its methods.
    pub errors: Vec<ErrorRow>,
}

/// What one method of a [`MethodEnum`] is answered with.
#[derive(Debug, Deserialize)]
pub struct Answer {
    pub to: Selector,
    pub result: Option<usize>,
    pub errors: Vec<ErrorRow>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Selector {
    Method(String),
    Variant(String),
}

/// What only a method of a jsonrpsee trait has. Its row's params are a tuple.
#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Jsonrpsee {
    pub aliases: Vec<String>,
    #[serde(default)]
    pub bigint: bool,
    pub param_kind: ParamKind,
    pub params: Vec<Param>,
    pub subscription: Option<Subscription>,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ParamKind {
    Array,
    Map,
    Either,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Param {
    pub name: String,
    pub is_optional: bool,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Subscription {
    pub notification: String,
    pub unsubscribe: String,
    pub unsubscribe_aliases: Vec<String>,
    pub item: usize,
}

impl Row {
    /// A method with no payloads or docs yet.
    pub fn new(name: impl Into<String>, channel: Channel) -> Self {
        let (about, params, result, errors, jsonrpsee) = Default::default();
        Self { name: name.into(), channel, about, params, result, errors, jsonrpsee }
    }

    /// A row that is no method. It carries a type through the reader, which may rename it.
    pub fn carrying(payload: usize, channel: Channel) -> Self {
        Self { params: Some(payload), ..Self::new(format!("\0{payload}"), channel) }
    }

    pub fn is_carrier(&self) -> bool {
        self.name.starts_with('\0')
    }

    pub fn sender(&self) -> Side {
        self.channel.sender()
    }

    pub fn subscription(&self) -> Option<&Subscription> {
        self.jsonrpsee.as_ref()?.subscription.as_ref()
    }

    /// Its entry in a contract file. `schemas` are those of the payloads.
    pub fn document(&self, schemas: &[Value]) -> Value {
        let entry = |about: &About, mut entry: Value, payloads: &[(&str, Option<usize>)]| {
            entry["deprecated"] = about.deprecated.into();
            entry["experimental"] = about.experimental.into();
            if !about.docs.is_empty() {
                entry["description"] = about.docs.as_str().into();
            }
            for (key, index) in payloads {
                index
                    .and_then(|index| schemas.get(index))
                    .inspect(|schema| entry[key] = Value::clone(schema));
            }
            entry
        };
        let error = |ErrorRow { name, code, message, about, data }: &ErrorRow| {
            entry(about, json!({ "name": name, "code": code, "message": message }), &[("data", *data)])
        };
        let mut method = json!({
            "name": self.name,
            "sender": self.sender(),
            "kind": if self.channel.is_request() { "request" } else { "notification" },
            "errors": Value::from_iter(self.errors.iter().map(error)),
        });
        if let Some(Subscription { notification, unsubscribe, item, .. }) = self.subscription() {
            method["subscription"] = json!({ "notification": notification, "unsubscribe": unsubscribe, "item": schemas.get(*item) });
        }
        entry(&self.about, method, &[("params", self.params), ("result", self.result)])
    }
}

//! A crate's own enums as a method table.
//!
//! Such an enum is tried as a whole, like any type, which shows its aliases and whether params may be absent. Only then
//! is it split into methods.

use std::collections::BTreeMap;

use serde_json::Value;

use super::assemble::{add_payload_type, alias_of};
use super::described::{MethodEnum, Row, Selector};
use super::normalize::{FormSchemas, pointer};
use super::table::Table;
use crate::contract::words::did_you_mean;
use crate::contract::{About, Contract, Definition, Form, Member, Method, Shape, Side};
use crate::{Error, Result};

/// The members that a frame may have.
const MEMBERS: [&str; 4] = ["method", "params", "id", "jsonrpc"];

/// One variant, in one form.
#[derive(Clone, Default)]
struct Frame<'a> {
    members: Vec<&'a Member>,
    title: Option<&'a str>,
    about: About,
}

impl MethodEnum {
    /// The row that carries the enum, and one with the result and errors of each method that has an answer.
    pub fn rows(&self, table: &Table, read: &FormSchemas) -> Result<Vec<Row>> {
        let mut answered = BTreeMap::new();
        for answer in &self.answers {
            let name = match &answer.to {
                Selector::Method(name) => name.clone(),
                Selector::Variant(variant) => wire_name(read, self.frames, variant).ok_or_else(|| {
                    self.error(table, format!("the variant `{variant}` has `#[wire(..)]`, but is no method"))
                        .help("remove `result` and `throws` from it")
                })?,
            };
            if !self.channel.is_request() {
                return Err(self
                    .error(table, format!("`{name}` is a notification, so it has no result or errors"))
                    .help("remove them, or list the enum under `requests`"));
            }
            let row = answered.entry(name.clone()).or_insert_with(|| Row::new(&name, self.channel));
            if answer.result.is_some_and(|result| row.result.replace(result).is_some()) {
                return Err(self
                    .error(table, format!("the result of `{name}` is named twice"))
                    .help("name it once: beside its variant, or in the table"));
            }
            row.errors.extend(answer.errors.iter().cloned());
        }
        let carrier = Row { errors: self.errors.clone(), ..Row::carrying(self.frames, self.channel) };
        Ok([carrier].into_iter().chain(answered.into_values()).collect())
    }

    fn error(&self, table: &Table, message: String) -> Error {
        Error::new(message).at(format_args!("enum `{}`", table.payloads[self.frames].rust_name))
    }

    fn carrier<'c>(&self, contract: &'c Contract) -> Option<&'c Method> {
        contract.method(self.channel, &Row::carrying(self.frames, self.channel).name)
    }

    /// Removes the variants that take other methods, which are no part of the protocol. Fails if a variant is no frame.
    pub fn drop_catch_alls(&self, table: &Table, contract: &mut Contract) -> Result<()> {
        let Some(Shape::Ref(name)) = self.carrier(contract).and_then(|carrier| carrier.params.clone()) else {
            return Ok(());
        };
        let written: Value = self.catch_all.as_deref().and_then(|text| text.parse().ok()).unwrap_or_default();
        let is_catch_all =
            |frame: &Frame| frame.names(contract, Form::Read).iter().all(|name| written["method"] == *name);
        let [written, read] = [Form::Written, Form::Read].map(|form| {
            let mut shape = contract.shape_of(&name, form).clone();
            frames(contract, &shape, form).iter().try_for_each(|frame| self.check(table, contract, frame))?;
            if let Shape::Union(union) = &mut shape {
                union
                    .variants
                    .retain(|variant| !frames(contract, &variant.shape, form).iter().all(is_catch_all));
            }
            Ok(shape)
        });
        let about = contract.types[&name].about.clone();
        contract.types.insert(name, Definition::with_forms(written?, read?, about));
        contract.index_unions();
        Ok(())
    }

    fn check(&self, table: &Table, contract: &Contract, frame: &Frame) -> Result<()> {
        if frame.member("method").is_none() {
            let variant = frame.title.map_or("a variant".into(), |title| format!("the variant `{title}`"));
            return Err(self.error(table, format!("{variant} has no member `method`, so it names no method")).help(
                "give the enum `#[serde(tag = \"method\", content = \"params\")]`, or list the methods in the table",
            ));
        }
        let Some(other) = frame.members.iter().find(|member| !MEMBERS.contains(&member.name.as_str())) else {
            return Ok(());
        };
        let method =
            frame.names(contract, Form::Read).first().map_or("a variant".into(), |name| format!("`{name}`"));
        Err(self
            .error(table, format!("{method} has the member `{}` beside `method`, where JSON-RPC has none", other.name))
            .help("keep a method's data in `params`, as `#[serde(tag = \"method\", content = \"params\")]` does"))
    }

    /// Replaces the carrier and the answers' rows with a method for each variant.
    pub fn split(&self, table: &Table, answered: &[Row], contract: &mut Contract) -> Result<()> {
        let Some(carrier) = self.carrier(contract).cloned() else { return Ok(()) };
        let shape = carrier.params.clone().unwrap_or_default();
        let [written, read] = [Form::Written, Form::Read].map(|form| by_name(contract, &shape, form));
        // A client may use any name that the server reads. A server uses only those that it writes.
        let own = if self.channel.sender() == Side::Client { &read } else { &written };
        if let Some(row) = answered.iter().find(|row| !own.contains_key(row.name.as_str())) {
            let names = Vec::from_iter(own.keys().copied());
            let help = did_you_mean(&row.name, names.iter().copied())
                .unwrap_or_else(|| format!("use a name on the wire: `{}`", names.join("`, `")));
            return Err(self.error(table, format!("no variant is the method `{}`", row.name)).help(help));
        }

        let mut methods = Vec::new();
        for (&name, frame) in own {
            let first =
                frame.names(contract, Form::Read).into_iter().find(|first| written.contains_key(first));
            let original = first.filter(|_| !written.contains_key(name)).unwrap_or(name);
            let answer =
                [name, original].into_iter().filter(|name| answered.iter().any(|row| row.name == *name));
            let answer = answer.filter_map(|name| contract.method(self.channel, name)).next();
            let mut method = answer.cloned().unwrap_or_else(|| Method::new(name, self.channel));
            (method.name, method.about) = (original.into(), frame.about.clone());
            method.errors.extend(carrier.errors.iter().cloned());

            let reads = read.get(name).unwrap_or(frame).member("params");
            let writes = match written.get(original).filter(|_| table.payloads[self.frames].writes) {
                Some(frame) => frame.member("params"),
                None => reads,
            };
            method.params_required =
                [writes, reads].iter().all(|params| params.is_some_and(|params| params.required));
            let forms = writes.or(reads).zip(reads.or(writes));
            let params = forms
                .map(|(w, r)| Definition::with_forms(w.shape.clone(), r.shape.clone(), About::default()));
            methods.push((name.to_owned(), method, params));
        }

        let is_replaced = |method: &Method| {
            method.channel == self.channel
                && (method.name == carrier.name || answered.iter().any(|row| row.name == method.name))
        };
        contract.methods.retain(|method| !is_replaced(method));
        for (name, mut method, params) in methods {
            method.params = params
                .map(|params| add_payload_type(contract, &format!("{}Params", method.pascal_name()), params));
            contract.methods.push(if name == method.name { method } else { alias_of(&method, name) });
        }
        contract.build_frame_unions();
        Ok(())
    }
}

/// The `method` of the variant that `#[wire]` has marked with this name.
fn wire_name(read: &FormSchemas, payload: usize, variant: &str) -> Option<String> {
    let followed = |schema| followed(read, schema);
    let schema = followed(read.payloads.get(payload)?);
    let mut variants =
        ["oneOf", "anyOf"].iter().filter_map(|keyword| schema.get(keyword)?.as_array()).flatten();
    let marked = variants.find(|schema| schema["x-variant"] == variant)?;
    let method =
        [marked, followed(marked)].into_iter().find_map(|schema| schema.pointer("/properties/method"))?;
    Some(followed(method)["const"].as_str()?.to_owned())
}

/// The definition that a schema refers to, or else the schema.
fn followed<'a>(schemas: &'a FormSchemas, schema: &'a Value) -> &'a Value {
    let is_named = |reference: &Value| {
        schemas.definitions.iter().find(|(name, _)| *reference == pointer("definitions", name))
    };
    schema.get("$ref").and_then(is_named).map_or(schema, |(_, definition)| definition)
}

/// The first variant with a name wins, as in serde.
fn by_name<'a>(contract: &'a Contract, shape: &'a Shape, form: Form) -> BTreeMap<&'a str, Frame<'a>> {
    let frames = frames(contract, shape, form).into_iter().rev();
    frames
        .flat_map(|frame| frame.names(contract, form).into_iter().map(move |name| (name, frame.clone())))
        .collect()
}

/// The variants of a shape, through references, nested enums and flattened members.
fn frames<'a>(contract: &'a Contract, shape: &'a Shape, form: Form) -> Vec<Frame<'a>> {
    match shape {
        Shape::Never => Vec::new(),
        Shape::Ref(name) => frames(contract, contract.shape_of(name, form), form),
        Shape::Object(object) => vec![Frame { members: object.members.iter().collect(), ..Frame::default() }],
        Shape::Union(union) => Vec::from_iter(union.variants.iter().flat_map(|variant| {
            let outer =
                Frame { members: Vec::new(), title: variant.title.as_deref(), about: variant.about.clone() };
            frames(contract, &variant.shape, form).into_iter().map(move |inner| inner.and(&outer))
        })),
        Shape::All(parts) => parts.iter().fold(vec![Frame::default()], |so_far, part| {
            let own = frames(contract, part, form);
            so_far.iter().flat_map(|frame| own.iter().map(|other| frame.clone().and(other))).collect()
        }),
        _ => vec![Frame::default()],
    }
}

impl<'a> Frame<'a> {
    fn and(mut self, other: &Self) -> Self {
        self.members.extend(&other.members);
        Self { title: self.title.or(other.title), about: self.about.or(&other.about), ..self }
    }

    fn member(&self, name: &str) -> Option<&'a Member> {
        self.members.iter().copied().find(|member| member.name == name)
    }

    /// The strings that its `method` lists. A catch-all has none.
    fn names(&self, contract: &'a Contract, form: Form) -> Vec<&'a str> {
        let (mut names, mut pending) =
            (Vec::new(), Vec::from_iter(self.member("method").map(|member| &member.shape)));
        while let Some(shape) = pending.pop() {
            match shape {
                Shape::Ref(name) => pending.push(contract.shape_of(name, form)),
                Shape::Union(union) => {
                    pending.extend(union.variants.iter().rev().map(|variant| &variant.shape))
                }
                Shape::Enum(choices) => {
                    names.extend(choices.iter().filter_map(|choice| choice.value.as_str()))
                }
                _ => {}
            }
        }
        names
    }
}

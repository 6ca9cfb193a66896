//! Draft-07 JSON Schema: a self-contained file for each payload and union, and one bundle.

mod contract_file;
mod copies;
mod writer;

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;

use crate::read::reference_step;
pub use contract_file::contract_file;
pub(crate) use contract_file::{conventions, envelopes, subscription};
pub use writer::{Keywords, SchemaWriter, annotations};
pub(crate) use writer::{one, set, set_list};

use self::copies::Copies;
use super::names::{Scope, ascii_identifier};
use super::{Files, MARKER};
use crate::contract::{Contract, Method, Shape, TypeName};
use crate::{Error, Result};

/// The name of the file that contains every type.
pub const BUNDLE: &str = "protocol.schemas.json";

const DRAFT_07: &str = "http://json-schema.org/draft-07/schema#";

const IN_DEFINITIONS: SchemaWriter = SchemaWriter(&|name| {
    let steps: Vec<_> = name.namespace.iter().chain([&name.name]).map(|step| reference_step(step)).collect();
    format!("#/definitions/{}", steps.join("/"))
});

pub fn files(contract: &Contract) -> Result<Files> {
    refuse_opaque(contract)?;
    let schemas: BTreeMap<_, Value> = contract
        .types
        .iter()
        .map(|(name, t)| (name, IN_DEFINITIONS.described(&t.shape, &t.about).into()))
        .collect();
    let mut copies = Copies::new(contract, schemas.values());
    let planned = paths(contract).into_iter().map(|(name, path)| Ok((name, path, copies.needed_by(name)?)));
    let mut files = Files::new();
    for (name, path, needed) in planned.collect::<Result<Vec<_>>>()? {
        let definition = &contract.types[name];
        let mut notes = header(&name.name);
        notes.append(&mut annotations(&definition.about));
        let keywords = IN_DEFINITIONS.annotated(notes, &definition.shape);
        let definitions = grouped(needed.into_iter());
        files.insert(path, text(&Document { keywords, definitions }));
    }
    files.insert(BUNDLE.to_owned(), bundle(contract, schemas));
    Ok(files)
}

/// Fails on a constraint that the model cannot represent, since a schema without it would accept too much.
pub(crate) fn refuse_opaque(contract: &Contract) -> Result<()> {
    if let Some((name, opaque)) = contract.first_opaque() {
        return Err(Error::new(format!(
            "`{}` cannot be written as draft-07 JSON Schema here",
            opaque.keyword
        ))
        .at(format_args!("type `{name}`"))
        .help("express it with other keywords in the source, or leave out the methods that reach it"));
    }
    Ok(())
}

/// The types that get a file of their own, and where.
fn paths(contract: &Contract) -> BTreeMap<&TypeName, String> {
    let payloads = contract.methods.iter().flat_map(Method::shapes).flat_map(Shape::references);
    let unions = contract.types.keys().filter(|name| contract.is_frame_union(name));
    let mut folders: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for name in payloads.chain(unions).chain(&contract.standalone) {
        folders.entry(name.namespace.as_deref()).or_default().push((name, ascii_identifier(&name.name)));
    }
    let folder_names =
        Scope::of_files([]).claim_all(folders.keys().flatten().map(|name| (*name, ascii_identifier(name))));
    let mut paths = BTreeMap::new();
    for (namespace, names) in folders {
        let folder = namespace.map_or(String::new(), |namespace| format!("{}/", folder_names[namespace]));
        let stems = Scope::of_files(namespace.is_none().then_some("contract")).claim_all(names);
        paths.extend(stems.into_iter().map(|(name, stem)| (name, format!("{folder}{stem}.json"))));
    }
    paths
}

/// The bundle has the form of Codex's, plus what that lacks: each request's result, errors and subscription, and
/// the standalone types.
fn bundle(contract: &Contract, mut schemas: BTreeMap<&TypeName, Value>) -> String {
    let reference = |name: &TypeName| IN_DEFINITIONS.schema(&Shape::Ref(name.clone()));
    let mut keywords = header(&contract.name);
    set(&mut keywords, "description", contract.docs.clone());
    match &contract.root {
        Some(root) => set(&mut keywords, "allOf", Some(vec![reference(root)])),
        None => set(
            &mut keywords,
            "x-standalone",
            Some(Value::from_iter(contract.standalone.iter().map(reference))),
        ),
    }
    for (name, schema) in &mut schemas {
        let Some(channel) = name.channel().filter(|_| contract.is_frame_union(name)) else { continue };
        let frames = schema.get_mut("oneOf").and_then(Value::as_array_mut).into_iter().flatten();
        for (frame, method) in frames.filter_map(Value::as_object_mut).zip(contract.methods_of(channel)) {
            set(frame, "x-result", method.result.as_ref().map(|result| IN_DEFINITIONS.schema(result)));
            set_list(frame, "x-errors", method.errors.iter().map(contract_file::error));
            set(frame, "x-subscription", subscription(method, &IN_DEFINITIONS));
        }
    }
    text(&Document { keywords, definitions: grouped(schemas.iter().map(|(name, schema)| (*name, schema))) })
}

fn header(title: &str) -> Keywords {
    let mut keywords = one("$schema", DRAFT_07);
    set(&mut keywords, "$comment", Some(MARKER));
    set(&mut keywords, "title", (!title.is_empty()).then_some(title));
    keywords
}

/// A file whose definitions are borrowed, since most appear in many files.
#[derive(Serialize)]
struct Document<'a> {
    #[serde(flatten)]
    keywords: Keywords,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    definitions: Definitions<'a, &'a Value>,
}

type Definitions<'a, S> = BTreeMap<&'a str, DefinitionEntry<'a, S>>;

#[derive(Serialize)]
#[serde(untagged)]
enum DefinitionEntry<'a, S> {
    Schema(S),
    Namespace(BTreeMap<&'a str, S>),
}

fn grouped<'a, S>(schemas: impl Iterator<Item = (&'a TypeName, S)>) -> Definitions<'a, S> {
    let mut definitions = Definitions::new();
    let mut namespaces: BTreeMap<&str, BTreeMap<&str, S>> = BTreeMap::new();
    for (name, schema) in schemas {
        match &name.namespace {
            Some(namespace) => drop(namespaces.entry(namespace).or_default().insert(&name.name, schema)),
            None => drop(definitions.insert(name.name.as_str(), DefinitionEntry::Schema(schema))),
        }
    }
    definitions
        .extend(namespaces.into_iter().map(|(name, schemas)| (name, DefinitionEntry::Namespace(schemas))));
    definitions
}

fn text(document: &impl Serialize) -> String {
    serde_json::to_string_pretty(document).expect("JSON values and string keys always serialize") + "\n"
}

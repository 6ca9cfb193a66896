//! One exported table: its payloads, and their schemas under the contract's names.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Map, Value};

use super::described::{MethodEnum, Payload, Row};
use super::example::{Example, TrialResult};
use super::names::{self, Candidate};
use super::normalize::{self, FormSchemas};
use super::one_way;
use super::proposals::SourceTypes;
use super::ts_rs::ReportedDeclaration;
use crate::Result;
use crate::contract::TypeName;

/// What an export example says of one protocol.
#[derive(Debug, Deserialize)]
pub struct Table {
    /// What the example calls it.
    #[serde(skip)]
    pub(super) name: String,
    /// Set as soon as the table is read.
    #[serde(skip)]
    pub(super) example: Option<Arc<Example>>,
    pub(super) methods: Vec<Row>,
    pub(super) enums: Vec<MethodEnum>,
    /// Indexes into `payloads`.
    pub(super) standalone: Vec<usize>,
    pub(super) payloads: Vec<Payload>,
    read: SchemarsOutput,
    written: SchemarsOutput,
    /// By Rust path.
    pub(super) declarations: BTreeMap<String, ReportedDeclaration>,
}

#[derive(Debug, Deserialize)]
struct SchemarsOutput {
    payloads: Vec<Value>,
    definitions: Map<String, Value>,
    /// The id behind the name of each definition.
    ids: BTreeMap<String, String>,
}

impl SchemarsOutput {
    /// The name that schemars assigned to each definition, its id and its schema.
    fn entries(&self) -> impl Iterator<Item = (&String, &String, &Value)> {
        self.definitions.iter().map(|(name, schema)| (name, self.ids.get(name).unwrap_or(name), schema))
    }

    fn renamed(&self, names: &BTreeMap<String, TypeName>, types: &SourceTypes) -> Result<FormSchemas> {
        let mut schemas = FormSchemas { payloads: self.payloads.clone(), definitions: BTreeMap::new() };
        let mut renames = BTreeMap::new();
        for (assigned, id, schema) in self.entries() {
            let mut schema = schema.clone();
            normalize::mark_type(id, &mut schema);
            normalize::schemars08::correct(id, &mut schema, types)
                .map_err(|error| error.at(format_args!("type `{}`", names[id])))?;
            schemas.definitions.insert(names[id].clone(), schema);
            renames.insert(normalize::pointer("$defs", &TypeName::root(assigned)), &names[id]);
        }
        schemas.rename_references(&renames);
        Ok(schemas)
    }
}

impl Table {
    pub(super) fn example(&self) -> &Example {
        self.example.as_ref().expect("an export gives each table its example")
    }

    /// Runs `value` through the real type of one of its payloads, and if it `reads_back`, what that writes too.
    pub fn try_value(&self, payload: usize, value: &Value, reads_back: bool) -> Result<TrialResult> {
        let result = self.example().try_value(&self.name, payload, value, reads_back);
        result.map_err(|error| error.at(format_args!("type `{}`", self.payloads[payload].rust_name)))
    }

    /// The index among its payloads of the type with this Rust path.
    #[cfg(feature = "internals")]
    pub fn index_of(&self, rust_name: &str) -> Option<usize> {
        self.payloads.iter().position(|payload| payload.rust_name == rust_name)
    }

    pub(super) fn named_payloads(&self) -> impl Iterator<Item = &Payload> {
        let schemas = self.payloads.iter().zip(self.read.payloads.iter().zip(&self.written.payloads));
        let is_named = |schema: &Value| schema.get("$ref").is_some();
        schemas
            .filter(move |(_, (read, written))| is_named(read) || is_named(written))
            .map(|(payload, _)| payload)
    }

    /// The name of each type, by its schemars id.
    pub(super) fn names(&self) -> Result<BTreeMap<String, TypeName>> {
        let mut candidates = BTreeMap::new();
        for form in [&self.written, &self.read] {
            for (assigned, id, schema) in form.entries() {
                let own_name = names::own_name(id, assigned, |name| form.definitions.contains_key(name));
                let namespace = normalize::namespace(id, schema).map(str::to_owned);
                candidates.insert(id.clone(), Candidate { own_name, namespace });
            }
        }
        names::assign(&candidates)
    }

    /// The read form and the written form as schemars gives them, under the contract's names.
    pub(super) fn schemas(&self, names: &BTreeMap<String, TypeName>) -> Result<(FormSchemas, FormSchemas)> {
        let types = &self.example().proposals.types;
        let (mut read, mut written) = (self.read.renamed(names, types)?, self.written.renamed(names, types)?);
        one_way::add_struct_tags(names, types, &read, &mut written);
        one_way::fill_missing_forms(&self.payloads, &mut read, &mut written)?;
        Ok((read, written))
    }
}

//! One exported table, and the contract that follows from it.

use std::collections::BTreeMap;
use std::sync::Arc;

use heck::ToUpperCamelCase;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::example::{Example, TrialResult};
use super::names::{self, Candidate};
use super::normalize::{self, FormSchemas};
use super::ts_rs::ReportedDeclaration;
use crate::contract::{Contract, Conventions, Form, Side, SourceKind, TypeName};
use crate::read::contract_file::VERSION;
use crate::{Result, read};

/// What an export example says of one `protocol!` table.
#[derive(Debug, Deserialize)]
pub struct Table {
    /// What the example calls it.
    #[serde(skip)]
    pub(super) name: String,
    /// Set as soon as the table is read.
    #[serde(skip)]
    pub(super) example: Option<Arc<Example>>,
    pub(super) methods: Vec<Row>,
    /// Indexes into `payloads`.
    pub(super) standalone: Vec<usize>,
    pub(super) payloads: Vec<Payload>,
    read: SchemarsOutput,
    written: SchemarsOutput,
    /// By Rust path.
    pub(super) declarations: BTreeMap<String, ReportedDeclaration>,
}

#[derive(Debug, Deserialize)]
pub(super) struct Row {
    pub name: String,
    pub sender: Side,
    docs: String,
    deprecated: bool,
    experimental: bool,
    /// An index into the table's `payloads`.
    pub params: Option<usize>,
    /// Likewise; absent for a notification.
    pub result: Option<usize>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Payload {
    pub rust_name: String,
    pub has_ts: bool,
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

    fn renamed(&self, names: &BTreeMap<String, TypeName>) -> FormSchemas {
        let mut schemas = FormSchemas { payloads: self.payloads.clone(), definitions: BTreeMap::new() };
        let mut renames = BTreeMap::new();
        for (assigned, id, schema) in self.entries() {
            let mut schema = schema.clone();
            normalize::mark_type(id, &mut schema);
            schemas.definitions.insert(names[id].clone(), schema);
            renames.insert(normalize::pointer("$defs", &TypeName::root(assigned)), &names[id]);
        }
        schemas.rename_references(&renames);
        schemas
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
        let schemas = self.payloads.iter().zip(&self.read.payloads);
        schemas.filter(|(_, schema)| schema.get("$ref").is_some()).map(|(payload, _)| payload)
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
    pub(super) fn schemas(&self) -> Result<(FormSchemas, FormSchemas)> {
        let names = self.names()?;
        Ok((self.read.renamed(&names), self.written.renamed(&names)))
    }

    /// Takes the definitions out of `read`, and leaves its payloads as the contract refers to them.
    pub(super) fn assemble(
        &self,
        name: &str,
        read: &mut FormSchemas,
        mut written: FormSchemas,
    ) -> Result<Contract> {
        self.name_payloads(read, &mut written);
        let methods = self.methods.iter().map(|row| row.document(&read.payloads)).collect::<Value>();
        let standalone = self
            .standalone
            .iter()
            .filter_map(|&payload_index| read.payloads.get(payload_index).cloned())
            .collect::<Value>();
        let conventions = Conventions {
            absent_params_are_empty: true,
            open_objects_are_maps: true,
            first_variant_wins: true,
            ..Conventions::default()
        };
        let mut document = json!({
            "wiredrift": VERSION, "name": name, "methods": methods, "standalone": standalone, "conventions": conventions,
        });
        document["definitions"] = definitions(std::mem::take(&mut read.definitions), written.definitions);

        let mut contract = read::from_value(&document)?;
        contract.source_kind = SourceKind("Rust types");
        allow_absent_params(&mut contract);
        Ok(contract)
    }

    /// Only a named type can be standalone or have two forms, so a payload such as `Vec<f64>` gets a name.
    fn name_payloads(&self, read: &mut FormSchemas, written: &mut FormSchemas) {
        let of_methods = self.methods.iter().flat_map(|row| {
            let stem = row.name.to_upper_camel_case();
            let parts = [(row.params, "Params"), (row.result, "Result")];
            parts.into_iter().filter_map(move |(payload_index, part)| {
                Some((payload_index?, TypeName::root(format!("{stem}{part}"))))
            })
        });
        let standalone = self.standalone.iter().filter_map(|&payload_index| {
            Some((payload_index, names::of_rust_type(&self.payloads.get(payload_index)?.rust_name)))
        });
        for (payload_index, name) in of_methods.chain(standalone) {
            let (Some(reads), Some(writes)) =
                (read.payloads.get_mut(payload_index), written.payloads.get_mut(payload_index))
            else {
                continue;
            };
            if reads != writes || (self.standalone.contains(&payload_index) && reads.get("$ref").is_none()) {
                let is_taken =
                    |name: &_| read.definitions.contains_key(name) || written.definitions.contains_key(name);
                let name = name.made_unique(is_taken);
                let reference = json!({ "$ref": normalize::pointer("definitions", &name) });
                read.definitions.insert(name.clone(), std::mem::replace(reads, reference.clone()));
                written.definitions.insert(name, std::mem::replace(writes, reference));
            }
        }
    }
}

impl Row {
    fn document(&self, payloads: &[Value]) -> Value {
        let mut method = json!({
            "name": self.name,
            "sender": self.sender,
            "kind": if self.result.is_some() { "request" } else { "notification" },
            "deprecated": self.deprecated,
            "experimental": self.experimental,
        });
        for (key, payload_index) in [("params", self.params), ("result", self.result)] {
            if let Some(schema) = payload_index.and_then(|payload_index| payloads.get(payload_index)) {
                method[key] = schema.clone();
            }
        }
        if !self.docs.is_empty() {
            method["description"] = self.docs.as_str().into();
        }
        method
    }
}

/// A type that is only ever read, or only written, has that form alone.
fn definitions(mut read: BTreeMap<TypeName, Value>, written: BTreeMap<TypeName, Value>) -> Value {
    for (name, writes) in written {
        match read.get_mut(&name) {
            Some(reads) if *reads == writes => {}
            Some(reads @ Value::Object(_)) => reads["x-writes"] = writes,
            Some(reads) => *reads = json!({ "allOf": [reads], "x-writes": writes }),
            None => drop(read.insert(name, writes)),
        }
    }
    let mut definitions = json!({});
    for (TypeName { namespace, name }, schema) in read {
        match namespace {
            Some(namespace) => definitions[namespace][name] = schema,
            None => definitions[name] = schema,
        }
    }
    definitions
}

/// A table reads absent params as `null` and then as `{}`, so a frame may leave out params that can be either.
pub(super) fn allow_absent_params(contract: &mut Contract) {
    let stand_ins = [Value::Null, json!({})];
    let may_be_absent = |params| {
        let in_both_forms =
            |value| [Form::Read, Form::Written].iter().all(|&form| contract.accepts(params, form, value));
        stand_ins.iter().any(in_both_forms)
    };
    let required: Vec<_> =
        contract.methods.iter().map(|m| m.params.as_ref().is_some_and(|p| !may_be_absent(p))).collect();
    contract
        .methods
        .iter_mut()
        .zip(required)
        .for_each(|(method, required)| method.params_required = required);
    contract.build_frame_unions();
}

//! One exported table, and the contract that follows from it.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use heck::ToUpperCamelCase;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::described::{MethodEnum, Payload, Row};
use super::example::{Example, TrialResult};
use super::names::{self, Candidate};
use super::normalize::{self, FormSchemas};
use super::one_way::OneWayTypes;
use super::ts_rs::ReportedDeclaration;
use super::{jsonrpsee, one_way};
use crate::contract::{
    Channel, Contract, Conventions, Definition, Form, Method, Shape, SourceKind, TypeName,
};
use crate::read::contract_file::VERSION;
use crate::read::finish::finish;
use crate::{Result, read};

/// What an export example says of one protocol.
#[derive(Debug, Deserialize)]
pub struct Table {
    /// What the example calls it.
    #[serde(skip)]
    pub(super) name: String,
    /// Set as soon as the table is read.
    #[serde(skip)]
    pub(super) example: Option<Arc<Example>>,
    methods: Vec<Row>,
    enums: Vec<MethodEnum>,
    /// Indexes into `payloads`.
    standalone: Vec<usize>,
    pub(super) payloads: Vec<Payload>,
    read: SchemarsOutput,
    written: SchemarsOutput,
    /// By Rust path.
    pub(super) declarations: BTreeMap<String, ReportedDeclaration>,
}

/// The methods of a table while its types are tried. Each payload is in one of them.
pub(super) struct Rows {
    pub all: Vec<Row>,
    /// For each enum, where its rows are in `all`.
    of_enums: Vec<Range<usize>>,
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
    pub(super) fn schemas(&self) -> Result<(FormSchemas, FormSchemas)> {
        let names = self.names()?;
        let (mut read, mut written) = (self.read.renamed(&names), self.written.renamed(&names));
        one_way::fill_missing_forms(&self.payloads, &mut read, &mut written)?;
        Ok((read, written))
    }

    pub(super) fn rows(&self, read: &FormSchemas) -> Result<Rows> {
        let (mut all, mut of_enums) = (self.methods.clone(), Vec::new());
        all.extend(jsonrpsee::subscription_rows(&self.methods));
        for source in &self.enums {
            let start = all.len();
            all.extend(source.rows(self, read)?);
            of_enums.push(start..all.len());
        }
        all.extend(
            self.standalone.iter().map(|&payload| Row::carrying(payload, Channel::ClientNotification)),
        );
        for row in &mut all {
            let mut seen = HashSet::new();
            row.errors.retain(|error| seen.insert((error.name.clone(), error.code, error.message.clone())));
        }
        Ok(Rows { all, of_enums })
    }

    pub(super) fn is_enum(&self, payload: usize) -> bool {
        self.enums.iter().any(|source| source.frames == payload)
    }

    /// The contract of `rows`, carriers included. Takes the definitions out of `read`.
    pub(super) fn assemble(
        &self,
        name: &str,
        rows: &[Row],
        read: &mut FormSchemas,
        mut written: FormSchemas,
    ) -> Result<Contract> {
        self.name_payloads(rows, read, &mut written);
        let mut document = self.document();
        document["name"] = name.into();
        document["methods"] = rows.iter().map(|row| row.document(&read.payloads)).collect();
        document["standalone"] =
            self.standalone.iter().filter_map(|&index| read.payloads.get(index).cloned()).collect();
        document["definitions"] = definitions(std::mem::take(&mut read.definitions), written.definitions);

        let mut contract = read::from_value(&document)?;
        contract.source_kind = SourceKind("Rust types");
        if self.has_jsonrpsee() {
            contract.conventions.envelopes =
                Channel::ALL.map(|channel| (channel, channel.plain_envelope(true))).into();
        }
        self.enums.iter().try_for_each(|source| source.drop_catch_alls(self, &mut contract))?;
        Ok(contract)
    }

    fn has_jsonrpsee(&self) -> bool {
        self.methods.iter().any(|row| row.jsonrpsee.is_some())
    }

    /// A contract file with only the conventions.
    fn document(&self) -> Value {
        let is_only_jsonrpsee =
            self.enums.is_empty() && self.methods.iter().all(|row| row.jsonrpsee.is_some());
        let conventions = Conventions {
            absent_params_are_empty: self.enums.is_empty() && !self.has_jsonrpsee(),
            params_in_either_form: self.has_jsonrpsee() && is_only_jsonrpsee,
            open_objects_are_maps: true,
            first_variant_wins: true,
            ..Conventions::default()
        };
        json!({ "wiredrift": VERSION, "conventions": conventions })
    }

    /// The protocol's contract, from the one whose types were tried.
    pub(super) fn complete(
        &self,
        rows: &Rows,
        mut contract: Contract,
        one_way: &OneWayTypes,
    ) -> Result<Contract> {
        for (source, range) in self.enums.iter().zip(&rows.of_enums) {
            source.split(self, &rows.all[range.start + 1..range.end], &mut contract)?;
        }
        if self.has_jsonrpsee() {
            jsonrpsee::complete(&self.methods, &mut contract);
        }
        one_way.write_as_read(&mut contract);
        if self.enums.is_empty() && !self.has_jsonrpsee() {
            return Ok(contract);
        }
        contract.retain_methods(|_| true);
        contract.types.retain(|name, _| name.channel().is_none());
        finish(contract, &self.document())
    }

    /// Only a named type can be standalone, have two forms or learn from trials, so a payload such as `Vec<f64>` gets
    /// a name.
    fn name_payloads(&self, rows: &[Row], read: &mut FormSchemas, written: &mut FormSchemas) {
        // An error of several methods has one type for all.
        let mut shared = HashMap::new();
        for row in rows {
            let stem = row.name.to_upper_camel_case();
            let named = |index: Option<usize>, name: String| Some((index?, TypeName::root(name)));
            let params = match row.params.filter(|_| row.is_carrier()) {
                Some(index) => {
                    self.payloads.get(index).map(|payload| (index, names::of_rust_type(&payload.rust_name)))
                }
                None => named(row.params, format!("{stem}Params")),
            };
            let own = [
                params,
                named(row.result, format!("{stem}Result")),
                named(row.subscription().map(|subscription| subscription.item), format!("{stem}Item")),
            ];
            let data = row.errors.iter().map(|error| named(error.data, format!("{}Data", error.name)));
            for (index, name) in own.into_iter().chain(data).flatten() {
                let (Some(reads), Some(writes)) =
                    (read.payloads.get_mut(index), written.payloads.get_mut(index))
                else {
                    continue;
                };
                let is_params = row.params == Some(index);
                let needs_name = is_params && (row.is_carrier() || row.jsonrpsee.is_some());
                if reads == writes && !(needs_name && reads.get("$ref").is_none()) {
                    continue;
                }
                let is_data = row.errors.iter().any(|error| error.data == Some(index));
                let key = (name.clone(), &self.payloads[index].rust_name, (!is_data).then_some(index));
                let reference = shared.entry(key).or_insert_with(|| {
                    let is_taken = |name: &_| {
                        read.definitions.contains_key(name) || written.definitions.contains_key(name)
                    };
                    let name = name.made_unique(is_taken);
                    read.definitions.insert(name.clone(), reads.take());
                    written.definitions.insert(name.clone(), writes.take());
                    json!({ "$ref": normalize::pointer("definitions", &name) })
                });
                (*reads, *writes) = (reference.clone(), reference.clone());
            }
        }
    }
}

/// A payload's shape, with a new type like `name` unless the payload is a named type or `null` already.
pub(super) fn add_payload_type(contract: &mut Contract, name: &str, definition: Definition) -> Shape {
    if definition.shape.is_named() {
        return definition.shape;
    }
    let is_taken = |name: &TypeName| contract.types.get(name).is_some_and(|other| *other != definition);
    let name = TypeName::root(name).made_unique(is_taken);
    contract.types.insert(name.clone(), definition);
    Shape::Ref(name)
}

/// The same method under another name.
pub(super) fn alias_of(method: &Method, name: String) -> Method {
    let mut alias = Method { name, ..method.clone() };
    alias.about.docs = Some(format!("Another name for `{}`.", method.name));
    alias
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

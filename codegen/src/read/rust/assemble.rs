//! From a table's schemas to its contract: before the trials, and after them.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;

use heck::ToUpperCamelCase;
use serde_json::{Value, json};

use super::described::Row;
use super::normalize::{self, FormSchemas};
use super::one_way::OneWayTypes;
use super::table::Table;
use super::{jsonrpsee, names};
use crate::contract::{
    Channel, Contract, Conventions, Definition, Form, Method, Shape, SourceKind, TypeName,
};
use crate::read::contract_file::VERSION;
use crate::read::finish::finish;
use crate::{Result, read};

/// The methods of a table while its types are tried. Each payload is in one of them.
pub(super) struct Rows {
    pub all: Vec<Row>,
    /// For each enum, where its rows are in `all`.
    of_enums: Vec<Range<usize>>,
}

impl Table {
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

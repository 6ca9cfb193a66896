//! A table as schemars declares it: its contract, and the Rust type behind each payload.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use serde_json::Value;

use super::assemble::{Rows, allow_absent_params};
use super::described::Payload;
use super::normalize;
use super::table::Table;
use crate::Result;
use crate::contract::{Channel, Contract, Shape, TypeName};
use crate::finding::{Affected, Part};

/// Values to use in place of made-up ones, by the name of their type.
pub type Examples = BTreeMap<String, Vec<Value>>;

/// What is known of some members before any trial, each by its type and name.
#[derive(Default)]
pub struct KnownMembers {
    /// Those whose floats are never NaN.
    pub finite: BTreeSet<(TypeName, String)>,
    /// Those whose default follows the clock or the machine.
    pub varying: BTreeSet<(TypeName, String)>,
}

pub(super) struct Declared {
    pub contract: Contract,
    pub rows: Rows,
    /// One for each Rust type, in the table's order.
    pub payload_types: Vec<PayloadType>,
    /// What `#[schemars(example)]` says of each named type.
    pub examples: Examples,
    /// Those and the examples of members.
    pub example_values: Vec<Value>,
    pub members: KnownMembers,
    /// The name of each type, by its schemars id.
    pub names: BTreeMap<String, TypeName>,
}

/// A Rust type that the table names.
pub struct PayloadType {
    /// Its index among the table's payloads.
    pub index: usize,
    pub shape: Shape,
    /// Where it is used; nowhere if it is only standalone.
    uses: Vec<Affected>,
    /// Set for an enum of methods, whose values are whole frames.
    pub channel: Option<Channel>,
    /// Whether it has `Deserialize`.
    pub reads: bool,
    /// Whether it has `Serialize`.
    pub writes: bool,
}

impl PayloadType {
    /// Where `value`, one of its values, is used.
    pub fn uses(&self, value: &Value) -> Cow<'_, [Affected]> {
        match (self.channel, value["method"].as_str()) {
            (Some(channel), Some(method)) => {
                vec![Affected { method: method.into(), sender: channel.sender(), part: Part::Params }].into()
            }
            _ => Cow::Borrowed(&self.uses),
        }
    }
}

impl Table {
    pub(super) fn declared(&self, name: &str) -> Result<Declared> {
        let names = self.names()?;
        let (mut read, mut written) = self.schemas(&names)?;
        let rows = self.rows(&read)?;
        let mut members = KnownMembers { finite: written.finite_members(), ..KnownMembers::default() };
        for (id, owner) in &names {
            let fields = self.example().proposals.varying_defaults(id);
            for form in [&mut read, &mut written].into_iter().filter(|_| !fields.is_empty()) {
                let varying =
                    form.remove_defaults(owner, |name| fields.iter().any(|field| field.is_called(name)));
                members.varying.extend(varying.into_iter().map(|name| (owner.clone(), name)));
            }
        }
        normalize::correct(&mut read, &mut written)?;
        let listed =
            |examples: Option<&Value>| examples.and_then(Value::as_array).cloned().unwrap_or_default();
        let examples =
            read.definitions.iter().map(|(name, schema)| (name.to_string(), listed(schema.get("examples"))));
        let examples = examples.filter(|(_, values)| !values.is_empty()).collect();
        let mut example_values = Vec::new();
        read.edit(&mut |schema| example_values.extend(listed(schema.get("examples"))));

        let mut contract = self.assemble(name, &rows.all, &mut read, written)?;
        let payload_types = self.payload_types(&rows, &contract);
        let stored: HashSet<_> = rows
            .all
            .iter()
            .filter(|row| row.is_carrier() && row.params.is_some_and(|index| !self.is_enum(index)))
            .map(|row| &row.name)
            .collect();
        contract.methods.retain(|method| !stored.contains(&method.name));
        allow_absent_params(&mut contract);
        Ok(Declared { contract, rows, payload_types, examples, example_values, members, names })
    }

    fn payload_types(&self, rows: &Rows, contract: &Contract) -> Vec<PayloadType> {
        let (mut types, mut known) = (Vec::<PayloadType>::new(), HashMap::new());
        for row in &rows.all {
            let Some(method) = contract.method(row.channel, &row.name) else { continue };
            let used = |part| {
                (!row.is_carrier()).then(|| Affected { method: row.name.clone(), sender: row.sender(), part })
            };
            let item = row.subscription().zip(method.subscription.as_ref()).map(|(names, subscription)| {
                let used = Affected {
                    method: names.notification.clone(),
                    sender: row.sender().other(),
                    part: Part::Params,
                };
                (Some(names.item), Some(&subscription.item), Some(used))
            });
            let data = row.errors.iter().zip(&method.errors);
            let own = [
                (row.params, method.params.as_ref(), used(Part::Params)),
                (row.result, method.result.as_ref(), used(Part::Result)),
            ];
            let data = data.map(|(row, error)| (row.data, error.data.as_ref(), used(Part::Error)));
            for (index, shape, used) in own.into_iter().chain(item).chain(data) {
                let Some((index, shape)) = index.zip(shape) else { continue };
                let Some(Payload { rust_name, reads, writes, .. }) = self.payloads.get(index) else {
                    continue;
                };
                let channel = self.is_enum(index).then_some(row.channel);
                // One Rust type with no name, such as `Vec<Uuid>`, has a name in the contract for each of its uses.
                let at = *known.entry((rust_name, shape.references(), channel)).or_insert(types.len());
                if at == types.len() {
                    let (shape, reads, writes) = (shape.clone(), *reads, *writes);
                    types.push(PayloadType { index, shape, uses: Vec::new(), channel, reads, writes });
                }
                types[at].uses.extend(used);
            }
        }
        types
    }
}

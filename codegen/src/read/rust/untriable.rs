//! Errors for the types whose outputs would be wrong in a way that no trial shows.

use std::collections::{BTreeMap, HashSet};

use super::one_way::OneWayTypes;
use super::proposals::{Item, Proposals};
use crate::contract::{Contract, Form, Shape, TypeName, pointer_step};
use crate::finding::{Finding, Level};

/// `names` has the name of each type by its schemars id.
pub fn findings(
    contract: &Contract,
    names: &BTreeMap<String, TypeName>,
    source: &Proposals,
    one_way: &OneWayTypes,
) -> Vec<Finding> {
    let mut findings = Vec::new();
    let named: HashSet<_> = contract.types.keys().map(|name| name.name.as_str()).collect();
    for (id, name) in names.iter().filter(|(_, name)| contract.types.contains_key(name)) {
        let is_only_written = one_way.only_written.contains(name);
        // A type with a schema of its own has its own turn.
        let mut items = source.types.with_inlined(id);
        items.retain(|item| !named.contains(&*item.name));
        items.extend(source.types.with_id(id));
        let mut found =
            Vec::from_iter(items.iter().find_map(|item| unknown_serializer(source, item, is_only_written)));
        if !is_only_written && !contract.types[name].about.experimental {
            required_experimental(contract.shape_of(name, Form::Read), &mut found);
        }
        findings
            .extend(found.into_iter().map(|found| Finding { type_name: Some(name.to_string()), ..found }));
    }
    findings
}

fn error(rule: &'static str, message: String, help: &str) -> Finding {
    Finding { help: Some(help.into()), ..Finding::new(Level::Error, rule, message) }
}

/// A trial makes a value by deserializing it. Without one, nothing says what the user's own code writes.
fn unknown_serializer(source: &Proposals, item: &Item, is_only_written: bool) -> Option<Finding> {
    let is_stated = |item: &Item| {
        ["with", "schema_with", "into"].iter().any(|key| item.has("schemars", key))
            || ["skip", "skip_serializing"].iter().any(|key| item.has("serde", key))
    };
    let with_function = |list: &Item| {
        let mut parts = list.parts.iter().chain([list]);
        let part = parts.find(|part| part.has("serde", "serialize_with") && !is_stated(part))?;
        Some(format!("`{}` has `serialize_with`", if part.name.is_empty() { &list.name } else { &part.name }))
    };
    let cause = if is_stated(item) {
        return None;
    } else if is_only_written && item.has("derive", "JsonSchema") && source.has_own_serializer(item) {
        format!("`{}` derives `JsonSchema` and has a `Serialize` of its own", item.name)
    } else {
        let is_untried = |list: &&Item| is_only_written || list.has("serde", "skip_deserializing");
        item.field_lists()
            .iter()
            .filter(is_untried)
            .filter(|list| !is_stated(list))
            .find_map(with_function)?
    };
    let help = "state what it writes with `#[schemars(with = \"TYPE\")]`, or derive `Deserialize` for the whole \
                payload so that it can be tried";
    Some(error(
        "writes-unknown",
        format!("{cause}, so its schema may be wrong, and no trial can run it"),
        help,
    ))
}

/// Stable outputs leave such a member out, so the type would refuse every message that follows them.
fn required_experimental(shape: &Shape, found: &mut Vec<Finding>) {
    match shape {
        Shape::Object(object) => {
            for member in &object.members {
                if !member.about.experimental {
                    required_experimental(&member.shape, found);
                } else if member.required {
                    let message = format!(
                        "`{}` is experimental and required, and no stable peer sends it",
                        member.name
                    );
                    let help = "make it an `Option`, or give it `#[serde(default)]`";
                    let path = Some(format!("/{}", pointer_step(&member.name)));
                    found.push(Finding { path, ..error("experimental-required", message, help) });
                }
            }
        }
        Shape::Union(union) => {
            let stable = union.variants.iter().filter(|variant| !variant.about.experimental);
            stable.for_each(|variant| required_experimental(&variant.shape, found));
        }
        Shape::All(parts) => parts.iter().for_each(|part| required_experimental(part, found)),
        _ => {}
    }
}

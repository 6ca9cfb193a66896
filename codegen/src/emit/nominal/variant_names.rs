//! Names for variants that no tag names.

use serde_json::Value;

use super::names::pascal;
use crate::contract::{Contract, Member, Object, Shape, Union, Variant};

/// A variant's name is chosen by comparing it with at most this many others. A name that still clashes gets a number.
const MOST_SIBLINGS: usize = 64;

pub fn of_value(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        value => value.to_string().replace('-', "minus "),
    }
}

/// `owners` are the names of the types around it, which a title may repeat.
pub fn of_untagged(contract: &Contract, variant: &Variant, union: &Union, owners: &[&str]) -> String {
    let shape = variant.shape.without_conditions();
    if let Some(title) = variant.title.as_deref().map(pascal).filter(|title| !title.is_empty()) {
        let short =
            owners.iter().find_map(|owner| title.strip_suffix(owner).filter(|short| !short.is_empty()));
        return short.unwrap_or(&title).to_owned();
    }
    let is_by_position = |shape: &Shape| matches!(shape, Shape::Array(array) if !array.prefix.is_empty());
    let name = match contract.merged(shape) {
        Shape::Ref(name) => return name.name,
        Shape::Object(_) if siblings(union).any(|other| is_by_position(&other.shape)) => "ByName",
        Shape::Object(object) => return of_object(contract, &object, variant, union),
        shape if is_by_position(&shape) => "ByPosition",
        Shape::Array(_) => "Array",
        Shape::String(_) => "String",
        Shape::Number(number) if number.integer => "Integer",
        Shape::Number(_) => "Number",
        Shape::Boolean => "Boolean",
        _ => "Value",
    };
    name.to_owned()
}

fn siblings(union: &Union) -> impl Iterator<Item = &Variant> {
    union.variants.iter().take(MOST_SIBLINGS)
}

/// Names an object variant after a constant or a required member that the other variants do not have.
fn of_object(contract: &Contract, object: &Object, variant: &Variant, union: &Union) -> String {
    let others = siblings(union).filter(|other| !std::ptr::eq(*other, variant));
    let others: Vec<_> = others
        .filter_map(|other| match contract.resolve(other.shape.without_conditions()) {
            Shape::Object(other) => Some(other),
            _ => None,
        })
        .collect();
    let same_named =
        |name| others.iter().filter_map(move |other| other.member(name)).filter(|theirs| theirs.required);
    let text = |member| contract.constant(member).and_then(Value::as_str);
    let required = || object.members.iter().filter(|member| member.required && !others.is_empty());
    let by_constant = required().find_map(|member: &Member| {
        text(member).filter(|&own| same_named(&member.name).all(|theirs| text(theirs) != Some(own)))
    });
    let by_member =
        || required().find(|member| same_named(&member.name).next().is_none()).map(|m| m.name.as_str());
    by_constant.or_else(by_member).unwrap_or("Object").to_owned()
}

//! The types of scalars, and words for the constraints that no Rust type holds.

use serde_json::Value;

use crate::contract::{Array, Bound, Choice, Number, Object, Shape, Text, Width};
use crate::emit::rust::docs::code;
use crate::emit::rust::model::Type;

/// Words for an intersection that could not be made into one type.
pub const ALL_PARTS: &str = "valid by each part of the schema's `allOf`";

pub fn number(number: &Number, unchecked: &mut Vec<String>) -> Type {
    let integer = number.integer.then(|| integer_type(number));
    let (least, greatest) = integer.map_or((None, None), |(_, width)| width.range());
    let ends = [
        (&number.minimum, least.map(i128::from), "at least", "above"),
        (&number.maximum, greatest.map(i128::from), "at most", "below"),
    ];
    for (bound, of_type, inclusive, exclusive) in ends {
        match bound {
            Some(Bound { value, exclusive: true }) => unchecked.push(format!("{exclusive} {value}")),
            Some(Bound { value, .. }) if of_type.is_none() || value.as_i128() != of_type => {
                unchecked.push(format!("{inclusive} {value}"));
            }
            _ => {}
        }
    }
    unchecked.extend(number.multiple_of.iter().map(|divisor| format!("a multiple of {divisor}")));
    match (integer, number.width) {
        (Some((name, _)), _) => Type::Plain(name),
        (None, Some(Width::Float | Width::Double)) => Type::Plain("f64"),
        (None, _) => Type::Number,
    }
}

/// The type that the source names, or else one that holds every integer of 64 bits within the bounds.
fn integer_type(number: &Number) -> (&'static str, Width) {
    let is_unsigned = number.minimum.as_ref().is_some_and(|bound| bound.value.as_f64() >= Some(0.0));
    let fits_signed = number.maximum.as_ref().is_some_and(|bound| bound.value.is_i64());
    match number.width {
        Some(width @ Width::Int8) => ("i8", width),
        Some(width @ Width::Int16) => ("i16", width),
        Some(width @ Width::Int32) => ("i32", width),
        Some(width @ Width::Uint8) => ("u8", width),
        Some(width @ Width::Uint16) => ("u16", width),
        Some(width @ Width::Uint32) => ("u32", width),
        Some(width @ Width::Int64) => ("i64", width),
        Some(Width::Int128 | Width::Uint128) => ("i128", Width::Int128),
        _ if is_unsigned => ("u64", Width::Uint64),
        _ if fits_signed => ("i64", Width::Int64),
        _ => ("i128", Width::Int128),
    }
}

pub fn text(text: &Text, unchecked: &mut Vec<String>) {
    unchecked.extend(count(text.min_length, text.max_length, "character"));
    unchecked.extend(text.patterns.iter().map(|pattern| format!("a match for {}", code(pattern.source()))));
    unchecked.extend(text.format.iter().map(|format| format!("in the format {}", code(format))));
}

/// The type of listed values that make no enum.
pub fn choices(choices: &[Choice], unchecked: &mut Vec<String>) -> Type {
    let are_all = |is: fn(&Value) -> bool| choices.iter().all(|choice| is(&choice.value));
    if !(are_all(Value::is_boolean) && choices.len() == 2) {
        unchecked.push(listed(choices));
    }
    match (are_all(Value::is_boolean), are_all(Value::is_number)) {
        (true, _) => Type::Plain("bool"),
        (_, true) => Type::Number,
        _ => Type::Value,
    }
}

fn listed(choices: &[Choice]) -> String {
    Vec::from_iter(choices.iter().map(|choice| code(&choice.value.to_string()))).join(" or ")
}

/// `held` is the range of lengths that the Rust type keeps to.
pub fn array(array: &Array, held: (u64, Option<u64>), unchecked: &mut Vec<String>) {
    let least = if array.min_items > held.0 { array.min_items } else { 0 };
    let most = array.max_items.filter(|&most| held.1.is_none_or(|held| most < held));
    unchecked.extend(count(least, most, "item"));
    unchecked.extend(array.unique.then(|| "no item twice".to_owned()));
}

pub fn object(object: &Object, unchecked: &mut Vec<String>) {
    unchecked.extend(count(object.min_members, object.max_members, "member"));
    let absent = object.members.iter().filter(|member| member.shape == Shape::Never);
    unchecked.extend(absent.map(|member| format!("no member {}", code(&member.name))));
    for (pattern, _) in &object.patterns {
        unchecked.push(format!("a schema for members whose names match {}", code(pattern.source())));
    }
    let mut keys = Vec::new();
    match &object.keys {
        Shape::Any => {}
        Shape::String(names) => text(names, &mut keys),
        Shape::Enum(choices) => keys.push(listed(choices)),
        Shape::Ref(name) => keys.push(format!("a {}", code(&name.to_string()))),
        _ => keys.push("valid by a schema".to_owned()),
    }
    unchecked.extend(of_each("name", &keys));
}

/// The constraints of the items of a list, or the like, as one of the whole.
pub fn of_each(part: &str, unchecked: &[String]) -> Option<String> {
    (!unchecked.is_empty()).then(|| format!("each {part} {}", unchecked.join(" and ")))
}

/// Words for a shape that adds nothing to a type.
pub fn condition(shape: &Shape) -> String {
    match shape {
        Shape::Never => "never present".to_owned(),
        Shape::Not(inner) => match &**inner {
            Shape::Enum(choices) => format!("not {}", listed(choices)),
            Shape::Ref(name) => format!("not a {}", code(&name.to_string())),
            _ => "not what the schema's `not`, `if` or `contains` rules out".to_owned(),
        },
        Shape::Opaque(opaque) => format!("valid by the schema's {}", code(&opaque.keyword)),
        Shape::Union(union) => {
            let required = union.variants.iter().map(|variant| present_members(&variant.shape));
            format!(
                "has {}",
                Vec::from_iter(required).join(if union.exclusive { ", or else " } else { ", or " })
            )
        }
        _ => ALL_PARTS.to_owned(),
    }
}

fn present_members(shape: &Shape) -> String {
    let Shape::Object(object) = shape else { return String::new() };
    let members = object.members.iter().filter_map(|member| match (member.required, &member.shape) {
        (true, _) => Some(code(&member.name)),
        (_, Shape::Never) => Some(format!("no {}", code(&member.name))),
        _ => None,
    });
    members.reduce(|all, member| format!("{all} and {member}")).unwrap_or_else(|| "any members".to_owned())
}

fn count(least: u64, most: Option<u64>, noun: &str) -> Option<String> {
    let counted = |n: u64| format!("{n} {noun}{}", if n == 1 { "" } else { "s" });
    Some(match (least, most) {
        (0, None) => return None,
        (0, Some(most)) => format!("at most {}", counted(most)),
        (least, None) => format!("at least {}", counted(least)),
        (least, Some(most)) if least == most => format!("exactly {}", counted(most)),
        (least, Some(most)) => format!("{least} to {}", counted(most)),
    })
}

//! The types of scalars, and words for the constraints that a nominal type does not enforce.

use serde_json::Value;

use super::lowering::Style;
use super::model::Type;
use crate::contract::words::{self, count};
use crate::contract::{Array, Choice, Number, Object, Shape, Text, Width};
use crate::emit::docs::{code, text_constraints};

/// Words for an intersection that could not be made into one type.
pub const ALL_PARTS: &str = "valid by each part of the schema's `allOf`";

pub const NESTED_IFS: &str = "valid by the schema's nested `if`s";

pub fn number(number: &Number, style: Style, unchecked: &mut Vec<String>) -> Type {
    let integer = number.integer.then(|| integer_width(number, style));
    unchecked.extend(words::range(number, integer));
    match (integer, number.width) {
        (Some(width), _) => Type::Integer(width),
        (None, Some(Width::Float | Width::Double)) => Type::Float,
        (None, _) => Type::Number,
    }
}

/// The width that the source names, or else one that fits every 64-bit integer within the bounds. For classes, 128 bits
/// stand for any size.
fn integer_width(number: &Number, style: Style) -> Width {
    let is_unsigned = number.minimum.as_ref().is_some_and(|bound| bound.value.as_f64() >= Some(0.0));
    let fits_signed = number.maximum.as_ref().is_some_and(|bound| bound.value.is_i64());
    match number.width {
        None | Some(Width::Float | Width::Double) if style == Style::Classes => {
            if is_unsigned {
                Width::Uint128
            } else {
                Width::Int128
            }
        }
        Some(width) if style == Style::Classes => width,
        Some(Width::Uint128) => Width::Int128,
        Some(width) if !matches!(width, Width::Uint64 | Width::Float | Width::Double) => width,
        _ if is_unsigned => Width::Uint64,
        _ if fits_signed => Width::Int64,
        _ => Width::Int128,
    }
}

pub fn text(text: &Text, unchecked: &mut Vec<String>) {
    unchecked.extend(text_constraints(text));
    unchecked.extend(text.format.iter().map(|format| format!("in the format {}", code(format))));
}

/// The type of listed values that make no enum.
pub fn choices(choices: &[Choice], unchecked: &mut Vec<String>) -> Type {
    let are_all = |is: fn(&Value) -> bool| choices.iter().all(|choice| is(&choice.value));
    if !(are_all(Value::is_boolean) && choices.len() == 2) {
        unchecked.push(listed(choices));
    }
    match (are_all(Value::is_boolean), are_all(Value::is_number)) {
        (true, _) => Type::Boolean,
        (_, true) => Type::Number,
        _ => Type::Any,
    }
}

fn listed(choices: &[Choice]) -> String {
    Vec::from_iter(choices.iter().map(|choice| code(&choice.value.to_string()))).join(" or ")
}

/// `enforced` is the range of lengths that the type itself keeps to.
pub fn array(array: &Array, enforced: (u64, Option<u64>), unchecked: &mut Vec<String>) {
    let least = if array.min_items > enforced.0 { array.min_items } else { 0 };
    let most = array.max_items.filter(|&most| enforced.1.is_none_or(|enforced| most < enforced));
    unchecked.extend(count(least, most, "item"));
    unchecked.extend(array.unique.then(|| words::UNIQUE.to_owned()));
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

/// One phrase for the constraints on every item or value, such as `each item at least 1`.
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

//! What a shape expects, in the words of an error message.

use crate::contract::{Bound, Number, Shape, Text};

/// The values of `shape`, leaving out what it asks of their members and items.
pub fn expected(shape: &Shape) -> String {
    match shape {
        Shape::Any => "a value".into(),
        Shape::Never | Shape::Opaque(_) => "nothing".into(),
        Shape::Null => "null".into(),
        Shape::Boolean => "a boolean".into(),
        Shape::Number(number) => numbers(number),
        Shape::String(text) => strings(text),
        Shape::Enum(choices) => joined(choices.iter().map(|choice| choice.value.to_string()), " or "),
        Shape::Array(array) => {
            let size = counted(array.min_items, array.max_items, "item");
            format!("an array{size}{}", if array.unique { " with no repeats" } else { "" })
        }
        Shape::Object(object) => {
            let required = object.members.iter().filter(|member| member.required);
            let required = joined(required.map(|member| format!("`{}`", member.name)), " and ");
            let size = counted(object.min_members, object.max_members, "member");
            format!("an object{size}{}{required}", if required.is_empty() { "" } else { " with " })
        }
        Shape::Ref(name) => name.to_string(),
        Shape::Union(union) => joined(union.variants.iter().map(|variant| expected(&variant.shape)), " or "),
        Shape::All(parts) => joined(parts.iter().map(expected), " and "),
        Shape::Not(inner) => format!("anything but {}", expected(inner)),
    }
}

fn joined(parts: impl Iterator<Item = String>, separator: &str) -> String {
    let mut parts: Vec<_> = parts.collect();
    parts.dedup();
    parts.join(separator)
}

fn numbers(number: &Number) -> String {
    let kind = if number.integer { "an integer" } else { "a number" };
    if let Some(width) = number.width.filter(|&width| number.integer && *number == Number::of_width(width)) {
        return format!("{kind} that fits {width}");
    }
    let end = |bound: &Option<Bound>, exclusive: &str, inclusive: &str| {
        bound
            .as_ref()
            .map(|bound| format!(" {} {}", if bound.exclusive { exclusive } else { inclusive }, bound.value))
    };
    let ends = [end(&number.minimum, "above", "of at least"), end(&number.maximum, "below", "of at most")];
    let divisors = number.multiple_of.iter().map(|divisor| format!(" that is a multiple of {divisor}"));
    format!("{kind}{}", joined(ends.into_iter().flatten().chain(divisors), " and"))
}

fn strings(text: &Text) -> String {
    let patterns =
        joined(text.patterns.iter().map(|pattern| format!(" that matches /{}/", pattern.source())), " and");
    format!("a string{}{patterns}", counted(text.min_length, text.max_length, "character"))
}

fn counted(least: u64, most: Option<u64>, noun: &str) -> String {
    let range = match most {
        None if least == 0 => return String::new(),
        None => format!("at least {least}"),
        Some(most) if most == least => most.to_string(),
        Some(most) if least == 0 => format!("at most {most}"),
        Some(most) => format!("{least} to {most}"),
    };
    format!(" of {range} {noun}{}", if most.unwrap_or(least) == 1 { "" } else { "s" })
}

//! PascalCase names for types and variants, from any text.

use heck::ToUpperCamelCase;

use crate::emit::names::{Scope, ascii_identifier};

/// The names that a language keeps for itself. A type or variant with such a name gets `_` after it.
#[derive(Clone, Copy)]
pub struct Reserved {
    pub types: fn(&str) -> bool,
    pub variants: fn(&str) -> bool,
}

/// The variant that each open enum has for values that it does not know.
pub const UNKNOWN: &str = "Unknown";

/// `text` in PascalCase. It may be empty or start with a digit.
pub fn pascal(text: &str) -> String {
    let mut name = spelled(text);
    if name.bytes().all(|byte| byte.is_ascii_lowercase()) {
        name.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
        return name;
    }
    // A name that is already in PascalCase keeps its acronyms.
    let is_pascal = name.starts_with(|c: char| c.is_ascii_uppercase())
        && name.contains(|c: char| c.is_ascii_lowercase())
        && !name.contains('_');
    if is_pascal { name } else { name.to_upper_camel_case() }
}

/// The name of a type, before it is made unique.
pub fn type_name(text: &str) -> String {
    starting_with_a_letter(pascal(text), "Type")
}

pub fn escaped(name: String, is_reserved: impl Fn(&str) -> bool) -> String {
    if is_reserved(&name) { name + "_" } else { name }
}

/// Distinct names for variants.
pub fn variants<'a>(names: impl IntoIterator<Item = &'a str>, reserved: Reserved) -> Vec<String> {
    let wanted = names.into_iter().map(|name| match pascal(name) {
        name if name.is_empty() => "Value".to_owned(),
        name => starting_with_a_letter(name, "V"),
    });
    let distinct = Scope::default().claim_all(wanted.enumerate()).into_values();
    distinct.map(|name| escaped(name, |name| name == UNKNOWN || (reserved.variants)(name))).collect()
}

pub fn starting_with_a_letter(name: String, prefix: &str) -> String {
    if name.starts_with(|c: char| c.is_ascii_alphabetic()) { name } else { format!("{prefix}{name}") }
}

/// Letters, digits and underscores. Text with no letter or digit, such as `>=`, has its signs spelled out.
pub fn spelled(text: &str) -> String {
    if text.is_empty() {
        return "empty".to_owned();
    }
    if text.contains(|c: char| c.is_ascii_alphanumeric()) {
        return ascii_identifier(text);
    }
    let words = text.chars().map(|sign| match sign {
        '<' => "less_",
        '>' => "greater_",
        '=' => "equal_",
        '!' => "not_",
        '+' => "plus_",
        '-' => "minus_",
        '*' => "star_",
        '/' => "slash_",
        '.' => "dot_",
        _ => "",
    });
    ascii_identifier(&words.collect::<String>())
}

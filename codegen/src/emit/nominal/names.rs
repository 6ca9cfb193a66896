//! Names from any text: PascalCase for types and variants, and snake_case for fields.

use heck::{ToSnakeCase, ToUpperCamelCase};

use super::distinct::distinct;
use super::model::{Field, Role, Struct};
use crate::emit::names::ascii_identifier;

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
    let names = distinct(&Vec::from_iter(names), |name| match pascal(name) {
        name if name.is_empty() => "Value".to_owned(),
        name => starting_with_a_letter(name, "V"),
    });
    names.into_iter().map(|name| escaped(name, |name| name == UNKNOWN || (reserved.variants)(name))).collect()
}

/// The text that each field of a struct is named after.
pub fn field_texts(record: &Struct) -> Vec<String> {
    let text = |(index, field): (usize, &Field)| match field.name.as_ref().or(field.label.as_ref()) {
        Some(name) => name.clone(),
        // A member that is called `extra` keeps its name.
        None if field.role == Role::Rest => {
            let is_taken =
                record.fields.iter().flat_map(|field| &field.name).any(|name| snake(name, "") == "extra");
            if is_taken { "extra2" } else { "extra" }.to_owned()
        }
        None => format!("item_{index}"),
    };
    record.fields.iter().enumerate().map(text).collect()
}

/// `text` in snake_case, after `fallback` if it would not start with a letter.
pub fn snake(text: &str, fallback: &str) -> String {
    if !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return ascii_identifier(text);
    }
    match spelled(text).to_snake_case() {
        name if name.starts_with(|c: char| c.is_ascii_digit()) => format!("{fallback}_{name}"),
        name => starting_with_a_letter(name, fallback),
    }
}

fn starting_with_a_letter(name: String, prefix: &str) -> String {
    if name.starts_with(|c: char| c.is_ascii_alphabetic()) { name } else { format!("{prefix}{name}") }
}

/// Letters, digits and underscores. Text with no letter or digit, such as `>=`, has its signs spelled out. A character
/// outside ASCII is spelled as its code point: `é` gives `u00e9`.
pub fn spelled(text: &str) -> String {
    if text.is_empty() {
        return "empty".to_owned();
    }
    let has_words = text.contains(char::is_alphanumeric);
    if has_words && text.is_ascii() {
        return ascii_identifier(text);
    }
    let words = text.chars().map(|c| match sign_name(c) {
        Some(name) if !has_words => format!("{name}_"),
        _ if c.is_ascii() && has_words => c.to_string(),
        _ => format!("_u{:04x}_", u32::from(c)),
    });
    ascii_identifier(&words.collect::<String>())
}

pub fn sign_name(sign: char) -> Option<&'static str> {
    const SIGNS: &str = " !\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~";
    const NAMES: &str = "space not quote hash dollar percent and apostrophe open close star plus comma minus dot slash \
        colon semicolon less equal greater question at open_bracket backslash close_bracket caret underscore backtick \
        open_brace bar close_brace tilde";
    NAMES.split(' ').nth(SIGNS.find(sign)?)
}

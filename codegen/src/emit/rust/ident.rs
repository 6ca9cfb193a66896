//! Rust identifiers from any text.

use heck::{ToSnakeCase, ToUpperCamelCase};

use crate::emit::names::{Scope, plain};

/// Names that generated code uses, or that `use bindings::*` would hide from the prelude.
const TAKEN_TYPES: &str = "AsMut AsRef BTreeMap Box Clone Copy Default Drop Eq Err Extend Fn FnMut FnOnce \
    From Future Into Iterator Map Maybe None Number Ok Option Ord PartialEq PartialOrd Result Self Send Sized Some \
    String Sync ToOwned ToString TryFrom TryInto Unpin Value Vec";

/// The table's modules, the crates that paths start with, and files that mean something to cargo.
const TAKEN_MODULES: &str = "client core lib main mod rustfmt serde serde_json server std wiredrift_rpc";

/// The keywords of any edition that can be raw identifiers.
const KEYWORDS: &str = "abstract as async await become box break const continue do dyn else enum extern false \
    final fn for gen if impl in let loop macro match mod move mut override priv pub ref return static struct \
    trait true try type typeof unsafe unsized use virtual where while yield";

const NEVER_RAW: &str = "crate self super";

fn lists(words: &str, word: &str) -> bool {
    words.contains(word) && words.split(' ').any(|listed| listed == word)
}

/// `text` in PascalCase. It may be empty or start with a digit.
pub fn pascal(text: &str) -> String {
    let name = spelled(text);
    // A name that is a good one already keeps its acronyms.
    let is_good = name.starts_with(|c: char| c.is_ascii_uppercase())
        && name.contains(|c: char| c.is_ascii_lowercase())
        && !name.contains('_');
    if is_good { name } else { name.to_upper_camel_case() }
}

/// The name of a type, before it is made unique.
pub fn type_name(text: &str) -> String {
    starting_with_a_letter(pascal(text), "Type")
}

/// A unique name of a type, changed if Rust has it already.
pub fn free_type(name: String) -> String {
    if lists(TAKEN_TYPES, &name) { name + "_" } else { name }
}

/// Distinct variants for these names. None is `Unknown`, which every enum keeps for itself.
pub fn variants<'a>(names: impl IntoIterator<Item = &'a str>) -> impl Iterator<Item = String> {
    let wanted = names.into_iter().map(|name| match pascal(name) {
        name if name.is_empty() => "Value".to_owned(),
        name => starting_with_a_letter(name, "V"),
    });
    let distinct = Scope::default().claim_all(wanted.enumerate()).into_values();
    distinct.map(|name| if name == "Unknown" || name == "Self" { name + "_" } else { name })
}

/// Distinct fields for these names.
pub fn fields<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    // A name that needs no change is not to lose it to one that does, as `meta` would to `_meta`.
    let wanted = names.into_iter().enumerate().map(|(index, name)| {
        let ident = snake(name, "field");
        ((ident != name, index), ident)
    });
    let mut named = Vec::from_iter(Scope::default().claim_all(wanted));
    named.sort_by_key(|((_, index), _)| *index);
    named.into_iter().map(|(_, name)| escaped(name)).collect()
}

/// Distinct modules for these namespaces. Each is a file's name too.
pub fn modules<'a>(namespaces: impl IntoIterator<Item = &'a str>) -> impl Iterator<Item = String> {
    let wanted = namespaces.into_iter().map(|namespace| match snake(namespace, "namespace") {
        name if [TAKEN_MODULES, KEYWORDS, NEVER_RAW].iter().any(|words| lists(words, &name)) => {
            name + "_types"
        }
        name => name,
    });
    Scope::of_files([]).claim_all(wanted.enumerate()).into_values()
}

/// A field's name without what makes it no keyword.
pub fn stem(field: &str) -> &str {
    field.trim_start_matches("r#").trim_end_matches('_')
}

fn snake(text: &str, fallback: &str) -> String {
    match spelled(text).to_snake_case() {
        name if name.starts_with(|c: char| c.is_ascii_digit()) => format!("{fallback}_{name}"),
        name => starting_with_a_letter(name, fallback),
    }
}

fn escaped(name: String) -> String {
    match name {
        name if lists(KEYWORDS, &name) => format!("r#{name}"),
        name if lists(NEVER_RAW, &name) => name + "_",
        name => name,
    }
}

fn starting_with_a_letter(name: String, prefix: &str) -> String {
    if name.starts_with(|c: char| c.is_ascii_alphabetic()) { name } else { format!("{prefix}{name}") }
}

/// Letters, digits and underscores. Text with no letter or digit, such as `>=`, has its signs spelled out.
fn spelled(text: &str) -> String {
    if text.is_empty() {
        return "empty".to_owned();
    }
    if text.contains(|c: char| c.is_ascii_alphanumeric()) {
        return plain(text);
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
    plain(&words.collect::<String>())
}

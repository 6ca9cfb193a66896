//! Rust's reserved words, and the names of fields and modules.

use crate::emit::names::Scope;
use crate::emit::nominal::{Reserved, Struct, distinct, field_texts, snake};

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

pub const RESERVED: Reserved =
    Reserved { types: |name| is_listed(TAKEN_TYPES, name), variants: |name| name == "Self" };

fn is_listed(words: &str, word: &str) -> bool {
    words.contains(word) && words.split(' ').any(|listed| listed == word)
}

/// Distinct names for the fields of a struct.
pub fn fields(record: &Struct) -> Vec<String> {
    let texts = field_texts(record);
    let names = distinct(&Vec::from_iter(texts.iter().map(String::as_str)), |text| snake(text, "field"));
    names.into_iter().map(escaped).collect()
}

/// Distinct modules for these namespaces. Each is a file's name too. A table that `has_errors` has one more module.
pub fn modules<'a>(
    namespaces: impl IntoIterator<Item = &'a str>,
    has_errors: bool,
) -> impl Iterator<Item = String> {
    let wanted = namespaces.into_iter().map(|namespace| match snake(namespace, "namespace") {
        name if [TAKEN_MODULES, KEYWORDS, NEVER_RAW].iter().any(|words| is_listed(words, &name)) => {
            name + "_types"
        }
        name if has_errors && name == "errors" => name + "_types",
        name => name,
    });
    Scope::of_files([]).claim_all(wanted.enumerate()).into_values()
}

/// The field's name without its keyword escape: `r#type` gives `type`.
pub fn stem(field: &str) -> &str {
    field.trim_start_matches("r#").trim_end_matches('_')
}

fn escaped(name: String) -> String {
    match name {
        name if is_listed(KEYWORDS, &name) => format!("r#{name}"),
        name if is_listed(NEVER_RAW, &name) => name + "_",
        name => name,
    }
}

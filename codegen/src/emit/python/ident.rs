//! Python's reserved words, and the names of attributes, enum members and modules.

use heck::{ToShoutySnakeCase, ToSnakeCase};

use crate::emit::names::Scope;
use crate::emit::nominal::{Module, Reserved, Struct, distinct, field_texts, snake};

/// The module of the types that have no namespace.
pub const ROOT_MODULE: &str = "_root";

/// Keywords, and names that generated modules import.
const TAKEN_TYPES: &str =
    "Any ClassVar DecodeError False Literal None True TypeAlias Unknown UnknownMethod UnsetType";

/// Besides the keywords: `self`, which a constructor has, and `mro`, which every class has.
const KEYWORDS: &str = "and as assert async await break class continue def del elif else except finally for from \
    global if import in is lambda mro nonlocal not or pass raise return self try while with yield";

/// The package's own modules and functions, and the builtins that its modules use.
const TAKEN_MODULES: &str = "annotations bool client client_notifications client_requests convert decode \
    decode_client_notification decode_client_request decode_server_notification decode_server_request dict \
    encode errors float frame int list server server_notifications server_requests str text to_json";

pub const RESERVED: Reserved = Reserved { types: |name| lists(TAKEN_TYPES, name), variants: |_| false };

fn lists(words: &str, word: &str) -> bool {
    words.contains(word) && words.split(' ').any(|listed| listed == word)
}

/// Distinct snake_case names. None starts with `_`. A keyword, or one of `reserved`, gets `_` after it.
pub fn attributes(texts: &[&str], reserved: &[&str]) -> Vec<String> {
    let escaped =
        |name: String| if lists(KEYWORDS, &name) || reserved.contains(&&*name) { name + "_" } else { name };
    distinct(texts, |text| snake(text, "field")).into_iter().map(escaped).collect()
}

/// The attributes of a struct: those of its constants, and then those of its fields.
pub fn of_struct(record: &Struct) -> Vec<String> {
    let fields = field_texts(record);
    let texts = record.constants.iter().map(|(name, _)| name).chain(&fields);
    attributes(&Vec::from_iter(texts.map(String::as_str)), &[])
}

/// The member of an enum for a variant's name: `IN_PROGRESS`.
pub fn enum_member(variant: &str) -> String {
    variant.to_shouty_snake_case()
}

/// A distinct name for each module. Each is a file's name too.
pub fn modules(modules: &[Module]) -> Vec<String> {
    let name = |module: &Module| match (&module.namespace, module.channel) {
        (Some(namespace), _) => match snake(namespace, "namespace") {
            name if lists(TAKEN_MODULES, &name) || lists(KEYWORDS, &name) => name + "_types",
            name => name,
        },
        (None, Some(channel)) => format!("{channel}s").to_snake_case(),
        (None, None) => ROOT_MODULE.to_owned(),
    };
    Scope::of_files([]).claim_all(modules.iter().map(name).enumerate()).into_values().collect()
}

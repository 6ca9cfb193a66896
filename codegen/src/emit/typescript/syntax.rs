//! Pieces of TypeScript text. All text from a source is escaped here, so that it cannot become code.

use std::borrow::Cow;
use std::hash::Hash;

use foldhash::{HashSet, HashSetExt};
use heck::ToLowerCamelCase;
use serde_json::Value;

use super::tooling::hidden_from_formatters;
use crate::contract::About;
use crate::contract::number::float;
use crate::emit::MARKER;
use crate::escape;

/// A list longer than this gets a line for each item.
const LONGEST_LIST: usize = 72;

/// The members that every object inherits, and that therefore seem to be there when they are not.
const INHERITED: [&str; 7] = [
    "constructor",
    "hasOwnProperty",
    "isPrototypeOf",
    "propertyIsEnumerable",
    "toLocaleString",
    "toString",
    "valueOf",
];

/// The same, for those that TypeScript's own declarations leave out.
const INHERITED_UNDECLARED: [&str; 5] =
    ["__proto__", "__defineGetter__", "__defineSetter__", "__lookupGetter__", "__lookupSetter__"];

/// A whole file: the marker, then `source` with the same line ends however it was checked out.
pub fn marked(source: &str) -> String {
    ["// ", MARKER, "\n", &hidden_from_formatters(source)].concat()
}

/// Whether the compiler takes every object to have this member.
pub fn seems_present(name: &str) -> bool {
    INHERITED.contains(&name)
}

/// Whether every object inherits this member.
pub fn is_inherited(name: &str) -> bool {
    seems_present(name) || INHERITED_UNDECLARED.contains(&name)
}

/// An expression that reads an object's own member.
pub fn own_member(object: &str, name: &str) -> String {
    if is_inherited(name) {
        format!("json.own({object}, {})", string(name))
    } else {
        format!("{object}[{}]", string(name))
    }
}

pub fn string(text: &str) -> String {
    let quoted = serde_json::to_string(text).unwrap_or_default();
    match escape::controls(&quoted) {
        Cow::Borrowed(_) => quoted,
        Cow::Owned(escaped) => escaped,
    }
}

pub fn strings(texts: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    array(texts.into_iter().map(|text| string(text.as_ref())))
}

/// The key of a member, in an object literal or type.
pub fn key(name: &str) -> String {
    let is_plain = name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '$');
    match name {
        // Any other spelling would set the literal's prototype.
        "__proto__" => format!("[{}]", string(name)),
        _ if is_plain => name.to_owned(),
        _ => string(name),
    }
}

/// A number literal: the float that JavaScript would read.
pub fn number(n: &serde_json::Number) -> String {
    match float(n) {
        0.0 => "0".into(),
        n if (1e-6..1e21).contains(&n.abs()) => n.to_string(),
        n => format!("{n:e}"),
    }
}

/// A JSON value, as an expression.
pub fn literal(value: &Value) -> String {
    literal_with(value, &mut |_| None)
}

/// The type of just that value. As a type, `{}` would take nearly any.
pub fn literal_type(value: &Value) -> String {
    literal_with(value, &mut |part| part.as_object()?.is_empty().then(|| "{ [key: string]: never }".into()))
}

/// A JSON value, in which `special` may give other text for any part.
pub fn literal_with(value: &Value, special: &mut dyn FnMut(&Value) -> Option<String>) -> String {
    special(value).unwrap_or_else(|| match value {
        Value::Number(n) => number(n),
        Value::String(text) => string(text),
        Value::Array(items) => array(items.iter().map(|item| literal_with(item, special))),
        Value::Object(members) => {
            object(members.iter().map(|(name, value)| (name, literal_with(value, special))))
        }
        Value::Null | Value::Bool(_) => value.to_string(),
    })
}

/// Labels for a tuple, in camel case. A label may be a keyword. `None` if one has no letter to start with.
pub fn labels(names: &[String]) -> Option<Vec<String>> {
    let label = |name: &String| {
        let label = name.trim_start_matches("r#").to_lower_camel_case();
        let is_plain = label.starts_with(|c: char| c.is_ascii_alphabetic())
            && label.chars().all(|c| c.is_ascii_alphanumeric());
        is_plain.then_some(label)
    };
    names.iter().map(label).collect()
}

pub fn array(items: impl IntoIterator<Item = String>) -> String {
    list(&items.into_iter().collect::<Vec<_>>(), "[", "", "]")
}

pub fn object(members: impl IntoIterator<Item = (impl AsRef<str>, String)>) -> String {
    let members: Vec<_> =
        members.into_iter().map(|(name, value)| format!("{}: {value}", key(name.as_ref()))).collect();
    if members.is_empty() { "{}".into() } else { list(&members, "{", " ", "}") }
}

fn list(items: &[String], open: &str, padding: &str, close: &str) -> String {
    if fits_a_line(items) {
        format!("{open}{padding}{}{padding}{close}", items.join(", "))
    } else {
        format!("{open}\n  {},\n{close}", indented(&items.join(",\n")))
    }
}

/// Drops each item that equals an earlier one by `key`.
pub fn drop_repeats<T, K: Hash + Eq + ?Sized>(items: &mut Vec<T>, key: impl Fn(&T) -> &K) {
    let mut seen = HashSet::with_capacity(items.len());
    let is_first: Vec<_> = items.iter().map(|item| seen.insert(key(item))).collect();
    let mut is_first = is_first.into_iter();
    items.retain(|_| is_first.next().unwrap_or(true));
}

/// Whether the items read well side by side.
pub fn fits_a_line(items: &[String]) -> bool {
    items.iter().map(|item| item.len() + 2).sum::<usize>() <= LONGEST_LIST
        && !items.iter().any(|item| item.contains('\n'))
}

/// Indents `text` by one level, except for its first line, which the caller positions.
pub fn indented(text: &str) -> String {
    text.replace('\n', "\n  ")
}

/// The JSDoc of an item with the line end after it, or nothing.
pub fn docs(about: &About, default: Option<&Value>) -> String {
    let text = about.docs.as_deref().unwrap_or_default().trim();
    let mut lines: Vec<_> = text.lines().map(comment_line).collect();
    lines.extend(default.map(|value| format!("@default {}", comment_line(&value.to_string()))));
    lines.extend(about.deprecated.then(|| "@deprecated".into()));
    lines.extend(about.experimental.then(|| "@experimental".into()));
    match lines.as_slice() {
        [] => String::new(),
        [line] => format!("/** {line} */\n"),
        _ => {
            let starred =
                |line: &String| if line.is_empty() { " *\n".into() } else { format!(" * {line}\n") };
            format!("/**\n{} */\n", lines.iter().map(starred).collect::<String>())
        }
    }
}

/// A line that cannot end its comment or start a tag, such as `@ts-ignore`.
fn comment_line(line: &str) -> String {
    let mut safe = String::with_capacity(line.len());
    let mut previous = ' ';
    for c in line.trim_end().chars() {
        let is_blank =
            c.is_whitespace() || escape::is_control(c) || matches!(c, '\u{180e}' | '\u{200b}' | '\u{feff}');
        let c = if is_blank { ' ' } else { c };
        if matches!((previous, c), ('*', '/') | (' ' | '*', '@')) {
            safe.push('\\');
        }
        safe.push(c);
        previous = c;
    }
    safe
}

//! JSON values as JSON Schema compares them, in an owned tree or in one that borrows from its text.

use std::hash::BuildHasher;

use foldhash::HashMap;
use serde_json::{Number, Value};
use serde_json_borrow::Value as Borrowed;

use crate::contract::number::{compare, float};

/// The characters of a string that a message quotes.
const MOST_QUOTED: usize = 60;

/// A JSON value in any kind of tree.
pub trait Json: Sized {
    /// The top level of the value.
    fn view(&self) -> View<'_, Self>;

    fn members(&self) -> impl Iterator<Item = (&str, &Self)>;

    /// The member with this name. If the name is repeated, the last one wins, as in serde_json and JavaScript.
    fn member(&self, name: &str) -> Option<&Self>;

    /// The value as a string, if it is one.
    fn text(&self) -> Option<&str> {
        if let View::String(text) = self.view() { Some(text) } else { None }
    }

    /// The value in a few words, for a message.
    fn brief(&self) -> String {
        match self.view() {
            View::Null => "null".to_owned(),
            View::Boolean(truth) => truth.to_string(),
            View::Number(number) => number.to_string(),
            View::String(text) => match text.char_indices().nth(MOST_QUOTED) {
                Some((end, _)) => format!("{}…", Value::from(&text[..end])),
                None => Value::from(text).to_string(),
            },
            View::Array(items) => format!("an array of {}", items.len()),
            View::Object(_) => "an object".to_owned(),
        }
    }
}

/// The top level of a value: its JSON type, and its content if it is a scalar or an array.
pub enum View<'v, J> {
    Null,
    Boolean(bool),
    Number(Number),
    String(&'v str),
    Array(&'v [J]),
    Object(usize),
}

impl Json for Value {
    fn view(&self) -> View<'_, Self> {
        match self {
            Self::Null => View::Null,
            Self::Bool(truth) => View::Boolean(*truth),
            Self::Number(number) => View::Number(number.clone()),
            Self::String(text) => View::String(text),
            Self::Array(items) => View::Array(items),
            Self::Object(members) => View::Object(members.len()),
        }
    }

    fn members(&self) -> impl Iterator<Item = (&str, &Self)> {
        self.as_object().into_iter().flatten().map(|(name, value)| (name.as_str(), value))
    }

    fn member(&self, name: &str) -> Option<&Self> {
        self.get(name)
    }
}

impl Json for Borrowed<'_> {
    fn view(&self) -> View<'_, Self> {
        match self {
            Self::Null => View::Null,
            Self::Bool(truth) => View::Boolean(*truth),
            Self::Number(number) => View::Number((*number).into()),
            Self::Str(text) => View::String(text),
            Self::Array(items) => View::Array(items),
            Self::Object(members) => View::Object(members.len()),
        }
    }

    fn members(&self) -> impl Iterator<Item = (&str, &Self)> {
        let members = if let Self::Object(members) = self { members.as_vec().as_slice() } else { &[] };
        members.iter().map(|(name, value)| (&**name, value))
    }

    fn member(&self, name: &str) -> Option<&Self> {
        self.members().filter(|(key, _)| *key == name).last().map(|(_, value)| value)
    }
}

/// Equality as JSON Schema means it: `1` is `1.0`, and the order of members does not count.
pub fn same_value(a: &Value, b: &Value) -> bool {
    same(a, b)
}

/// [`same_value`] for any two trees.
pub fn same(a: &impl Json, b: &impl Json) -> bool {
    match (a.view(), b.view()) {
        (View::Null, View::Null) => true,
        (View::Boolean(a), View::Boolean(b)) => a == b,
        (View::Number(a), View::Number(b)) => compare(&a, &b).is_eq(),
        (View::String(a), View::String(b)) => a == b,
        (View::Array(a), View::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b)),
        (View::Object(count), View::Object(other_count)) if count == other_count => {
            let b: HashMap<_, _> = b.members().collect();
            a.members().all(|(name, a)| b.get(name).is_some_and(|b| same(a, *b)))
        }
        _ => false,
    }
}

/// A hash that is equal for values that are the [`same`].
pub fn fingerprint(value: &impl Json, hasher: &impl BuildHasher) -> u64 {
    match value.view() {
        View::Null => hasher.hash_one('n'),
        View::Boolean(truth) => hasher.hash_one(('b', truth)),
        View::Number(number) => match (number.as_i128(), float(&number)) {
            (Some(whole), _) => hasher.hash_one(('i', whole)),
            (None, n) if n == (n as i128) as f64 => hasher.hash_one(('i', n as i128)),
            (None, n) => hasher.hash_one(('f', n.to_bits())),
        },
        View::String(text) => hasher.hash_one(('s', text)),
        View::Array(items) => {
            items.iter().fold(1, |so_far, item| hasher.hash_one((so_far, fingerprint(item, hasher))))
        }
        View::Object(_) => {
            let each =
                value.members().map(|(name, value)| hasher.hash_one((name, fingerprint(value, hasher))));
            each.fold(0, u64::wrapping_add)
        }
    }
}

/// The index of the first item that is the same as an earlier one.
pub fn first_repeat(items: &[impl Json]) -> Option<usize> {
    const MOST_PAIRED: usize = 8;
    let is_repeat = |index: &usize| items[..*index].iter().any(|earlier| same(earlier, &items[*index]));
    if items.len() <= MOST_PAIRED {
        return (0..items.len()).find(is_repeat);
    }
    let hasher = foldhash::quality::RandomState::default();
    let mut seen = foldhash::HashSet::default();
    (0..items.len()).filter(|&index| !seen.insert(fingerprint(&items[index], &hasher))).find(is_repeat)
}

/// A member's name as one step of a JSON pointer.
pub fn pointer_step(name: &str) -> String {
    name.replace('~', "~0").replace('/', "~1")
}

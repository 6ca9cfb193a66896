//! JSON values as JSON Schema compares them, however they are stored.

use std::hash::BuildHasher;

use foldhash::HashMap;
use serde_json::{Number, Value};

use crate::contract::number::{compare, float};

/// The characters of a string that a message quotes.
const MOST_QUOTED: usize = 60;

/// A reference to a JSON value.
pub trait Json: Copy {
    /// The top level of the value.
    fn view(&self) -> View<'_>;

    fn items(&self) -> impl Iterator<Item = Self> {
        std::iter::empty()
    }

    fn members(&self) -> impl Iterator<Item = (&str, Self)> {
        std::iter::empty()
    }

    /// The member with this name. If the name is repeated, the last one wins, as in serde_json and JavaScript.
    fn member(&self, name: &str) -> Option<Self> {
        let [found] = self.members_named([name]);
        found
    }

    /// [`member`](Self::member) for each of several names, in one pass.
    #[inline(always)]
    fn members_named<const N: usize>(&self, names: [&str; N]) -> [Option<Self>; N] {
        let mut found = [None; N];
        for (key, value) in self.members() {
            if let Some(position) = names.iter().position(|name| *name == key) {
                found[position] = Some(value);
            }
        }
        found
    }

    /// An id, such as an address, that no other part of the same value has.
    fn identity(&self) -> usize;

    /// Its position among all parts of the whole value, in the order in which they start, if it is stored that way.
    fn number(&self) -> Option<usize> {
        None
    }

    /// The value as a string, if it is one.
    #[inline(always)]
    fn text(&self) -> Option<&str> {
        if let View::String(text) = self.view() { Some(text) } else { None }
    }

    #[inline(always)]
    fn is_null(&self) -> bool {
        matches!(self.view(), View::Null)
    }

    /// A copy of it, as a tree.
    fn to_value(&self) -> Value {
        match self.view() {
            View::Null => Value::Null,
            View::Boolean(truth) => truth.into(),
            View::Number(number) => number.into(),
            View::String(text) => text.into(),
            View::Array(_) => self.items().map(|item| item.to_value()).collect(),
            View::Object(_) => self.members().map(|(name, value)| (name, value.to_value())).collect(),
        }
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
            View::Array(count) => format!("an array of {count}"),
            View::Object(_) => "an object".to_owned(),
        }
    }
}

/// The top level of a value: its JSON type, and the content of a scalar or the size of a container.
pub enum View<'v> {
    Null,
    Boolean(bool),
    Number(Number),
    String(&'v str),
    Array(usize),
    Object(usize),
}

impl<'v> View<'v> {
    pub fn of(value: &'v Value) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Bool(truth) => Self::Boolean(*truth),
            Value::Number(number) => Self::Number(number.clone()),
            Value::String(text) => Self::String(text),
            Value::Array(items) => Self::Array(items.len()),
            Value::Object(members) => Self::Object(members.len()),
        }
    }
}

impl Json for &Value {
    fn view(&self) -> View<'_> {
        View::of(self)
    }

    fn items(&self) -> impl Iterator<Item = Self> {
        self.as_array().into_iter().flatten()
    }

    fn members(&self) -> impl Iterator<Item = (&str, Self)> {
        self.as_object().into_iter().flatten().map(|(name, value)| (name.as_str(), value))
    }

    fn member(&self, name: &str) -> Option<Self> {
        self.get(name)
    }

    fn identity(&self) -> usize {
        std::ptr::from_ref(*self).addr()
    }
}

/// A string, such as a member's name.
impl Json for &str {
    fn view(&self) -> View<'_> {
        View::String(self)
    }

    fn identity(&self) -> usize {
        0
    }
}

/// Equality as JSON Schema means it: `1` is `1.0`, and the order of members does not count.
pub fn same_value(a: &Value, b: &Value) -> bool {
    same(a, b)
}

/// [`same_value`] for values that are stored in any way.
pub fn same(a: impl Json, b: impl Json) -> bool {
    match (a.view(), b.view()) {
        (View::Null, View::Null) => true,
        (View::Boolean(a), View::Boolean(b)) => a == b,
        (View::Number(a), View::Number(b)) => compare(&a, &b).is_eq(),
        (View::String(a), View::String(b)) => a == b,
        (View::Array(count), View::Array(other_count)) => {
            count == other_count && a.items().zip(b.items()).all(|(a, b)| same(a, b))
        }
        (View::Object(count), View::Object(other_count)) if count == other_count => {
            let b: HashMap<_, _> = b.members().collect();
            a.members().all(|(name, a)| b.get(name).is_some_and(|b| same(a, *b)))
        }
        _ => false,
    }
}

/// A hash that is equal for values that are the [`same`].
pub fn fingerprint(value: impl Json, hasher: &impl BuildHasher) -> u64 {
    match value.view() {
        View::Null => hasher.hash_one('n'),
        View::Boolean(truth) => hasher.hash_one(('b', truth)),
        View::Number(number) => match (number.as_i128(), float(&number)) {
            (Some(whole), _) => hasher.hash_one(('i', whole)),
            (None, n) if n == (n as i128) as f64 => hasher.hash_one(('i', n as i128)),
            (None, n) => hasher.hash_one(('f', n.to_bits())),
        },
        View::String(text) => hasher.hash_one(('s', text)),
        View::Array(_) => {
            value.items().fold(1, |so_far, item| hasher.hash_one((so_far, fingerprint(item, hasher))))
        }
        View::Object(_) => {
            let each =
                value.members().map(|(name, value)| hasher.hash_one((name, fingerprint(value, hasher))));
            each.fold(0, u64::wrapping_add)
        }
    }
}

/// The first item of an array of `count` that is the same as an earlier one, and its index.
pub fn first_repeat<J: Json>(array: J, count: usize) -> Option<(usize, J)> {
    const MOST_PAIRED: usize = 8;
    let is_repeat =
        |&(index, item): &(usize, J)| array.items().take(index).any(|earlier| same(earlier, item));
    let mut items = array.items().enumerate();
    if count <= MOST_PAIRED {
        return items.find(is_repeat);
    }
    let hasher = foldhash::quality::RandomState::default();
    let mut seen = foldhash::HashSet::default();
    items.filter(|(_, item)| !seen.insert(fingerprint(*item, &hasher))).find(is_repeat)
}

/// Whether any number in `value` `is_chosen`.
pub fn has_number(value: &Value, is_chosen: fn(&Number) -> bool) -> bool {
    match value {
        Value::Number(number) => is_chosen(number),
        Value::Array(items) => items.iter().any(|item| has_number(item, is_chosen)),
        Value::Object(members) => members.values().any(|member| has_number(member, is_chosen)),
        _ => false,
    }
}

/// A member's name as one step of a JSON pointer.
pub fn pointer_step(name: &str) -> String {
    name.replace('~', "~0").replace('/', "~1")
}

/// The member's name that one step of a JSON pointer stands for.
pub fn name_of_step(step: &str) -> String {
    if step.contains('~') { step.replace("~1", "/").replace("~0", "~") } else { step.to_owned() }
}

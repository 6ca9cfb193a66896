//! JSON values that share their parts.
//!
//! One small value shows a cause, and is wrapped once for each step out to the whole message. The wrappers are not
//! copied, so a type that many methods share costs little more than one that has a single user.

use std::cell::OnceCell;
use std::rc::Rc;

use serde_json::Value;

use crate::contract::{Json, View};

#[derive(Clone)]
pub enum Nested {
    Plain(Rc<Value>),
    /// A container, with a value in its slot.
    Filled(Rc<(Rc<Slot>, Nested)>),
}

/// How to wrap an example for an inner pair of shapes into an example for the outer pair.
pub enum Wrapper {
    Same,
    Slot(Rc<Slot>),
    /// The example's members join those of this object.
    Beside(Value),
}

/// The place of one member or item in a container.
pub struct Slot {
    container: Rc<Value>,
    key: Key,
    /// The length of the container's JSON, without the value in the slot.
    length: OnceCell<usize>,
}

enum Key {
    Member(String),
    /// A member that the container does not have yet.
    NewMember(String),
    Item(usize),
}

impl Wrapper {
    pub fn member(object: &Rc<Value>, name: &str) -> Self {
        let key = if object.get(name).is_some() { Key::Member } else { Key::NewMember };
        Self::slot(object.clone(), key(name.to_owned()))
    }

    pub fn item(array: Value, index: usize) -> Self {
        if array.get(index).is_some() { Self::slot(array.into(), Key::Item(index)) } else { Self::Same }
    }

    fn slot(container: Rc<Value>, key: Key) -> Self {
        Self::Slot(Rc::new(Slot { container, key, length: OnceCell::new() }))
    }

    pub fn around(&self, inner: Nested) -> Nested {
        match self {
            Self::Slot(slot) => Nested::Filled(Rc::new((slot.clone(), inner))),
            Self::Beside(Value::Object(outer)) if let Value::Object(members) = inner.to_value() => {
                Value::Object(outer.clone().into_iter().chain(members).collect()).into()
            }
            Self::Same | Self::Beside(_) => inner,
        }
    }
}

impl Slot {
    fn filled(&self, inner: Value) -> Value {
        let mut container = Value::clone(&self.container);
        match &self.key {
            Key::Member(name) | Key::NewMember(name) => container[name] = inner,
            Key::Item(index) => container[index] = inner,
        }
        container
    }
}

impl From<Value> for Nested {
    fn from(value: Value) -> Self {
        Self::Plain(Rc::new(value))
    }
}

impl Nested {
    pub fn to_value(&self) -> Value {
        match self {
            Self::Plain(value) => Value::clone(value),
            Self::Filled(filled) => filled.0.filled(filled.1.to_value()),
        }
    }

    /// The length of its JSON.
    pub fn length(&self) -> usize {
        match self {
            Self::Plain(value) => value.to_string().len(),
            Self::Filled(filled) => {
                let (slot, inner) = &**filled;
                let without_inner = || slot.filled(Value::Null).to_string().len() - "null".len();
                slot.length.get_or_init(without_inner) + inner.length()
            }
        }
    }

    /// The value as the matcher reads it, with no copy.
    pub fn as_json(&self) -> NestedRef<'_> {
        match self {
            Self::Plain(value) => NestedRef { value, filled: None },
            Self::Filled(filled) => NestedRef { value: &filled.0.container, filled: Some(filled) },
        }
    }
}

/// A [`Nested`] value, or any part of one.
#[derive(Clone, Copy)]
pub struct NestedRef<'n> {
    value: &'n Value,
    /// The slot of `value`, and what is in it.
    filled: Option<&'n (Rc<Slot>, Nested)>,
}

impl<'n> NestedRef<'n> {
    /// What is in the slot if `is_slot` picks its key, and else the container's `own` value.
    fn part(self, own: &'n Value, is_slot: impl Fn(&Key) -> bool) -> Self {
        match self.filled {
            Some((slot, inner)) if is_slot(&slot.key) => inner.as_json(),
            _ => Self { value: own, filled: None },
        }
    }

    fn new_member(self) -> Option<(&'n str, Self)> {
        let (slot, inner) = self.filled?;
        if let Key::NewMember(name) = &slot.key { Some((name.as_str(), inner.as_json())) } else { None }
    }
}

impl Json for NestedRef<'_> {
    fn view(&self) -> View<'_> {
        match self.value.view() {
            View::Object(count) => View::Object(count + usize::from(self.new_member().is_some())),
            view => view,
        }
    }

    fn items(&self) -> impl Iterator<Item = Self> {
        let items = self.value.as_array().into_iter().flatten().enumerate();
        items.map(|(index, item)| self.part(item, |key| matches!(key, Key::Item(at) if *at == index)))
    }

    fn members(&self) -> impl Iterator<Item = (&str, Self)> {
        let members = self.value.as_object().into_iter().flatten().map(|(name, value)| {
            (name.as_str(), self.part(value, |key| matches!(key, Key::Member(own) if own == name)))
        });
        members.chain(self.new_member())
    }

    fn identity(&self) -> usize {
        self.filled.map_or(self.value.identity(), |filled| std::ptr::from_ref(filled).addr())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::contract::same;

    #[test]
    fn a_nested_value_reads_and_measures_like_its_copy() {
        let object = Rc::new(json!({"a": 1, "é\n": [true]}));
        let wrappers = [
            Wrapper::Same,
            Wrapper::member(&object, "a"),
            Wrapper::member(&object, "\"new\""),
            Wrapper::member(&Rc::new(json!({})), "only"),
            Wrapper::item(json!([null, "b"]), 1),
            Wrapper::item(json!([]), 0),
            Wrapper::Beside(json!({"a": "outer", "z": 0})),
        ];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let chosen = (0..random.usize(..6)).map(|_| &wrappers[random.usize(..wrappers.len())]);
            let nested = chosen.fold(json!("inner").into(), |inner, wrapper| wrapper.around(inner));
            let copy = nested.to_value();
            assert!(same(nested.as_json(), &copy), "{copy}");
            assert_eq!(nested.length(), copy.to_string().len(), "{copy}");
        }
        let nested = wrappers[4].around(wrappers[1].around(json!(2).into()));
        assert_eq!(nested.to_value().to_string(), r#"[null,{"a":2,"é\n":[true]}]"#);
    }
}

//! JSON values that share their parts.
//!
//! One small value shows a cause, and is wrapped once for each step out to the whole message. The wrappers are not
//! copied, so a type that many methods share costs little more than one that has a single user.

use std::cell::OnceCell;
use std::rc::Rc;

use serde_json::Value;

use crate::contract::{Json, View};
use crate::values::search::Witness;

#[derive(Clone)]
pub enum Nested {
    Plain(Rc<Witness>),
    Filled(Rc<Filled>),
}

/// A container, with a value in its slot.
pub struct Filled {
    slot: Rc<Slot>,
    inner: Nested,
    length: OnceCell<usize>,
}

/// How to wrap an example for an inner pair of shapes into an example for the outer pair.
pub enum Wrapper {
    Same,
    Slot(Rc<Slot>),
    /// The example's members join those of this object.
    Beside(Rc<Witness>),
}

/// The place of one member or item in a container.
pub struct Slot {
    container: Rc<Witness>,
    key: Key,
    /// The length of the container's JSON, without the value in the slot.
    length: OnceCell<usize>,
}

#[derive(PartialEq)]
enum Key {
    /// The position of a member or item to replace.
    At(usize),
    NewMember(String),
}

impl Wrapper {
    pub fn member(object: &Rc<Witness>, name: &str) -> Self {
        let position = object.names().iter().position(|own| own == name);
        Self::slot(object.clone(), position.map_or_else(|| Key::NewMember(name.to_owned()), Key::At))
    }

    pub fn item(array: Rc<Witness>, index: usize) -> Self {
        if index < array.parts().len() { Self::slot(array, Key::At(index)) } else { Self::Same }
    }

    fn slot(container: Rc<Witness>, key: Key) -> Self {
        Self::Slot(Rc::new(Slot { container, key, length: OnceCell::new() }))
    }

    pub fn around(&self, inner: Nested) -> Nested {
        match self {
            Self::Slot(slot) => Nested::filled(slot, inner),
            Self::Beside(outer)
                if let (Value::Object(own), Value::Object(added)) = (outer.value(), inner.to_value()) =>
            {
                Value::Object(own.clone().into_iter().chain(added).collect()).into()
            }
            Self::Same | Self::Beside(_) => inner,
        }
    }
}

impl From<Value> for Nested {
    fn from(value: Value) -> Self {
        Self::Plain(Witness::of(value))
    }
}

impl Nested {
    fn filled(slot: &Rc<Slot>, inner: Self) -> Self {
        Self::Filled(Rc::new(Filled { slot: slot.clone(), inner, length: OnceCell::new() }))
    }

    pub fn to_value(&self) -> Value {
        self.as_json().to_value()
    }

    /// The length of its JSON.
    pub fn length(&self) -> usize {
        match self {
            Self::Plain(witness) => witness.value().to_string().len(),
            Self::Filled(filled) => {
                let Filled { slot, inner, length } = &**filled;
                let with_null = || Self::filled(slot, Value::Null.into()).to_value();
                let around = slot.length.get_or_init(|| with_null().to_string().len() - "null".len());
                *length.get_or_init(|| around + inner.length())
            }
        }
    }

    /// The value as the matcher reads it, with no copy.
    pub fn as_json(&self) -> NestedRef<'_> {
        match self {
            Self::Plain(witness) => NestedRef { value: witness, filled: None },
            Self::Filled(filled) => NestedRef { value: &filled.slot.container, filled: Some(&**filled) },
        }
    }
}

/// A [`Nested`] value, or any part of one.
#[derive(Clone, Copy)]
pub struct NestedRef<'n> {
    value: &'n Witness,
    /// The slot of `value`, and what is in it.
    filled: Option<&'n Filled>,
}

impl<'n> NestedRef<'n> {
    /// Its member or item at `position`.
    fn part(self, position: usize) -> Self {
        match self.filled {
            Some(Filled { slot, inner, .. }) if slot.key == Key::At(position) => inner.as_json(),
            _ => Self { value: &self.value.parts()[position], filled: None },
        }
    }

    fn new_member(self) -> Option<(&'n str, Self)> {
        let Filled { slot, inner, .. } = self.filled?;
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
        self.value.items().enumerate().map(move |(position, _)| self.part(position))
    }

    fn members(&self) -> impl Iterator<Item = (&str, Self)> {
        let own =
            self.value.members().enumerate().map(move |(position, (name, _))| (name, self.part(position)));
        own.chain(self.new_member())
    }

    fn identity(&self) -> usize {
        self.filled.map_or(self.value.identity(), |filled| std::ptr::from_ref(filled).addr())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_nested_value_is_its_wrappers_around_the_inner_value() {
        let object = Witness::of(json!({"a": 1, "é\n": [true]}));
        type Around = fn(Value) -> Value;
        let cases: [(Wrapper, Around); 6] = [
            (Wrapper::Same, |inner| inner),
            (Wrapper::member(&object, "a"), |inner| json!({"a": inner, "é\n": [true]})),
            (Wrapper::member(&object, "\"b"), |inner| json!({"a": 1, "é\n": [true], "\"b": inner})),
            (Wrapper::member(&Witness::of(json!({})), "only"), |inner| json!({"only": inner})),
            (Wrapper::item(Witness::of(json!([null, "b"])), 1), |inner| json!([null, inner])),
            (Wrapper::item(Witness::of(json!([])), 0), |inner| inner),
        ];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let (mut nested, mut expected) = (Nested::from(json!("inner")), json!("inner"));
            for _ in 0..random.usize(..6) {
                let (wrapper, wrap) = &cases[random.usize(..cases.len())];
                (nested, expected) = (wrapper.around(nested), wrap(expected));
            }
            assert_eq!(nested.to_value().to_string(), expected.to_string());
            assert_eq!(nested.length(), expected.to_string().len(), "{expected}");
            assert!(crate::contract::same(nested.as_json(), &expected), "{expected}");
        }
        let beside = Wrapper::Beside(object).around(json!({"z": 0, "a": 2}).into());
        assert_eq!(beside.to_value().to_string(), r#"{"a":2,"é\n":[true],"z":0}"#);
    }
}

//! A value that the search has found.

use std::cell::OnceCell;
use std::rc::Rc;

use serde_json::Value;

use crate::contract::{Json, View};

/// It shares its parts with other witnesses. Few are ever shown, so it becomes a [`Value`] only on demand.
#[derive(Debug)]
pub struct Witness {
    /// For a scalar, this is set from the start.
    value: OnceCell<Value>,
    /// The names of the parts, for an object.
    names: Option<Vec<String>>,
    parts: Vec<Rc<Witness>>,
    pub(super) size: u64,
    /// 0 for a scalar.
    pub(super) depth: usize,
}

impl Witness {
    pub fn of(value: Value) -> Rc<Self> {
        match value {
            Value::Array(items) => Self::container(None, items.into_iter().map(Self::of).collect()),
            Value::Object(members) => {
                Self::object(members.into_iter().map(|(name, value)| (name, Self::of(value))))
            }
            scalar => {
                let size = 1 + scalar.as_str().map_or(0, |text| text.len() as u64 / 128);
                Rc::new(Self { value: scalar.into(), names: None, parts: Vec::new(), size, depth: 0 })
            }
        }
    }

    pub fn object(members: impl IntoIterator<Item = (String, Rc<Self>)>) -> Rc<Self> {
        let (names, parts) = members.into_iter().unzip();
        Self::container(Some(names), parts)
    }

    /// The array of these parts or, with `names`, the object.
    pub(super) fn container(names: Option<Vec<String>>, parts: Vec<Rc<Self>>) -> Rc<Self> {
        let size = 1 + parts.iter().map(|part| part.size).sum::<u64>();
        let depth = 1 + parts.iter().map(|part| part.depth).max().unwrap_or(0);
        Rc::new(Self { value: OnceCell::new(), names, parts, size, depth })
    }

    pub fn value(&self) -> &Value {
        self.value.get_or_init(|| Json::to_value(&self))
    }

    /// The names of an object's members.
    pub fn names(&self) -> &[String] {
        self.names.as_deref().unwrap_or_default()
    }

    /// The items of an array, or the values of an object's members.
    pub fn parts(&self) -> &[Rc<Self>] {
        &self.parts
    }
}

impl Json for &Witness {
    fn view(&self) -> View<'_> {
        match (self.value.get(), &self.names) {
            (Some(scalar), _) if self.depth == 0 => View::of(scalar),
            (_, Some(names)) => View::Object(names.len()),
            (_, None) => View::Array(self.parts.len()),
        }
    }

    fn items(&self) -> impl Iterator<Item = Self> {
        let count = if self.names.is_none() { self.parts.len() } else { 0 };
        self.parts[..count].iter().map(Rc::as_ref)
    }

    fn members(&self) -> impl Iterator<Item = (&str, Self)> {
        self.names().iter().map(String::as_str).zip(self.parts.iter().map(Rc::as_ref))
    }

    fn identity(&self) -> usize {
        std::ptr::from_ref(*self).addr()
    }
}

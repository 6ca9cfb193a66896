//! A JSON value that shares its parts, and remembers which of them are the examples of named types.

use std::sync::Arc;

use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::contract::{Json, TypeName, View};

/// The most values in one example. Only a type whose smallest value is huge gets near it.
pub const LARGEST: usize = 100_000;
/// How deep an example may nest, so that a guard can check it without a stack overflow.
const DEEPEST: usize = 500;

/// An example. Clones are cheap.
#[derive(Debug, Clone)]
pub struct Example {
    /// The type that it is the example of, if any.
    pub(super) of: Option<Arc<TypeName>>,
    pub(super) content: Arc<Content>,
    /// How many values it has when it is written out.
    pub(super) size: usize,
    pub(super) depth: usize,
}

#[derive(Debug)]
pub(super) enum Content {
    Scalar(Value),
    Array(Vec<Example>),
    Object(Vec<(String, Example)>),
}

impl Example {
    pub(super) fn scalar(value: impl Into<Value>) -> Self {
        Self { of: None, content: Content::Scalar(value.into()).into(), size: 1, depth: 0 }
    }

    /// `None` if it would be past the limits, like the next two.
    pub(super) fn array(items: Vec<Self>) -> Option<Self> {
        let (size, depth) = measure(items.iter())?;
        Some(Self { of: None, content: Content::Array(items).into(), size, depth })
    }

    pub(super) fn object(members: Vec<(String, Self)>) -> Option<Self> {
        let (size, depth) = measure(members.iter().map(|(_, value)| value))?;
        Some(Self { of: None, content: Content::Object(members).into(), size, depth })
    }

    pub(super) fn from_value(value: &Value) -> Option<Self> {
        match value {
            Value::Array(items) => Self::array(items.iter().map(Self::from_value).collect::<Option<_>>()?),
            Value::Object(members) => {
                let member = |(name, value): (&String, _)| Some((name.clone(), Self::from_value(value)?));
                Self::object(members.iter().map(member).collect::<Option<_>>()?)
            }
            scalar => Some(Self::scalar(scalar.clone())),
        }
    }

    pub(super) fn is_scalar(&self) -> bool {
        matches!(*self.content, Content::Scalar(_))
    }

    /// A copy of it, as a tree.
    pub fn to_value(&self) -> Value {
        serde_json::json!(self)
    }
}

fn measure<'e>(parts: impl Iterator<Item = &'e Example>) -> Option<(usize, usize)> {
    let (size, depth) = parts
        .fold((1usize, 1), |(size, depth), part| (size.saturating_add(part.size), depth.max(part.depth + 1)));
    (size <= LARGEST && depth <= DEEPEST).then_some((size, depth))
}

impl Serialize for Example {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &*self.content {
            Content::Scalar(value) => value.serialize(serializer),
            Content::Array(items) => serializer.collect_seq(items),
            Content::Object(_) => serializer.collect_map(Json::members(&self)),
        }
    }
}

impl Json for &Example {
    fn view(&self) -> View<'_> {
        match &*self.content {
            Content::Scalar(scalar) => View::of(scalar),
            Content::Array(items) => View::Array(items.len()),
            Content::Object(members) => View::Object(members.len()),
        }
    }

    fn items(&self) -> impl Iterator<Item = Self> {
        if let Content::Array(items) = &*self.content { items.iter() } else { [].iter() }
    }

    fn members(&self) -> impl Iterator<Item = (&str, Self)> {
        let members = if let Content::Object(members) = &*self.content { members.iter() } else { [].iter() };
        members.map(|(name, value)| (name.as_str(), value))
    }

    fn identity(&self) -> usize {
        Arc::as_ptr(&self.content).addr()
    }
}

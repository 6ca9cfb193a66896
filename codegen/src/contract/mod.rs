//! The one model in the middle: a list of methods and a graph of named types.
//!
//! Readers normalise once. Nothing downstream looks at JSON Schema again.

mod bigint_constraints;
mod bigints;
mod combine;
mod conditions;
mod conventions;
mod enforced;
mod faces;
mod frames;
mod json;
mod lenient;
mod listed;
mod merge;
mod method;
mod name;
pub(crate) mod number;
mod open_objects;
mod params;
pub mod pattern;
mod publish;
mod select;
mod shape;
pub(crate) mod syntax;
mod tag_index;
mod unchecked;
mod unions;
mod walk;
pub(crate) mod words;

use std::collections::{BTreeMap, BTreeSet};

pub use bigints::{BigintMark, BigintMarker, Bigints, EVERY_TYPE, is_long_integer, is_past_safe_integers};
pub use conventions::{Cancellation, Conventions, StreamableHttp, Tasks};
pub use enforced::{Group, OnError};
pub use faces::{Absent, Faces, Fill, MemberFill};
pub use json::{
    Json, View, fingerprint, first_repeat, has_number, name_of_step, pointer_step, same, same_value,
};
pub use method::{Channel, DeclaredError, ExampleCall, Method, Side, Subscription};
pub use name::TypeName;
pub(crate) use name::free_number;
pub use number::{Bound, Number, Width};
pub use params::ParamForm;
pub use pattern::Pattern;
pub use shape::{Array, Choice, Member, Object, Opaque, Shape, Text, Union, Variant, is_count_within};
pub use syntax::Syntax;
pub use unions::{Discriminators, UnionKind};
pub(crate) use walk::with_users;

/// A protocol, or a plain schema with one root type.
///
/// Every reference leads to a type, and no type is defined only in terms of itself: following references,
/// variants and parts without entering an object or array always ends.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Contract {
    /// The protocol's name; empty if the source gives none.
    pub name: String,
    pub docs: Option<String>,
    /// The methods, ordered by channel and name.
    pub methods: Vec<Method>,
    /// Every named type. A protocol's four unions of whole frames are among them, built from `methods`.
    pub types: BTreeMap<TypeName, Definition>,
    /// Types that belong to no method but are still checked, such as stored events.
    pub standalone: BTreeSet<TypeName>,
    /// The root type of a plain schema, which has no methods and no unions of frames.
    pub root: Option<TypeName>,
    /// The rules that are not in the types.
    pub conventions: Conventions,
    /// What kind of source it was read from, such as `MCP`.
    pub source_kind: SourceKind,
    /// Whether it comes from a file of ours that cannot hold the facts which version 2 of the contract file added:
    /// a file of version 1, or a bundle of published schemas. `breaking` then compares those facts on neither side.
    pub lacks_newer_facts: bool,
}

/// A label for reports. It is not part of a contract's meaning, so all are equal.
#[derive(Debug, Clone, Copy, Default)]
pub struct SourceKind(pub &'static str);

impl PartialEq for SourceKind {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Definition {
    /// What outputs publish: the narrowest shape that accepts both what the type writes and what it reads.
    pub shape: Shape,
    /// What it writes and what it reads, where those differ.
    pub forms: Option<Box<Forms>>,
    pub about: About,
}

/// The serialized and the deserialized form of a Rust type.
#[derive(Debug, Clone, PartialEq)]
pub struct Forms {
    /// What `Serialize` can produce.
    pub written: Shape,
    /// What `Deserialize` takes.
    pub read: Shape,
}

/// Which of a type's shapes is meant. References inside a shape lead to the same form.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Form {
    Published,
    Written,
    Read,
}

/// The docs and status of a method, type, member, variant or value.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct About {
    pub docs: Option<String>,
    pub deprecated: bool,
    /// Whether it may change without notice.
    pub experimental: bool,
    /// For a member, value or catch-all that a Rust type reads: the name that it writes instead. See `faces/`.
    pub written_as: Option<String>,
    /// For a listed value: the names that the source gives it, such as `Error` for 1. The main one is first.
    pub value_names: Vec<String>,
    /// For a type, member or variant: the values that the source gives as examples. They may not fit its shape.
    pub examples: Vec<serde_json::Value>,
}

impl About {
    /// Fills in missing docs from `other`, and combines the flags.
    pub fn or(self, other: &Self) -> Self {
        Self {
            docs: self.docs.or_else(|| other.docs.clone()),
            deprecated: self.deprecated || other.deprecated,
            experimental: self.experimental || other.experimental,
            written_as: self.written_as.or_else(|| other.written_as.clone()),
            value_names: if self.value_names.is_empty() {
                other.value_names.clone()
            } else {
                self.value_names
            },
            examples: if self.examples.is_empty() { other.examples.clone() } else { self.examples },
        }
    }
}

impl Definition {
    pub fn form(&self, form: Form) -> &Shape {
        match (&self.forms, form) {
            (Some(forms), Form::Written) => &forms.written,
            (Some(forms), Form::Read) => &forms.read,
            _ => &self.shape,
        }
    }

    /// The published shape, and the two forms if they differ.
    pub fn shapes(&self) -> impl Iterator<Item = &Shape> {
        [&self.shape].into_iter().chain(self.forms.iter().flat_map(|forms| [&forms.written, &forms.read]))
    }

    pub(crate) fn shapes_mut(&mut self) -> impl Iterator<Item = &mut Shape> {
        let forms = self.forms.as_deref_mut().into_iter().flat_map(|Forms { written, read }| [written, read]);
        [&mut self.shape].into_iter().chain(forms)
    }
}

impl From<Shape> for Definition {
    fn from(shape: Shape) -> Self {
        Self { shape, ..Self::default() }
    }
}

impl Contract {
    pub fn methods_of(&self, channel: Channel) -> impl Iterator<Item = &Method> {
        self.methods.iter().filter(move |method| method.channel == channel)
    }

    /// The method of this name on one channel.
    pub fn method(&self, channel: Channel, name: &str) -> Option<&Method> {
        self.method_index(channel, name).map(|index| &self.methods[index])
    }

    pub(crate) fn method_mut(&mut self, channel: Channel, name: &str) -> Option<&mut Method> {
        self.method_index(channel, name).map(|index| &mut self.methods[index])
    }

    fn method_index(&self, channel: Channel, name: &str) -> Option<usize> {
        self.methods.binary_search_by(|m| (m.channel, m.name.as_str()).cmp(&(channel, name))).ok()
    }

    /// Each declared error once, by its name.
    pub fn errors(&self) -> BTreeMap<&str, &DeclaredError> {
        self.methods.iter().flat_map(|method| &method.errors).map(|error| (&*error.name, error)).collect()
    }

    pub fn shape_of(&self, name: &TypeName, form: Form) -> &Shape {
        self.types.get(name).map_or(&Shape::Never, |definition| definition.form(form))
    }

    /// The forms that differ anywhere in this contract.
    pub(crate) fn distinct_forms(&self) -> &'static [Form] {
        if self.types.values().any(|definition| definition.forms.is_some()) {
            &[Form::Published, Form::Written, Form::Read]
        } else {
            &[Form::Published]
        }
    }

    /// Follows references to the first published shape that is not one.
    pub fn resolve<'a>(&'a self, mut shape: &'a Shape) -> &'a Shape {
        while let Shape::Ref(name) = shape {
            shape = self.shape_of(name, Form::Published);
        }
        shape
    }

    /// Whether this is one of the four unions of whole frames.
    pub fn is_frame_union(&self, name: &TypeName) -> bool {
        self.root.is_none() && name.channel().is_some()
    }

    /// The type that displays as `name`, such as `v2/Thread`.
    pub fn type_named(&self, name: &str) -> Option<&TypeName> {
        let splits = name
            .match_indices('/')
            .map(|(at, _)| TypeName { namespace: Some(name[..at].into()), name: name[at + 1..].into() });
        [TypeName::root(name)]
            .into_iter()
            .chain(splits)
            .find_map(|name| Some(self.types.get_key_value(&name)?.0))
    }
}

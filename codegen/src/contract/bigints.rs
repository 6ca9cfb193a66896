//! Integers that are too large for a JavaScript number, and the mark that makes one a `bigint`.
//!
//! The mark is on the number itself. It says how TypeScript holds a value, and changes nothing on the wire.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};

use serde_json::Value;

use super::json::has_number;
use super::number::float;
use super::walk::with_users;
use super::words::did_you_mean;
use super::{Bound, Choice, Contract, Definition, Number, Shape, TypeName, Variant};
use crate::{Error, Result};

/// 2^53 − 1. `JSON.parse` reads each larger integer as the same float as one of its neighbours.
const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

/// Stands for all types, where a type or member is named.
pub const EVERY_TYPE: &str = "*";

/// Whether a number is a `bigint`. It does not change which values a shape has, so all marks are equal.
#[derive(Debug, Clone, Copy, Default, Eq)]
pub enum BigintMark {
    #[default]
    Number,
    Bigint,
    /// It only constrains a value that another part of an intersection may make a `bigint`.
    Either,
}

impl PartialEq for BigintMark {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Hash for BigintMark {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

impl Number {
    pub fn is_bigint(&self) -> bool {
        matches!(self.bigint, BigintMark::Bigint)
    }

    pub fn is_number_or_bigint(&self) -> bool {
        matches!(self.bigint, BigintMark::Either)
    }

    /// The integers within ±(2^53 − 1).
    pub(super) fn safe_integers() -> Self {
        let bound =
            |sign: i64| Some(Bound { value: (sign * MAX_SAFE_INTEGER as i64).into(), exclusive: false });
        Self { integer: true, minimum: bound(-1), maximum: bound(1), ..Self::default() }
    }

    pub(super) fn exactly(value: &serde_json::Number, bigint: BigintMark) -> Self {
        let bound = Some(Bound { value: value.clone(), exclusive: false });
        Self { integer: true, minimum: bound.clone(), maximum: bound, bigint, ..Self::default() }
    }

    /// Whether it is an integer whose bounds let it go beyond ±(2^53 − 1).
    pub fn is_wide(&self) -> bool {
        let is_safe = |bound: &Option<Bound>| {
            bound.as_ref().is_some_and(|bound| {
                float(&bound.value).abs() - f64::from(u8::from(bound.exclusive)) <= MAX_SAFE_INTEGER
            })
        };
        self.integer && !(is_safe(&self.minimum) && is_safe(&self.maximum))
    }
}

/// Whether `n` is written as an integer that `JSON.parse` may round.
pub fn is_long_integer(n: &serde_json::Number) -> bool {
    !n.is_f64() && is_past_safe_integers(n)
}

/// Whether `n` is beyond ±(2^53 − 1), however it is written. A guard for an integer refuses `1e30` too.
pub fn is_past_safe_integers(n: &serde_json::Number) -> bool {
    float(n).abs() > MAX_SAFE_INTEGER
}

/// Marks wide integers. A mark passes through references, but not into the named members of the type that it reaches.
/// So it takes in a newtype, for all its users, and stops at a struct.
#[derive(Default)]
pub struct BigintMarker {
    /// The types that a mark has reached, and that are yet to be marked.
    reached: Vec<TypeName>,
    /// The types to leave alone: those that are done, and those that must stay numbers.
    closed: BTreeSet<TypeName>,
    has_marked: bool,
}

impl BigintMarker {
    /// Marks a shape with all its members. [`finish`](Self::finish) goes on to the types that it names.
    pub fn mark(&mut self, shape: &mut Shape) {
        self.visit(shape, true);
    }

    fn visit(&mut self, shape: &mut Shape, enters_members: bool) {
        match shape {
            Shape::Number(number) if number.is_wide() => {
                (number.bigint, self.has_marked) = (BigintMark::Bigint, true)
            }
            Shape::Ref(name) => self.reached.push(name.clone()),
            Shape::Object(object) if !enters_members => {
                object.entry_shapes_mut().for_each(|entry| self.visit(entry, false));
            }
            _ => shape.edit_children(&mut |inner| self.visit(inner, enters_members)),
        }
    }

    /// Says whether there was any wide integer.
    pub fn finish(mut self, contract: &mut Contract) -> bool {
        while let Some(name) = self.reached.pop() {
            if let Some(definition) = contract.types.get_mut(&name).filter(|_| self.closed.insert(name)) {
                definition.shapes_mut().for_each(|shape| self.visit(shape, false));
            }
        }
        if self.has_marked {
            contract.mark_intersections();
        }
        self.has_marked
    }
}

/// The types whose parsers convert between `bigint` and `number`.
#[derive(Debug, Default)]
pub struct Bigints<'a> {
    /// The types that have a `bigint`, or reach one.
    pub holders: BTreeSet<&'a TypeName>,
    /// The holders and their parts. Their parsers get values from `readJson`, so they convert a long float back.
    pub read_exactly: BTreeSet<&'a TypeName>,
}

impl Contract {
    /// Marks the wide integers of a type, of one `Type.member`, or of [`EVERY_TYPE`].
    pub fn mark_bigints(&mut self, path: &str) -> Result<()> {
        let mut marker = BigintMarker { closed: self.id_types(), ..BigintMarker::default() };
        if path == EVERY_TYPE {
            let is_open = |name: &&TypeName| !self.is_frame_union(name) && !marker.closed.contains(name);
            let open: BTreeSet<_> = self.types.keys().filter(is_open).cloned().collect();
            let definitions = self.types.iter_mut().filter(|(name, _)| open.contains(name));
            definitions.flat_map(|(_, definition)| definition.shapes_mut()).for_each(|s| marker.mark(s));
            marker.finish(self);
            return Ok(());
        }
        let (name, member) = self.type_and_member(path)?;
        let is_open = !self.is_frame_union(&name) && !marker.closed.contains(&name);
        for shape in
            self.types.get_mut(&name).filter(|_| is_open).into_iter().flat_map(Definition::shapes_mut)
        {
            let Some(member) = member else {
                marker.mark(shape);
                continue;
            };
            shape.edit(&mut |shape| {
                let Shape::Object(object) = shape else { return };
                let named =
                    object.members.iter_mut().filter(|m| m.name == member || m.written_name() == member);
                named.for_each(|member| marker.mark(&mut member.shape));
            });
        }
        marker.finish(self).then_some(()).ok_or_else(|| {
            Error::new(format!("`{path}` has no integer that can be a bigint")).help(
                "name the type or member that holds the integer; narrow ones, and the ids of requests and \
                 subscriptions, stay numbers",
            )
        })
    }

    /// This contract with each listed integer beyond 2^53 as a `bigint` with that one value. A `number` cannot hold it.
    pub fn with_long_values_as_bigints(&self) -> Cow<'_, Self> {
        let is_long = |choice: &Choice| choice.value.as_number().is_some_and(is_long_integer);
        let mut has_long = false;
        for definition in self.types.values() {
            definition
                .shape
                .walk(&mut |shape| has_long |= matches!(shape, Shape::Enum(all) if all.iter().any(is_long)));
        }
        if !has_long {
            return Cow::Borrowed(self);
        }
        let mut contract = self.clone();
        for shape in contract.types.values_mut().flat_map(Definition::shapes_mut) {
            shape.edit(&mut |shape| _ = shape.mark_choices(is_long_integer, BigintMark::Bigint));
        }
        contract.mark_intersections();
        contract.index_unions();
        Cow::Owned(contract)
    }

    /// A type's name may have dots too.
    fn type_and_member<'p>(&self, path: &'p str) -> Result<(TypeName, Option<&'p str>)> {
        let splits = path.match_indices('.').map(|(at, _)| (&path[..at], Some(&path[at + 1..])));
        let found = [(path, None)].into_iter().chain(splits);
        let Some((name, member)) =
            found.filter_map(|(name, member)| Some((self.type_named(name)?, member))).next()
        else {
            let (wanted, names) = (path.split('.').next().unwrap_or(path), self.types.keys());
            let names: Vec<_> = names.map(TypeName::to_string).collect();
            let help = did_you_mean(wanted, names.iter().map(String::as_str))
                .unwrap_or("write `Type` or `Type.member`, with the namespace, as in `v2/Note.id`".into());
            return Err(Error::new(format!("the protocol has no type `{wanted}`")).help(help));
        };
        let mut members = Vec::new();
        self.types[name].shape.walk(&mut |shape| {
            if let Shape::Object(object) = shape {
                members.extend(object.members.iter().map(|member| member.name.as_str()));
            }
        });
        match member {
            Some(member) if !members.contains(&member) => {
                let help = did_you_mean(member, members.into_iter());
                Err(Error::new(format!("the type `{name}` has no member `{member}`"))
                    .help(help.unwrap_or("write the name as it is on the wire".into())))
            }
            _ => Ok((name.clone(), member)),
        }
    }

    /// The types of the ids of requests and subscriptions. The runtime compares those as numbers.
    fn id_types(&self) -> BTreeSet<TypeName> {
        let envelopes = self.conventions.envelopes.values().flatten();
        let ids = envelopes.filter(|member| member.name == "id").map(|member| &member.shape);
        let subscriptions = self.methods.iter().filter(|method| method.subscription.is_some());
        let ids = ids.chain(subscriptions.filter_map(|method| method.result.as_ref()));
        self.reachable(ids.flat_map(Shape::references)).into_iter().cloned().collect()
    }

    /// In `allOf: [Id, {minimum: 1}]`, the bound is on a `bigint` too if `Id` is one.
    fn mark_intersections(&mut self) {
        fn mark_variants(shape: &mut Shape) {
            match shape {
                Shape::Number(number) => number.bigint = BigintMark::Bigint,
                Shape::Union(_) | Shape::All(_) | Shape::Not(_) => shape.edit_children(&mut mark_variants),
                _ => {}
            }
        }
        let marked = self.types.iter().filter(|(_, definition)| self.may_be_bigint(&definition.shape));
        let marked: BTreeSet<_> = marked.map(|(name, _)| name.clone()).collect();
        for shape in self.types.values_mut().flat_map(Definition::shapes_mut) {
            shape.edit(&mut |shape| {
                let is_marked = |part: &Shape| {
                    is_any_variant(part, &|leaf| match leaf {
                        Shape::Ref(name) => marked.contains(name),
                        leaf => leaf.is_bigint(),
                    })
                };
                if matches!(shape, Shape::All(_)) && is_marked(shape) {
                    mark_variants(shape);
                }
            });
        }
    }

    /// Whether a value of this shape may itself be a `bigint`.
    pub fn may_be_bigint(&self, shape: &Shape) -> bool {
        let (mut seen, mut pending) = (BTreeSet::new(), vec![shape]);
        while let Some(shape) = pending.pop() {
            match shape {
                Shape::Ref(name) if seen.insert(name) => {
                    pending.extend(self.types.get(name).map(|t| &t.shape))
                }
                Shape::Union(union) => pending.extend(union.variants.iter().map(|variant| &variant.shape)),
                Shape::All(parts) => pending.extend(parts),
                shape if shape.is_bigint() => return true,
                _ => {}
            }
        }
        false
    }

    pub fn has_bigints(&self) -> bool {
        self.types.values().any(|definition| definition.shape.has_number(Number::is_bigint))
    }

    pub fn bigints(&self) -> Bigints<'_> {
        if !self.has_bigints() {
            return Bigints::default();
        }
        let shapes = self.types.iter().map(|(name, definition)| (name, &definition.shape));
        let holders = with_users(shapes, |shape| shape.has_number(Number::is_bigint));
        let (unions, own): (Vec<_>, Vec<_>) = holders.iter().partition(|name| self.is_frame_union(name));
        let mut read_exactly = self.reachable(own.into_iter().copied());
        read_exactly.extend(unions.into_iter().copied());
        Bigints { holders, read_exactly }
    }

    /// Whether TypeScript can hold this value of `shape` with no digit lost.
    pub(super) fn holds_exactly(&self, shape: &Shape, value: &Value) -> bool {
        let reaches = |is_chosen: fn(&Number) -> bool| {
            let named =
                self.reachable(shape.references()).into_iter().filter_map(|name| self.types.get(name));
            named.map(|definition| &definition.shape).chain([shape]).any(|shape| shape.has_number(is_chosen))
        };
        !has_number(value, is_long_integer)
            || (reaches(Number::is_bigint) && !reaches(|n| n.is_wide() && !n.is_bigint()))
    }
}

fn is_any_variant(shape: &Shape, is_chosen: &impl Fn(&Shape) -> bool) -> bool {
    match shape {
        Shape::Union(union) => union.variants.iter().any(|variant| is_any_variant(&variant.shape, is_chosen)),
        Shape::All(parts) => parts.iter().any(|part| is_any_variant(part, is_chosen)),
        leaf => is_chosen(leaf),
    }
}

impl Shape {
    pub(super) fn is_bigint(&self) -> bool {
        matches!(self, Self::Number(number) if number.is_bigint())
    }

    /// Makes each chosen integer of an enum a variant of its own, which can have a mark. Says whether there was one.
    pub(super) fn mark_choices(
        &mut self,
        is_chosen: fn(&serde_json::Number) -> bool,
        mark: BigintMark,
    ) -> bool {
        let Self::Enum(choices) = self else { return false };
        let exactly = |choice: &Choice| {
            let number = Number::exactly(choice.value.as_number().filter(|n| is_chosen(n))?, mark);
            Some(Variant { about: choice.about.clone(), ..Self::from(number).into() })
        };
        let marked = Vec::from_iter(choices.iter().filter_map(exactly));
        if marked.is_empty() {
            return false;
        }
        choices.retain(|choice| !choice.value.as_number().is_some_and(is_chosen));
        let others = (!choices.is_empty()).then(|| Self::Enum(std::mem::take(choices)).into());
        *self = Self::any_of(others.into_iter().chain(marked));
        true
    }

    /// Whether any number in it `is_chosen`. References are not followed.
    pub fn has_number(&self, is_chosen: impl Fn(&Number) -> bool) -> bool {
        let mut found = false;
        self.walk(&mut |shape| found |= matches!(shape, Self::Number(number) if is_chosen(number)));
        found
    }
}

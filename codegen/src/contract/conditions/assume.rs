//! A shape, simplified for values of which something is known.

use std::borrow::Cow;

use serde_json::Value;

use super::{Tagger, Test};
use crate::contract::listed::Listed;
use crate::contract::{Contract, Member, Object, Shape, same_value};

#[derive(Clone, Copy)]
pub enum Assumption<'a> {
    /// It is an object whose tag has this value.
    Tag(&'a str, &'a Value),
    /// It is an object whose tag has none of these values.
    OtherTag(&'a str, &'a [&'a Value]),
    /// It is an object without the tag.
    NoTag(&'a str),
    /// It is in this shape, which is the whole of a JSON type other than object.
    Type(&'a Shape),
}

/// Borrowed if the assumption changed nothing, or only picked a part.
pub type Assumed<'s> = Cow<'s, Shape>;

/// The members that `condition` limits to listed values.
pub fn tested_members<'a>(contract: &'a Contract, condition: &'a Shape) -> Vec<Test<'a>> {
    let object = match contract.resolve(condition) {
        Shape::Object(object) => object,
        // A schema with no `type` is a union of one variant for each JSON type.
        Shape::Union(union)
            if let [first, others @ ..] = &union.variants[..]
                && let Shape::Object(object) = &first.shape
                && others.iter().all(|other| {
                    other.shape.is_one_json_type() && !matches!(other.shape, Shape::Object(_))
                }) =>
        {
            object
        }
        _ => return Vec::new(),
    };
    let test = |member: &'a Member| match contract.resolve(&member.shape) {
        Shape::Enum(passing) if !passing.is_empty() => Some((member.name.as_str(), passing.as_slice())),
        _ => None,
    };
    object.members.iter().filter_map(test).collect()
}

fn decided<'s>(is_in: bool) -> Assumed<'s> {
    Cow::Borrowed(if is_in { &Shape::Any } else { &Shape::Never })
}

impl<'c> Tagger<'c> {
    /// A shape that agrees with `shape` on each value that meets the assumption. `None` if the budget runs out.
    pub(super) fn assume<'s>(&mut self, shape: &'s Shape, assumption: Assumption) -> Option<Assumed<'s>>
    where
        'c: 's,
    {
        self.spend(1)?;
        Some(match (shape, assumption) {
            (Shape::Not(inner), _) => match self.assume(inner, assumption)? {
                inner if matches!(*inner, Shape::Any | Shape::Never) => decided(*inner == Shape::Never),
                inner => Cow::Owned(inner.into_owned().negated()),
            },
            (Shape::All(parts), _) => self.joined(parts.iter(), assumption, false)?,
            (Shape::Union(union), _) if !union.exclusive && union.variants.iter().all(super::is_unnamed) => {
                self.joined(union.variants.iter().map(|variant| &variant.shape), assumption, true)?
            }
            (Shape::Ref(_), _) => {
                // A named type keeps its name, unless it is a condition.
                let target = self.contract.resolve(shape);
                let is_conditional = !self.tests(self.contract, target).is_empty();
                let assumed = self.assume(target, assumption)?;
                if is_conditional || matches!(*assumed, Shape::Any | Shape::Never) {
                    assumed
                } else {
                    Cow::Borrowed(shape)
                }
            }
            (_, Assumption::Type(whole)) if shape == whole => decided(true),
            (_, Assumption::Type(whole)) if shape.is_one_json_type() => {
                let is_same_type = std::mem::discriminant(shape) == std::mem::discriminant(whole);
                if is_same_type { Cow::Borrowed(shape) } else { decided(false) }
            }
            (Shape::Object(object), _) => {
                self.object_verdict(object, assumption).map_or(Cow::Borrowed(shape), decided)
            }
            _ if shape.is_one_json_type() => decided(false),
            _ => Cow::Borrowed(shape),
        })
    }

    /// The union or the intersection of `parts`.
    fn joined<'s>(
        &mut self,
        parts: impl Iterator<Item = &'s Shape>,
        assumption: Assumption,
        is_union: bool,
    ) -> Option<Assumed<'s>>
    where
        'c: 's,
    {
        let mut left = Vec::new();
        for part in parts {
            match self.assume(part, assumption)? {
                part if part == decided(is_union) => return Some(part),
                part if part == decided(!is_union) => {}
                part => left.push(part),
            }
        }
        if left.len() <= 1 {
            return Some(left.pop().unwrap_or(decided(!is_union)));
        }
        self.spend(left.iter().map(|part| part.size()).sum())?;
        let left = left.into_iter().map(Cow::into_owned);
        Some(Cow::Owned(if is_union { Shape::any_of(left) } else { Shape::all_of(left.collect()) }))
    }

    /// Whether the value is in `object`, if its tag settles that.
    fn object_verdict(&self, object: &Object, assumption: Assumption) -> Option<bool> {
        let (Assumption::Tag(tag, _) | Assumption::OtherTag(tag, _) | Assumption::NoTag(tag)) = assumption
        else {
            return None;
        };
        let member = object.member(tag);
        let tag_fits =
            member.map_or(Some(true), |member| match (assumption, self.contract.resolve(&member.shape)) {
                (Assumption::NoTag(_), _) => Some(!member.required),
                (_, Shape::Any) => Some(true),
                (Assumption::Tag(_, value), shape) => {
                    Listed::new(Some(self.contract), &[value]).contained_in(shape)?.pop()
                }
                (Assumption::OtherTag(_, values), Shape::Enum(passing)) => {
                    let is_ruled_out = |value| values.iter().any(|known| same_value(known, value));
                    passing.iter().all(|choice| is_ruled_out(&choice.value)).then_some(false)
                }
                _ => None,
            })?;
        let is_only_a_test = object.members.len() == usize::from(member.is_some())
            && *object == Object { members: object.members.clone(), ..Object::default() };
        (!tag_fits || is_only_a_test).then_some(tag_fits)
    }
}

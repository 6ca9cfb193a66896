//! Questions about the members that tell a union's variants apart.

use foldhash::HashMap;
use serde_json::{Value, json};

use super::enums::is_literal;
use super::structs::Constants;
use crate::contract::{Contract, Definition, Form, Matcher, Member, Shape, TypeName, Union, Variant};

/// How many variants and parts a question looks at before it gives the safe answer.
const MOST_LOOKS: usize = 256;

/// The one value of a required member, if it has but one.
pub fn constant<'a>(contract: &'a Contract, member: &'a Member) -> Option<&'a Value> {
    match contract.resolve(&member.shape) {
        Shape::Enum(choices) if member.required && choices.len() == 1 => {
            Some(&choices[0].value).filter(|value| is_literal(value))
        }
        _ => None,
    }
}

/// For each named type that is a variant of some union, the members that tell it from the others.
pub fn telling_members<'c>(
    contract: &'c Contract,
    types: &[(&'c TypeName, &'c Definition)],
) -> HashMap<&'c TypeName, Constants> {
    let mut telling = HashMap::default();
    let mut visit = |shape: &'c Shape| {
        let Shape::Union(union) = shape else { return };
        if union.variants.iter().filter(|variant| variant.shape != Shape::Null).count() < 2 {
            return;
        }
        for variant in &union.variants {
            let constants = match &union.tag {
                Some(tag) if !variant.tags.is_empty() => Constants::Tag(tag.clone()),
                _ => Constants::All,
            };
            let mut shape = &variant.shape;
            while let Shape::Ref(name) = shape {
                let known = telling.entry(name).or_insert_with(|| constants.clone());
                if *known != constants {
                    *known = Constants::All;
                }
                shape = contract.shape_of(name, Form::Published);
            }
        }
    };
    types.iter().for_each(|(_, definition)| definition.shape.walk(&mut visit));
    telling
}

/// The named type of a variant that is only a tag beside it, as `#[serde(tag)]` makes of a newtype variant.
pub fn type_beside<'a>(contract: &Contract, shape: &'a Shape, tag: &str) -> Option<&'a Shape> {
    let Shape::All(parts) = shape else { return None };
    let [Shape::Object(own), named @ Shape::Ref(_)] = parts.as_slice() else { return None };
    let is_only_tag = own.members.iter().all(|member| member.name == tag) && own.patterns.is_empty();
    (is_only_tag && own.rest.is_none() && is_struct_without(contract, named, tag, &mut { MOST_LOOKS }))
        .then_some(named)
}

fn is_struct_without(contract: &Contract, shape: &Shape, tag: &str, looks: &mut usize) -> bool {
    let mut holds = |shape| takes_one(looks) && is_struct_without(contract, shape, tag, looks);
    match contract.resolve(shape) {
        Shape::Object(object) => object.member(tag).is_none(),
        Shape::Union(union) => union.variants.iter().all(|variant| holds(&variant.shape)),
        Shape::All(parts) => parts.iter().all(holds),
        _ => false,
    }
}

fn takes_one(looks: &mut usize) -> bool {
    *looks = looks.saturating_sub(1);
    *looks > 0
}

/// What a variant holds besides its tag.
pub fn without(contract: &Contract, shape: &Shape, tag: &str) -> Shape {
    match contract.merged(shape) {
        Shape::Object(mut object) => {
            object.members.retain(|member| member.name != tag);
            Shape::Object(object)
        }
        Shape::Union(union) => {
            let stripped = union.variants.into_iter().map(|variant| Variant {
                shape: without(contract, contract.resolve(&variant.shape), tag),
                ..variant
            });
            let tag = union.tag.filter(|inner| inner != tag);
            Shape::Union(Union { variants: stripped.collect(), tag, ..union })
        }
        Shape::All(parts) => Shape::All(parts.iter().map(|part| without(contract, part, tag)).collect()),
        shape => shape,
    }
}

/// Whether `shape` plainly has no object whose `tag` is one of `cases`, or, with no tag, no object at all.
pub fn rules_out(contract: &Contract, shape: &Shape, tag: Option<&str>, cases: &[&str]) -> bool {
    let mut matcher = Matcher::new(contract, Form::Published);
    let mut is_out = |tagged| rules_out_within(contract, &mut matcher, shape, tagged, &mut { MOST_LOOKS });
    match tag {
        Some(tag) => cases.iter().all(|case| is_out(Some((tag, case)))),
        None => cases.is_empty() || is_out(None),
    }
}

fn rules_out_within<'a>(
    contract: &'a Contract,
    matcher: &mut Matcher<'a>,
    shape: &'a Shape,
    tagged: Option<(&str, &str)>,
    looks: &mut usize,
) -> bool {
    let mut holds = |shape| takes_one(looks) && rules_out_within(contract, matcher, shape, tagged, looks);
    match (contract.resolve(shape), tagged) {
        (Shape::Object(object), Some((tag, value))) => {
            object.shapes_for(tag).into_iter().any(|shape| !matcher.accepts(shape, &json!(value)))
        }
        (Shape::Not(inner), Some((tag, value))) => {
            matcher.accepts(inner, &json!({ tag: value })) && !matcher.accepts(inner, &json!({ tag: null }))
        }
        (Shape::Union(union), _) => union.variants.iter().all(|variant| holds(&variant.shape)),
        (Shape::All(parts), _) => parts.iter().any(holds),
        (Shape::Enum(choices), _) => !choices.iter().any(|choice| choice.value.is_object()),
        (Shape::Any | Shape::Object(_) | Shape::Not(_) | Shape::Opaque(_), _) => false,
        _ => true,
    }
}

/// Whether a variant says nothing but that it is an object with some string for its tag.
pub fn is_any_other_case(contract: &Contract, shape: &Shape, tag: &str) -> bool {
    let merged = contract.merged(shape);
    let Shape::Object(object) = without_conditions(&merged) else { return false };
    let [only] = object.members.as_slice() else { return false };
    only.name == tag && only.required && matches!(without_conditions(&only.shape), Shape::String(_))
}

/// The one part of an intersection that is not a `not`; any other shape as it is.
pub fn without_conditions(shape: &Shape) -> &Shape {
    match shape {
        Shape::All(parts) if parts.iter().skip(1).all(|part| matches!(part, Shape::Not(_))) => {
            parts.first().unwrap_or(shape)
        }
        shape => shape,
    }
}

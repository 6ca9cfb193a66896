//! How the variants of a union are told apart, beyond the tag that the contract gives.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};

use crate::contract::{Contract, Form, Object, Shape, Union, Variant};

/// How a parser picks the variant that a value was meant to be.
pub enum Dispatch {
    /// By the value of this member. Here are the tags of each variant; two variants may share one.
    Tagged(String, Vec<Vec<String>>),
    /// By the name of an object's only member, as serde tags by default. Here is that of each variant.
    Keyed(Vec<Vec<String>>),
    /// By trying each.
    Untagged,
}

impl Dispatch {
    /// The way that suits `union`, which `is_flattened` if it shares its object with other members.
    pub fn of(contract: &Contract, union: &Union, is_flattened: bool) -> Self {
        if let Some(tag) = &union.tag {
            return Self::Tagged(tag.clone(), union.variants.iter().map(|v| v.tags.clone()).collect());
        }
        if matches!(union.variants.as_slice(), [a, b] if a.shape == Shape::Null || b.shape == Shape::Null) {
            return Self::Untagged;
        }
        let shapes: Vec<_> = union.variants.iter().map(|variant| opened(contract, &variant.shape)).collect();
        by_shared_tag(contract, &shapes).or_else(|| by_key(&shapes, is_flattened)).unwrap_or(Self::Untagged)
    }
}

fn by_shared_tag(contract: &Contract, shapes: &[Cow<Shape>]) -> Option<Dispatch> {
    let mut candidates: BTreeMap<&str, Vec<(usize, &str)>> = BTreeMap::new();
    for (index, object) in shapes.iter().enumerate().filter_map(|(index, s)| Some((index, as_object(s)?))) {
        for member in object.members.iter().filter(|member| member.required) {
            if let Shape::Enum(choices) = contract.resolve(&member.shape)
                && let Some(tags) =
                    choices.iter().map(|choice| choice.value.as_str()).collect::<Option<Vec<_>>>()
            {
                candidates.entry(&member.name).or_default().extend(tags.into_iter().map(|tag| (index, tag)));
            }
        }
    }
    let tags_of = |found: &[(usize, &str)]| {
        let mut tags = vec![Vec::new(); shapes.len()];
        found.iter().for_each(|&(index, tag)| tags[index].push(tag.to_owned()));
        tags
    };
    let kinds =
        |tags: &Vec<Vec<String>>| tags.iter().filter(|tags| !tags.is_empty()).collect::<HashSet<_>>().len();
    let tagged = candidates.into_iter().map(|(member, found)| (member, tags_of(&found)));
    let (member, tags) = tagged.filter(|(_, tags)| kinds(tags) > 1).max_by_key(|(_, tags)| kinds(tags))?;
    Some(Dispatch::Tagged(member.into(), tags))
}

fn by_key(shapes: &[Cow<Shape>], is_flattened: bool) -> Option<Dispatch> {
    let key = |shape: &Cow<Shape>| match &**shape {
        Shape::Object(object) if is_flattened || object.rest == Some(Shape::Never) => {
            match object.members.as_slice() {
                // A bare name is no variant, but one of several spellings of a required member.
                [only] if only.required && !(is_flattened && only.shape == Shape::Any) => {
                    Some(vec![only.name.clone()])
                }
                _ => None,
            }
        }
        Shape::Null | Shape::Enum(_) | Shape::String(_) => Some(Vec::new()),
        _ => None,
    };
    let keys: Vec<_> = shapes.iter().map(key).collect::<Option<_>>()?;
    keys.iter().any(|key| !key.is_empty()).then_some(Dispatch::Keyed(keys))
}

/// For a catch-all variant, the tags of the other variants that it refuses.
pub fn refused_tags<'a>(contract: &Contract, union: &'a Union, variant: &Variant) -> Vec<&'a str> {
    let Some(tag) = union.tag.as_ref().filter(|_| variant.tags.is_empty()) else { return Vec::new() };
    let shape = opened(contract, &variant.shape);
    let parts = match &*shape {
        Shape::All(parts) => parts.as_slice(),
        shape => std::slice::from_ref(shape),
    };
    let member = parts.first().and_then(as_object).and_then(|object| object.member(tag));
    let Some(member) = member.filter(|member| member.required && is_string(contract, &member.shape)) else {
        return Vec::new();
    };
    let is_refused = |known: &&str| {
        let rules_out =
            |part: &Shape| matches!(part, Shape::Not(inner) if takes_all_with(contract, inner, tag, known));
        !contract.accepts(&member.shape, Form::Published, &(*known).into()) || parts.iter().any(rules_out)
    };
    union.variants.iter().flat_map(|variant| &variant.tags).map(String::as_str).filter(is_refused).collect()
}

fn is_string(contract: &Contract, shape: &Shape) -> bool {
    match contract.resolve(shape) {
        Shape::All(parts) => parts.iter().any(|part| is_string(contract, part)),
        shape => matches!(shape, Shape::String(_)),
    }
}

/// Whether `shape` plainly holds every object whose member `tag` is `known`.
fn takes_all_with(contract: &Contract, shape: &Shape, tag: &str, known: &str) -> bool {
    match contract.resolve(shape) {
        Shape::Union(union) if !union.exclusive => {
            union.variants.iter().any(|variant| takes_all_with(contract, &variant.shape, tag, known))
        }
        shape @ Shape::Object(object) => {
            matches!(object.members.as_slice(), [only] if only.name == tag)
                && *shape == Shape::object(object.members.clone())
                && contract.accepts(shape, Form::Published, &serde_json::json!({ tag: known }))
        }
        _ => false,
    }
}

/// The shape behind references, with the parts of an intersection folded together.
fn opened<'a>(contract: &'a Contract, shape: &'a Shape) -> Cow<'a, Shape> {
    match contract.resolve(shape) {
        shape @ Shape::All(_) => Cow::Owned(contract.merged(shape)),
        shape => Cow::Borrowed(shape),
    }
}

fn as_object(shape: &Shape) -> Option<&Object> {
    if let Shape::Object(object) = shape { Some(object) } else { None }
}

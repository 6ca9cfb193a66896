//! How the variants of a union are told apart, beyond the tag that the contract gives.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};

use serde_json::json;

use crate::contract::{Contract, Form, Matcher, Member, Object, Shape, Union, Variant};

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
    let is_shared = |found: &[(usize, &str)]| found.iter().any(|(index, _)| *index != found[0].0);
    let tagged = candidates
        .into_iter()
        .filter(|(_, found)| is_shared(found))
        .map(|(member, found)| (member, tags_of(&found)));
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
    let is_string = |member: &&Member| {
        leaves(contract, &member.shape, parts_of).iter().any(|part| matches!(part, Shape::String(_)))
    };
    let Some(member) = member.filter(|member| member.required).filter(is_string) else { return Vec::new() };

    // Objects that are ruled out for nothing but their tag.
    let negated =
        parts.iter().filter_map(|part| if let Shape::Not(inner) = part { Some(inner) } else { None });
    let mut ruled_out: Vec<_> = negated.flat_map(|inner| leaves(contract, inner, alternatives_of)).collect();
    ruled_out.retain(|shape| {
        matches!(as_object(shape).map(|object| &*object.members), Some([only])
            if only.name == *tag && **shape == Shape::object([only.clone()]))
    });
    let mut matcher = Matcher::new(contract, Form::Published);
    let is_refused = |known: &&str| {
        !matcher.accepts(&member.shape, &json!(known))
            || ruled_out.iter().any(|shape| matcher.accepts(shape, &json!({ tag: known })))
    };
    union.variants.iter().flat_map(|variant| &variant.tags).map(String::as_str).filter(is_refused).collect()
}

/// What is left of `shape` when references are followed and all is taken apart that `split` can. Each comes
/// once, however many ways lead to it.
fn leaves<'a>(
    contract: &'a Contract,
    shape: &'a Shape,
    split: fn(&Shape) -> Option<Vec<&Shape>>,
) -> Vec<&'a Shape> {
    let (mut pending, mut seen, mut leaves) = (vec![shape], HashSet::new(), Vec::new());
    while let Some(shape) = pending.pop().map(|shape| contract.resolve(shape)) {
        if seen.insert(std::ptr::from_ref(shape)) {
            match split(shape) {
                Some(inner) => pending.extend(inner),
                None => leaves.push(shape),
            }
        }
    }
    leaves
}

fn parts_of(shape: &Shape) -> Option<Vec<&Shape>> {
    if let Shape::All(parts) = shape { Some(parts.iter().collect()) } else { None }
}

fn alternatives_of(shape: &Shape) -> Option<Vec<&Shape>> {
    let Shape::Union(union) = shape else { return None };
    (!union.exclusive).then(|| union.variants.iter().map(|variant| &variant.shape).collect())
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

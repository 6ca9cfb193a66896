//! Intersections: which parts make the type, and which are only conditions on it.

use foldhash::HashSet;

use super::constraints;
use super::lowering::{Lowering, Site};
use super::model::Type;
use crate::contract::{Contract, Member, Object, Shape, Variant};

/// Merging opens references, which never ends in a recursive type. Past these limits the type is `Any`.
const DEEPEST_MERGE: usize = 12;
const MOST_MERGES_IN_A_TYPE: usize = 1 << 14;

/// Each level of `if` inside `if` multiplies the variants. Past this depth the whole is one unchecked condition.
const DEEPEST_IF: usize = 8;
const MOST_VISITS: usize = 4096;

/// Whether `shape` is a union with too many levels of `if`.
pub fn has_deep_conditions(contract: &Contract, shape: &Shape) -> bool {
    let is_negation = |shape: &Shape| matches!(shape, Shape::Not(_));
    let is_else = |variant: &Variant| match &variant.shape {
        Shape::All(parts) => parts.iter().any(is_negation),
        shape => is_negation(shape),
    };
    if !matches!(contract.resolve(shape), Shape::Union(union) if union.variants.iter().any(is_else)) {
        return false;
    }
    let mut pending = vec![(shape, 0)];
    for _ in 0..MOST_VISITS {
        let Some((shape, depth)) = pending.pop() else { break };
        match contract.resolve(shape) {
            _ if depth > DEEPEST_IF => return true,
            Shape::All(parts) => pending.extend(parts.iter().map(|part| (part, depth))),
            Shape::Union(union) => {
                let depth = depth + usize::from(union.variants.iter().any(is_else));
                pending.extend(union.variants.iter().map(|variant| (&variant.shape, depth)));
            }
            _ => {}
        }
    }
    false
}

impl Lowering<'_> {
    pub(super) fn intersection(&mut self, parts: &[Shape], site: &Site, unchecked: &mut Vec<String>) -> Type {
        self.current.merges += 1;
        if self.current.merge_depth == DEEPEST_MERGE || self.current.merges > MOST_MERGES_IN_A_TYPE {
            unchecked.push(constraints::ALL_PARTS.to_owned());
            return Type::Any;
        }
        let (deep, parts): (Vec<_>, Vec<_>) =
            parts.iter().partition(|part| has_deep_conditions(self.contract, part));
        unchecked.extend((!deep.is_empty()).then(|| constraints::NESTED_IFS.to_owned()));
        let mut merges_left = MOST_MERGES_IN_A_TYPE - self.current.merges;
        let (conditions, shapes) = split(self.contract, &parts, &mut merges_left);
        self.current.merges = MOST_MERGES_IN_A_TYPE - merges_left;
        unchecked.extend(conditions.iter().map(constraints::condition));
        let [shape] = shapes.as_slice() else {
            unchecked.extend((!shapes.is_empty()).then(|| constraints::ALL_PARTS.to_owned()));
            return Type::Any;
        };
        if let (Some(Shape::Object(beside)), Shape::Union(_)) = (parts.first(), shape) {
            for member in &beside.members {
                let same_named = self.current.beside.entry(member.name.clone()).or_default();
                same_named.push((member.shape.clone(), site.name.clone()));
            }
        }
        let is_open = site.is_open || !deep.is_empty() || conditions.iter().any(is_opaque);
        self.current.merge_depth += 1;
        let ty = self.lower(shape, &Site { is_open, ..site.clone() }, unchecked);
        self.current.merge_depth -= 1;
        ty
    }
}

/// The conditions, and the other parts merged into as few as can be.
fn split(contract: &Contract, parts: &[&Shape], merges_left: &mut usize) -> (Vec<Shape>, Vec<Shape>) {
    let structs = parts.iter().flat_map(|part| objects(contract, part)).map(|object| &object.members);
    let typed = structs.filter(|members| members.iter().any(is_typed));
    let declared: HashSet<_> = typed.flatten().map(|member| member.name.as_str()).collect();
    let is_condition = |part: &Shape| matches!(part, Shape::Not(_) | Shape::Opaque(_));
    let (mut conditions, mut shapes): (Vec<_>, Vec<_>) =
        parts.iter().copied().cloned().partition(|part| is_condition(part) || only_requires(part, &declared));
    // A reference with only conditions beside it stays one, unless those may declare more members.
    if shapes.len() <= 1 && !conditions.iter().any(is_opaque) {
        return (conditions, shapes);
    }
    shapes.iter_mut().for_each(keep_variant_names);
    match contract.merged_within(&Shape::All(shapes), merges_left) {
        Shape::All(mut parts) => {
            conditions.extend(parts.extract_if(.., |part| is_condition(part)));
            (conditions, parts)
        }
        shape => (conditions, vec![shape]),
    }
}

fn is_opaque(shape: &Shape) -> bool {
    matches!(shape, Shape::Opaque(_))
}

fn is_typed(member: &Member) -> bool {
    !matches!(member.shape, Shape::Any | Shape::Never)
}

/// Whether `part` is a union that only says which of the `declared` members must be there.
fn only_requires(part: &Shape, declared: &HashSet<&str>) -> bool {
    let Shape::Union(union) = part else { return false };
    union.variants.iter().all(|variant| match &variant.shape {
        Shape::Object(object) if object.rest.is_none() && object.patterns.is_empty() => {
            object.members.iter().all(|member| !is_typed(member) && declared.contains(&*member.name))
        }
        _ => false,
    })
}

/// The object that `shape` is, or those that it chooses between.
fn objects<'a>(contract: &'a Contract, shape: &'a Shape) -> impl Iterator<Item = &'a Object> {
    let shapes = match contract.resolve(shape) {
        Shape::Union(union) => {
            union.variants.iter().map(|variant| contract.resolve(&variant.shape)).collect()
        }
        shape => vec![shape],
    };
    shapes
        .into_iter()
        .filter_map(|shape| if let Shape::Object(object) = shape { Some(&**object) } else { None })
}

/// Merging replaces references with their shapes, so the type names are first saved as variant titles.
fn keep_variant_names(shape: &mut Shape) {
    let Shape::Union(union) = shape else { return };
    for variant in &mut union.variants {
        if let Shape::Ref(name) = &variant.shape {
            variant.title.get_or_insert_with(|| name.name.clone());
        }
    }
}

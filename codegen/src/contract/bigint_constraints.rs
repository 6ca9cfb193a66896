//! Constraints on a `bigint` that stand in another part of an intersection, as in an `allOf`, `if` or `not`.
//!
//! Such a part knows nothing of the mark. Left alone, its test would refuse the `bigint`, and its parser would round it.

use std::borrow::Cow;
use std::collections::BTreeSet;

use foldhash::HashMap;

use super::{BigintMark, Contract, Definition, Form, Object, Shape, TypeName};

/// Counted in shapes. Copies of copies could otherwise double with each level of nesting.
const LARGEST_COPY: usize = 4096;

impl Contract {
    /// This contract with [`BigintMark::Either`] on each number that constrains a `bigint`.
    pub fn with_constraints_on_bigints(&self) -> Cow<'_, Self> {
        let holders = self.bigints().holders;
        if holders.is_empty() {
            return Cow::Borrowed(self);
        }
        let mut contract = self.clone();
        for shape in contract.types.values_mut().flat_map(Definition::shapes_mut) {
            shape.edit(&mut |shape| {
                let Shape::All(parts) = shape else { return };
                let original = parts.clone();
                let mut marker = Marker { contract: self, holders: &holders, copies: HashMap::default() };
                for (index, part) in parts.iter_mut().enumerate() {
                    marker.mark(part, original[..index].iter().chain(&original[index + 1..]).collect());
                }
            });
        }
        contract.index_unions();
        Cow::Owned(contract)
    }
}

struct Marker<'a> {
    contract: &'a Contract,
    holders: &'a BTreeSet<&'a TypeName>,
    /// The marked copy of a type beside these shapes, if it needs one.
    copies: HashMap<(TypeName, Vec<*const Shape>), Option<Shape>>,
}

impl<'a> Marker<'a> {
    /// Marks `shape`, given the other shapes that describe the same value. Says whether it changed.
    fn mark(&mut self, shape: &mut Shape, beside: Vec<&'a Shape>) -> bool {
        let beside = self.alternatives(beside);
        let meets_bigint = beside.iter().any(|other| other.is_bigint());
        let objects =
            || beside.iter().filter_map(|other| if let Shape::Object(o) = other { Some(&**o) } else { None });
        let mut has_changed = false;
        match shape {
            _ if beside.is_empty() => {}
            Shape::Number(number) if meets_bigint && !number.is_bigint() => {
                (number.bigint, has_changed) = (BigintMark::Either, true);
            }
            Shape::Enum(_) if meets_bigint => {
                has_changed = shape.mark_choices(|n| !n.is_f64(), BigintMark::Either)
            }
            Shape::Object(object) => {
                let entries = Vec::from_iter(objects().flat_map(|other| unnamed_in(other, object)));
                for member in &mut object.members {
                    let same = objects().flat_map(|other| match other.member(&member.name) {
                        Some(same) => vec![&same.shape],
                        None => other.entry_shapes().collect(),
                    });
                    has_changed |= self.mark(&mut member.shape, same.collect());
                }
                object.entry_shapes_mut().for_each(|entry| has_changed |= self.mark(entry, entries.clone()));
            }
            Shape::Array(array) => {
                let arrays = beside
                    .iter()
                    .filter_map(|other| if let Shape::Array(a) = other { Some(a) } else { None });
                for (index, item) in array.prefix.iter_mut().enumerate() {
                    let same = arrays.clone().map(|other| other.prefix.get(index).unwrap_or(&other.items));
                    has_changed |= self.mark(item, same.collect());
                }
                let later = arrays
                    .flat_map(|other| other.prefix.iter().skip(array.prefix.len()).chain([&other.items]));
                has_changed |= self.mark(&mut array.items, later.collect());
            }
            Shape::Ref(name) => {
                if let Some(copy) = self.copy(name, beside) {
                    (*shape, has_changed) = (copy, true);
                }
            }
            _ => shape.edit_children(&mut |inner| has_changed |= self.mark(inner, beside.clone())),
        }
        has_changed
    }

    /// A named type keeps its numbers for its other users, so the marks go on a copy.
    fn copy(&mut self, name: &TypeName, beside: Vec<&'a Shape>) -> Option<Shape> {
        let key = (name.clone(), beside.iter().map(|&shape| std::ptr::from_ref(shape)).collect());
        if !self.copies.contains_key(&key) {
            // A type that contains itself finds this entry.
            self.copies.insert(key.clone(), None);
            let mut copy = self.contract.shape_of(name, Form::Published).clone();
            let is_needed = self.mark(&mut copy, beside) && copy.size() <= LARGEST_COPY;
            self.copies.insert(key.clone(), is_needed.then_some(copy));
        }
        self.copies[&key].clone()
    }

    /// The variants and parts of `shapes` that are a `bigint`, or could contain one.
    fn alternatives(&self, mut shapes: Vec<&'a Shape>) -> Vec<&'a Shape> {
        let (mut found, mut seen) = (Vec::new(), BTreeSet::new());
        while let Some(shape) = shapes.pop() {
            match shape {
                Shape::Ref(name) if self.holders.contains(name) && seen.insert(name) => {
                    shapes.push(self.contract.shape_of(name, Form::Published));
                }
                Shape::Union(union) => shapes.extend(union.variants.iter().map(|variant| &variant.shape)),
                Shape::All(parts) => shapes.extend(parts),
                Shape::Object(_) | Shape::Array(_) => found.push(shape),
                _ => found.extend(shape.is_bigint().then_some(shape)),
            }
        }
        found.sort_by_key(|&shape| std::ptr::from_ref(shape));
        found.dedup_by_key(|shape| std::ptr::from_ref(*shape));
        found
    }
}

/// The shapes in `other` of the members that `object` does not name.
fn unnamed_in<'a>(other: &'a Object, object: &Object) -> Vec<&'a Shape> {
    let members = other.members.iter().filter(|member| object.member(&member.name).is_none());
    members.map(|member| &member.shape).chain(other.entry_shapes()).collect()
}

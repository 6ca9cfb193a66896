//! How alike two shapes are, for variants that no tag or name pairs.

use std::mem::discriminant;

use foldhash::HashSet;
use serde_json::Value;

use super::containers::Indexed;
use super::{Blame, READ, WRITTEN};
use crate::contract::{Member, Object, Shape};

/// How deep, and at how many members or items on each level, two variants are compared to break a tie.
const DEEPEST_LOOK: u8 = 3;
const MOST_LOOKED_AT: usize = 16;

impl Blame<'_> {
    /// The candidate that is most like `written`, whose folded shape is `own`. What they contain breaks a tie.
    pub(super) fn most_alike<'s>(
        &self,
        written: &Shape,
        own: &Shape,
        candidates: &[&'s Shape],
    ) -> Option<&'s Shape> {
        if let Some(identical) = candidates.iter().find(|candidate| **candidate == written) {
            return Some(identical);
        }
        let score = |candidate| Some((similarity(own, &self.folded(READ, candidate))?, candidate));
        let mut scored: Vec<_> = candidates.iter().rev().copied().filter_map(score).collect();
        let best = scored.iter().map(|(score, _)| *score).max()?;
        scored.retain(|(score, _)| *score == best);
        let depth = if scored.len() > 1 { DEEPEST_LOOK } else { 0 };
        let tied = scored.into_iter().map(|(_, candidate)| candidate);
        tied.max_by_key(|candidate| {
            let candidate = self.folded(READ, candidate);
            (self.inner_similarity(own, &candidate, depth), requires_the_same(own, &candidate))
        })
    }

    /// How alike the items, entries and members of two shapes are, down to `depth`.
    fn inner_similarity(&self, written: &Shape, read: &Shape, depth: u8) -> isize {
        let pairs: Vec<_> = match (written, read) {
            _ if depth == 0 => return 0,
            (Shape::Array(a), Shape::Array(b)) => {
                (0..=a.prefix.len()).map(|at| (a.item(at), b.item(at))).take(MOST_LOOKED_AT).collect()
            }
            (Shape::Object(a), Shape::Object(b)) => {
                let members = a
                    .members
                    .iter()
                    .take(MOST_LOOKED_AT)
                    .filter_map(|m| Some((&m.shape, &b.member(&m.name)?.shape)));
                members.chain(a.rest.as_ref().zip(b.rest.as_ref())).collect()
            }
            _ => return 0,
        };
        let score = |(written, read): (&Shape, &Shape)| {
            if written == read {
                return 1000;
            }
            let (written, read) = (self.folded(WRITTEN, written), self.folded(READ, read));
            similarity(&written, &read)
                .map_or(0, |own| own.clamp(1, 100) + self.inner_similarity(&written, &read, depth - 1) / 2)
        };
        pairs.into_iter().map(score).sum()
    }
}

/// Variants such as `{a, b?}` and `{a?, b}` differ in nothing else.
fn requires_the_same(a: &Shape, b: &Shape) -> bool {
    fn required(object: &Object) -> HashSet<&String> {
        object.members.iter().filter(|member| member.required).map(|member| &member.name).collect()
    }
    matches!((a, b), (Shape::Object(a), Shape::Object(b)) if required(a) == required(b))
}

fn constant(member: &Member) -> Option<&Value> {
    match &member.shape {
        Shape::Enum(choices) if member.required && choices.len() == 1 => Some(&choices[0].value),
        _ => None,
    }
}

/// How alike two folded shapes are; `None` if they are different things.
fn similarity(a: &Shape, b: &Shape) -> Option<isize> {
    let is_text = |shape: &Shape| matches!(shape, Shape::String(_) | Shape::Enum(_));
    match (a, b) {
        (Shape::Union(a), b) => a.variants.iter().filter_map(|a| similarity(&a.shape, b)).max(),
        (a, Shape::Union(b)) => b.variants.iter().filter_map(|b| similarity(a, &b.shape)).max(),
        (Shape::Object(a), Shape::Object(b)) => {
            let (a, b) = (Indexed::new(a), Indexed::new(b));
            let tags = || {
                a.members.iter().filter_map(|m| match (constant(m)?, &b.member(&m.name)?.shape) {
                    (tag, Shape::Enum(known)) => Some(known.iter().any(|choice| choice.value == *tag)),
                    _ => None,
                })
            };
            let shared = a.members.iter().filter(|member| b.member(&member.name).is_some()).count() as isize;
            let lacking =
                b.members.iter().filter(|m| m.required && a.member(&m.name).is_none()).count() as isize;
            let is_related = shared > 0 || b.members.is_empty();
            (is_related && tags().all(|is_known| is_known))
                .then(|| tags().count() as isize * 1000 + shared * 2 - lacking)
        }
        _ if discriminant(a) == discriminant(b) => Some(1),
        _ => (is_text(a) && is_text(b)).then_some(0),
    }
}

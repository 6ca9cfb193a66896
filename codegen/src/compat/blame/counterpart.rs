//! Which variant or part of the reader's shape goes with which of the writer's.

use std::mem::discriminant;

use serde_json::Value;

use super::{Blame, Cause, Context, Lead, Place, READ, WRITTEN};
use crate::compat::rules;
use crate::compat::search::Outcome;
use crate::contract::{Contract, Object, Shape, Union, Variant};

impl Blame<'_> {
    /// Holds one thing that the writer can send against the variant of `read` that is most like it.
    pub(super) fn variant(
        &mut self,
        written: &Shape,
        within: Option<(&Union, &Variant)>,
        read: &Shape,
        place: &Place,
    ) -> Vec<Lead> {
        let (writing, reading) = (self.views[WRITTEN], self.views[READ]);
        if matches!(writing.resolve(written), Shape::Union(_))
            && !matches!(reading.resolve(read), Shape::Union(_))
        {
            return self.same(written, read, place);
        }
        let own = folded(writing, written);
        let label = within.and_then(|(union, variant)| label(union, variant, &own));
        let likeness =
            |candidate: &Shape| likeness((written, &own), (candidate, &folded(reading, candidate)));
        let candidates = candidates(reading, read, &own);
        let scored =
            candidates.into_iter().rev().filter_map(|candidate| Some((likeness(candidate)?, candidate)));
        let counterpart = scored.max_by_key(|(score, _)| *score).map(|(_, candidate)| candidate);
        if counterpart.is_none() && matches!(own, Shape::Union(_)) {
            return self.same(written, read, place);
        }

        let outcome = self.difference(written, read);
        // Another variant may take what the counterpart refuses.
        let counterpart = counterpart.filter(|counterpart| {
            outcome.value().is_none()
                || self
                    .difference(written, counterpart)
                    .value()
                    .is_some_and(|value| !self.accepts(READ, read, value))
        });
        match (counterpart, outcome, label) {
            (Some(counterpart), _, label) => {
                self.same(written, counterpart, &place.in_variant(label.as_deref()))
            }
            (None, Outcome::Found(example), Some(label))
                if matches!(folded(reading, read), Shape::Union(_) | Shape::Object(_)) =>
            {
                let (rule, verb) =
                    self.by_writer((rules::VARIANT_ADDED, "added"), (rules::VARIANT_REMOVED, "removed"));
                let cause =
                    Cause { rule, place: place.in_variant(Some(&label)), change: format!("was {verb}") };
                vec![Lead::Here(cause, Some(example.value.clone()))]
            }
            _ => self.whole(written, read, place).into_iter().collect(),
        }
    }

    /// Pairs parts by position where the two sides are built alike, so that a member beside a union is one
    /// cause and a named part keeps its name. Otherwise folds each side's parts together.
    pub(super) fn parts(&mut self, written: &Shape, read: &Shape, place: &Place) -> Vec<Lead> {
        if let (Shape::All(ours), Shape::All(theirs)) = (written, read)
            && ours.iter().map(discriminant).eq(theirs.iter().map(discriminant))
            && let Some(leads) = self.part_by_part(ours, theirs, [written, read], place)
        {
            return leads;
        }
        let (ours, theirs) = (folded(self.views[WRITTEN], written), folded(self.views[READ], read));
        if matches!(ours, Shape::All(_)) || matches!(theirs, Shape::All(_)) {
            return Vec::new();
        }
        self.same(&ours, &theirs, place)
    }

    fn part_by_part(
        &mut self,
        ours: &[Shape],
        theirs: &[Shape],
        whole: [&Shape; 2],
        place: &Place,
    ) -> Option<Vec<Lead>> {
        let mut leads = Vec::new();
        for (index, (our, their)) in ours.iter().zip(theirs).enumerate() {
            let others = |parts: &[Shape]| Shape::All([&parts[..index], &parts[index + 1..]].concat());
            let context =
                Context::Beside(self.harmless(&others(ours), &others(theirs)).filter(Value::is_object)?);
            if let Some(value) = self.difference(our, their).value() {
                let value = context.around(value.clone());
                if !self.accepts(WRITTEN, whole[0], &value) || self.accepts(READ, whole[1], &value) {
                    return None;
                }
            }
            leads.extend(self.pair(our, their, place).map(|pair| Lead::Inside(pair, context)));
        }
        // A member that moves from one part to another is neither added nor lost.
        let names = |contract, parts: &[Shape], index: usize| member_names(&folded(contract, &parts[index]));
        let moved = |from: usize, to: usize| {
            let (stays, arrives) =
                (names(self.views[READ], theirs, from), names(self.views[READ], theirs, to));
            names(self.views[WRITTEN], ours, from)
                .iter()
                .any(|name| !stays.contains(name) && arrives.contains(name))
        };
        (!(0..ours.len()).any(|from| (0..ours.len()).any(|to| from != to && moved(from, to))))
            .then_some(leads)
    }
}

/// The shape with references opened and parts folded, less the constraints that do not fold.
fn folded(contract: &Contract, shape: &Shape) -> Shape {
    match contract.merged(contract.resolve(shape)) {
        Shape::All(mut parts) => parts.swap_remove(0),
        shape => shape,
    }
}

fn member_names(shape: &Shape) -> Vec<String> {
    match shape {
        Shape::Object(object) => object.members.iter().map(|member| member.name.clone()).collect(),
        Shape::Union(union) => {
            union.variants.iter().flat_map(|variant| member_names(&variant.shape)).collect()
        }
        _ => Vec::new(),
    }
}

/// The variants of `read` at every level, less those that the tag of `own` rules out.
fn candidates<'s>(contract: &'s Contract, read: &'s Shape, own: &Shape) -> Vec<&'s Shape> {
    let mut found = Vec::new();
    let mut pending = vec![read];
    while let Some(shape) = pending.pop().filter(|_| found.len() < 4096) {
        let Shape::Union(union) = contract.resolve(shape) else {
            found.push(shape);
            continue;
        };
        found.extend((matches!(shape, Shape::Ref(_)) && matches!(own, Shape::Union(_))).then_some(shape));
        let tag = union
            .tag
            .as_ref()
            .and_then(|tag| if let Shape::Object(own) = own { constant(own, tag) } else { None });
        let is_possible = |variant: &&Variant| {
            variant.tags.is_empty() || tag.is_none_or(|tag| variant.tags.iter().any(|known| tag == known))
        };
        pending.extend(union.variants.iter().rev().filter(is_possible).map(|variant| &variant.shape));
    }
    found
}

fn constant<'o>(object: &'o Object, name: &str) -> Option<&'o Value> {
    match &object.member(name).filter(|member| member.required)?.shape {
        Shape::Enum(choices) if choices.len() == 1 => Some(&choices[0].value),
        _ => None,
    }
}

/// How alike two shapes are, each given as written and folded; `None` if they are different things.
fn likeness((a, a_folded): (&Shape, &Shape), (b, b_folded): (&Shape, &Shape)) -> Option<isize> {
    let is_text = |shape: &Shape| matches!(shape, Shape::String(_) | Shape::Enum(_));
    match (a_folded, b_folded) {
        _ if matches!(a, Shape::Ref(_)) && a == b => Some(isize::MAX),
        (Shape::Object(a), Shape::Object(b)) => {
            let tags = || a.members.iter().filter_map(|m| constant(a, &m.name).zip(constant(b, &m.name)));
            let shared = a.members.iter().filter(|member| b.member(&member.name).is_some()).count() as isize;
            let lacking =
                b.members.iter().filter(|m| m.required && a.member(&m.name).is_none()).count() as isize;
            let is_related = shared > 0 || a.members.is_empty() || b.members.is_empty();
            (is_related && tags().all(|(a, b)| a == b))
                .then(|| tags().count() as isize * 1000 + shared * 2 - lacking)
        }
        (Shape::Union(_), _) => None,
        _ if discriminant(a_folded) == discriminant(b_folded) => Some(1),
        _ => (is_text(a_folded) && is_text(b_folded)).then_some(0),
    }
}

/// What a person calls a variant that is an object: its tag, its only member, its title or its type.
fn label(union: &Union, variant: &Variant, folded: &Shape) -> Option<String> {
    let Shape::Object(object) = folded else { return None };
    if union.variants.iter().filter(|variant| variant.shape != Shape::Null).count() == 1
        && union.tag.is_none()
    {
        return None;
    }
    let only_member =
        (object.members.len() == 1 && object.rest == Some(Shape::Never)).then(|| &object.members[0].name);
    let type_name = if let Shape::Ref(name) = &variant.shape { Some(&name.name) } else { None };
    variant.tags.first().or(only_member).or(variant.title.as_ref()).or(type_name).cloned()
}

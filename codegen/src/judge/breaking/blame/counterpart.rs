//! Which variant or part of the reader's shape goes with which of the writer's.

use std::mem::discriminant;

use foldhash::HashSet;
use serde_json::Value;

use super::containers::Indexed;
use super::{Blame, Cause, Difference, Location, READ, WRITTEN, Wrapper};
use crate::contract::{Contract, Member, Object, Shape, TypeName, Union, Variant};
use crate::finding::Version;
use crate::judge::breaking::rules;
use crate::values::search::SearchResult;

const MOST_CANDIDATES: usize = 4096;
/// How deep, and at how many members or items on each level, two variants are compared to break a tie.
const DEEPEST_LOOK: u8 = 3;
const MOST_LOOKED_AT: usize = 16;

impl Blame<'_> {
    /// The variants of `written` that `read` does not have just as they are.
    pub(super) fn changed_variants<'u>(&mut self, written: &'u Union, read: &Shape) -> Vec<&'u Variant> {
        let unchanged: HashSet<_> = match read {
            Shape::Union(read) if !read.exclusive => {
                read.variants.iter().map(|v| self.search.node(READ, &v.shape)).collect()
            }
            _ => HashSet::default(),
        };
        written
            .variants
            .iter()
            .filter(|v| !unchanged.contains(&self.search.node(WRITTEN, &v.shape)))
            .collect()
    }

    /// Compares one shape that the writer can send with the variant of `read` that is most like it.
    pub(super) fn variant(
        &mut self,
        written: &Shape,
        within: Option<(&Union, &Variant)>,
        read: &Shape,
        location: &Location,
    ) -> Vec<Difference> {
        if self.is_out_of_budget() {
            self.skipped_pairs += 1;
            return Vec::new();
        }
        let (writing, reading) = (self.views[WRITTEN], self.views[READ]);
        let has_variants = matches!(reading.resolve(read), Shape::Union(_));
        let mut candidates = candidates(reading, read, written, within);
        if let Shape::Union(union) = reading.resolve(read) {
            // Telling variants apart by tag is far cheaper than folding them.
            self.spend_effort(union.variants.len() / 64);
        }
        if matches!(writing.resolve(written), Shape::Union(_)) {
            let identical = candidates.into_iter().find(|candidate| *candidate == written);
            return self.same(written, identical.unwrap_or(read), location);
        }
        let own = self.folded(WRITTEN, written);
        let label = within.and_then(|(union, variant)| label(union, variant, &own));
        let difference = self.difference(written, read);
        if has_variants
            && let (Shape::Ref(_), Some((union, _)), SearchResult::Found(_)) = (written, within, &difference)
        {
            // A named variant that both versions have goes with itself, and not with a new one that is much like it.
            let kept: HashSet<_> = union.variants.iter().filter_map(|v| type_name(&v.shape)).collect();
            candidates.retain(|shape| {
                *shape == written || type_name(shape).is_none_or(|name| !kept.contains(name))
            });
        }
        let counterpart = self.most_alike(written, &own, &candidates).or_else(|| {
            // Two optional structs go together even if they share no member.
            let mut objects =
                candidates.iter().filter(|shape| matches!(reading.resolve(shape), Shape::Object(_)));
            let is_struct = label.is_none() && matches!(*own, Shape::Object(_));
            objects.next().copied().filter(|_| is_struct && objects.next().is_none())
        });
        let counterpart = counterpart.or_else(|| {
            let Shape::Union(union) = reading.resolve(read) else { return None };
            let mut untagged = union.variants.iter().filter(|variant| variant.tags.is_empty());
            let found = match union.tag {
                // A fallback accepts a variant that the reader lacks, but ignores its members. If a catch-all takes a
                // removed variant, that is reported as a whole.
                Some(_) => untagged.next_back().filter(|fallback| {
                    difference.is_empty()
                        && (self.writer == Version::New || !reading.is_catch_all(union, fallback))
                }),
                None => untagged.find(|variant| variant.title.is_some() && variant.title == label),
            };
            found.map(|variant| &variant.shape)
        });
        match (counterpart, difference, label) {
            // Another variant may take what the counterpart refuses.
            (Some(counterpart), SearchResult::Found(_), _)
                if self
                    .difference(written, counterpart)
                    .value()
                    .is_none_or(|v| self.accepts(READ, read, v)) =>
            {
                self.whole(written, read, location).into_iter().collect()
            }
            (Some(counterpart), _, label) if has_variants => {
                self.same(written, counterpart, &location.in_variant(label.as_deref()))
            }
            // Against a single object, a change that several variants share is one cause.
            (Some(counterpart), ..) => {
                let widened = within.and_then(|(union, _)| {
                    self.with_members_of_siblings(own.into_owned(), union, counterpart)
                });
                self.same(widened.as_ref().unwrap_or(written), counterpart, location)
            }
            (None, SearchResult::Found(example), Some(label))
                if matches!(
                    *self.folded(READ, read),
                    Shape::Union(_) | Shape::Object(_) | Shape::Enum(_)
                ) =>
            {
                let (rule, verb) =
                    self.by_writer((rules::VARIANT_ADDED, "added"), (rules::VARIANT_REMOVED, "removed"));
                let cause = Cause {
                    rule,
                    location: location.in_variant(Some(&label)),
                    change: format!("was {verb}"),
                };
                vec![Difference::here(cause, Some(example.value().clone()))]
            }
            _ => self.whole(written, read, location).into_iter().collect(),
        }
    }

    /// The candidate that is most like `written`, whose folded shape is `own`. What they contain breaks a tie.
    fn most_alike<'s>(&self, written: &Shape, own: &Shape, candidates: &[&'s Shape]) -> Option<&'s Shape> {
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

    /// A renamed tag member is one cause, not one for each variant.
    pub(super) fn renamed_tag(
        &mut self,
        ours: &Union,
        theirs: &Union,
        read: &Shape,
        location: &Location,
    ) -> Option<Difference> {
        let (sent, wanted) = ours.tag.as_ref().zip(theirs.tag.as_ref()).filter(|(a, b)| a != b)?;
        let has_wanted =
            |variant: &Variant| member_names(&self.folded(WRITTEN, &variant.shape)).contains(wanted);
        if ours.variants.iter().any(has_wanted) {
            return None;
        }
        let is_kept = |variant: &&Variant| {
            theirs.variants.iter().any(|v| v.tags.first().is_some_and(|t| variant.tags.contains(t)))
        };
        let example = self.difference(&ours.variants.iter().find(is_kept)?.shape, read).value()?.clone();
        let (rule, change) = self.by_writer(
            (rules::REQUIRED_MEMBER_REMOVED, format!("was the tag, which is now `{sent}`")),
            (rules::REQUIRED_MEMBER_ADDED, format!("is now the tag, in place of `{sent}`")),
        );
        Some(Difference::here(Cause { rule, location: location.member(wanted), change }, Some(example)))
    }

    /// Adds to `own` the required members that only its sibling variants have: those became optional, not removed.
    fn with_members_of_siblings(&self, own: Shape, union: &Union, read: &Shape) -> Option<Shape> {
        let (Shape::Object(mut own), Shape::Object(read)) = (own, self.views[READ].resolve(read)) else {
            return None;
        };
        let lacking =
            read.members.iter().filter(|member| member.required && own.member(&member.name).is_none());
        let has_sibling = |wanted: &&Member| {
            union
                .variants
                .iter()
                .any(|v| member_names(&self.folded(WRITTEN, &v.shape)).contains(&wanted.name))
        };
        // Unlike `Never`, this leaves the member declared, though this variant has no value for it.
        let declared = |wanted: &Member| Member::new(&wanted.name, Shape::Not(Box::default()), false);
        let added: Vec<_> = lacking.filter(has_sibling).map(declared).collect();
        own.members.extend(added.iter().cloned());
        (!added.is_empty()).then_some(Shape::Object(own))
    }

    /// Pairs parts by position where the two sides are built alike, so that a member beside a union is one
    /// cause and a named part keeps its name. Otherwise folds each side's parts together.
    pub(super) fn parts(&mut self, written: &Shape, read: &Shape, location: &Location) -> Vec<Difference> {
        if let (Shape::All(ours), Shape::All(theirs)) = (written, read)
            && ours.iter().map(discriminant).eq(theirs.iter().map(discriminant))
            && let Some(differences) = self.part_by_part(ours, theirs, [written, read], location)
        {
            return differences;
        }
        let (ours, theirs) = (self.folded(WRITTEN, written), self.folded(READ, read));
        if self.is_out_of_budget() || matches!(*ours, Shape::All(_)) || matches!(*theirs, Shape::All(_)) {
            return Vec::new();
        }
        self.same(&ours, &theirs, location)
    }

    fn part_by_part(
        &mut self,
        ours: &[Shape],
        theirs: &[Shape],
        whole: [&Shape; 2],
        location: &Location,
    ) -> Option<Vec<Difference>> {
        let mut differences = Vec::new();
        for (index, (our, their)) in ours.iter().zip(theirs).enumerate() {
            if self.is_out_of_budget() {
                return None;
            }
            let others = |parts: &[Shape]| Shape::All([&parts[..index], &parts[index + 1..]].concat());
            let wrapper =
                Wrapper::Beside(self.benign_value(&others(ours), &others(theirs)).filter(Value::is_object)?);
            if let Some(value) = self.difference(our, their).value() {
                let value = wrapper.around(value.clone().into()).to_value();
                if !self.accepts(WRITTEN, whole[0], &value) || self.accepts(READ, whole[1], &value) {
                    return None;
                }
            }
            differences.extend(self.pair(our, their, location).map(|pair| Difference::inside(pair, wrapper)));
        }
        // A member that moves from one part to another is neither added nor lost.
        let names = |view, part: &Shape| HashSet::from_iter(member_names(&self.folded(view, part)));
        let read_names: Vec<_> = theirs.iter().map(|part| names(READ, part)).collect();
        let has_moved = |(part, stay): (&Shape, &HashSet<String>)| {
            names(WRITTEN, part)
                .difference(stay)
                .any(|name| read_names.iter().any(|names| names.contains(name)))
        };
        (!ours.iter().zip(&read_names).any(has_moved)).then_some(differences)
    }
}

fn type_name(shape: &Shape) -> Option<&TypeName> {
    if let Shape::Ref(name) = shape { Some(name) } else { None }
}

/// Variants such as `{a, b?}` and `{a?, b}` differ in nothing else.
fn requires_the_same(a: &Shape, b: &Shape) -> bool {
    fn required(object: &Object) -> HashSet<&String> {
        object.members.iter().filter(|member| member.required).map(|member| &member.name).collect()
    }
    matches!((a, b), (Shape::Object(a), Shape::Object(b)) if required(a) == required(b))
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

/// The variants of `read` at every level, except those that the writer's tag or key rules out.
fn candidates<'s>(
    contract: &'s Contract,
    read: &'s Shape,
    written: &Shape,
    within: Option<(&Union, &Variant)>,
) -> Vec<&'s Shape> {
    let key =
        written.key().filter(|_| within.is_some_and(|(union, _)| union.non_null_variants().nth(2).is_some()));
    let mut found = Vec::new();
    let mut pending = vec![read];
    while let Some(shape) = pending.pop().filter(|_| found.len() < MOST_CANDIDATES) {
        match contract.resolve(shape) {
            Shape::Union(union) if shape != written => {
                let own = within.filter(|(own, _)| own.tag.is_some() && own.tag == union.tag);
                let is_possible = |variant: &&Variant| own.is_none_or(|(_, own)| go_together(own, variant));
                let has_key = |variant: &&Variant| {
                    key.zip(contract.resolve(&variant.shape).key()).is_none_or(|(a, b)| a.name == b.name)
                };
                let possible = union.variants.iter().rev().filter(is_possible).filter(has_key);
                pending.extend(possible.map(|variant| &variant.shape));
            }
            _ => found.push(shape),
        }
    }
    found
}

/// Whether two variants correspond: they share a tag, both are catch-alls, or one gained or lost its tag.
fn go_together(a: &Variant, b: &Variant) -> bool {
    let is_titled =
        |a: &Variant, b: &Variant| a.tags.is_empty() && a.title.as_ref().is_some_and(|t| b.tags.contains(t));
    (a.tags.is_empty() && b.tags.is_empty())
        || a.tags.iter().any(|tag| b.tags.contains(tag))
        || is_titled(a, b)
        || is_titled(b, a)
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

/// What a person calls a variant that is an object: its tag, its only member, its title or its type.
fn label(union: &Union, variant: &Variant, folded: &Shape) -> Option<String> {
    let is_only_variant = union.non_null_variants().count() == 1 && union.tag.is_none();
    if is_only_variant || !matches!(folded, Shape::Object(_) | Shape::Union(_)) {
        return None;
    }
    let type_name = type_name(&variant.shape).map(|name| &name.name);
    let name = variant.tags.first().or(folded.key().map(|key| &key.name)).or(variant.title.as_ref());
    // A flattened, externally tagged variant allows other members, so it has no key.
    name.or(type_name).or(folded.only_member().map(|member| &member.name)).cloned()
}

//! Which variant of the reader's shape goes with which of the writer's.

use foldhash::HashSet;

use super::{Blame, Cause, Difference, Location, READ, WRITTEN};
use crate::contract::{Contract, Member, Shape, Union, Variant};
use crate::finding::Version;
use crate::judge::breaking::rules;
use crate::values::search::SearchResult;

const MOST_CANDIDATES: usize = 4096;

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
            let kept: HashSet<_> = union.variants.iter().filter_map(|v| v.shape.type_name()).collect();
            candidates.retain(|shape| {
                *shape == written || shape.type_name().is_none_or(|name| !kept.contains(name))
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
        let is_split = within.is_none_or(|(union, _)| union.non_null_variants().nth(1).is_none())
            && candidates.iter().filter(|shape| ***shape != Shape::Null).nth(1).is_some();
        match (counterpart, difference, label) {
            // Another variant may take what the counterpart refuses.
            (Some(counterpart), SearchResult::Found(_), _)
                if self
                    .difference(written, counterpart)
                    .witness()
                    .is_none_or(|witness| self.accepts(READ, read, &*witness)) =>
            {
                self.whole(written, read, location).into_iter().collect()
            }
            (Some(counterpart), SearchResult::Found(_), None) if is_split && counterpart != written => {
                self.same(written, counterpart, &location.in_closest_variant())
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
}

pub(super) fn member_names(shape: &Shape) -> Vec<String> {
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

/// What a person calls a variant that is an object: its tag, its only member, its title or its type.
fn label(union: &Union, variant: &Variant, folded: &Shape) -> Option<String> {
    let is_only_variant = union.non_null_variants().count() == 1 && union.tag.is_none();
    if is_only_variant || !matches!(folded, Shape::Object(_) | Shape::Union(_)) {
        return None;
    }
    let type_name = variant.shape.type_name().map(|name| &name.name);
    let name = variant.tags.first().or(folded.key().map(|key| &key.name)).or(variant.title.as_ref());
    // A flattened, externally tagged variant allows other members, so it has no key.
    name.or(type_name).or(folded.only_member().map(|member| &member.name)).cloned()
}

//! The differences between two objects, or two arrays.

use std::borrow::Cow;
use std::ops::Deref;
use std::rc::Rc;

use foldhash::HashMap;

use super::{Blame, Cause, Difference, Location, READ, READ_BACK, WRITTEN, Wrapper};
use crate::contract::{Array, Contract, Member, Object, Shape, Variant};
use crate::finding::Version;
use crate::judge::breaking::nested::Nested;
use crate::judge::breaking::rules::{self, Rule};
use crate::values::search::Witness;

/// Confirming a cause goes through the members of its object. This many cost one unit of effort.
const MEMBERS_PER_EFFORT: usize = 256;

/// The number of members from which an example costs more effort for each.
const LARGE_EXAMPLE: usize = 4096;

/// An object whose members are found by name in constant time.
pub struct Indexed<'o> {
    object: &'o Object,
    by_name: HashMap<&'o str, &'o Member>,
}

impl<'o> Indexed<'o> {
    pub fn new(object: &'o Object) -> Self {
        Self { object, by_name: object.members.iter().map(|member| (member.name.as_str(), member)).collect() }
    }

    pub fn member(&self, name: &str) -> Option<&'o Member> {
        self.by_name.get(name).copied()
    }

    /// The shape that a member called `name` must have, if the object gives it any.
    fn shape_for(&self, name: &str) -> Option<Cow<'o, Shape>> {
        let named = self.member(name).map(|member| &member.shape);
        let shapes = named.into_iter().chain(self.object.unnamed_shapes(name, named.is_some()));
        shapes.map(Cow::Borrowed).reduce(|a, b| Cow::Owned(a.into_owned().and(b.into_owned())))
    }
}

impl Deref for Indexed<'_> {
    type Target = Object;

    fn deref(&self) -> &Object {
        self.object
    }
}

impl Blame<'_> {
    pub(super) fn objects(
        &mut self,
        written: &Object,
        read: &Object,
        location: &Location,
    ) -> Vec<Difference> {
        let (written, read) = (&Indexed::new(written), &Indexed::new(read));
        let Some(base) = self.base_object(written, read) else { return Vec::new() };
        // A cause in here may get its own copy of the base as an example. Few of the largest ones fit in memory.
        let size = base.len() * (1 + base.len() / LARGE_EXAMPLE)
            + written.members.len().max(read.members.len()) / MEMBERS_PER_EFFORT;
        let mut differences = Vec::new();
        let cause = |(rule, change): (&'static Rule, &str), name: &str| Cause {
            rule,
            location: location.member(name),
            change: change.to_owned(),
        };
        // A reader that denies a member's new name does not lose its value silently.
        let is_name_denied =
            read.rest == Some(Shape::Never) && written.members.iter().any(|m| read.member(&m.name).is_none());
        for wanted in &read.members {
            let sent = written.member(&wanted.name).filter(|member| member.shape != Shape::Never);
            let change = match sent {
                Some(sent) if sent.required || !wanted.required => continue,
                Some(_) => self.by_writer(
                    (rules::MEMBER_MADE_OPTIONAL, "was made optional"),
                    (rules::MEMBER_MADE_REQUIRED, "was made required"),
                ),
                None if wanted.required => self.by_writer(
                    (rules::REQUIRED_MEMBER_REMOVED, "was required, and is no longer written"),
                    (rules::REQUIRED_MEMBER_ADDED, "was added as required"),
                ),
                None if wanted.shape == Shape::Null => continue,
                None if self.is_only_read_now(location, &wanted.name) && !is_name_denied => {
                    (rules::MEMBER_NOT_WRITTEN, "is no longer written")
                }
                None => continue,
            };
            if self.is_out_of_budget() {
                self.skipped_pairs += 1;
                break;
            }
            self.spend_effort(size);
            let without = Witness::object(base.iter().filter(|(name, _)| *name != wanted.name).cloned());
            differences
                .push(Difference::Here(Rc::new(cause(change, &wanted.name)), Some(Nested::Plain(without))));
        }

        let base = Witness::object(base);
        let entry = self.entry_name(written, read);
        let named =
            written.members.iter().chain(read.members.iter().filter(|m| written.member(&m.name).is_none()));
        let names = named
            .map(|member| (&*member.name, &*member.name))
            .chain(entry.as_deref().map(|name| (name, "*")));
        for (name, step) in names {
            let Some(sent) = written.shape_for(name).filter(|shape| **shape != Shape::Never) else {
                continue;
            };
            let (sent, wrapper) = (&*sent, || Wrapper::member(&base, name));
            let in_base = |cause, value: Option<Rc<Witness>>| {
                Difference::Here(Rc::new(cause), value.map(|value| wrapper().around(Nested::Plain(value))))
            };
            let change = match read.shape_for(name).as_deref() {
                Some(Shape::Never) if step == "*" && !read.patterns.is_empty() => self.about_keys(),
                Some(Shape::Never) => {
                    (rules::UNKNOWN_MEMBER_DENIED, self.by_writer("was added", "is now denied"))
                }
                Some(wanted) if *sent == Shape::Any && step != "*" && written.member(name).is_none() => {
                    let change = self.by_writer(
                        "is no longer declared, so it can now hold anything",
                        "was added to an object that could hold anything under that name",
                    );
                    let value = self.difference(sent, wanted).witness();
                    if value.is_some() && read.member(name).is_some_and(|member| !member.required) {
                        differences.push(in_base(cause((rules::TYPE_CHANGED, change), name), value));
                    }
                    continue;
                }
                Some(wanted) if self.search.node(WRITTEN, sent) == self.search.node(READ, wanted) => continue,
                Some(wanted) => {
                    if let Some(pair) = self.pair(sent, wanted, &location.member(step)) {
                        self.spend_effort(size);
                        differences.push(Difference::inside(pair, wrapper()));
                    }
                    continue;
                }
                None if *sent == Shape::Null || self.was_ignored_before(location, name) => continue,
                None if step == "*" && !self.loses_entries(sent) => continue,
                None if step == "*" => {
                    (rules::MEMBER_REMOVED, "stood for all other members, which are no longer kept")
                }
                None => {
                    self.by_writer((rules::MEMBER_ADDED, "was added"), (rules::MEMBER_REMOVED, "was removed"))
                }
            };
            if self.is_out_of_budget() {
                self.skipped_pairs += 1;
                break;
            }
            self.spend_effort(size);
            differences.push(in_base(cause(change, step), self.benign_value(sent, &Shape::Null.negated())));
        }

        let (keys, min_members, max_members) = (read.keys.clone(), read.min_members, read.max_members);
        let rest = Object { keys, min_members, max_members, ..Object::default() };
        if rest != Object::default() {
            differences.extend(self.whole(&Object::clone(written).into(), &rest.into(), location));
        }
        differences
    }

    /// The members of an object that the writer can send, including each member that the reader requires and the writer has.
    fn base_object(&mut self, written: &Indexed, read: &Indexed) -> Option<Vec<(String, Rc<Witness>)>> {
        let mut base = Vec::new();
        for member in &written.members {
            let wanted = read.member(&member.name);
            if member.required || wanted.is_some_and(|wanted| wanted.required) {
                match self.benign_value(&member.shape, wanted.map_or(&Shape::Any, |wanted| &wanted.shape)) {
                    Some(value) => base.push((member.name.clone(), value)),
                    None if member.required => return None,
                    None => {}
                }
            }
        }
        Some(base)
    }

    /// The name of a map entry that the writer can send and neither side lists.
    fn entry_name(&mut self, written: &Indexed, read: &Indexed) -> Option<String> {
        if written.patterns.is_empty() && written.rest.as_ref().is_none_or(|rest| *rest == Shape::Never) {
            return None;
        }
        let listed =
            written.members.iter().chain(read.members.iter().filter(|m| written.member(&m.name).is_none()));
        let members = listed.map(|member| Member::new(&member.name, Shape::Never, false)).collect();
        let entries = Object { members, min_members: 1, max_members: None, ..Object::clone(written) };
        self.benign_value(&entries.into(), &Shape::Any)?.names().first().cloned()
    }

    /// Whether it is a loss if the reader ignores map entries of this shape.
    fn loses_entries(&self, entry: &Shape) -> bool {
        let is_map = self.views[WRITTEN].conventions.open_objects_are_maps || *entry != Shape::Any;
        self.writer == Version::Old && is_map
    }

    /// Whether the old version wrote this member, and the new one only reads it.
    fn is_only_read_now(&self, location: &Location, name: &str) -> bool {
        self.writer == Version::New
            && self.has_two_forms()
            && mentions(self.written_back, location, name)
            && mentions(self.views[READ_BACK], location, name)
            && !mentions(self.views[WRITTEN], location, name)
    }

    /// Whether both versions write this member, so that its not being read is no change.
    fn was_ignored_before(&self, location: &Location, name: &str) -> bool {
        self.has_two_forms()
            && mentions(self.written_back, location, name)
            && !mentions(self.views[READ_BACK], location, name)
            && mentions(self.views[WRITTEN], location, name)
    }

    pub(super) fn arrays(&mut self, written: &Array, read: &Array, location: &Location) -> Vec<Difference> {
        let mut differences = Vec::new();
        let positions = written.prefix.len().max(read.prefix.len());
        for index in 0..=positions {
            let long_enough = Array { min_items: written.min_items.max(index as u64 + 1), ..written.clone() };
            let Some(base) = self.benign_value(&long_enough.into(), &read.clone().into()) else { break };
            if *read.item(index) != Shape::Never {
                let location =
                    location.member(&if index < positions { index.to_string() } else { "*".to_owned() });
                let pair = self.pair(written.item(index), read.item(index), &location);
                differences.extend(pair.map(|pair| Difference::inside(pair, Wrapper::item(base, index))));
            }
        }
        let closed_at =
            (0..=positions).find(|index| *read.item(*index) == Shape::Never).map(|index| index as u64);
        let max_items = read.max_items.into_iter().chain(closed_at).min();
        let rest = Array { min_items: read.min_items, max_items, unique: read.unique, ..Array::default() };
        if rest != Array::default() {
            differences.extend(self.whole(&written.clone().into(), &rest.into(), location));
        }
        differences
    }
}

/// Whether the type at `location` has a member of this name, not counting the variants that `location` is not in.
fn mentions(contract: &Contract, location: &Location, name: &str) -> bool {
    let Some(definition) = location.type_name.as_ref().and_then(|type_name| contract.types.get(type_name))
    else {
        return false;
    };
    let count = |shape: &Shape| {
        let mut count = 0;
        shape.walk(&mut |shape| {
            count += usize::from(matches!(shape, Shape::Object(o) if o.member(name).is_some()))
        });
        count
    };
    let is_ours = |variant: &&Variant| variant.tags.iter().any(|tag| Some(&**tag) == location.variant_name());
    let mut elsewhere = 0;
    definition.shape.walk(&mut |shape| match shape {
        Shape::Union(union) if union.variants.iter().any(|variant| is_ours(&variant)) => {
            elsewhere +=
                union.variants.iter().filter(|v| !is_ours(v)).map(|v| count(&v.shape)).sum::<usize>();
        }
        _ => {}
    });
    count(&definition.shape) > elsewhere
}

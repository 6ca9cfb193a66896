//! A hash of the change behind a finding whose message does not say all of it, for the file of accepted breaks.
//!
//! Users commit these hashes, so they must not change. Shapes are hashed as the contract file writes them, without
//! docs and in a fixed order. What is the same in both versions is left out, so an unrelated edit changes nothing.

mod in_form;

use std::collections::{BTreeMap, BTreeSet};

use siphasher::sip::SipHasher24;

use self::in_form::InForm;
use super::rules;
use crate::contract::{Array, Channel, Contract, Form, Member, Object, Shape, TypeName, with_users};
use crate::finding::{Finding, Part, Version};

/// The hash, unless the finding's rule, location and message already say exactly what changed.
pub fn fingerprint(finding: &Finding, old: &Contract, new: &Contract) -> Option<String> {
    let is_of = |rules: &[&rules::Rule]| rules.iter().any(|rule| rule.id == finding.rule);
    let lists_values = is_of(&[rules::ENUM_VALUE_ADDED, rules::ENUM_VALUE_REMOVED]);
    let is_decided = lists_values
        || is_of(&[rules::TYPE_CHANGED, rules::CONSTRAINT_LOOSENED, rules::CONSTRAINT_TIGHTENED]);
    if !is_decided && !is_of(&[rules::UNDECIDED, rules::VARIANT_LOST]) {
        return None;
    }
    let is_writer_new = finding.writer == Some(Version::New);
    let (writer, reader) = if is_writer_new { (new, old) } else { (old, new) };
    let versions =
        Versions { writer: InForm(writer, Form::Written), reader: InForm(reader, Form::Read), is_writer_new };
    let messages = versions.messages(finding);
    // What is not decided can hide a break anywhere in the same message, since no example of that can be confirmed.
    let local = is_decided.then(|| versions.change_at_location(finding, &messages, lists_values)).flatten();
    let change = local.unwrap_or_else(|| versions.changes_in(&messages));
    let text = Vec::from_iter(change).join("\n");
    Some(format!("{:016x}", SipHasher24::new().hash(text.as_bytes())))
}

/// What one version writes, and what the other reads.
struct Versions<'c> {
    writer: InForm<'c>,
    reader: InForm<'c>,
    is_writer_new: bool,
}

/// What is written and what is read of one message or stored type.
type Message = (Shape, Shape);

impl<'c> Versions<'c> {
    /// The alternatives that only one version has at the finding's location. `None` if that does not explain the finding.
    fn change_at_location(
        &self,
        finding: &Finding,
        messages: &'c [Message],
        lists_values: bool,
    ) -> Option<BTreeSet<String>> {
        let ((written, read), path) = (self.starts_of_path(finding, messages), finding.path.as_deref()?);
        let (written, read) = (self.writer.shapes_at(written, path)?, self.reader.shapes_at(read, path)?);
        if lists_values {
            let refused = &listed_values(&written) - &listed_values(&read);
            return Some(refused).filter(|refused| !refused.is_empty());
        }
        // A change inside an object or array gets its own finding, if it is clear which two belong together.
        let is_clear = [&written, &read].into_iter().all(|shapes| {
            !shapes.contains(&&Shape::Any)
                && shapes.iter().filter(|shape| ***shape != Shape::Null).count() <= 1
        });
        let described = |version: InForm, shapes: &[&Shape]| {
            let each = shapes.iter().filter(|shape| !matches!(shape, Shape::Enum(_)));
            let each = each.map(|shape| version.described(shape, is_clear));
            each.chain(listed_values(shapes)).collect::<BTreeSet<_>>()
        };
        let (written, read) = (described(self.writer, &written), described(self.reader, &read));
        let only_read = read.difference(&written).map(|shape| format!("reads {shape}"));
        let change = written.difference(&read).map(|shape| format!("writes {shape}")).chain(only_read);
        (written != read).then(|| change.collect())
    }

    /// Both versions of the finding's type, or of its frames if it has none.
    fn starts_of_path(&self, finding: &Finding, messages: &'c [Message]) -> (Vec<&'c Shape>, Vec<&'c Shape>) {
        let Some(name) = &finding.type_name else {
            return messages.iter().map(|(written, read)| (written, read)).unzip();
        };
        if let Some((ours, theirs)) = self.writer.0.type_named(name).zip(self.reader.0.type_named(name)) {
            return (vec![self.writer.open(ours)], vec![self.reader.open(theirs)]);
        }
        // Only one version has that name, so the other has whatever stands in its place.
        let is_named = |shape: &Shape| matches!(shape, Shape::Ref(own) if own.to_string() == *name);
        let mut starts = (Vec::new(), Vec::new());
        self.walk(messages, |_, written, read, _| {
            starts.extend((is_named(written) || is_named(read)).then_some((written, read)))
        });
        starts
    }

    /// Every difference in `messages`, except a new optional member of a struct.
    fn changes_in(&self, messages: &'c [Message]) -> BTreeSet<String> {
        let mut changes = BTreeSet::new();
        self.walk(messages, |place, written, read, is_entered| {
            let (ours, theirs) =
                (self.writer.described(written, is_entered), self.reader.described(read, is_entered));
            changes.extend((ours != theirs).then(|| format!("{place}: writes {ours}, reads {theirs}")));
        });
        changes
    }

    /// Visits both versions side by side. Tells `visit` where each pair is, and whether its inner pairs will follow.
    fn walk(&self, messages: &'c [Message], mut visit: impl FnMut(&str, &'c Shape, &'c Shape, bool)) {
        let mut pending =
            Vec::from_iter(messages.iter().map(|(written, read)| (String::new(), written, read)));
        let mut seen = BTreeSet::new();
        while let Some((place, written, read)) = pending.pop() {
            if let (Shape::Ref(ours), Shape::Ref(theirs)) = (written, read) {
                visit(&place, written, read, true);
                if seen.insert((ours, theirs)) {
                    pending.push((ours.to_string(), self.writer.open(ours), self.reader.open(theirs)));
                }
                continue;
            }
            let inner = inner_pairs(written, read, self.is_writer_new);
            visit(&place, written, read, inner.is_some());
            pending.extend(
                inner
                    .into_iter()
                    .flatten()
                    .map(|(step, written, read)| (format!("{place}/{step}"), written, read)),
            );
        }
    }

    /// The messages and stored types that the finding is about.
    fn messages(&self, finding: &Finding) -> Vec<Message> {
        let (writer, reader) = (self.writer.0, self.reader.0);
        let mut pairs = Vec::new();
        for affected in finding.affects.iter().flatten() {
            for channel in [true, false].map(|is_request| Channel::new(affected.sender, is_request)) {
                let payload = |contract: &Contract| {
                    let method = contract.method(channel, &affected.method)?;
                    Some(match affected.part {
                        Part::Result => method.result.clone().unwrap_or(Shape::Never),
                        Part::Error => {
                            Shape::any_of(method.errors.iter().filter_map(|error| error.data.clone()))
                        }
                        Part::Item => method.subscription.as_ref()?.item.clone(),
                        _ => contract.frame(method),
                    })
                };
                pairs.extend(payload(writer).zip(payload(reader)));
            }
        }
        let reference = |name: &TypeName| Shape::Ref(name.clone());
        if let Some((ours, theirs)) = writer.root.as_ref().zip(reader.root.as_ref()) {
            return vec![(reference(ours), reference(theirs))];
        }
        let named = |contract| Contract::type_named(contract, finding.type_name.as_deref()?);
        let [ours, theirs] = [writer, reader].map(|contract| users_of(contract, named(contract)));
        let stored = |contract: &Contract, name| {
            if contract.types.contains_key(name) { reference(name) } else { Shape::Never }
        };
        for name in ours.union(&theirs) {
            let is_own = Some(*name) == named(writer) && Some(*name) == named(reader);
            if is_own || writer.standalone.contains(name) || reader.standalone.contains(name) {
                pairs.push((stored(writer, name), stored(reader, name)));
            }
        }
        pairs
    }
}

/// The shapes inside two shapes that go together, if the two are built alike.
fn inner_pairs<'s>(
    written: &'s Shape,
    read: &'s Shape,
    is_writer_new: bool,
) -> Option<Vec<(String, &'s Shape, &'s Shape)>> {
    let numbered = |ours: Vec<&'s Shape>, theirs: Vec<&'s Shape>| {
        let is_alike = ours.len() == theirs.len();
        let pairs = ours.into_iter().zip(theirs).zip(0..);
        is_alike.then(|| pairs.map(|((ours, theirs), index)| (index.to_string(), ours, theirs)).collect())
    };
    match (written, read) {
        (Shape::Object(ours), Shape::Object(theirs)) => {
            let (old, new) = if is_writer_new { (theirs, ours) } else { (ours, theirs) };
            let by_name =
                |object: &'s Object| BTreeMap::from_iter(object.members.iter().map(|m| (&m.name, m)));
            let (ours, theirs, old_members) = (by_name(ours), by_name(theirs), by_name(old));
            let is_ignored = |member: &&Member| {
                !member.required
                    && old.rest.is_none()
                    && old.is_struct()
                    && !old_members.contains_key(&member.name)
            };
            let members =
                old.members.iter().chain(new.members.iter().filter(|m| !old_members.contains_key(&m.name)));
            let mut pairs = Vec::new();
            for Member { name, .. } in members.filter(|member| !is_ignored(member)) {
                let (ours, theirs) = (ours.get(name), theirs.get(name));
                let presence = |member: Option<&&Member>| {
                    member.map_or("absent", |m| if m.required { "required" } else { "optional" })
                };
                let shape =
                    |member: Option<&&'s Member>| member.map_or(&Shape::Never, |member| &member.shape);
                pairs.push((name.clone(), shape(ours), shape(theirs)));
                if presence(ours) != presence(theirs) {
                    // Any two shapes that differ put this step among the changes.
                    pairs.push((
                        format!("{name} ({}, {})", presence(ours), presence(theirs)),
                        &Shape::Any,
                        &Shape::Never,
                    ));
                }
            }
            Some(pairs)
        }
        (Shape::Array(ours), Shape::Array(theirs)) => {
            let items = |array: &'s Array| array.prefix.iter().chain([&array.items]).collect();
            numbered(items(ours), items(theirs))
        }
        (Shape::Union(ours), Shape::Union(theirs)) if !ours.exclusive && !theirs.exclusive => {
            let [ours, theirs] =
                [ours, theirs].map(|union| union.variants.iter().map(|v| &v.shape).collect());
            numbered(ours, theirs)
        }
        (Shape::All(ours), Shape::All(theirs)) => numbered(ours.iter().collect(), theirs.iter().collect()),
        _ => None,
    }
}

fn listed_values(shapes: &[&Shape]) -> BTreeSet<String> {
    let choices =
        shapes.iter().filter_map(|shape| if let Shape::Enum(choices) = shape { Some(choices) } else { None });
    choices.flatten().map(|choice| choice.value.to_string()).collect()
}

/// A type and every type that reaches it.
fn users_of<'c>(contract: &'c Contract, name: Option<&'c TypeName>) -> BTreeSet<&'c TypeName> {
    let Some(name) = name else { return BTreeSet::new() };
    let shapes = contract
        .types
        .iter()
        .flat_map(|(user, definition)| definition.shapes().map(move |shape| (user, shape)));
    let mut users = with_users(shapes, |shape| shape.references().contains(name));
    users.insert(name);
    users
}

//! Probes for the names of an enum's variants: their aliases, and the one that takes every other name.

use std::collections::BTreeMap;

use serde_json::Value;

use super::aliases::renamed;
use super::explore::InUnion;
use super::facts::{alias_docs, first_object};
use super::prober::{Prober, Refusal, Site, UNKNOWN_NAME};
use crate::contract::{About, Choice, Member, Object, Shape, Text, Union, Variant};

impl<'a> Prober<'a> {
    /// Tries each listed value, an unknown name and possible aliases. `tag` names the field if this enum is the value of
    /// a variant's tag.
    pub fn probe_names(
        &mut self,
        shape: &'a Shape,
        choices: &'a [Choice],
        site: &Site<'a>,
        within: InUnion<'a>,
        tag: Option<&'a str>,
    ) {
        let (mut outputs, mut renames) = (Vec::new(), BTreeMap::new());
        for choice in choices {
            let tried = if choice.value == *site.value() {
                Ok(site.clone())
            } else {
                self.try_valid(site, choice.value.clone())
            };
            match (tried, choice.value.as_str()) {
                (Ok(tried), Some(name)) => {
                    let written = tried.written().and_then(Value::as_str).filter(|written| *written != name);
                    renames.extend(written.map(|written| (name.to_owned(), written.to_owned())));
                    outputs.push((name, written_or_error(&tried)));
                }
                (Err(refusal), _) => {
                    self.skip_refused(site, &format!("the value {}", choice.value), &refusal)
                }
                _ => {}
            }
        }
        if outputs.is_empty() {
            return;
        }
        let read_as = |tried: &Result<Site, Refusal>| {
            let output = written_or_error(tried.as_ref().ok()?);
            outputs
                .iter()
                .find(|(_, known)| output.is_some() && *known == output)
                .map(|(name, _)| name.to_string())
        };
        let unknown = self.probe(site, UNKNOWN_NAME.into());
        let (other, known) = (read_as(&unknown), self.names_in(within, tag));
        let mut aliases = Vec::new();
        for alias in self.proposed_names(&unknown) {
            if !known.contains(&alias.as_str()) && choices.iter().all(|choice| choice.value != alias) {
                let name = read_as(&self.probe(site, alias.as_str().into()))
                    .filter(|name| Some(name) != other.as_ref());
                aliases.extend(name.map(|name| (alias, name)));
            }
        }
        let is_tag = tag.is_some() && within.is_some();
        let other = other.map(|name| renames.get(&name).cloned().unwrap_or(name));
        self.facts.edit(shape, move |shape| {
            let Shape::Enum(choices) = shape else { return };
            for choice in choices.iter_mut() {
                choice.about.written_as = choice.value.as_str().and_then(|name| renames.get(name)).cloned();
            }
            for (alias, name) in aliases {
                let about =
                    choices.iter().find(|choice| choice.value == name).map(|choice| choice.about.clone());
                let docs = alias_docs(&name).filter(|_| !is_tag);
                let written_as = Some(renames.get(&name).cloned().unwrap_or(name));
                let about = About { docs, written_as, ..about.unwrap_or_default() };
                choices.push(Choice { value: alias.into(), about });
            }
        });
        match (other, within, tag) {
            (None, ..) => {}
            (Some(other), Some((union, index)), _) => {
                let tag = tag.map(str::to_owned);
                self.facts
                    .edit_union(union, move |union| add_catch_all(union, index, tag.as_deref(), &other));
            }
            (Some(other), None, _) => self.facts.edit(shape, move |shape| {
                *shape =
                    Shape::any_of([std::mem::take(shape).into(), catch_all(Text::default().into(), &other)]);
            }),
        }
    }

    /// The names that serde offered for an unknown one, or else those that the source proposes.
    fn proposed_names(&self, unknown: &Result<Site<'a>, Refusal>) -> Vec<String> {
        let offered = unknown.as_ref().err().and_then(Refusal::expected_names);
        offered.unwrap_or_else(|| self.proposals().aliases.iter().cloned().collect())
    }

    fn names_in(&self, within: InUnion<'a>, tag: Option<&str>) -> Vec<&'a str> {
        let Some((Shape::Union(union), _)) = within else { return Vec::new() };
        union.variants.iter().flat_map(|variant| names_of(&variant.shape, tag)).collect()
    }

    /// The aliases of an externally tagged variant with content, also where it is flattened among other members.
    pub fn probe_variant_keys(
        &mut self,
        object: &'a Object,
        site: &Site<'a>,
        within: InUnion<'a>,
        member_aliases: &[String],
    ) {
        let Some((shape @ Shape::Union(union), index)) = within else { return };
        let is_in_all = |name: &str| {
            union.variants.iter().all(|v| matches!(&v.shape, Shape::Object(o) if o.member(name).is_some()))
        };
        let is_key = variant_key(&union.variants[index].shape).is_some();
        let may_be_key = |member: &&Member| member.required && (is_key || !is_in_all(&member.name));
        if !is_key && (!union.variants[index].tags.is_empty() || self.proposals().aliases.is_empty()) {
            return;
        }
        let known = self.names_in(within, None);
        for member in object.members.iter().filter(may_be_key) {
            let unknown = self.probe(site, renamed(site, &member.name, UNKNOWN_NAME));
            let mut proposed = self.proposed_names(&unknown);
            proposed.retain(|name| {
                !known.contains(&name.as_str())
                    && !member_aliases.contains(name)
                    && object.member(name).is_none()
            });
            let (name, value) = (&member.name, &site.value()[&member.name]);
            let under_all = site.edited(|members| {
                members.shift_remove(name);
                members.extend(proposed.iter().map(|alias| (alias.clone(), value.clone())));
            });
            if !is_key && unknown.is_err() && self.probe(site, under_all).err() == unknown.err() {
                continue;
            }
            for alias in proposed {
                let keys = |site: &Site| {
                    site.written()
                        .and_then(Value::as_object)
                        .map(|members| Vec::from_iter(members.keys().cloned()))
                };
                let tried = self.probe(site, renamed(site, name, &alias));
                if tried.is_ok_and(|tried| match keys(site) {
                    Some(own) => own.contains(name) && Some(own) == keys(&tried),
                    None => site.output.is_err() && tried.output == site.output,
                }) {
                    let name = name.clone();
                    self.facts.edit_union(shape, move |union| {
                        union.variants.push(with_key(&union.variants[index], &name, alias))
                    });
                }
            }
        }
    }

    /// Beside an adjacent tag, a unit variant takes `null` for content and nothing else.
    pub fn probe_unit_content(
        &mut self,
        shape: &'a Shape,
        object: &'a Object,
        site: &Site<'a>,
        within: InUnion<'a>,
    ) {
        let (Some((Shape::Union(Union { tag: Some(tag), variants, .. }), _)), [only]) =
            (within, &object.members[..])
        else {
            return;
        };
        let mut others = variants.iter().filter_map(|variant| match &variant.shape {
            Shape::Object(other) if other.members.len() == 2 => {
                other.members.iter().find(|member| member.name != *tag)
            }
            _ => None,
        });
        let proposed =
            others.next().map_or_else(|| Vec::from_iter(&self.proposals().contents), |own| vec![&own.name]);
        for content in proposed.into_iter().filter(|content| only.name == *tag && *content != tag) {
            let with = |value: Value| site.with_member(content, value);
            let (with_null, with_other) =
                (self.probe(site, with(Value::Null)), self.probe(site, with(true.into())));
            if site.is_read_like(&with_null) && !site.is_read_like(&with_other) {
                let content = Member::new(content, Shape::Null, false);
                self.facts.edit_object(shape, |object| object.members.push(content));
            }
        }
    }

    /// serde treats `A(#[serde(skip)] T)` as a unit variant, but schemars gives it content. `value` has that content.
    /// Says whether the variant is such a one.
    pub fn probe_skipped_payload(
        &mut self,
        shape: &'a Shape,
        index: usize,
        site: &Site<'a>,
        value: &Value,
    ) -> bool {
        let Shape::Union(union) = shape else { return false };
        let variant = &union.variants[index];
        let unit =
            match (variant_key(&variant.shape), union.tag.as_deref().filter(|_| !variant.tags.is_empty())) {
                (_, Some(tag)) => Value::from_iter([(tag, value[tag].clone())]),
                (Some(key), _) => key.name.as_str().into(),
                _ => Value::Null,
            };
        if site.may_fall_back || self.allows(shape, &unit) {
            return false;
        }
        // Beside an adjacent tag, serde writes no content but wants to read `null`.
        let mut with_null = value.clone();
        with_null
            .as_object_mut()
            .into_iter()
            .flatten()
            .filter(|(name, _)| unit.get(name).is_none())
            .for_each(|(_, content)| *content = Value::Null);
        let inputs = [unit.clone()]
            .into_iter()
            .chain(Some(with_null).filter(|input| unit.is_object() && !self.allows(shape, input)));
        let mut tried =
            inputs.collect::<Vec<_>>().into_iter().filter_map(|input| self.probe(site, input).ok());
        let Some(tried) = tried.find(|tried| tried.written() == Some(&unit)) else { return false };
        // Of untagged variants, it is the one whose content is not read.
        if unit.is_null()
            && self
                .enter(site, &variant.shape, value.clone())
                .is_ok_and(|read| self.allows(&variant.shape, read.value()))
        {
            return false;
        }
        let [read, written] = [tried.value(), &unit].map(exactly);
        let with_content = Site { output: Ok(tried.message_with(value.clone()).into()), ..tried };
        for shape in self.written_shapes(&with_content) {
            let written = written.clone();
            self.facts.edit(shape, |shape| *shape = written);
        }
        self.facts.edit(&variant.shape, |shape| *shape = read);
        true
    }
}

fn exactly(value: &Value) -> Shape {
    match value {
        Value::Object(members) => {
            Shape::object(members.iter().map(|(name, value)| Member::new(name, exactly(value), true)))
        }
        Value::Null => Shape::Null,
        name => Shape::constant(name.clone()),
    }
}

/// What the type wrote at the site or, for a variant that it cannot write, its error, which names the variant.
fn written_or_error(site: &Site) -> Option<Value> {
    site.output.as_ref().map_or_else(|error| Some(error.as_str().into()), |_| site.written().cloned())
}

/// The one member of an externally tagged variant. A closed struct with only an internal tag looks much the same.
pub fn variant_key(shape: &Shape) -> Option<&Member> {
    shape.key().filter(|key| !matches!(&key.shape, Shape::Enum(choices) if choices.len() == 1))
}

/// The names that select a variant: the values of its member `tag` or, with no tag, its listed strings or its key.
fn names_of<'s>(variant: &'s Shape, tag: Option<&str>) -> Vec<&'s str> {
    match (variant, tag) {
        (Shape::All(parts), _) => parts.first().map_or(Vec::new(), |first| names_of(first, tag)),
        (Shape::Object(object), Some(tag)) => {
            object.member(tag).map_or(Vec::new(), |tag| names_of(&tag.shape, None))
        }
        (Shape::Enum(choices), None) => choices.iter().filter_map(|choice| choice.value.as_str()).collect(),
        _ => Vec::from_iter(variant.key().map(|key| key.name.as_str())),
    }
}

fn with_key(variant: &Variant, name: &str, alias: String) -> Variant {
    let mut copy =
        Variant { about: About { docs: alias_docs(name), ..variant.about.clone() }, ..variant.clone() };
    if let Some(member) =
        first_object(&mut copy.shape).and_then(|object| object.members.iter_mut().find(|m| m.name == name))
    {
        member.name = alias;
        member.about.written_as.get_or_insert_with(|| name.to_owned());
    }
    copy
}

/// `#[serde(other)]` reads every name that no variant has. Its own variant is the one at `index`.
fn add_catch_all(union: &mut Union, index: usize, tag: Option<&str>, other: &str) {
    // A plain string is refused only if it names a variant with content. To a reader of the stable outputs, an
    // experimental variant is one more unknown name.
    let with_content =
        union.variants.iter().filter(|v| !matches!(v.shape, Shape::Enum(_)) && !v.about.experimental);
    let known = with_content.flat_map(|variant| names_of(&variant.shape, tag)).map(Shape::constant);
    let unknown = Shape::from(Text::default()).and(Shape::any_of(known.collect::<Vec<_>>()).negated());
    let mut shape = union.variants[index].shape.clone();
    match first_object(&mut shape)
        .and_then(|object| object.members.iter_mut().find(|member| Some(&*member.name) == tag))
    {
        Some(member) => member.shape = unknown,
        None => shape = unknown,
    }
    union.variants.push(catch_all(shape, other));
}

fn catch_all(shape: Shape, other: &str) -> Variant {
    let docs = Some(format!("Any other name is read as `{other}`."));
    let about = About { docs, written_as: Some(other.to_owned()), ..About::default() };
    Variant { title: Some("Other".into()), about, ..shape.into() }
}

//! Visits each part of each type once, inside a message that the real type reads.

use std::rc::Rc;

use foldhash::HashSet;
use serde_json::{Map, Value};

use super::prober::{Prober, Refusal, Site};
use crate::contract::{Array, Form, Number, Shape, Text, Union};
use crate::read::rust::normalize::cannot_write_variant;
use crate::read::rust::payload_types::{Examples, KnownMembers};
use crate::{Error, Result};

/// A variant: the shape of its union, and its index there.
pub type InUnion<'a> = Option<(&'a Shape, usize)>;

impl<'a> Prober<'a> {
    /// Visits every type that the payloads reach. Gives the `examples` inside whole messages.
    pub fn explore(&mut self, examples: &Examples, members: &'a KnownMembers) -> Result<Vec<(usize, Value)>> {
        self.members = Some(members);
        let mut example_messages = Vec::new();
        // A type that both kinds of payload have is visited where its output can be seen.
        for writes in [true, false] {
            self.explore_payloads(writes, examples, &mut example_messages);
        }
        let roots = self.types.iter().flat_map(|ty| ty.shape.references());
        for name in self.contract.reachable(roots).into_iter().filter(|name| !self.visited.contains(name)) {
            self.untried
                .entry(name.clone())
                .or_insert_with(|| "no message that the types read contains it".into());
        }
        self.failure.take().map_or(Ok(example_messages), Err)
    }

    fn explore_payloads(
        &mut self,
        writes: bool,
        examples: &Examples,
        example_messages: &mut Vec<(usize, Value)>,
    ) {
        for (payload, ty) in self.types.iter().enumerate().filter(|(_, ty)| ty.writes == writes) {
            let (message, owner) = (Rc::new(Value::Null), ty.shape.references().first().copied());
            let site = Site {
                payload,
                output: Ok(message.clone()),
                message,
                pointer: String::new(),
                owner,
                beside: None,
                may_fall_back: false,
            };
            self.visit_new(&ty.shape, &site, None, || "it".into());
        }
        // Breadth first, so that messages stay small.
        while let Some((name, site)) = self.queue.iter_mut().find_map(|queue| queue.pop_front()) {
            if self.visited.insert(name) {
                self.untried.remove(name);
                let (shape, site) =
                    (self.contract.shape_of(name, Form::Read), Site { owner: Some(name), ..site });
                self.visit(shape, &site, None);
                for example in examples.get(&name.to_string()).into_iter().flatten() {
                    if self.allows(shape, example) {
                        example_messages.push((site.payload, site.message_with(example.clone())));
                        _ = self.try_valid(&site, example.clone());
                    }
                }
            }
        }
    }

    /// Makes up a value of `shape`, puts it at the site and visits it. `part` names it, for a note.
    pub fn visit_new(
        &mut self,
        shape: &'a Shape,
        site: &Site<'a>,
        within: InUnion<'a>,
        part: impl Fn() -> String,
    ) {
        match self.sample(shape).map(|value| self.enter(site, shape, value)) {
            Some(Ok(site)) => self.visit(shape, &site, within),
            // Each variant gets a value of its own.
            Some(Err(_)) if matches!(self.contract.resolve(shape), Shape::Union(_)) => {
                self.visit(shape, site, within)
            }
            Some(Err(refusal)) => self.skip_refused(site, &part(), &refusal),
            None if self.contract.resolve(shape) == &Shape::Never => {}
            None => self.skip(site, || format!("no value could be made up for {}", part())),
        }
    }

    pub fn skip_refused(&mut self, site: &Site<'a>, part: &str, refusal: &Refusal) {
        self.skip(site, || format!("it refuses what was made up for {part} ({})", refusal.error));
    }

    /// A small value of `shape`, and not `null` if there is another.
    pub fn sample(&mut self, shape: &Shape) -> Option<Value> {
        let other = shape.non_null().and_then(|shape| self.samples.smallest(&shape));
        let made_up = other.or_else(|| self.samples.smallest(shape));
        made_up.or_else(|| self.known_values.iter().find(|value| self.allows(shape, value)).cloned())
    }

    /// The site has a value that was made for `shape`, though a repair may have changed its JSON type.
    pub fn visit(&mut self, shape: &'a Shape, site: &Site<'a>, within: InUnion<'a>) {
        match (shape, site.value()) {
            (Shape::Ref(name), _) if !self.visited.contains(name) => {
                self.queue[usize::from(site.may_fall_back || site.beside.is_some())]
                    .push_back((name, site.clone()));
            }
            (Shape::Union(union), _) => self.visit_union(shape, union, site),
            (Shape::All(parts), _) => {
                parts.iter().for_each(|part| self.visit(part, &self.site_of_part(part, site), within))
            }
            (Shape::Object(object), Value::Object(_)) => self.visit_object(shape, object, site, within),
            (Shape::Array(array), Value::Array(_)) => self.visit_array(shape, array, site),
            (Shape::String(text), Value::String(_)) if site.written().is_some() => {
                self.watching(site, |this| this.probe_string(shape, text, site));
            }
            (Shape::String(text), Value::String(_)) => self.probe_string(shape, text, site),
            (Shape::Number(number), Value::Number(_)) => self.probe_number(shape, number, site),
            (Shape::Boolean, Value::Bool(truth)) => _ = self.try_valid(site, (!truth).into()),
            (Shape::Enum(choices), value) if self.allows(shape, value) => {
                self.probe_names(shape, choices, site, within, None)
            }
            (
                Shape::Any | Shape::Never | Shape::Null | Shape::Ref(_) | Shape::Not(_) | Shape::Opaque(_),
                _,
            ) => {}
            _ => self.reads_other_type(shape, site),
        }
    }

    /// The type reads no value of its schema, but one of another JSON type.
    fn reads_other_type(&mut self, shape: &'a Shape, site: &Site<'a>) {
        let other: Shape = match site.value() {
            Value::String(_) => Text { syntaxes: self.string_syntaxes(site).read, ..Text::default() }.into(),
            Value::Number(number) => Number { integer: !number.is_f64(), ..Number::default() }.into(),
            Value::Bool(_) => Shape::Boolean,
            Value::Array(_) => Array::default().into(),
            _ => Shape::object([]),
        };
        self.facts.edit(shape, |shape| *shape = other);
    }

    fn site_of_part(&self, part: &'a Shape, site: &Site<'a>) -> Site<'a> {
        let (mut own, mut seen, mut pending) = (HashSet::default(), HashSet::default(), vec![part]);
        while let Some(shape) = pending.pop() {
            match shape {
                Shape::Ref(name) if seen.insert(name) => {
                    pending.push(self.contract.shape_of(name, Form::Read))
                }
                Shape::Union(union) => pending.extend(union.variants.iter().map(|variant| &variant.shape)),
                Shape::All(parts) => pending.extend(parts),
                Shape::Object(object) => own.extend(object.members.iter().map(|member| &member.name)),
                _ => {}
            }
        }
        let others = site.value().as_object().into_iter().flatten().filter(|(name, _)| !own.contains(name));
        Site {
            beside: Some(Map::from_iter(others.map(|(name, value)| (name.clone(), value.clone())))),
            ..site.clone()
        }
    }

    fn visit_union(&mut self, shape: &'a Shape, union: &'a Union, site: &Site<'a>) {
        let is_untagged = |index: &usize| {
            let variant = &union.variants[*index];
            variant.tags.is_empty()
                && variant.shape.key().is_none()
                && !matches!(variant.shape, Shape::Null | Shape::Enum(_))
        };
        let overlaps = union.non_null_variants().count() > 1
            && (0..union.variants.len()).any(|index| is_untagged(&index));
        let outer = site;
        let site = &Site { may_fall_back: site.may_fall_back || overlaps, ..site.clone() };
        for (index, variant) in union.variants.iter().enumerate() {
            let part = || match variant
                .tags
                .first()
                .or(variant.title.as_ref())
                .or(variant.shape.key().map(|key| &key.name))
            {
                Some(name) => format!("the variant `{name}`"),
                None => self.contract.summary(&variant.shape),
            };
            let part = part();
            // serde takes the first variant that fits.
            let earlier = union.variants[..index].iter().map(|other| other.shape.clone().negated());
            let distinct = (overlaps && is_untagged(&index))
                .then(|| Shape::All(earlier.chain([variant.shape.clone()]).collect()));
            let distinct = distinct.map(|distinct| self.samples.smallest(&distinct));
            let is_shadowed = distinct == Some(None);
            let Some(mut value) = distinct.flatten().or_else(|| self.sample(&variant.shape)) else {
                self.skip(site, || format!("no value could be made up for {part}"));
                continue;
            };
            // serde buffers content that comes before its tag, and then reads no integer keys in it.
            if let (Some(tag), Value::Object(members)) = (&union.tag, &mut value)
                && let Some(name) = members.shift_remove(tag)
            {
                members.shift_insert(0, tag.clone(), name);
            }
            if is_shadowed
                && value.as_object().is_some_and(|members| !members.is_empty())
                && self.enter_own(site, &variant.shape, value.clone()).is_err()
            {
                self.skip(site, || format!("an earlier variant takes every value of {part}"));
                continue;
            }
            if self.probe_skipped_payload(shape, index, outer, &value) {
                continue;
            }
            if let ([tag, ..], Some(1)) = (&variant.tags[..], value.as_object().map(Map::len))
                && self.probe(site, value.clone()).is_err_and(|refusal| refusal.wants_no_object())
            {
                let at_owner = |error: Error, name| error.at(format_args!("type `{name}`"));
                self.failure.get_or_insert(site.owner.iter().fold(cannot_write_variant(tag), at_owner));
            }
            match self.enter(site, &variant.shape, value) {
                // A repair has made it another variant.
                Ok(entered)
                    if !self.allows(&variant.shape, entered.value())
                        && self.allows(shape, entered.value()) =>
                {
                    self.skip(site, || format!("it refuses what was made up for {part}"));
                }
                Ok(entered) => self.visit(&variant.shape, &entered, Some((shape, index))),
                Err(refusal) => self.skip_refused(site, &part, &refusal),
            }
        }
    }

    fn visit_array(&mut self, shape: &'a Shape, array: &'a Array, site: &Site<'a>) {
        let items = site.value().as_array().cloned().unwrap_or_default();
        for (index, item) in array.prefix.iter().enumerate().take(items.len()) {
            self.visit_new(item, &site.inside(&index.to_string()), None, || format!("the item {index}"));
        }
        if !array.prefix.is_empty() {
            self.probe_absent_items(shape, site);
            return self.probe_tuple(shape, array, site);
        }
        if array.min_items == 0 && !items.is_empty() && self.probe(site, Value::Array(Vec::new())).is_err() {
            self.set_min_items(shape, 1);
        }
        if array.max_items != Some(0) && array.items != Shape::Any {
            let with_item = Site {
                message: Rc::new(site.message_with(
                    items.into_iter().chain([Value::Null]).take(array.min_items.max(1) as usize).collect(),
                )),
                ..site.clone()
            };
            self.visit_new(&array.items, &with_item.inside("0"), None, || "an item".into());
        }
    }

    /// A tuple struct reads fewer items if its last ones have defaults, and writes fewer if it skips them.
    fn probe_tuple(&mut self, shape: &'a Shape, array: &'a Array, site: &Site<'a>) {
        let mut items = site.value().as_array().cloned().unwrap_or_default();
        let mut shortest = site.clone();
        let length = |site: &Site| site.written().and_then(Value::as_array).map_or(usize::MAX, Vec::len);
        let or_null = |(index, item): (usize, &Value)| {
            if self.allows(array.item(index), &Value::Null) { Value::Null } else { item.clone() }
        };
        _ = self.try_valid(site, items.iter().enumerate().map(or_null).collect());
        while let Some(last) = items.len().checked_sub(1) {
            if self.allows(array.item(last), &Value::Null) {
                items[last] = Value::Null;
                let with_null = self.try_valid(site, items.clone().into()).into_iter();
                shortest = with_null.chain([shortest]).min_by_key(length).unwrap_or(site.clone());
            }
            items.pop();
            let Ok(shorter) = self.probe(site, items.clone().into()) else { break };
            if site.may_fall_back && length(&shorter) != length(&shortest) {
                break;
            }
            self.set_min_items(shape, items.len());
            self.keep_output(&shorter);
            shortest = std::cmp::min_by_key(shortest, shorter, length);
        }
        if length(&shortest) < array.prefix.len() {
            for written in self.written_shapes(&shortest) {
                self.set_min_items(written, length(&shortest));
            }
        }
    }

    fn set_min_items(&mut self, shape: &Shape, least: usize) {
        self.facts.edit(shape, move |shape| {
            if let Shape::Array(array) = shape {
                array.min_items = least as u64;
            }
        });
    }
}

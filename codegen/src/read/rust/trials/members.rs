//! Probes for the members of a struct: which are required, which are never `null`, and their aliases.

use std::rc::Rc;

use serde_json::{Value, json};

use super::explore::InUnion;
use super::facts::{alias_docs, first_object};
use super::names::variant_key;
use super::prober::{Prober, Site, UNKNOWN_NAME};
use crate::contract::{Absent, Form, Member, Object, Shape, Width};
use crate::values::locations;

impl<'a> Prober<'a> {
    pub fn visit_object(
        &mut self,
        shape: &'a Shape,
        object: &'a Object,
        site: &Site<'a>,
        within: InUnion<'a>,
    ) {
        // It gains each member that can be tried.
        let mut full = site.clone();
        for member in object.members.iter().filter(|member| member.shape != Shape::Never) {
            let Some(entered) = self.enter_member(member, site) else { continue };
            match &member.shape {
                Shape::Enum(choices)
                    if member.required
                        && choices.len() == 1
                        && self.allows(&member.shape, entered.value()) =>
                {
                    self.probe_names(&member.shape, choices, &entered, within, Some(&member.name));
                }
                shape => self.visit(shape, &entered, None),
            }
            self.probe_on_error(shape, member, &entered);
            let value = full.with_member(&member.name, entered.value().clone());
            full.message = Rc::new(full.message_with(value));
        }
        let full = if full.message == site.message {
            full
        } else {
            self.try_valid(site, full.value().clone()).unwrap_or(site.clone())
        };
        self.probe_presence(shape, object, site);
        self.probe_nulls(shape, object, site);
        self.probe_written_members(object, site, &full);
        self.probe_groups(shape, object, &full);
        for member in &object.members {
            let written_as = self.probe_written_name(object, member, &full);
            let when_absent =
                self.probe_absent(member, written_as.as_ref().unwrap_or(&member.name), site, &full);
            if written_as.is_some() || when_absent.is_some() {
                self.facts.note_member(shape, &member.name, |member| {
                    (member.about.written_as, member.when_absent) = (written_as, when_absent);
                });
            }
        }
        self.probe_unit_content(shape, object, site, within);
        if !object.is_struct() {
            self.visit_map(shape, object, site);
        }
        let is_key = variant_key(shape).is_some() && within.is_some() && !site.may_fall_back;
        let aliased = if is_key { Vec::new() } else { self.probe_other_members(shape, object, &full) };
        self.probe_variant_keys(object, &full, within, &aliased);
    }

    /// The site of a member, with a value other than `null` if it can have one.
    fn enter_member(&mut self, member: &'a Member, site: &Site<'a>) -> Option<Site<'a>> {
        if site.value().get(&member.name).is_some_and(|value| !value.is_null()) {
            return Some(site.inside(&member.name));
        }
        let part = format!("the member `{}`", member.name);
        let Some(value) = self.sample(&member.shape) else {
            self.skip(site, || format!("no value could be made up for {part}"));
            return None;
        };
        let slot = site.with_slot(&member.name, Value::Null);
        self.enter(&slot, &member.shape, value)
            .inspect_err(|refusal| self.skip_refused(site, &part, refusal))
            .ok()
    }

    /// An `Option` is required if a function reads it, and the content of an adjacent tag is not if it is an `Option`.
    fn probe_presence(&mut self, shape: &'a Shape, object: &'a Object, site: &Site<'a>) {
        for member in object.members.iter().filter(|member| site.value().get(&member.name).is_some()) {
            if self.allows(&member.shape, &Value::Null) && variant_key(shape).is_none() {
                let without =
                    self.probe(site, site.edited(|members| drop(members.shift_remove(&member.name))));
                let is_required = match site.may_fall_back && member.required {
                    true => !self
                        .probe(site, site.edited(|m| m[&member.name] = Value::Null))
                        .is_ok_and(|null| null.is_read_like(&without)),
                    false => without.is_err(),
                };
                if is_required != member.required {
                    self.facts.edit_member(shape, &member.name, move |member| member.required = is_required);
                }
            }
        }
    }

    /// schemars says that every `Option` reads and writes `null`. One that is skipped when it is `None` writes none.
    fn probe_nulls(&mut self, shape: &'a Shape, object: &'a Object, site: &Site<'a>) {
        let nullable: Vec<_> =
            object.members.iter().filter(|member| member.shape.non_null().is_some()).collect();
        let with_null = |site: &Site, members: &[&Member]| {
            site.edited(|value| value.extend(members.iter().map(|member| (member.name.clone(), Value::Null))))
        };
        let mut with_nulls = site.clone();
        if !nullable.is_empty() {
            with_nulls = self.try_valid(site, with_null(site, &nullable)).unwrap_or_else(|_| {
                nullable.iter().fold(site.clone(), |site, member| {
                    self.try_valid(&site, with_null(&site, &[member])).unwrap_or_else(|_| {
                        self.facts.edit_member(shape, &member.name, drop_null);
                        site
                    })
                })
            });
        }
        let Some(Value::Object(output)) = with_nulls.written() else { return };
        let others = site.beside.iter().flatten().map(|(name, _)| name);
        for written in self.written_shapes(&with_nulls) {
            let Shape::Object(written_object) = written else { continue };
            // The other parts of an intersection have their own turn.
            if others.clone().any(|name| written_object.member(name).is_some()) {
                continue;
            }
            for member in written_object.members.iter().filter(|member| !output.contains_key(&member.name)) {
                let is_ours = site.beside.is_none() || object.member(&member.name).is_some();
                // A `Serialize` that is written by hand skips it with no attribute that tells schemars.
                let is_optional = object.member(&member.name).is_some_and(|read| !read.required);
                if member.required && is_optional {
                    self.facts.edit_member(written, &member.name, |member| member.required = false);
                }
                if is_ours && (is_optional || !member.required) && !self.writes_some_as_null(member, site) {
                    self.facts.edit_member(written, &member.name, drop_null);
                } else if is_ours && is_optional && !self.proposals().may_be_double_option(&member.name) {
                    // It writes `null` only for NaN, which the written form does not tell from `None`.
                    self.facts.note_member(shape, &member.name, |member| member.drops_null = true);
                }
            }
        }
    }

    /// Whether `Some` can be written as `null`, which no input shows: `Some(None)`, or `Some(f64::NAN)`.
    fn writes_some_as_null(&self, member: &Member, site: &Site) -> bool {
        let is_finite = || {
            site.owner
                .zip(self.finite)
                .is_some_and(|(owner, finite)| finite.contains(&(owner.clone(), member.name.clone())))
        };
        match member.shape.non_null() {
            None => true,
            Some(Shape::Number(n))
                if matches!(n.width, Some(Width::Float | Width::Double))
                    && n.minimum.is_none()
                    && n.maximum.is_none() =>
            {
                !is_finite()
            }
            _ => self.proposals().may_be_double_option(&member.name),
        }
    }

    /// The other name that a member is written under, as with `rename(serialize = "..")`.
    fn probe_written_name(&mut self, object: &Object, member: &Member, full: &Site<'a>) -> Option<String> {
        let output = full.written()?.as_object().filter(|output| !output.contains_key(&member.name))?;
        let is_new = |name: &&String| object.member(name).is_none() && full.value().get(name).is_none();
        let mut candidates: Vec<_> = output.keys().filter(is_new).collect();
        let value = full.value().get(&member.name).filter(|_| !candidates.is_empty())?;
        match self.with_other_value(member, full) {
            Some(changed) => candidates.retain(|name| changed.written_member(name) != output.get(*name)),
            None => candidates.retain(|name| output.get(*name) == Some(value)),
        }
        if let [only] = candidates[..] { Some(only.clone()) } else { None }
    }

    /// The site with another valid value for a member that it has.
    fn with_other_value(&mut self, member: &Member, site: &Site<'a>) -> Option<Site<'a>> {
        let current = Shape::constant(site.value().get(&member.name)?.clone());
        let other = self.samples.smallest(&Shape::All(vec![member.shape.clone(), current.negated()]))?;
        self.probe(site, site.with_member(&member.name, other)).ok()
    }

    /// What the type has for an absent member, which it writes as `name`. `None` if that is what the schema implies:
    /// the member's default, or else `null` or nothing.
    fn probe_absent(
        &mut self,
        member: &Member,
        name: &str,
        site: &Site<'a>,
        full: &Site<'a>,
    ) -> Option<Absent> {
        let remove = |site: &Site| site.edited(|members| _ = members.shift_remove(&member.name));
        let without = match site.value().get(&member.name) {
            _ if member.required => return self.probe_skipped_value(member, name, full),
            Some(_) => self.probe(site, remove(site)).ok()?,
            None => site.clone(),
        };
        match (without.written()?.get(name), &member.default) {
            (Some(_), Some(_)) | (Some(Value::Null), None) => None,
            // It is part of a flattened `Option`.
            (None, Some(_)) => Some(Absent::Unknown),
            (None, None) => self.probe_skipped_value(member, name, full),
            // schemars has no default for a member of a generic type. It may also be fresh, or follow from others.
            (Some(value), None) => {
                let again = self.probe(full, remove(full)).ok()?;
                let shapes = self.written_shapes(full);
                let others = shapes
                    .iter()
                    .filter_map(|shape| if let Shape::Object(o) = shape { Some(o) } else { None });
                let varied =
                    others.flat_map(|o| &o.members).filter_map(|other| self.with_other_value(other, &again));
                let varied: Vec<_> = varied.collect();
                let is_constant =
                    varied.iter().chain([&again]).all(|site| site.written_member(name) == Some(value));
                Some(if is_constant { Absent::Value(sorted(value)) } else { Absent::Unknown })
            }
        }
    }

    /// The one value that a member is not written with, as with `skip_serializing_if = "Vec::is_empty"`.
    fn probe_skipped_value(&mut self, member: &Member, name: &str, full: &Site<'a>) -> Option<Absent> {
        let is_optional =
            |shape: &&Shape| matches!(shape, Shape::Object(o) if o.member(name).is_some_and(|m| !m.required));
        if self.allows(&member.shape, &Value::Null) || !self.written_shapes(full).iter().any(is_optional) {
            return None;
        }
        let mut skipped = full.written()?.clone();
        skipped.as_object_mut()?.shift_remove(name);
        let mut candidates = match self.contract.resolve(&member.shape) {
            Shape::Enum(choices) => choices.iter().map(|choice| choice.value.clone()).collect(),
            _ => vec![
                json!([]),
                json!({}),
                json!(""),
                json!("x"),
                json!(0),
                json!(1),
                json!(-1),
                json!(false),
                json!(true),
            ],
        };
        candidates.retain(|value| {
            self.allows(&member.shape, value)
                && self
                    .probe(full, full.with_member(&member.name, value.clone()))
                    .is_ok_and(|s| s.written() == Some(&skipped))
        });
        (candidates.len() == 1).then(|| Absent::Value(candidates.remove(0)))
    }

    /// The defaults of a tuple's last items, which schemars leaves out. The site has the whole tuple.
    pub fn probe_absent_items(&mut self, shape: &'a Shape, site: &Site<'a>) {
        let Some(mut items) = site.value().as_array().cloned() else { return };
        let opened = locations::opened_at(self.contract, shape, Form::Read, site.value(), "");
        let [tuple @ Shape::Array(array)] = opened[..] else { return };
        let mut defaults = Vec::new();
        while !site.may_fall_back && items.len() <= array.prefix.len() && items.pop().is_some() {
            let mut added = || {
                let output = self.probe(site, items.clone().into()).ok()?.written()?.as_array()?.clone();
                (output.len() == array.prefix.len())
                    .then(|| output[items.len()..].iter().map(sorted).collect())
            };
            let Some(first) = added().filter(|first: &Vec<_>| Some(first) == added().as_ref()) else { break };
            defaults = first;
        }
        if !defaults.is_empty() {
            self.facts.edit(tuple, |tuple| {
                if let Shape::Array(array) = tuple {
                    array.defaults = defaults;
                }
            });
        }
    }

    /// schemars leaves out the tag that `#[serde(tag)]` puts on a struct.
    fn probe_written_members(&mut self, object: &'a Object, site: &Site<'a>, full: &Site<'a>) {
        let Some(Value::Object(output)) = site.written() else { return };
        let is_new = |name: &String| {
            self.proposals().tags.contains(name)
                && site.value().get(name).is_none()
                && object.member(name).is_none()
        };
        let tags = output.iter().filter(|(name, value)| {
            is_new(name) && value.is_string() && full.written().and_then(|full| full.get(name)) == Some(value)
        });
        for (name, value) in tags.collect::<Vec<_>>() {
            let mut written = self.written_shapes(site);
            if written
                .iter()
                .any(|shape| matches!(shape, Shape::Object(object) if object.member(name).is_some()))
            {
                continue;
            }
            written.retain(|shape| matches!(shape, Shape::Object(own) if !site.beside.iter().flatten().any(|(name, _)| own.member(name).is_some())));
            let tag = Member::new(name, Shape::constant(value.clone()), true);
            if let Some(shape) = written.first() {
                self.facts.edit_object(shape, |object| {
                    object.members.retain(|member| member.name != tag.name);
                    object.members.insert(0, tag);
                });
            }
        }
    }

    /// Tries a member that the schema lacks, and then the proposed aliases. Gives the aliases that it found.
    fn probe_other_members(&mut self, shape: &'a Shape, object: &'a Object, full: &Site<'a>) -> Vec<String> {
        // A closed object may be a map whose keys are an enum.
        let entry = object.members.iter().find_map(|member| Some((member, full.value().get(&member.name)?)));
        let filler = object.rest.as_ref().and_then(|rest| self.samples.smallest(rest));
        let filler = filler.or(entry.map(|(_, value)| value.clone())).unwrap_or_default();
        let with = |names: &[String]| {
            full.edited(|members| members.extend(names.iter().map(|name| (name.clone(), filler.clone()))))
        };
        let is_new = |name: &String| object.member(name).is_none() && full.value().get(name).is_none();
        let mut proposed: Vec<_> =
            self.proposals().aliases.iter().filter(|name| is_new(name)).cloned().collect();
        let unknown = self.probe(full, with(&[UNKNOWN_NAME.into()]));
        let is_whole = full.beside.is_none() && object.is_struct();
        match &unknown {
            Err(refusal) => {
                proposed = refusal
                    .expected_names()
                    .map_or(proposed, |names| names.into_iter().filter(is_new).collect());
                if is_whole && object.rest.is_none() {
                    self.facts.edit_object(shape, |object| object.rest = Some(Shape::Never));
                }
            }
            Ok(_) if object.rest == Some(Shape::Never) && !full.is_read_like(&unknown) => {}
            Ok(unknown) => {
                let is_kept = unknown.written().is_some_and(|output| output.get(UNKNOWN_NAME).is_some());
                if is_whole && is_kept && !full.may_fall_back {
                    for shape in self.written_shapes(full).into_iter().chain([shape]) {
                        self.facts.edit_object(shape, |object| object.rest = Some(Shape::Any));
                    }
                } else if is_whole && object.rest.is_some() {
                    let with_odd = full.with_member(UNKNOWN_NAME, json!([[-0.5]]));
                    let is_map = !full.is_read_like(&self.probe(full, with_odd));
                    let rest = entry.filter(|_| is_map).map(|(member, _)| member.shape.clone());
                    self.facts.edit_object(shape, |object| object.rest = rest);
                }
                // serde refuses an alias beside its member, so one trial clears many names.
                proposed = suspects(&proposed, &mut |names| {
                    let changed = self.probe(full, with(names));
                    changed.is_err() || (!is_kept && !full.is_read_like(&changed))
                });
            }
        }
        self.confirm_aliases(shape, object, full, proposed)
    }

    fn confirm_aliases(
        &mut self,
        shape: &'a Shape,
        object: &'a Object,
        full: &Site<'a>,
        mut proposed: Vec<String>,
    ) -> Vec<String> {
        let mut found = Vec::new();
        for member in &object.members {
            let Some(value) = full.value().get(&member.name) else { continue };
            let is_written =
                |site: &Site| site.written().is_some_and(|output| output.get(&member.name).is_some());
            let aliases = proposed.extract_if(.., |alias| {
                let renamed = self.probe(full, renamed(full, &member.name, alias));
                full.is_read_like(&renamed)
                    && renamed.is_ok_and(|renamed| is_written(&renamed) == is_written(full))
            });
            let aliases: Vec<_> = aliases.collect();
            let Some(first) = aliases.first() else { continue };
            // A map whose keys are an enum takes a name and its alias together.
            let both = self.probe(full, full.with_member(first, value.clone()));
            let (name, is_exclusive) = (member.name.clone(), !full.is_read_like(&both));
            found.extend(aliases.iter().cloned());
            self.facts.edit(shape, move |shape| add_aliases(shape, &name, &aliases, is_exclusive));
        }
        found
    }
}

impl Site<'_> {
    fn written_member(&self, name: &str) -> Option<&Value> {
        self.written()?.get(name)
    }
}

/// The order of an object's members depends on a feature of serde_json in the user's build.
fn sorted(value: &Value) -> Value {
    let mut value = value.clone();
    value.sort_all_objects();
    value
}

/// The site's object with one member under another name.
pub fn renamed(site: &Site, name: &str, alias: &str) -> Value {
    site.edited(|members| {
        let value = members.shift_remove(name);
        members.extend(value.map(|value| (alias.to_owned(), value)));
    })
}

/// The names that make a trial fail, found by halving.
fn suspects(names: &[String], fails: &mut impl FnMut(&[String]) -> bool) -> Vec<String> {
    match names {
        _ if names.is_empty() || !fails(names) => Vec::new(),
        [only] => vec![only.clone()],
        _ => names.chunks(names.len().div_ceil(2)).flat_map(|half| suspects(half, fails)).collect(),
    }
}

fn drop_null(member: &mut Member) {
    member.shape = member.shape.non_null().unwrap_or_else(|| member.shape.clone());
}

/// serde reads a member under any one of its names.
fn add_aliases(shape: &mut Shape, name: &str, aliases: &[String], is_exclusive: bool) {
    let Some(object) = first_object(shape) else { return };
    let Some(member) = object.members.iter_mut().find(|member| member.name == name) else { return };
    member.group.iter_mut().for_each(|group| group.required = false);
    let (was_required, mut copy) = (std::mem::take(&mut member.required), member.clone());
    (copy.default, copy.when_absent, copy.about.docs) = (None, None, alias_docs(name));
    copy.about.written_as.get_or_insert_with(|| name.to_owned());
    object.members.extend(aliases.iter().map(|alias| Member { name: alias.clone(), ..copy.clone() }));
    // Outputs may leave an experimental member out, so nothing else may name it.
    if copy.about.experimental {
        return;
    }
    let names: Vec<_> = [name].into_iter().chain(aliases.iter().map(String::as_str)).collect();
    let present =
        |names: &[&str]| Shape::object(names.iter().map(|name| Member::new(*name, Shape::Any, true)));
    let mut parts = std::mem::take(shape).into_parts();
    parts.extend(was_required.then(|| Shape::any_of(names.chunks(1).map(present))));
    for (index, first) in names.iter().enumerate().filter(|_| is_exclusive) {
        parts.extend(names[index + 1..].iter().map(|second| present(&[first, second]).negated()));
    }
    *shape = if parts.len() == 1 { parts.remove(0) } else { Shape::All(parts) };
}

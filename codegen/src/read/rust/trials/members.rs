//! Probes for the members of a struct: which are required, and which are never `null`.

use std::rc::Rc;

use serde_json::Value;

use super::explore::InUnion;
use super::names::variant_key;
use super::prober::{Prober, Site};
use crate::contract::{Member, Object, Shape, Width};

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
                let without = self.probe(site, site.without_member(&member.name));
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
        let is_finite = || self.members.is_some_and(|known| site.has_member_in(&known.finite, &member.name));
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
}

fn drop_null(member: &mut Member) {
    member.shape = member.shape.non_null().unwrap_or_else(|| member.shape.clone());
}

//! Probes for what a client fills in when it receives a value: the defaults of absent members and items, and the name
//! that a member is written under.

use serde_json::{Value, json};

use super::prober::{Prober, Site};
use crate::contract::{Absent, Form, Member, Object, Shape};
use crate::values::locations;

impl<'a> Prober<'a> {
    /// The other name that a member is written under, as with `rename(serialize = "..")`.
    pub fn probe_written_name(
        &mut self,
        object: &Object,
        member: &Member,
        full: &Site<'a>,
    ) -> Option<String> {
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
    pub fn probe_absent(
        &mut self,
        member: &Member,
        name: &str,
        site: &Site<'a>,
        full: &Site<'a>,
    ) -> Option<Absent> {
        if self.members.is_some_and(|known| site.has_member_in(&known.varying, &member.name)) {
            return Some(Absent::Unknown);
        }
        let remove = |site: &Site| site.without_member(&member.name);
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
}

/// The order of an object's members depends on a feature of serde_json in the user's build.
fn sorted(value: &Value) -> Value {
    let mut value = value.clone();
    value.sort_all_objects();
    value
}

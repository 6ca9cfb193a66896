//! Probes for readers that drop a wrong value, and do not fail.

use serde_json::{Value, json};

use super::prober::{Prober, Site, UNKNOWN_NAME};
use crate::contract::{Group, Member, Object, OnError, Shape};

/// No type but `Value` reads more than one of these.
fn wrong_values() -> [Value; 4] {
    [json!(UNKNOWN_NAME), json!(-0.5), json!([[UNKNOWN_NAME]]), json!({ UNKNOWN_NAME: [] })]
}

impl<'a> Prober<'a> {
    /// A function such as serde_with's `VecSkipError` reads what the schema refuses, by dropping it.
    pub fn probe_on_error(&mut self, shape: &'a Shape, member: &'a Member, site: &Site<'a>) {
        if !self.proposals().may_have_function(&member.name) {
            return;
        }
        let wrong = wrong_values();
        let mut drops_all = |wrap: &dyn Fn(&Value) -> Value| {
            let refused: Vec<_> =
                wrong.iter().map(wrap).filter(|value| !self.allows(&member.shape, value)).collect();
            refused.len() > 1
                && refused.into_iter().all(|value| {
                    let is_own = |read: &Site| !site.may_fall_back || read.written().is_some();
                    self.probe(site, value.clone())
                        .is_ok_and(|read| is_own(&read) && read.written() != Some(&value))
                })
        };
        let on_error = match site.value() {
            _ if drops_all(&Value::clone) => OnError::Default,
            Value::Array(_) if drops_all(&|item| json!([item])) => OnError::Skip,
            Value::Object(_)
                if matches!(member.shape.non_null().as_ref().unwrap_or(&member.shape), Shape::Object(map) if !map.is_struct())
                    && drops_all(&|entry| json!({ "0": entry })) =>
            {
                OnError::Skip
            }
            _ => return,
        };
        self.facts.edit_member(shape, &member.name, move |member| member.on_error = Some(on_error));
    }

    /// schemars makes the members of a flattened `Option` optional, each on its own. `full` has them all.
    pub fn probe_groups(&mut self, shape: &'a Shape, object: &'a Object, full: &Site<'a>) {
        let proposals = self.proposals();
        if full.may_fall_back || !proposals.has_flattened_option || !object.is_struct() {
            return;
        }
        let is_written =
            |site: &Site, name: &str| site.written().is_some_and(|output| output.get(name).is_some());
        let optional: Vec<_> =
            object.members.iter().filter(|m| !m.required && is_written(full, &m.name)).collect();
        for member in optional.iter().filter(|member| !proposals.may_have_function(&member.name)) {
            let Some(wrong) = wrong_values().into_iter().find(|value| !self.allows(&member.shape, value))
            else {
                continue;
            };
            let with_wrong = full.with_member(&member.name, wrong);
            let Ok(with_wrong) = self.probe(full, with_wrong) else { continue };
            let lost: Vec<_> =
                optional.iter().map(|m| &m.name).filter(|name| !is_written(&with_wrong, name)).collect();
            let Some(first) = lost.iter().min().filter(|_| lost.contains(&&member.name)) else { continue };
            let without = self.probe(full, full.without_member(&member.name));
            let required = without.is_ok_and(|without| without.output == with_wrong.output)
                && (lost.len() > 1 || !self.allows(&member.shape, &Value::Null));
            for shape in self.written_shapes(full).into_iter().chain([shape]) {
                let group = Group { of: first.to_string(), required };
                self.facts.edit_member(shape, &member.name, |member| member.group = Some(group.into()));
            }
        }
    }
}

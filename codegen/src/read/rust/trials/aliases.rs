//! Probes for the members that a struct reads and its schema lacks: aliases, and the entries of a flattened map.

use serde_json::{Value, json};

use super::facts::{alias_docs, first_object};
use super::prober::{Prober, Site, UNKNOWN_NAME};
use crate::contract::{Member, Object, Shape};

impl<'a> Prober<'a> {
    /// Tries a member that the schema lacks, and then the proposed aliases. Gives the aliases that it found.
    pub fn probe_other_members(
        &mut self,
        shape: &'a Shape,
        object: &'a Object,
        full: &Site<'a>,
    ) -> Vec<String> {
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

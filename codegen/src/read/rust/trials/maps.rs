//! Probes for the keys of a map. schemars says only that they are strings or digits, or lists an enum's names if
//! none has docs.

use serde_json::Value;

use super::prober::{Prober, Refusal, Site, UNKNOWN_NAME};
use super::scalars::Syntaxes;
use crate::contract::syntax::{CUSTOM, KNOWN};
use crate::contract::{About, Member, Object, Shape, Syntax, Text};

const MOST_KEY_TRIALS: usize = 4096;

impl<'a> Prober<'a> {
    pub fn visit_map(&mut self, shape: &'a Shape, object: &'a Object, site: &Site<'a>) {
        let Some(values) = object.entry_shapes().next() else {
            return;
        };
        let Some(value) = self.sample(values) else { return };
        let unknown = self.probe(site, site.with_member(UNKNOWN_NAME, value.clone()));
        let mut names = unknown.as_ref().err().and_then(Refusal::expected_names);
        let examples = self.known_values.iter().filter_map(Value::as_str);
        let keys =
            examples.chain(["1"]).chain(KNOWN.iter().map(|syntax| syntax.samples[0])).map(str::to_owned);
        let mut keys =
            names.clone().unwrap_or_else(|| [UNKNOWN_NAME.to_owned()].into_iter().chain(keys).collect());
        keys.retain(|key| {
            object.member(key).is_none() && object.shapes_for(key).iter().all(|shape| **shape != Shape::Never)
        });

        let mut entered = self.enter_entry(site, &keys, values, &value);
        if entered.is_none() && site.may_fall_back && object.patterns.is_empty() {
            names = self.confirmed_key_names(site, &value);
            entered = names.as_ref().and_then(|names| self.enter_entry(site, names, values, &value));
        }
        let Some((key, entry)) = entered else {
            let refusal = self.probe(site, site.with_member(keys.first().map_or("", |key| key), value)).err();
            refusal.iter().for_each(|refusal| self.skip_refused(site, "an entry of a map", refusal));
            return;
        };
        self.visit(values, &entry, None);
        // The key that is written for a key.
        let mut try_key = |key: &str| {
            let tried = self.probe(site, site.with_member(key, entry.value().clone())).ok()?;
            let is_new = |key: &&String| site.written().is_some_and(|before| before.get(key).is_none());
            Some(
                tried
                    .written()
                    .and_then(Value::as_object)
                    .and_then(|entries| entries.keys().find(is_new).cloned()),
            )
        };
        if let Some(names) = names.filter(|_| object.members.is_empty()) {
            let written: Vec<_> = names.iter().filter_map(|name| try_key(name)?).collect();
            self.set_key_names(shape, names);
            self.written_shapes(site)
                .into_iter()
                .for_each(|shape| self.set_key_names(shape, written.clone()));
        } else if key != UNKNOWN_NAME && object.members.is_empty() && try_key(UNKNOWN_NAME).is_none() {
            let Syntaxes { read, written } = Syntaxes::find(try_key);
            // Its own pattern already says more than that.
            if read != [CUSTOM] || object.patterns.is_empty() {
                self.set_key_syntaxes(shape, read);
                self.written_shapes(site)
                    .into_iter()
                    .for_each(|shape| self.set_key_syntaxes(shape, written.clone()));
            }
        }
    }

    /// Inside an untagged enum serde offers no names, so those of the source are tried.
    fn confirmed_key_names(&mut self, site: &Site<'a>, value: &Value) -> Option<Vec<String>> {
        let (names, mut values) = (self.proposals().key_names(), vec![value.clone()]);
        if value.is_string() {
            values.extend(KNOWN.iter().map(|syntax| syntax.samples[0].into()));
        }
        values.iter().take(MOST_KEY_TRIALS.div_ceil(names.len().max(1))).find_map(|value| {
            let is_read = |name: &&String| self.probe(site, site.with_member(name, value.clone())).is_ok();
            Some(Vec::from_iter(names.iter().filter(is_read).cloned())).filter(|names| !names.is_empty())
        })
    }

    /// The first of `keys` under which the type reads an entry, and the site of that entry's value.
    fn enter_entry(
        &mut self,
        site: &Site<'a>,
        keys: &[String],
        shape: &'a Shape,
        value: &Value,
    ) -> Option<(String, Site<'a>)> {
        let slot = |key: &str| site.with_slot(key, value.clone());
        // A repair is costly, so at first it is kept for a refusal that is known to be about the value.
        let is_worth_it = |this: &mut Self, slot: &Site<'a>| {
            this.probe(slot, value.clone())
                .err()
                .is_none_or(|refusal| refusal.pointer.starts_with(&slot.pointer))
        };
        let key = keys.iter().find(|key| is_worth_it(self, &slot(key))).or(keys.first())?;
        Some((key.clone(), self.enter(&slot(key), shape, value.clone()).ok()?))
    }

    fn set_key_syntaxes(&mut self, shape: &Shape, syntaxes: Vec<&'static Syntax>) {
        if !syntaxes.is_empty() {
            self.facts.edit_object(shape, |map| map.keys = Text { syntaxes, ..Text::default() }.into());
        }
    }

    /// Makes the map a struct with one optional member for each name.
    fn set_key_names(&mut self, shape: &Shape, mut names: Vec<String>) {
        names.sort();
        names.dedup();
        let mut experimental = Vec::new();
        for shape in self.contract.types.values().map(|definition| &definition.shape) {
            if let Shape::Enum(choices) = shape
                && choices.iter().all(|choice| names.iter().any(|name| choice.value == *name))
            {
                experimental.extend(
                    choices
                        .iter()
                        .filter(|choice| choice.about.experimental)
                        .map(|choice| choice.value.clone()),
                );
            }
        }
        self.facts.edit_object(shape, move |map| {
            let values = map.rest.replace(Shape::Never).unwrap_or_default();
            let member = |name: String| {
                let about = About {
                    experimental: experimental.iter().any(|value| *value == name),
                    ..About::default()
                };
                Member { about, ..Member::new(name, values.clone(), false) }
            };
            map.members = names.into_iter().map(member).collect();
        });
    }
}

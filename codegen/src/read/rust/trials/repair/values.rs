//! Repairs that replace one value of a message.

use std::ptr;

use serde_json::{Value, json};

use super::{Position, Prober, Refusal, is_leaf, is_under};
use crate::contract::syntax::{KNOWN, PLACEHOLDER};
use crate::contract::{Array, Shape};

/// How many examples, and how many made-up values, are tried for one value. Refusals can propose ever more.
const MOST_CANDIDATES: usize = 256;

impl<'a> Prober<'a> {
    /// Tries candidates for `position` in `trial`, which is the message or a pruned copy. Returns `message` with the first
    /// one that is accepted or makes progress.
    pub(super) fn replaced(
        &mut self,
        payload: usize,
        message: &Value,
        trial: &Value,
        position: &Position<'a>,
        refusal: &Refusal,
        is_progress: &dyn Fn(&Refusal) -> bool,
    ) -> Option<Value> {
        let (address, current) = (ptr::from_ref(position.shape).addr(), message.pointer(&position.pointer)?);
        let is_exact = position.pointer == refusal.pointer;
        let mut candidates = match self.repairs.get(&address) {
            Some(None) if is_exact => return None,
            known => Vec::from_iter(known.cloned().flatten()),
        };
        // A crate may have any number of examples, which must leave room for the made-up values.
        let examples = self.known_values.iter().filter(|value| self.allows(position.shape, value));
        candidates.extend(examples.take(MOST_CANDIDATES).cloned());
        let most = candidates.len() + MOST_CANDIDATES;
        if is_exact || is_leaf(current) {
            candidates.extend(self.made_up(position.shape, current, refusal, is_exact));
        }
        if let Shape::Union(union) = self.contract.resolve(position.shape)
            && !self.changes_only_content
        {
            candidates
                .extend(union.variants.iter().filter_map(|variant| self.samples.smallest(&variant.shape)));
        }
        // The items of a list are refused together, where serde does not say which.
        let outer = position.pointer.rsplit_once('/').map_or("", |(outer, _)| outer);
        let mut pointers = vec![position.pointer.clone()];
        if !is_exact && message.pointer(outer).is_some_and(Value::is_array) {
            let all = self.positions(message, &self.whole(payload)).into_iter();
            let alike =
                all.filter(|other| ptr::eq(other.shape, position.shape) && is_under(&other.pointer, outer));
            pointers.extend(alike.map(|other| other.pointer));
        }
        let mut next = 0;
        while let Some(candidate) = candidates.get(next).filter(|_| next < most).cloned() {
            next += 1;
            if candidate == *current {
                continue;
            }
            match self.run(payload, &with(trial, &pointers, &candidate)) {
                Err(again) if !is_progress(&again) => {
                    // An enum of integers lists its values only once it is given an integer.
                    let listed =
                        numbers_in(&again.error).filter(|_| candidate == 0 && !self.changes_only_content);
                    candidates.extend(
                        listed.filter(|number| !current.is_number() || self.allows(position.shape, number)),
                    );
                }
                _ => {
                    self.repairs.insert(address, Some(candidate.clone()));
                    return Some(with(message, &pointers, &candidate));
                }
            }
        }
        if is_exact {
            self.repairs.entry(address).or_default();
        }
        None
    }

    /// Values that the schema allows and then, for the value that serde names, those of other JSON types.
    fn made_up(
        &mut self,
        shape: &'a Shape,
        current: &Value,
        refusal: &Refusal,
        is_exact: bool,
    ) -> Vec<Value> {
        let strings = KNOWN
            .iter()
            .map(|syntax| syntax.samples[0])
            .chain(refusal.quoted())
            .chain(refusal.error.split('"').skip(1).step_by(2))
            .chain(refusal.error.rsplit(' ').take(1))
            .chain(["x"])
            .map(Value::from);
        let numbers =
            [json!(0), json!(1), json!(2), json!(10), json!(100), json!(2000), json!(0.5), json!(-1)];
        let mut values: Vec<_> =
            numbers.into_iter().chain(numbers_in(&refusal.error)).chain(strings).collect();
        if self.changes_only_content {
            let is_content = |value: &Value| {
                current.is_number() == value.is_number() && (current.is_number() || current.is_string())
            };
            let is_listed = !self.allows(shape, &PLACEHOLDER.into())
                && matches!(self.contract.resolve(shape), Shape::Enum(_) | Shape::Union(_));
            values.retain(|value| is_content(value) && !is_listed && self.allows(shape, value));
            return values;
        }
        let one_item = Shape::All(vec![shape.clone(), Array { min_items: 1, ..Array::default() }.into()]);
        values.extend(current.is_array().then(|| self.samples.smallest(&one_item)).flatten());
        values.extend([json!(true), json!([]), json!([0]), json!([0, 0]), json!({})]);
        let (mut valid, other): (Vec<_>, Vec<_>) =
            values.into_iter().partition(|value| self.allows(shape, value));
        let is_other_type = |value: &Value| std::mem::discriminant(value) != std::mem::discriminant(current);
        let schema_may_be_wrong = is_exact || refusal.error.contains(&current.to_string());
        valid.extend(other.into_iter().filter(|value| schema_may_be_wrong && is_other_type(value)));
        valid
    }
}

fn with(message: &Value, pointers: &[String], value: &Value) -> Value {
    let mut message = message.clone();
    for pointer in pointers {
        message.pointer_mut(pointer).into_iter().for_each(|slot| slot.clone_from(value));
    }
    message
}

fn numbers_in(error: &str) -> impl Iterator<Item = Value> {
    error.split([' ', ',', '`']).filter_map(|word| word.parse::<i64>().ok()).map(Value::from)
}

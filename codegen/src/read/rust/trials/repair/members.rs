//! Repairs that add a member to an object, or rename one.

use serde_json::Value;

use super::{Position, Prober, Refusal};
use crate::contract::syntax::PLACEHOLDER;
use crate::contract::{Form, Shape};
use crate::values::locations;

impl<'a> Prober<'a> {
    /// `message` with `null` for each absent nullable field that `is_wanted` selects. `None` if there is none.
    pub(super) fn with_optional(
        &mut self,
        message: &Value,
        positions: &[Position<'a>],
        is_wanted: impl Fn(&str) -> bool,
    ) -> Option<Value> {
        let mut filled = message.clone();
        for Position { pointer, shape } in positions.iter().filter(|_| !self.changes_only_content) {
            let Some(value) = message.pointer(pointer) else { continue };
            for shape in locations::opened_at(self.contract, shape, Form::Read, value, "") {
                let (Shape::Object(object), Some(Value::Object(members))) =
                    (shape, filled.pointer_mut(pointer))
                else {
                    continue;
                };
                for member in
                    object.members.iter().filter(|m| value.get(&m.name).is_none() && is_wanted(&m.name))
                {
                    let is_nullable = self.contract.accepts(&member.shape, Form::Read, &Value::Null);
                    members.extend(is_nullable.then(|| (member.name.clone(), Value::Null)));
                }
            }
        }
        (filled != *message).then_some(filled)
    }

    /// `message` with an optional member that the refusal names, as a check that spans several members does.
    pub(super) fn with_named_member(
        &mut self,
        payload: usize,
        message: &Value,
        positions: &[Position<'a>],
        refusal: &Refusal,
    ) -> Option<Value> {
        let Position { pointer, shape } = positions
            .iter()
            .find(|position| position.pointer == refusal.pointer && !self.changes_only_content)?;
        let value = message.pointer(pointer)?;
        let words: Vec<_> = refusal.error.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
        let objects = locations::opened_at(self.contract, shape, Form::Read, value, "").into_iter();
        let members = objects
            .flat_map(|shape| if let Shape::Object(object) = shape { &object.members[..] } else { &[] });
        members.filter(|m| value.get(&m.name).is_none() && words.contains(&m.name.as_str())).find_map(
            |member| {
                let mut filled = message.clone();
                filled
                    .pointer_mut(pointer)?
                    .as_object_mut()?
                    .insert(member.name.clone(), self.sample(&member.shape)?);
                (self.run(payload, &filled).err().as_ref() != Some(refusal)).then_some(filled)
            },
        )
    }

    /// `message` with a `PLACEHOLDER` map key replaced by one of the user's examples.
    pub(super) fn with_known_key(
        &mut self,
        payload: usize,
        message: &Value,
        positions: &[Position<'a>],
        refusal: &Refusal,
    ) -> Option<Value> {
        let map = positions
            .iter()
            .find(|p| message.pointer(&p.pointer).is_some_and(|map| map.get(PLACEHOLDER).is_some()))?;
        let keys: Vec<_> = self.known_values.iter().filter_map(Value::as_str).map(str::to_owned).collect();
        keys.into_iter().find_map(|key| {
            let mut renamed = message.clone();
            let entries = renamed.pointer_mut(&map.pointer)?.as_object_mut()?;
            let value = entries.shift_remove(PLACEHOLDER)?;
            entries.insert(key, value);
            self.run(payload, &renamed)
                .err()
                .is_none_or(|next| next.pointer.len() > refusal.pointer.len())
                .then_some(renamed)
        })
    }
}

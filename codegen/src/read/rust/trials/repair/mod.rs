//! Changes a made-up message until the real type reads it. A type may check its content, as a date does, and its
//! schema may even have the wrong JSON type. This finds the place to change, and the submodules make the change.

mod members;
mod values;

use serde_json::Value;

use super::prober::{Output, Prober, Refusal};
use crate::contract::{Form, Shape, name_of_step};
use crate::values::locations;

/// Each repair fixes one value of a message.
const MOST_REPAIRS: usize = 256;

/// A value inside a message, with a shape that the schema gives it.
struct Position<'a> {
    pointer: String,
    shape: &'a Shape,
}

impl<'a> Prober<'a> {
    /// A message that the type reads, which differs from this one only inside the value at `pointer`, which has `shape`.
    pub fn repaired(
        &mut self,
        payload: usize,
        mut message: Value,
        pointer: &str,
        shape: &'a Shape,
    ) -> Result<(Value, Output), Refusal> {
        let scope = &Position { pointer: pointer.to_owned(), shape };
        let mut repairs = 0..MOST_REPAIRS;
        loop {
            match self.run(payload, &message) {
                Ok(output) => return Ok((message, output)),
                Err(refusal) if self.failure.is_some() || repairs.next().is_none() => return Err(refusal),
                Err(refusal) => message = self.repair(payload, &message, scope, &refusal).ok_or(refusal)?,
            }
        }
    }

    fn repair(
        &mut self,
        payload: usize,
        message: &Value,
        scope: &Position<'a>,
        refusal: &Refusal,
    ) -> Option<Value> {
        let mut positions = self.positions(message, scope);
        if is_under(&refusal.pointer, &scope.pointer) {
            positions.retain(|position| is_under(&position.pointer, &refusal.pointer));
        }
        if refusal.is_incomplete() {
            return self
                .with_optional(message, &positions, |name| refusal.quoted().any(|quoted| quoted == name));
        }
        if let Some(filled) = self.with_named_member(payload, message, &positions, refusal) {
            return Some(filled);
        }
        let is_leaf = |position: &&Position| message.pointer(&position.pointer).is_some_and(is_leaf);
        let mut leaves: Vec<_> = positions.iter().filter(is_leaf).collect();
        leaves.retain(|leaf| leaf.pointer == refusal.pointer || !self.is_constant(leaf.shape));
        if let [leaf] = leaves[..]
            && leaf.pointer == refusal.pointer
        {
            return self.replaced(payload, message, message, leaf, refusal, &|next| {
                next.pointer != leaf.pointer && next != refusal
            });
        }
        // serde does not say which value it rejected. So each is tried in a message of its own, where a missing-field
        // error means that the value was accepted.
        for leaf in &leaves {
            let alone = self.pruned(payload, message, &leaf.pointer);
            if let Err(own) = self.run(payload, &alone)
                && own == *refusal
                && let Some(repaired) =
                    self.replaced(payload, message, &alone, leaf, refusal, &Refusal::is_incomplete)
            {
                return Some(repaired);
            }
        }
        // An untagged enum or a flattened struct needs all its members, so only a whole message shows progress.
        let inner = positions.iter().filter(|position| !is_leaf(position));
        for position in leaves.into_iter().chain(inner) {
            if let Some(repaired) = self.replaced(payload, message, message, position, refusal, &|next| {
                !is_under(&next.pointer, &refusal.pointer)
            }) {
                return Some(repaired);
            }
        }
        let renamed = self.with_known_key(payload, message, &positions, refusal);
        renamed.or_else(|| self.with_optional(message, &positions, |_| true))
    }

    /// Every value inside `scope`, innermost first.
    fn positions(&self, message: &Value, scope: &Position<'a>) -> Vec<Position<'a>> {
        let mut positions = vec![Position { pointer: scope.pointer.clone(), shape: scope.shape }];
        let value = message.pointer(&scope.pointer).unwrap_or(&Value::Null);
        locations::visit(self.contract, scope.shape, Form::Read, value, &mut |location, pointer| {
            let shape = location.shapes().first().filter(|_| !pointer.is_empty());
            positions.extend(shape.map(|shape| Position { pointer: scope.pointer.clone() + pointer, shape }));
        });
        positions.sort_by_key(|position| std::cmp::Reverse(position.pointer.matches('/').count()));
        positions
    }

    /// `message` with only the value at `pointer`, and the tags on the way to it.
    fn pruned(&self, payload: usize, message: &Value, pointer: &str) -> Value {
        let mut pruned = message.clone();
        for position in self.positions(message, &self.whole(payload)) {
            let Some((outer, name)) = position.pointer.rsplit_once('/') else { continue };
            let is_beside_path = is_under(pointer, outer) && !is_under(pointer, &position.pointer);
            if let Some(Value::Object(members)) =
                pruned.pointer_mut(outer).filter(|_| is_beside_path && !self.is_constant(position.shape))
            {
                members.shift_remove(&name_of_step(name));
            }
        }
        pruned
    }

    fn whole(&self, payload: usize) -> Position<'a> {
        Position { pointer: String::new(), shape: &self.types[payload].shape }
    }

    fn is_constant(&self, shape: &Shape) -> bool {
        matches!(shape, Shape::Enum(choices) if choices.len() == 1 || self.changes_only_content)
    }
}

/// Whether `pointer` is `outer` or leads inside it.
fn is_under(pointer: &str, outer: &str) -> bool {
    pointer.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

fn is_leaf(value: &Value) -> bool {
    value.as_array().is_none_or(Vec::is_empty) && value.as_object().is_none_or(|members| members.is_empty())
}

//! Changes a made-up message until the real type reads it. A type may check its content, as a date does, and its
//! schema may even have the wrong JSON type.

use std::ptr;
use std::rc::Rc;

use serde_json::{Value, json};

use super::prober::{Output, Prober, Refusal, Site};
use crate::contract::syntax::{KNOWN, PLACEHOLDER};
use crate::contract::{Array, Form, Shape};
use crate::values::locations;

/// Each repair fixes one value of a message.
const MOST_REPAIRS: usize = 256;
/// Refusals can propose ever more candidates.
const MOST_CANDIDATES: usize = 256;

/// A value inside a message, with a shape that the schema gives it.
pub struct Position<'a> {
    pub pointer: String,
    pub shape: &'a Shape,
}

impl<'a> Prober<'a> {
    /// Puts `value`, made for `shape`, at the site, repaired if need be. What the type then writes must fit the schema.
    pub fn enter(&mut self, site: &Site<'a>, shape: &'a Shape, value: Value) -> Result<Site<'a>, Refusal> {
        let own = site.may_fall_back.then(|| self.enter_own(site, shape, value.clone()).ok());
        // A type need not write all that it reads.
        own.flatten().map_or_else(|| self.enter_any(site, shape, value), Ok)
    }

    /// Like `enter`, but fails if another untagged variant reads the value.
    pub fn enter_own(
        &mut self,
        site: &Site<'a>,
        shape: &'a Shape,
        value: Value,
    ) -> Result<Site<'a>, Refusal> {
        self.watching(site, |this| this.enter_any(site, shape, value))
    }

    fn enter_any(&mut self, site: &Site<'a>, shape: &'a Shape, value: Value) -> Result<Site<'a>, Refusal> {
        let scope = Position { pointer: site.pointer.clone(), shape };
        let (message, output) = self.repaired(site.payload, site.message_with(value), &scope)?;
        let site = Site { message: Rc::new(message), output, ..site.clone() };
        self.keep_output(&site);
        Ok(site)
    }

    /// A message that the type reads, which differs from this one only inside `scope`.
    pub fn repaired(
        &mut self,
        payload: usize,
        mut message: Value,
        scope: &Position<'a>,
    ) -> Result<(Value, Output), Refusal> {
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
        // serde does not say which value it refuses. So each is tried alone, where the rest can only be missing.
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

    /// `message` with the first candidate for `position` that `trial`, a part of the message, gets further with.
    fn replaced(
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
        candidates
            .extend(self.known_values.iter().filter(|value| self.allows(position.shape, value)).cloned());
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
        while let Some(candidate) = candidates.get(next).filter(|_| next < MOST_CANDIDATES).cloned() {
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
        let may_lie = is_exact || refusal.error.contains(&current.to_string());
        valid.extend(other.into_iter().filter(|value| may_lie && is_other_type(value)));
        valid
    }

    /// `message` with those absent, optional members that `is_wanted`. `None` if there are none.
    fn with_optional(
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
    fn with_named_member(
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

    /// `message` with a known value in place of a map key that only stands for one.
    fn with_known_key(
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
                members.shift_remove(&locations::unescaped(name));
            }
        }
        pruned
    }

    pub fn whole(&self, payload: usize) -> Position<'a> {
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

//! Whether a value has a shape, and where it first does not.

use std::ptr;

use foldhash::HashMap;
use serde_json::{Map, Value};

use super::number::compare;
use super::{Array, Contract, Form, Object, Shape, Text, Union};

/// The place where a value leaves a shape.
#[derive(Debug, Clone, PartialEq)]
pub struct Mismatch<'a> {
    /// Member names and indexes, from the innermost out.
    steps: Vec<String>,
    /// The shape that the value there lacks.
    pub expected: &'a Shape,
}

impl Mismatch<'_> {
    /// The place as a JSON pointer.
    pub fn pointer(&self) -> String {
        self.steps.iter().rev().map(|step| format!("/{}", pointer_step(step))).collect()
    }

    fn inside(mut self, step: impl ToString) -> Self {
        self.steps.push(step.to_string());
        self
    }
}

/// A member's name as one step of a JSON pointer.
pub fn pointer_step(name: &str) -> String {
    name.replace('~', "~0").replace('/', "~1")
}

type Verdict<'a> = Result<(), Mismatch<'a>>;

fn expect(holds: bool, expected: &Shape) -> Verdict<'_> {
    if holds { Ok(()) } else { Err(Mismatch { steps: Vec::new(), expected }) }
}

/// Equality as JSON Schema means it: `1` is `1.0`, and the order of members does not count.
pub fn same_value(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => compare(a, b).is_eq(),
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same_value(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(name, a)| b.get(name).is_some_and(|b| same_value(a, b)))
        }
        _ => a == b,
    }
}

impl Text {
    /// Whether `text` meets the constraints.
    pub fn holds(&self, text: &str) -> bool {
        let is_bounded = self.min_length > 0 || self.max_length.is_some();
        (!is_bounded || within(text.chars().count(), self.min_length, self.max_length))
            && self.patterns.iter().all(|pattern| pattern.matches(text))
    }
}

fn within(count: usize, least: u64, most: Option<u64>) -> bool {
    (least..=most.unwrap_or(u64::MAX)).contains(&(count as u64))
}

impl Contract {
    /// Whether `value` has `shape`. An opaque constraint counts as not met.
    pub fn accepts(&self, shape: &Shape, form: Form, value: &Value) -> bool {
        self.check(shape, form, value).is_ok()
    }

    /// Like [`accepts`](Self::accepts), but says where the value leaves the shape.
    pub fn check<'a>(&'a self, shape: &'a Shape, form: Form, value: &Value) -> Verdict<'a> {
        Matcher { contract: self, form, references: 0, verdicts: HashMap::default() }.check(shape, value)
    }
}

/// Overlapping unions can ask about one type and value exponentially often. Few checks get this far, and those
/// that do start to remember their verdicts.
const REFERENCES_BEFORE_REMEMBERING: usize = 4096;

struct Matcher<'a> {
    contract: &'a Contract,
    form: Form,
    references: usize,
    verdicts: HashMap<(*const Shape, *const Value), Verdict<'a>>,
}

impl<'a> Matcher<'a> {
    fn check(&mut self, shape: &'a Shape, value: &Value) -> Verdict<'a> {
        match (shape, value) {
            (Shape::Any, _) | (Shape::Null, Value::Null) | (Shape::Boolean, Value::Bool(_)) => Ok(()),
            (Shape::Number(number), Value::Number(n)) => expect(number.holds(n), shape),
            (Shape::String(text), Value::String(s)) => expect(text.holds(s), shape),
            (Shape::Enum(choices), _) => expect(choices.iter().any(|c| same_value(&c.value, value)), shape),
            (Shape::Array(array), Value::Array(items)) => self.array(shape, array, items),
            (Shape::Object(object), Value::Object(members)) => self.object(shape, object, members),
            (Shape::Ref(name), _) => self.named(self.contract.shape_of(name, self.form), value),
            (Shape::Union(union), _) => self.union(shape, union, value),
            (Shape::All(parts), _) => parts.iter().try_for_each(|part| self.check(part, value)),
            (Shape::Not(inner), _) => expect(self.check(inner, value).is_err(), shape),
            _ => expect(false, shape),
        }
    }

    fn named(&mut self, shape: &'a Shape, value: &Value) -> Verdict<'a> {
        self.references += 1;
        if self.references < REFERENCES_BEFORE_REMEMBERING {
            return self.check(shape, value);
        }
        let key = (ptr::from_ref(shape), ptr::from_ref(value));
        if let Some(verdict) = self.verdicts.get(&key) {
            return verdict.clone();
        }
        let verdict = self.check(shape, value);
        self.verdicts.insert(key, verdict.clone());
        verdict
    }

    fn array(&mut self, shape: &'a Shape, array: &'a Array, items: &[Value]) -> Verdict<'a> {
        expect(within(items.len(), array.min_items, array.max_items), shape)?;
        items.iter().enumerate().try_for_each(|(index, item)| {
            expect(!array.unique || !items[..index].iter().any(|earlier| same_value(earlier, item)), shape)?;
            self.check(array.item(index), item).map_err(|mismatch| mismatch.inside(index))
        })
    }

    fn object(&mut self, shape: &'a Shape, object: &'a Object, members: &Map<String, Value>) -> Verdict<'a> {
        expect(within(members.len(), object.min_members, object.max_members), shape)?;
        for member in object.members.iter().filter(|member| member.required) {
            expect(members.contains_key(&member.name), &member.shape).map_err(|m| m.inside(&member.name))?;
        }
        members.iter().try_for_each(|(name, value)| {
            // A name has no lasting address to be remembered by.
            self.contract
                .check(&object.keys, self.form, &name.as_str().into())
                .and_then(|()| object.shapes_for(name).into_iter().try_for_each(|s| self.check(s, value)))
                .map_err(|mismatch| mismatch.inside(name))
        })
    }

    fn union(&mut self, shape: &'a Shape, union: &'a Union, value: &Value) -> Verdict<'a> {
        let tag = union.tag.as_ref().and_then(|tag| value.get(tag)?.as_str());
        let candidates =
            union.variants.iter().filter(|v| v.tags.is_empty() || v.tags.iter().any(|t| Some(&**t) == tag));
        let mut deepest = Mismatch { steps: Vec::new(), expected: shape };
        let mut fitting = 0;
        for variant in candidates {
            match self.check(&variant.shape, value) {
                Ok(()) if !union.exclusive => return Ok(()),
                Ok(()) => fitting += 1,
                Err(mismatch) if mismatch.steps.len() > deepest.steps.len() => deepest = mismatch,
                Err(_) => {}
            }
        }
        if fitting == 0 { Err(deepest) } else { expect(fitting == 1, shape) }
    }
}

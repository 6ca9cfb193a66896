//! Values of a shape, made by the same search that finds breaking messages.

use std::borrow::Cow;

use foldhash::HashSet;
use serde_json::{Map, Value, json};

use super::search::{Demand, Search};
use crate::contract::{Array, Contract, Form, Member, Method, Object, Shape, TypeName};

/// Optional members are filled in only this deep, since a JSON parser takes no deeper message.
const DEEPEST_SAMPLE: usize = 100;

/// Makes values of a contract's published shapes; for another form, pass it [`Contract::in_form`].
pub struct Samples<'a> {
    contract: &'a Contract,
    search: Search<'a>,
    covered: HashSet<TypeName>,
}

impl<'a> Samples<'a> {
    pub fn new(contract: &'a Contract) -> Self {
        Self { contract, search: Search::new(vec![contract]), covered: HashSet::default() }
    }

    /// A smallest value of `shape`, if one can be found.
    pub fn smallest(&mut self, shape: &Shape) -> Option<Value> {
        let written = Demand::Written(self.search.node(0, shape));
        self.search.find(&[written]).value().cloned()
    }

    /// A smallest whole frame of `method`.
    pub fn frame(&mut self, method: &Method) -> Option<Value> {
        let frame = self.smallest(&self.contract.frame(method))?;
        Some(self.contract.example_call(method, frame))
    }

    /// A smallest whole reply to `method`, if it has a typed result.
    pub fn reply(&mut self, method: &Method) -> Option<Value> {
        let result = self.smallest(method.result.as_ref()?)?;
        Some(self.contract.example_reply(method, result))
    }

    /// Values of `shape` that together include every variant, enum value, optional member and end of a range. Each
    /// differs from the smallest value at one location.
    ///
    /// A named type is covered once. Wherever it occurs again, in this call or a later one, it gives only its
    /// smallest value, until [`forget`](Self::forget).
    pub fn covering(&mut self, shape: &Shape) -> Vec<Value> {
        self.cover(shape, 0)
    }

    /// Has the next call of [`covering`](Self::covering) cover every named type again.
    pub fn forget(&mut self) {
        self.covered.clear();
    }

    fn cover(&mut self, shape: &Shape, depth: usize) -> Vec<Value> {
        let contract = self.contract;
        let Some(smallest) = self.smallest(shape) else { return Vec::new() };
        let others = match shape {
            _ if depth > DEEPEST_SAMPLE => Vec::new(),
            Shape::Ref(name) if self.covered.insert(name.clone()) => {
                return self.cover(contract.shape_of(name, Form::Published), depth);
            }
            Shape::Boolean => vec![true.into()],
            Shape::Enum(choices) => choices.iter().map(|choice| choice.value.clone()).collect(),
            Shape::Number(number) => {
                let ends = number.minimum.iter().chain(&number.maximum).map(|end| end.value.clone().into());
                ends.chain([0.5.into()]).collect()
            }
            Shape::Array(array) => self.with_each_item(shape, array, &smallest, depth),
            Shape::Object(object) => self.with_each_member(shape, object, &smallest, depth),
            Shape::Union(union) => union.variants.iter().flat_map(|v| self.cover(&v.shape, depth)).collect(),
            Shape::All(_) => match contract.merged(shape) {
                Shape::All(parts) => match &parts[0] {
                    Shape::Object(object) => self.with_each_member(shape, object, &smallest, depth),
                    folded => self.cover(folded, depth),
                },
                merged => self.cover(&merged, depth),
            },
            _ => Vec::new(),
        };
        let is_new = |value: &Value| *value != smallest && contract.accepts(shape, Form::Published, value);
        [smallest.clone()].into_iter().chain(others.into_iter().filter(is_new)).collect()
    }

    fn with_each_item(&mut self, shape: &Shape, array: &Array, smallest: &Value, depth: usize) -> Vec<Value> {
        let mut values = Vec::new();
        for index in 0..=array.prefix.len() {
            let long_enough = Array { min_items: index as u64 + 1, ..Array::default() };
            let Some(mut base) = self.smallest(&shape.clone().and(long_enough.into())) else { break };
            for item in self.cover(array.item(index), depth + 1) {
                base[index] = item;
                values.extend((base != *smallest).then(|| base.clone()));
            }
        }
        values
    }

    fn with_each_member(
        &mut self,
        shape: &Shape,
        object: &Object,
        smallest: &Value,
        depth: usize,
    ) -> Vec<Value> {
        let mut members: Vec<_> = object.members.iter().map(|m| (Cow::from(&m.name), &m.shape)).collect();
        // To get a map entry, ask for one more member than the required ones, and forbid the optional ones.
        let named =
            object.members.iter().filter(|m| !m.required).map(|m| Member::new(&m.name, Shape::Never, false));
        let min_members = object.members.iter().filter(|member| member.required).count() as u64 + 1;
        let with_entry = Object { members: named.collect(), min_members, ..Object::default() };
        let with_entry = self.smallest(&Shape::All(vec![shape.clone(), with_entry.into()]));
        for name in with_entry.iter().filter_map(Value::as_object).flat_map(|entries| entries.keys()) {
            let is_entry = object.member(name).is_none();
            members.extend(
                object.shapes_for(name).first().filter(|_| is_entry).map(|shape| (name.into(), *shape)),
            );
        }

        let mut values = Vec::new();
        for (name, member) in members {
            let has_member = Shape::object([Member::new(&*name, Shape::Any, true)]);
            let base = match shape {
                Shape::All(_) => self.smallest(&Shape::All(vec![shape.clone(), has_member])),
                _ => Some(smallest.clone()),
            };
            let Some(mut base) = base.filter(Value::is_object) else { continue };
            for value in self.cover(member, depth + 1) {
                base[&*name] = value;
                values.push(base.clone());
            }
        }
        values
    }
}

impl Contract {
    /// A `frame` of `method` as people expect to read it: its members in the usual order, and 1 as its id.
    pub fn example_call(&self, method: &Method, frame: Value) -> Value {
        let Value::Object(mut members) = frame else { return frame };
        let mut ordered = Map::new();
        for member in self.envelope(method.channel).iter().filter(|member| member.required) {
            match member.name.as_str() {
                "jsonrpc" => ordered.insert(member.name.clone(), "2.0".into()),
                "id" if self.accepts(&member.shape, Form::Published, &1.into()) => {
                    ordered.insert("id".into(), 1.into())
                }
                _ => None,
            };
        }
        members.retain(|name, _| !ordered.contains_key(name));
        ordered.extend(
            ["id", "method", "params"].into_iter().filter_map(|name| members.shift_remove_entry(name)),
        );
        ordered.append(&mut members);
        ordered.into()
    }

    /// The whole reply to `method` that carries `result`.
    pub fn example_reply(&self, method: &Method, result: Value) -> Value {
        self.example_call(method, json!({ "id": 1, "result": result }))
    }

    /// A whole notification with an item of the subscription that `method` starts, if it starts one.
    pub fn example_item(&self, method: &Method, item: Value) -> Option<Value> {
        let [(channel, name), _] = method.subscription.as_ref()?.methods();
        let takes_numbers =
            method.result.as_ref().is_none_or(|id| self.accepts(id, Form::Published, &json!(1)));
        let id = if takes_numbers { json!(1) } else { json!("1") };
        let frame = json!({ "method": name, "params": { "subscription": id, "result": item } });
        Some(self.example_call(self.method(channel, name)?, frame))
    }
}

//! The one example of each type, for fixtures and for the mock: valid, readable, and the same on every run.
//!
//! An example refers to those of other types and does not copy them. What a type does not need, such as an item of a
//! list, is added only if it is small, so an example is within a constant factor of the type's smallest value.

mod containers;
mod maker;
mod scalars;
mod template;
mod value;
mod words;

use std::borrow::Cow;
use std::collections::BTreeSet;

use foldhash::HashMap;
use petgraph::graph::{DiGraph, NodeIndex};
use serde_json::Value;

use self::maker::Maker;
pub use self::template::Template;
pub use self::value::Example;
use crate::contract::{Contract, Form, Shape, TypeName};

/// The examples of a contract's types.
pub struct Examples<'a> {
    /// The contract with the shapes that examples are made from.
    contract: Cow<'a, Contract>,
    decided: HashMap<TypeName, Example>,
}

impl<'a> Examples<'a> {
    pub fn of(contract: &'a Contract) -> Self {
        let contract = as_sent(contract);
        let given = of_example_calls(&contract);
        let mut maker = Maker::new(&contract, HashMap::default());
        for group in cycle_groups(&contract) {
            decide_group(&mut maker, &group, &given);
        }
        let decided = maker.decided;
        Self { contract, decided }
    }

    pub fn into_owned(self) -> Examples<'static> {
        Examples { contract: Cow::Owned(self.contract.into_owned()), decided: self.decided }
    }

    /// `None` if the type has no value, or only huge ones.
    pub fn of_type(&self, name: &TypeName) -> Option<&Example> {
        self.decided.get(name)
    }

    /// The example of a method's params, result or item.
    pub fn of_payload(&self, shape: &Shape) -> Option<Value> {
        match shape {
            Shape::Ref(name) => self.of_type(name).map(Example::to_value),
            Shape::Union(union) => {
                let named = union.non_null_variants().find_map(|variant| self.of_payload(&variant.shape));
                Some(named.unwrap_or_default())
            }
            Shape::Null => Some(Value::Null),
            _ => Some(Value::Object(Default::default())),
        }
    }

    /// The template of each type that has an example.
    pub fn templates(&self) -> HashMap<&TypeName, Template> {
        let mut maker = Maker::new(&self.contract, self.decided.clone());
        self.contract.types.keys().filter_map(|name| Some((name, maker.type_template(name)?))).collect()
    }
}

/// Gives each Rust type the form that a server writes or, if only clients send it, the form that a server reads.
fn as_sent(contract: &Contract) -> Cow<'_, Contract> {
    let mut sent = Cow::Borrowed(contract);
    if contract.distinct_forms().len() > 1 {
        let received = contract.received_types();
        for (name, definition) in &mut sent.to_mut().types {
            if let Some(forms) = definition.forms.take() {
                definition.shape = if received.contains(name) { forms.written } else { forms.read };
            }
        }
    }
    sent
}

/// The params and results of the methods' example calls, by their type.
fn of_example_calls(contract: &Contract) -> HashMap<&TypeName, Vec<Value>> {
    let mut given: HashMap<_, Vec<_>> = HashMap::default();
    for method in &contract.methods {
        for call in &method.examples {
            if let Some(Shape::Ref(name)) = &method.params {
                let listed = method.positions.iter().map_while(|label| call.params.get(label).cloned());
                given.entry(name).or_default().extend([call.params.clone().into(), listed.collect()]);
            }
            for name in method.result.iter().flat_map(Shape::references) {
                given.entry(name).or_default().extend(call.result.clone());
            }
        }
    }
    given
}

/// The types in groups that refer to each other, each group after those that it uses.
fn cycle_groups(contract: &Contract) -> Vec<Vec<&TypeName>> {
    let mut graph = DiGraph::<_, ()>::new();
    let nodes: HashMap<_, NodeIndex> =
        contract.types.keys().map(|name| (name, graph.add_node(name))).collect();
    for name in contract.types.keys() {
        for used in contract.shape_of(name, Form::Published).references() {
            graph.add_edge(nodes[name], nodes[used], ());
        }
    }
    let names = |group: Vec<NodeIndex>| group.into_iter().map(|node| graph[node]).collect();
    petgraph::algo::kosaraju_scc(&graph).into_iter().map(names).collect()
}

/// A type waits for the others that it would like to contain. When all are waiting, one goes without them.
fn decide_group<'a>(maker: &mut Maker<'a>, group: &[&'a TypeName], given: &HashMap<&TypeName, Vec<Value>>) {
    let positions: HashMap<_, _> = group.iter().copied().zip(0..).collect();
    let (mut ready, mut waiting) = (BTreeSet::from_iter(0..group.len()), BTreeSet::new());
    let mut awaited = vec![BTreeSet::<usize>::new(); group.len()];
    let mut waiters = awaited.clone();
    loop {
        let is_forced = ready.is_empty();
        let Some(position) = ready.pop_first().or_else(|| waiting.pop_first()) else { return };
        let name = group[position];
        if maker.decided.contains_key(name) {
            continue;
        }
        let example = maker.type_example(name, given.get(name).map_or(&[], Vec::as_slice));
        let missed = maker.missed.iter().filter_map(|name| positions.get(name).copied());
        awaited[position] = missed.filter(|other| *other != position).collect();
        match example.filter(|_| is_forced || awaited[position].is_empty()) {
            Some(example) => {
                maker.decided.insert(name.clone(), example);
                for waiter in std::mem::take(&mut waiters[position]) {
                    awaited[waiter].remove(&position);
                    if awaited[waiter].is_empty() { &mut ready } else { &mut waiting }.insert(waiter);
                }
            }
            None => {
                awaited[position].iter().for_each(|other| _ = waiters[*other].insert(position));
                waiting.extend((!is_forced).then_some(position));
            }
        }
    }
}

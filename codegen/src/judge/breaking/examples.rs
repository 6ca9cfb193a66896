//! The example of each cause, as a whole message.
//!
//! A type that many methods share has an example for each of them, and few are shown. So an example keeps only its way
//! through the pairs of shapes, and is spelled out on demand.

use std::collections::VecDeque;
use std::rc::Rc;

use foldhash::HashSet;
use serde_json::{Value, json};

use super::blame::{Blame, Cause, Difference, Wrapper};
use super::confirm::Message;
use crate::contract::Contract;
use crate::finding::Part;

/// A value that shows a cause, and the way to it from the start of a message.
#[derive(Clone)]
pub struct Example {
    inner: Rc<Value>,
    way: Option<Rc<Step>>,
    /// The index of the pair of shapes that `inner` is for.
    pair: usize,
    /// The length of its JSON, once it is confirmed.
    pub length: usize,
}

/// The step into a pair of shapes.
struct Step {
    wrapper: Rc<Wrapper>,
    outer_pair: usize,
    outer: Option<Rc<Step>>,
}

impl Example {
    /// An example that is a whole message already.
    pub fn whole(value: Value) -> Self {
        Self { length: value.to_string().len(), inner: Rc::new(value), way: None, pair: 0 }
    }

    fn steps(&self) -> impl Iterator<Item = &Step> {
        std::iter::successors(self.way.as_deref(), |step| step.outer.as_deref())
    }

    /// The frame of params, or else the payload or the stored value.
    pub fn value(&self) -> Value {
        self.steps().fold(Value::clone(&self.inner), |value, step| step.wrapper.around(value))
    }

    /// The outermost pair on its way that `is_chosen` picks, with the part of the example that is there.
    pub fn outermost(&self, is_chosen: impl Fn(usize) -> bool) -> Option<(usize, Value)> {
        let pairs = [self.pair].into_iter().chain(self.steps().map(|step| step.outer_pair));
        let (depth, pair) = pairs.enumerate().filter(|(_, pair)| is_chosen(*pair)).last()?;
        let steps = self.steps().take(depth);
        Some((pair, steps.fold(Value::clone(&self.inner), |value, step| step.wrapper.around(value))))
    }

    /// The whole frame, as `writing` sends it.
    pub fn frame(&self, subject: &Message, writing: &Contract) -> Value {
        match subject.method(writing) {
            Some((method, Part::Result)) => writing.example_reply(method, self.value()),
            Some((method, Part::Error)) => {
                writing.example_call(method, json!({ "id": 1, "error": self.value() }))
            }
            Some((method, Part::Item)) => writing.example_item(method, self.value()).unwrap_or_default(),
            Some((method, _)) => writing.example_call(method, self.value()),
            None => self.value(),
        }
    }
}

/// Every cause under the pair `root`, each with its example along the shortest way.
pub fn causes_under(blame: &Blame, root: usize) -> Vec<(Rc<Cause>, Option<Example>)> {
    let mut seen = HashSet::from_iter([root]);
    let mut queue = VecDeque::from([(root, None)]);
    let mut causes = Vec::new();
    while let Some((pair, way)) = queue.pop_front() {
        for difference in &blame.pairs[pair].differences {
            match difference {
                Difference::Inside(inner, wrapper) if seen.insert(*inner) => {
                    let step = Step { wrapper: wrapper.clone(), outer_pair: pair, outer: way.clone() };
                    queue.push_back((*inner, Some(Rc::new(step))));
                }
                Difference::Inside(..) => {}
                Difference::Here(cause, value) => {
                    let example =
                        value.clone().map(|inner| Example { inner, way: way.clone(), pair, length: 0 });
                    causes.push((cause.clone(), example));
                }
            }
        }
    }
    causes
}

//! The example of each cause, as a whole message.

use std::collections::VecDeque;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use serde_json::{Value, json};

use super::blame::{Blame, Cause, Difference};
use super::confirm::Message;
use super::nested::{Nested, Wrapper};
use crate::contract::{Contract, Json};
use crate::finding::Part;

/// A message that shows a cause: a frame of params, or else a payload or a stored value.
#[derive(Clone)]
pub struct Example(pub Nested);

/// A cause that a message may have, and that is yet to be confirmed.
pub struct Candidate {
    pub cause: Rc<Cause>,
    pub example: Option<Example>,
    /// The outermost pair of shapes around the cause that has variants or parts, and the example's value there.
    pub composite: Option<(usize, Nested)>,
}

/// The step into a pair of shapes.
struct Step<'b> {
    wrapper: &'b Rc<Wrapper>,
    outer_pair: usize,
    /// The position of the step before it.
    outer: Option<usize>,
}

impl Example {
    /// An example that is a whole message already.
    pub fn whole(value: Value) -> Self {
        Self(value.into())
    }

    pub fn value(&self) -> Value {
        self.0.to_value()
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

/// Wraps each value once, by the identities of the wrapper and the value. So messages with a common type share that
/// type's example, which the matcher then checks once. Every value stays alive, and so keeps its identity.
#[derive(Default)]
pub struct Examples(HashMap<(*const Wrapper, usize), Nested>);

impl Examples {
    /// Every cause under the pair `root`, each with its example along the shortest way.
    pub fn causes_under(&mut self, blame: &Blame, root: usize) -> Vec<Candidate> {
        let mut seen = HashSet::from_iter([root]);
        let mut queue = VecDeque::from([(root, None)]);
        let (mut steps, mut candidates) = (Vec::new(), Vec::new());
        while let Some((pair, last_step)) = queue.pop_front() {
            for difference in &blame.pairs[pair].differences {
                match difference {
                    Difference::Inside(inner, wrapper) if seen.insert(*inner) => {
                        queue.push_back((*inner, Some(steps.len())));
                        steps.push(Step { wrapper, outer_pair: pair, outer: last_step });
                    }
                    Difference::Inside(..) => {}
                    Difference::Here(cause, value) => {
                        let mut composite = None;
                        let mut enter = |pair: usize, value: Nested| {
                            if blame.pairs[pair].is_composite {
                                composite = Some((pair, value.clone()));
                            }
                            value
                        };
                        let way_out = std::iter::successors(last_step, |at| steps[*at].outer);
                        let example = value.clone().map(|value| {
                            Example(way_out.fold(enter(pair, value), |value, at| {
                                enter(steps[at].outer_pair, self.wrapped(steps[at].wrapper, value))
                            }))
                        });
                        candidates.push(Candidate { cause: cause.clone(), example, composite });
                    }
                }
            }
        }
        candidates
    }

    fn wrapped(&mut self, wrapper: &Rc<Wrapper>, inner: Nested) -> Nested {
        let key = (Rc::as_ptr(wrapper), inner.as_json().identity());
        self.0.entry(key).or_insert_with(|| wrapper.around(inner)).clone()
    }
}

//! The search for a value that some shapes accept and others refuse.
//!
//! It is exact: `Empty` is a proof, `Found` is a small value, and all else is `Unknown`.

mod arrays;
mod automaton;
mod cases;
mod node;
mod nodes;
mod numbers;
mod objects;
mod pick;
mod plan;
mod result;
mod string_demands;
mod strings;
mod tags;
mod witness;

use std::rc::Rc;

use foldhash::HashMap;

use node::{ANY, NEVER};
pub use node::{ContractIndex, Id};
use nodes::Nodes;
pub use result::SearchResult;
pub use witness::Witness;

use crate::contract::{Contract, Shape};

/// The step budget of one query. A step takes well under a microsecond.
const MOST_STEPS: u64 = 2_000_000;
/// Each query that uses up its budget halves the budget of later ones, down to this.
const FEWEST_STEPS: u64 = 20_000;
/// How deep a value may nest. It bounds the stack.
pub const DEEPEST_VALUE: usize = 2_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Demand {
    /// It has this shape, and no members but those that the written shapes declare.
    Written(Id),
    /// It has this shape.
    Fits(Id),
    /// It does not have this shape.
    Refused(Id),
}

impl Demand {
    fn id(self) -> Id {
        let (Self::Written(id) | Self::Fits(id) | Self::Refused(id)) = self;
        id
    }

    /// The same kind of demand, for another node.
    fn on(self, id: Id) -> Self {
        match self {
            Self::Written(_) => Self::Written(id),
            Self::Fits(_) => Self::Fits(id),
            Self::Refused(_) => Self::Refused(id),
        }
    }

    fn contradicts(self, other: Self) -> bool {
        self.id() == other.id() && matches!(self, Self::Refused(_)) != matches!(other, Self::Refused(_))
    }
}

enum Memo {
    /// In progress. A smallest value has no part with the same demands, so a recursive query counts as empty.
    Open {
        assumed_empty: bool,
    },
    Done(SearchResult),
}

pub struct Search<'a> {
    nodes: Nodes<'a>,
    memo: HashMap<Rc<[Demand]>, Memo>,
    /// Searches of the current query that found nothing, perhaps only because an open one was assumed empty.
    provisional: Vec<Rc<[Demand]>>,
    depth: usize,
    steps_left: u64,
    steps_per_query: u64,
}

impl<'a> Search<'a> {
    pub fn new(views: Vec<&'a Contract>) -> Self {
        let (memo, provisional) = Default::default();
        Self {
            nodes: Nodes::new(views),
            memo,
            provisional,
            depth: 0,
            steps_left: 0,
            steps_per_query: MOST_STEPS,
        }
    }

    /// The node of a shape in one contract. Shapes with the same node contain the same values.
    pub fn node(&mut self, view: ContractIndex, shape: &Shape) -> Id {
        self.nodes.compile(view, shape)
    }

    /// The node of the values that are in any of these.
    pub fn any_of(&mut self, variants: Vec<Id>) -> Id {
        self.nodes.any_of(variants)
    }

    /// Looks for a value that meets all the demands, within the budget of one query.
    pub fn find(&mut self, demands: &[Demand]) -> SearchResult {
        self.steps_left = self.steps_per_query;
        let outcome = self.solve(demands.to_vec());
        if self.steps_left == 0 {
            self.steps_per_query = FEWEST_STEPS.max(self.steps_per_query / 2);
            self.forget_since(0);
        }
        self.provisional.clear();
        outcome
    }

    /// Whether so many queries ran out of steps that callers should skip those which do not decide a verdict.
    pub fn is_over_budget(&self) -> bool {
        self.steps_per_query == FEWEST_STEPS
    }

    /// Takes steps from the budget. Once it is used up, gives the `Unknown` to return.
    fn spend(&mut self, steps: usize) -> Option<SearchResult> {
        self.steps_left = self.steps_left.saturating_sub(steps as u64);
        (self.steps_left == 0)
            .then(|| SearchResult::Unknown("its unions and constraints use up the work budget".into()))
    }

    fn solve(&mut self, mut demands: Vec<Demand>) -> SearchResult {
        // This is how what did not change costs nothing: its type is not even opened.
        if demands
            .split_last()
            .is_some_and(|(last, others)| others.iter().any(|other| last.contradicts(*other)))
        {
            return SearchResult::Empty;
        }
        for demand in &mut demands {
            *demand = demand.on(self.nodes.open(demand.id()));
        }
        demands.retain(|demand| {
            !matches!(demand, Demand::Written(ANY) | Demand::Fits(ANY) | Demand::Refused(NEVER))
        });
        demands.sort_unstable();
        demands.dedup();
        let out_of_steps = self.spend(2 + demands.len());
        match self.memo.get_mut(demands.as_slice()) {
            Some(Memo::Done(outcome)) => return outcome.clone(),
            Some(Memo::Open { assumed_empty }) => {
                *assumed_empty = true;
                return SearchResult::Empty;
            }
            None => {}
        }
        if let Some(outcome) = out_of_steps {
            return outcome;
        }
        if self.depth >= DEEPEST_VALUE {
            return SearchResult::Unknown(
                format!("its values nest more than {DEEPEST_VALUE} levels deep").into(),
            );
        }

        let key: Rc<[Demand]> = demands.as_slice().into();
        let start = self.provisional.len();
        self.memo.insert(key.clone(), Memo::Open { assumed_empty: false });
        self.depth += 1;
        let outcome = self.split_into_cases(demands);
        self.depth -= 1;
        let before = self.memo.insert(key.clone(), Memo::Done(outcome.clone()));
        if matches!(before, Some(Memo::Open { assumed_empty: true })) && !outcome.is_empty() {
            self.forget_since(start);
        }
        if !outcome.is_found() {
            self.provisional.push(key);
        }
        outcome
    }

    fn forget_since(&mut self, start: usize) {
        for key in self.provisional.drain(start..) {
            self.memo.remove(&key);
        }
    }
}

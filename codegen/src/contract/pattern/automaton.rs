//! A deterministic automaton for a pattern, look-arounds included. Its states are built as they are reached.
//!
//! A state is a set of paths through the program. A path that passes a look-ahead carries the look-ahead's own set of
//! paths as a condition, until later text decides it. Each look-behind runs beside the pattern from the start.

use std::hash::Hash;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use regex_syntax::hir::ClassUnicode;

use super::program::{ACCEPT, Action, Program, Step};

/// The most steps that one character may take.
const MOST_STEPS: usize = 1 << 20;

pub type StateId = usize;

/// The number of a set of paths.
type SetId = usize;
const FAILED: SetId = 0;
const MATCHED: SetId = 1;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Path {
    at: usize,
    /// The look-arounds that are not decided yet, each with whether it is negated.
    conditions: Vec<(SetId, bool)>,
}

#[derive(PartialEq, Eq, Hash)]
struct State {
    main: SetId,
    /// The paths of each look-behind.
    behind: Vec<SetId>,
    is_start: bool,
}

/// Gives equal values the same number.
struct Numbered<T> {
    values: Vec<Rc<T>>,
    numbers: HashMap<Rc<T>, usize>,
}

impl<T: Eq + Hash> Numbered<T> {
    fn new(first: impl IntoIterator<Item = T>) -> Self {
        let values: Vec<_> = first.into_iter().map(Rc::new).collect();
        Self { numbers: values.iter().cloned().zip(0..).collect(), values }
    }

    fn number(&mut self, value: T) -> usize {
        *self.numbers.entry(value.into()).or_insert_with_key(|value| {
            self.values.push(value.clone());
            self.values.len() - 1
        })
    }
}

/// What is known at one position of the text.
#[derive(Default)]
struct Position {
    /// `None` at the end.
    c: Option<char>,
    is_start: bool,
    /// For each look-around so far, the paths on which it holds here, after they took `c`.
    looks: Vec<SetId>,
    advanced: HashMap<SetId, SetId>,
    steps: usize,
}

pub struct Automaton {
    program: Program,
    is_anchored: bool,
    sets: Numbered<Vec<Path>>,
    states: Numbered<State>,
    transitions: HashMap<(StateId, Option<char>), StateId>,
    steps: usize,
}

impl Automaton {
    pub const START: StateId = 0;

    pub(super) fn new(program: Program) -> Self {
        Self {
            is_anchored: is_anchored(&program),
            sets: Numbered::new([Vec::new(), vec![Path::new(ACCEPT)]]),
            states: Numbered::new([State { main: FAILED, behind: Vec::new(), is_start: true }]),
            transitions: HashMap::default(),
            steps: program.steps.len(),
            program,
        }
    }

    pub fn classes(&self) -> &[ClassUnicode] {
        &self.program.classes
    }

    /// The state after one more character. `None` if that takes too many steps.
    pub fn next(&mut self, from: StateId, c: char) -> Option<StateId> {
        self.transition(from, Some(c))
    }

    /// Whether the pattern matches a text that ends in this state.
    pub fn matches(&mut self, state: StateId) -> Option<bool> {
        let end = self.transition(state, None)?;
        Some(self.states.values[end].main == MATCHED)
    }

    /// If true, no further text makes the pattern match.
    pub fn is_dead(&self, state: StateId) -> bool {
        self.is_anchored && state != Self::START && self.states.values[state].main == FAILED
    }

    /// The steps taken since the last call.
    pub fn take_steps(&mut self) -> usize {
        std::mem::take(&mut self.steps)
    }

    fn transition(&mut self, from: StateId, c: Option<char>) -> Option<StateId> {
        if let Some(&known) = self.transitions.get(&(from, c)) {
            return Some(known);
        }
        let state = self.states.values[from].clone();
        let mut position = Position { c, is_start: state.is_start, ..Position::default() };
        let mut behind = Vec::new();
        for index in 0..self.program.looks.len() {
            let look = self.program.looks[index];
            let earlier = state.behind.get(behind.len()).filter(|_| look.is_behind);
            let (waiting, accepted) =
                self.advance(*earlier.unwrap_or(&FAILED), Some(look.start), &mut position)?;
            let holds = if look.is_behind {
                // All its paths are kept, since it must match anew at each position.
                behind.push(self.number(waiting));
                accepted
            } else {
                [waiting, accepted].concat()
            };
            position.looks.push(self.set(holds));
        }
        let (waiting, accepted) = self.advance(state.main, Some(self.program.main.start), &mut position)?;
        let main = self.set([waiting, accepted].concat());
        let to = self.states.number(State { main, behind, is_start: false });
        self.steps += position.steps;
        self.transitions.insert((from, c), to);
        Some(to)
    }

    /// The set of paths, of which one has to match once.
    fn set(&mut self, paths: Vec<Path>) -> SetId {
        if paths.contains(&Path::new(ACCEPT)) { MATCHED } else { self.number(paths) }
    }

    fn number(&mut self, mut paths: Vec<Path>) -> SetId {
        paths.sort_unstable();
        paths.dedup();
        self.sets.number(paths)
    }

    /// Moves the paths of `set`, and a new one from `start`, past the position. Gives those that took its character,
    /// and those that reached the end of the program without it.
    fn advance(
        &mut self,
        set: SetId,
        start: Option<usize>,
        position: &mut Position,
    ) -> Option<(Vec<Path>, Vec<Path>)> {
        let mut pending = Vec::from_iter(start.map(Path::new));
        for path in self.sets.values[set].clone().iter() {
            let mut moved = Some(Path::new(path.at));
            for &(condition, is_negated) in &path.conditions {
                let condition = self.advance_condition(condition, position)?;
                moved = moved.and_then(|path| path.given(condition, is_negated));
            }
            position.steps += path.conditions.len();
            pending.extend(moved);
        }
        let (mut seen, mut waiting, mut accepted) = (HashSet::default(), Vec::new(), Vec::new());
        while let Some(path) = pending.pop() {
            position.steps += 1 + path.conditions.len();
            if position.steps > MOST_STEPS {
                return None;
            } else if !seen.insert(path.clone()) {
                continue;
            }
            let Step { ref action, next } = self.program.steps[path.at];
            let path = Path { at: next, ..path };
            match *action {
                Action::Accept => accepted.push(path),
                Action::Class(class) if self.program.takes(class, position.c) => waiting.push(path),
                Action::Fork(at) => pending.extend([Path { at, ..path.clone() }, path]),
                Action::Start if position.is_start => pending.push(path),
                Action::End if position.c.is_none() => pending.push(path),
                Action::Look { index, is_negated } => {
                    pending.extend(path.given(position.looks[index], is_negated))
                }
                _ => {}
            }
        }
        Some((waiting, accepted))
    }

    fn advance_condition(&mut self, set: SetId, position: &mut Position) -> Option<SetId> {
        if let Some(&known) = position.advanced.get(&set) {
            return Some(known);
        }
        let (waiting, accepted) = self.advance(set, None, position)?;
        let advanced = self.set([waiting, accepted].concat());
        position.advanced.insert(set, advanced);
        Some(advanced)
    }
}

impl Path {
    fn new(at: usize) -> Self {
        Self { at, conditions: Vec::new() }
    }

    /// The path with one more condition, unless that has failed.
    fn given(mut self, set: SetId, is_negated: bool) -> Option<Self> {
        if set == MATCHED || set == FAILED {
            return ((set == MATCHED) != is_negated).then_some(self);
        }
        if let Err(index) = self.conditions.binary_search(&(set, is_negated)) {
            self.conditions.insert(index, (set, is_negated));
        }
        Some(self)
    }
}

/// Whether every path passes a `^` before it takes a character or ends.
fn is_anchored(program: &Program) -> bool {
    let (mut pending, mut seen) = (vec![program.main.start], HashSet::default());
    while let Some(at) = pending.pop() {
        let Step { ref action, next } = program.steps[at];
        match *action {
            _ if !seen.insert(at) => {}
            Action::Start => {}
            Action::Accept | Action::Class(_) => return false,
            Action::Fork(other) => pending.extend([other, next]),
            _ => pending.push(next),
        }
    }
    true
}

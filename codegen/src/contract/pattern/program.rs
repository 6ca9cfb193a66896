//! An expression as a graph of steps, which the engines walk.

use std::ops::Range;

use foldhash::HashMap;
use regex_syntax::hir::ClassUnicode;

use super::{Expr, classes};

/// The size of the largest expression that is compiled.
const LARGEST: usize = 1 << 18;

/// The step that ends a match, of the pattern or of a look-around.
pub const ACCEPT: usize = 0;

#[derive(Clone, Copy, PartialEq)]
pub enum Engine {
    /// Finds all places where a look-around holds in one pass, so it reads a look-ahead backward.
    Sweep,
    /// Reads a look-behind backward, and is the only one to keep captures.
    Backtrack,
    /// Reads everything forward.
    Automaton,
}

#[derive(Debug, Clone)]
pub struct Step {
    pub action: Action,
    pub next: usize,
}

#[derive(Debug, Clone)]
pub enum Action {
    Accept,
    /// Takes a character of one of the program's classes.
    Class(usize),
    /// Goes on at the next step or, failing that, at this one.
    Fork(usize),
    Start,
    End,
    Look {
        index: usize,
        is_negated: bool,
    },
    /// Stores the position in a slot. Group `n` has the slots `2n` and `2n + 1`.
    Save(usize),
    Forget(Range<usize>),
    /// Fails at the position in a slot, which ends a loop that takes no character.
    Advanced(usize),
    BackReference(usize),
}

/// Where the steps of the pattern or of a look-around begin.
#[derive(Debug, Clone, Copy, Default)]
pub struct Entry {
    pub start: usize,
    pub is_behind: bool,
    pub is_backward: bool,
}

#[derive(Debug, Default)]
pub struct Program {
    pub steps: Vec<Step>,
    pub classes: Vec<ClassUnicode>,
    /// Each look-around comes after those inside it.
    pub looks: Vec<Entry>,
    pub main: Entry,
    pub slots: usize,
}

impl Program {
    /// `None` if it would be too large.
    pub fn new(expr: &Expr, engine: Engine) -> Option<Self> {
        if expr.size() > LARGEST {
            return None;
        }
        let steps = vec![Step { action: Action::Accept, next: ACCEPT }];
        let program = Self { steps, slots: slots_of(expr).end, ..Self::default() };
        let mut compiler = Compiler { program, engine, compiled: HashMap::default() };
        compiler.program.main.start = compiler.compile(expr, ACCEPT, false);
        Some(compiler.program)
    }

    pub fn takes(&self, class: usize, c: Option<char>) -> bool {
        c.is_some_and(|c| classes::contains(&self.classes[class], c))
    }
}

/// The slots of the groups in `expr`.
fn slots_of(expr: &Expr) -> Range<usize> {
    let mut groups = Vec::new();
    expr.walk(&mut |inner| {
        if let Expr::Group(group, _) = inner {
            groups.push(*group);
        }
    });
    groups.first().zip(groups.last()).map_or(0..0, |(first, last)| 2 * first..2 * last + 2)
}

struct Compiler {
    program: Program,
    engine: Engine,
    /// The index of each class and look-around, which the copies of a counted repeat share.
    compiled: HashMap<*const Expr, usize>,
}

impl Compiler {
    fn add(&mut self, action: Action, next: usize) -> usize {
        self.program.steps.push(Step { action, next });
        self.program.steps.len() - 1
    }

    /// Adds steps that match `expr` and then go to `next`, and gives the first of them.
    fn compile(&mut self, expr: &Expr, next: usize, is_backward: bool) -> usize {
        match expr {
            Expr::Class(class) => {
                let index = *self.compiled.entry(expr).or_insert_with(|| {
                    self.program.classes.push(class.clone());
                    self.program.classes.len() - 1
                });
                self.add(Action::Class(index), next)
            }
            Expr::Start => self.add(Action::Start, next),
            Expr::End => self.add(Action::End, next),
            Expr::Sequence(parts) => {
                let prepend = |next, part| self.compile(part, next, is_backward);
                if is_backward { parts.iter().fold(next, prepend) } else { parts.iter().rfold(next, prepend) }
            }
            Expr::Either(options) => {
                let starts: Vec<_> =
                    options.iter().map(|option| self.compile(option, next, is_backward)).collect();
                starts
                    .into_iter()
                    .rev()
                    .reduce(|later, first| self.add(Action::Fork(later), first))
                    .unwrap_or(next)
            }
            Expr::Repeat { inner, least, most, is_lazy } => {
                let mut start = next;
                for _ in 0..most.map_or(1, |most| most - least) {
                    let fork = self.add(Action::Accept, ACCEPT);
                    let again =
                        self.round(inner, if most.is_some() { start } else { fork }, is_backward, true);
                    let (first, second) = if *is_lazy { (next, again) } else { (again, next) };
                    self.program.steps[fork] = Step { action: Action::Fork(second), next: first };
                    start = fork;
                }
                (0..*least).fold(start, |next, _| self.round(inner, next, is_backward, false))
            }
            &Expr::Look { ref inner, is_behind, is_negated } => {
                let index = self.compiled.get(&std::ptr::from_ref(expr)).copied().unwrap_or_else(|| {
                    let is_backward =
                        self.engine == if is_behind { Engine::Backtrack } else { Engine::Sweep };
                    let start = self.compile(inner, ACCEPT, is_backward);
                    self.program.looks.push(Entry { start, is_behind, is_backward });
                    self.program.looks.len() - 1
                });
                self.compiled.insert(expr, index);
                self.add(Action::Look { index, is_negated }, next)
            }
            Expr::Group(group, inner) if self.engine == Engine::Backtrack => {
                let close = self.add(Action::Save(2 * group + usize::from(!is_backward)), next);
                let inside = self.compile(inner, close, is_backward);
                self.add(Action::Save(2 * group + usize::from(is_backward)), inside)
            }
            Expr::Group(_, inner) => self.compile(inner, next, is_backward),
            Expr::BackReference(group) => self.add(Action::BackReference(*group), next),
        }
    }

    /// One round of a repeat. In ECMAScript it forgets the captures of the last, and an optional one may not be empty.
    fn round(&mut self, inner: &Expr, next: usize, is_backward: bool, is_optional: bool) -> usize {
        if self.engine != Engine::Backtrack || matches!(inner, Expr::Class(_)) {
            return self.compile(inner, next, is_backward);
        }
        let slot = self.program.slots;
        self.program.slots += 1;
        let end = if is_optional { self.add(Action::Advanced(slot), next) } else { next };
        let inside = self.compile(inner, end, is_backward);
        let forget = self.add(Action::Forget(slots_of(inner)), inside);
        self.add(Action::Save(slot), forget)
    }
}

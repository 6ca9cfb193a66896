//! Regular expressions as JSON Schema means them. No engine here can run for long on any pattern or text.
//!
//! `parse` makes an [`Expr`], and `program` compiles that. `sweep` matches in linear time, `backtrack` handles
//! back-references, and `automaton` serves the search. `risk` and `print` serve generated code.

mod automaton;
mod backtrack;
mod classes;
mod expr;
mod parse;
mod print;
mod program;
mod risk;
mod sweep;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, OnceLock};

use regex_automata::meta;

pub use self::automaton::{Automaton, StateId};
pub use self::classes::{contains as class_contains, representatives};
pub use self::expr::Expr;
use self::program::{Engine, Program};
use crate::{Error, Result};

/// A match may take this many steps, and `STEPS_PER_BYTE` more for each byte of the text.
const MOST_STEPS: usize = 30_000_000;
const STEPS_PER_BYTE: usize = 128;

/// A regular expression, compiled when it is first used.
#[derive(Clone)]
pub struct Pattern(Arc<Compiled>);

#[derive(Default)]
struct Compiled {
    source: String,
    /// `None` if the source is not understood.
    expr: Option<Expr>,
    /// Whether every JavaScript engine reads the source as it stands, in Unicode mode.
    is_portable: bool,
    size: usize,
    has_back_reference: bool,
    fast: OnceLock<Option<meta::Regex>>,
    sweeping: OnceLock<Option<Program>>,
    backtracking: OnceLock<Option<Program>>,
    is_risky: OnceLock<bool>,
}

impl Pattern {
    /// Reads `source` as ECMAScript's Unicode mode does or, if that refuses it, as Rust's `regex` and PCRE do.
    pub fn new(source: &str) -> Result<Self> {
        let (expr, is_portable) = parse::parse(source)
            .ok_or_else(|| Error::new(format!("the regular expression `{source}` is not understood")))?;
        Ok(Self(Arc::new(Compiled {
            source: source.into(),
            is_portable,
            size: expr.size(),
            has_back_reference: expr.has_back_reference(),
            expr: Some(expr),
            ..Compiled::default()
        })))
    }

    /// Like [`new`](Self::new), but keeps a source that is not understood. No text is then decided.
    pub fn or_unchecked(source: &str) -> Self {
        Self::new(source)
            .unwrap_or_else(|_| Self(Arc::new(Compiled { source: source.into(), ..Compiled::default() })))
    }

    pub fn source(&self) -> &str {
        &self.0.source
    }

    pub fn is_understood(&self) -> bool {
        self.0.expr.is_some()
    }

    pub fn has_back_reference(&self) -> bool {
        self.0.has_back_reference
    }

    /// The one string that it matches, as for `^0x2$`.
    pub fn only_match(&self) -> Option<String> {
        let Some(Expr::Sequence(parts)) = &self.0.expr else { return None };
        let [Expr::Start, characters @ .., Expr::End] = &parts[..] else { return None };
        let character = |part: &Expr| match part {
            Expr::Class(class) if let [range] = class.ranges() => {
                Some(range.start()).filter(|only| *only == range.end())
            }
            _ => None,
        };
        characters.iter().map(character).collect()
    }

    /// Whether it is certain to match somewhere in `text`.
    pub fn matches(&self, text: &str) -> bool {
        self.test(text) == Some(true)
    }

    /// Whether it matches somewhere in `text`. `None` if it is not understood, or takes too many steps.
    pub fn test(&self, text: &str) -> Option<bool> {
        let Compiled { expr, size, fast, sweeping, backtracking, .. } = &*self.0;
        let expr = expr.as_ref()?;
        let budget = MOST_STEPS.saturating_add(text.len().saturating_mul(STEPS_PER_BYTE));
        // This engine cannot be stopped, so it runs only if its worst case is within the budget.
        if size.saturating_mul(text.len()) <= budget
            && let Some(regex) = fast.get_or_init(|| meta::Builder::new().build_from_hir(&expr.hir()?).ok())
        {
            return Some(regex.is_match(text));
        }
        let text: Vec<_> = text.chars().collect();
        let may_match = match sweeping.get_or_init(|| Program::new(&expr.widened(), Engine::Sweep)) {
            Some(program) => sweep::matches(program, &text, budget),
            None => {
                let program = Program::new(&expr.widened().for_length(text.len()), Engine::Sweep)?;
                sweep::matches(&program, &text, budget)
            }
        };
        if !(may_match? && self.has_back_reference()) {
            return may_match;
        }
        backtrack::matches(
            backtracking.get_or_init(|| Program::new(expr, Engine::Backtrack)).as_ref()?,
            &text,
        )
    }

    /// Its form with no back-reference, which matches more if it has one.
    pub fn widened(&self) -> Option<Expr> {
        self.0.expr.as_ref().map(Expr::widened)
    }

    /// The automaton of its [`widened`](Self::widened) form, unless that is too large.
    pub fn automaton(&self) -> Option<Automaton> {
        Program::new(&self.widened()?, Engine::Automaton).map(Automaton::new)
    }

    /// A source with the same meaning for JavaScript's `RegExp` with the flag `u`.
    pub fn ecmascript(&self) -> Option<Cow<'_, str>> {
        let expr = self.0.expr.as_ref()?;
        Some(if self.0.is_portable { self.source().into() } else { expr.to_string().into() })
    }

    /// Whether a backtracking engine, such as JavaScript's, may need more than linear time for it.
    pub fn is_risky(&self) -> bool {
        *self.0.is_risky.get_or_init(|| self.widened().is_some_and(|expr| risk::is_risky(&expr)))
    }
}

/// Only the source, so that equal shapes have the same text whether or not their patterns have been compiled.
impl fmt::Debug for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Pattern").field(&self.source()).finish()
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.source() == other.source()
    }
}

impl Eq for Pattern {}

impl Hash for Pattern {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.source().hash(state);
    }
}

//! Validates a value against a shape, and says where it does not match.
//!
//! One walk does both. Given a [`ValuePath`] it continues after a mismatch and records each one. Without a path it is a
//! probe, such as of a union's variant, which records nothing and stops at the first mismatch.
//!
//! A constraint that cannot be checked is neither met nor broken. The walk goes on as if it were met, and notes a
//! doubt. So a failure is certain, and a success is certain only without a doubt.

mod containers;
mod index;
mod layout;
mod mismatch;
#[cfg(test)]
mod tests;
mod undeclared;
mod unions;

use std::hash::BuildHasher;

use foldhash::HashMap;
use serde_json::Value;

use self::index::{Index, address};
use self::layout::Layouts;
use self::mismatch::Doubt;
pub use self::mismatch::{Mismatch, Problem, ValuePath};
use self::undeclared::Applied;
use crate::contract::{Choice, Contract, Form, Json, Shape, TypeName, View, same};

/// The mismatches that are kept for one value.
const MOST_MISMATCHES: usize = 100;

/// Overlapping unions can check one value against one type exponentially often, so a result that took this many
/// references is cached. Small values never get that far.
const REFERENCES_WORTH_REMEMBERING: usize = 64;
/// The cache starts again at this size, since a huge value could fill it with results that are never needed.
const MOST_REMEMBERED: usize = 1 << 19;

/// How close a value came to matching a shape. The variant with the greatest is probably the intended one.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Closeness {
    /// How many of the value's members the shape declares.
    known: u32,
    /// How far inside the value the mismatch is.
    depth: u32,
}

impl Closeness {
    fn inside(self) -> Self {
        Self { known: 0, depth: self.depth.saturating_add(1) }
    }
}

type CheckResult = Result<(), Closeness>;

/// Where a value is, or `None` in a probe.
type At<'p> = Option<&'p ValuePath<'p>>;

impl Contract {
    /// Whether `value` is certain to have `shape`.
    pub fn accepts(&self, shape: &Shape, form: Form, value: &Value) -> bool {
        Matcher::new(self, form).accepts(shape, value)
    }

    /// Like [`accepts`](Self::accepts), but a constraint that cannot be checked does not count against the value.
    pub fn may_accept(&self, shape: &Shape, form: Form, value: &Value) -> bool {
        Matcher::new(self, form).may_accept(shape, value)
    }

    /// Like [`accepts`](Self::accepts), but returns the first mismatch.
    pub fn check<'a>(&'a self, shape: &'a Shape, form: Form, value: &Value) -> Result<(), Mismatch<'a>> {
        let mismatches = Matcher::new(self, form).mismatches(shape, value, &ValuePath::Root);
        mismatches.into_iter().next().map_or(Ok(()), Err)
    }
}

/// Validates values against one form of a contract. Once its tables are built, it allocates only for mismatches.
pub struct Matcher<'a> {
    contract: &'a Contract,
    form: Form,
    index: Index<'a>,
    layouts: Layouts<'a>,
    within: Option<&'a TypeName>,
    references: usize,
    /// Whether values outlive the matcher, so that every result is cached for later values that share a part.
    are_values_lasting: bool,
    /// Cached results, by the address of a type, the identity of a value, and whether it was a probe.
    verdicts: HashMap<(usize, usize, bool), (CheckResult, Option<Doubt<'a>>)>,
    /// A constraint that could not be checked, and on which the success so far depends.
    doubt: Option<Doubt<'a>>,
    mismatches: Vec<Mismatch<'a>>,
    /// Kept apart from `mismatches`, so that they cannot crowd those out.
    unchecked: Vec<Mismatch<'a>>,
    applied: Applied<'a>,
    /// The number of the last object with a member that one of its shapes does not declare.
    last_with_undeclared: Option<usize>,
}

impl<'a> Matcher<'a> {
    /// A matcher that has built no tables yet.
    pub fn new(contract: &'a Contract, form: Form) -> Self {
        Self {
            contract,
            form,
            index: Index::default(),
            layouts: Layouts::default(),
            within: None,
            references: 0,
            are_values_lasting: false,
            verdicts: HashMap::default(),
            doubt: None,
            mismatches: Vec::new(),
            unchecked: Vec::new(),
            applied: Applied::default(),
            last_with_undeclared: None,
        }
    }

    /// A matcher that checks the parts which values share only once. It knows a part by its [identity](Json::identity),
    /// so no value that it has seen may be dropped while it is in use.
    pub fn of_lasting_values(contract: &'a Contract, form: Form) -> Self {
        Self { are_values_lasting: true, ..Self::new(contract, form) }
    }

    pub fn accepts(&mut self, shape: &'a Shape, value: impl Json) -> bool {
        self.forget_value();
        self.check(shape, value, None).is_ok() && self.doubt.is_none()
    }

    pub fn may_accept(&mut self, shape: &'a Shape, value: impl Json) -> bool {
        self.forget_value();
        self.check(shape, value, None).is_ok()
    }

    /// Every mismatch between `shape` and `value`, which is at `path`, and then each place that was not checked.
    pub fn mismatches(&mut self, shape: &'a Shape, value: impl Json, path: &ValuePath) -> Vec<Mismatch<'a>> {
        self.forget_value();
        let verdict = self.check(shape, value, Some(path));
        debug_assert_eq!(verdict.is_ok(), self.mismatches.is_empty());
        self.mismatches.append(&mut self.unchecked);
        std::mem::take(&mut self.mismatches)
    }

    fn forget_value(&mut self) {
        if !self.verdicts.is_empty() && !self.are_values_lasting {
            self.verdicts = HashMap::default();
        }
        self.applied.clear();
        (self.references, self.doubt, self.last_with_undeclared) = (0, None, None);
    }

    /// This is inlined into the loops over members and items, since most of those are unconstrained strings.
    #[inline(always)]
    fn check<J: Json>(&mut self, shape: &'a Shape, value: J, at: At) -> CheckResult {
        match shape {
            Shape::String(text) if text.is_unconstrained() && matches!(value.view(), View::String(_)) => {
                Ok(())
            }
            Shape::Ref(name) => self.named(name, value, at),
            Shape::Union(union) => self.union(shape, union, value, at),
            _ => self.check_by_type(shape, value, at),
        }
    }

    /// The same for a shape that is neither a reference nor a union.
    fn check_by_type<J: Json>(&mut self, shape: &'a Shape, value: J, at: At) -> CheckResult {
        let is_valid = match (shape, value.view()) {
            (Shape::Any, _) | (Shape::Null, View::Null) | (Shape::Boolean, View::Boolean(_)) => true,
            (Shape::Number(number), View::Number(n)) => number.contains(&n),
            (Shape::String(text), View::String(s)) => match text.test(s) {
                Ok(is_valid) => is_valid,
                Err(pattern) => return self.leave_unchecked(Doubt::Pattern(pattern), shape, at),
            },
            (Shape::Enum(choices), _) => self.is_listed(choices, value),
            (Shape::Array(array), View::Array(count)) => return self.array(shape, array, value, count, at),
            (Shape::Object(object), View::Object(count)) => {
                return self.object(shape, object, value, count, at);
            }
            (Shape::All(parts), _) => return each(parts, at, |part| self.check(part, value, at)),
            (Shape::Not(inner), _) => match self.probe(inner, value) {
                Ok(Some(doubt)) => return self.leave_unchecked(doubt, shape, at),
                verdict => verdict.is_err(),
            },
            (Shape::Opaque(opaque), _) => {
                return self.leave_unchecked(Doubt::Keyword(&opaque.keyword), shape, at);
            }
            _ => false,
        };
        if is_valid { Ok(()) } else { self.refuse(Problem::Wrong, shape, Some(value), at) }
    }

    /// Checks without recording anything. A success comes with its doubt, if it has one.
    fn probe(&mut self, shape: &'a Shape, value: impl Json) -> Result<Option<Doubt<'a>>, Closeness> {
        let outer = self.doubt.take();
        let verdict = self.check(shape, value, None);
        let doubt = std::mem::replace(&mut self.doubt, outer);
        verdict.map(|()| doubt)
    }

    /// Succeeds with a doubt, and records that unless this is a probe.
    fn leave_unchecked(&mut self, doubt: Doubt<'a>, expected: &'a Shape, at: At) -> CheckResult {
        self.doubt = Some(doubt);
        if let Some(path) = at {
            self.record(Problem::Unchecked, expected, path, None, || doubt.to_string());
        }
        Ok(())
    }

    fn is_listed(&mut self, choices: &'a [Choice], value: impl Json) -> bool {
        match value.text() {
            None => choices.iter().any(|choice| same(&choice.value, value)),
            text => self.index.position(choices, |choice| [choice.value.as_str()], text).is_some(),
        }
    }

    #[inline(never)]
    fn named(&mut self, name: &'a TypeName, value: impl Json, at: At) -> CheckResult {
        let shape = self.index.shape_of(self.contract, name, self.form);
        let key = (address(shape), value.identity(), at.is_none());
        self.references += 1;
        if !self.verdicts.is_empty()
            && let Some(&(verdict, doubt)) = self.verdicts.get(&key)
        {
            self.doubt = self.doubt.or(doubt);
            return verdict;
        }
        let (outer, outer_doubt, references) =
            (self.within.replace(name), self.doubt.take(), self.references);
        let verdict = self.check(shape, value, at);
        self.within = outer;
        if self.are_values_lasting || self.references - references >= REFERENCES_WORTH_REMEMBERING {
            if self.verdicts.len() == MOST_REMEMBERED {
                self.verdicts.clear();
            }
            self.verdicts.insert(key, (verdict, self.doubt));
        }
        self.doubt = self.doubt.or(outer_doubt);
        verdict
    }

    /// Fails, and records the reason unless this is a probe. `found` is `None` for an absent member.
    #[inline(never)]
    fn refuse(
        &mut self,
        problem: Problem,
        expected: &'a Shape,
        found: Option<impl Json>,
        at: At,
    ) -> CheckResult {
        if let Some(path) = at {
            // The tag is part of the key, since each unknown tag is a different variant that the source lacks.
            let tag = found.as_ref().and_then(Json::text).filter(|_| problem == Problem::Tag);
            self.record(problem, expected, path, tag, || {
                found.map_or_else(|| "no such member".to_owned(), |found| found.brief())
            });
        }
        Err(Closeness::default())
    }

    fn record(
        &mut self,
        problem: Problem,
        expected: &'a Shape,
        path: &ValuePath,
        tag: Option<&str>,
        found: impl FnOnce() -> String,
    ) {
        let list = if problem == Problem::Unchecked { &mut self.unchecked } else { &mut self.mismatches };
        if list.len() >= MOST_MISMATCHES {
            return;
        }
        let pointer = path.to_string();
        // Every part of an `allOf` may refuse the same value.
        if list.iter().all(|known| known.pointer != pointer) {
            let group_key =
                foldhash::quality::FixedState::default().hash_one((path, problem, address(expected), tag));
            list.push(Mismatch {
                expected,
                within: self.within,
                problem,
                group_key,
                pointer,
                found: found(),
            });
        }
    }
}

/// The first failure among `parts`. A probe stops there; otherwise the rest are checked too.
fn each<T>(
    parts: impl IntoIterator<Item = T>,
    at: At,
    mut check: impl FnMut(T) -> CheckResult,
) -> CheckResult {
    let mut verdict = Ok(());
    for part in parts {
        verdict = verdict.and(check(part));
        if verdict.is_err() && at.is_none() {
            break;
        }
    }
    verdict
}

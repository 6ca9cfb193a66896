//! Validates a value against a shape, and says where it does not match.
//!
//! One walk does both. Given a [`ValuePath`] it continues after a mismatch and records each one. Without a path it is a
//! probe, such as of a union's variant, which records nothing and stops at the first mismatch.

mod containers;
mod index;
mod mismatch;
#[cfg(test)]
mod tests;
mod undeclared;
mod unions;

use std::hash::BuildHasher;

use foldhash::HashMap;
use serde_json::Value;

use self::index::{Index, address};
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
    known: usize,
    /// How far inside the value the mismatch is.
    depth: usize,
}

impl Closeness {
    fn inside(self) -> Self {
        Self { known: 0, depth: self.depth + 1 }
    }
}

type CheckResult = Result<(), Closeness>;

/// Where a value is, or `None` in a probe.
type At<'p> = Option<&'p ValuePath<'p>>;

impl Contract {
    /// Whether `value` has `shape`. An opaque constraint counts as not met.
    pub fn accepts(&self, shape: &Shape, form: Form, value: &Value) -> bool {
        Matcher::new(self, form).accepts(shape, value)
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
    within: Option<&'a TypeName>,
    references: usize,
    /// Cached results, by the address of a type, the identity of a value, and whether it was a probe.
    verdicts: HashMap<(usize, usize, bool), (CheckResult, Option<&'a Shape>)>,
    /// The last opaque constraint that this value met, which may be why a variant failed.
    opaque: Option<&'a Shape>,
    /// For each named member of each object that is being walked, whether the value has it.
    present: Vec<bool>,
    mismatches: Vec<Mismatch<'a>>,
    applied: Applied<'a>,
    /// Whether an object had a member that one of its shapes does not declare.
    has_undeclared_member: bool,
}

impl<'a> Matcher<'a> {
    /// A matcher that has built no tables yet.
    pub fn new(contract: &'a Contract, form: Form) -> Self {
        Self {
            contract,
            form,
            index: Index::default(),
            within: None,
            references: 0,
            verdicts: HashMap::default(),
            opaque: None,
            present: Vec::new(),
            mismatches: Vec::new(),
            applied: Applied::default(),
            has_undeclared_member: false,
        }
    }

    pub fn accepts(&mut self, shape: &'a Shape, value: impl Json) -> bool {
        self.forget_value();
        self.check(shape, value, None).is_ok()
    }

    /// Every mismatch between `shape` and `value`, which is at `path`.
    pub fn mismatches(&mut self, shape: &'a Shape, value: impl Json, path: &ValuePath) -> Vec<Mismatch<'a>> {
        self.forget_value();
        let verdict = self.check(shape, value, Some(path));
        debug_assert_eq!(verdict.is_ok(), self.mismatches.is_empty());
        std::mem::take(&mut self.mismatches)
    }

    fn forget_value(&mut self) {
        if !self.verdicts.is_empty() {
            self.verdicts = HashMap::default();
        }
        self.applied.clear();
        (self.references, self.opaque, self.has_undeclared_member) = (0, None, false);
    }

    fn check<J: Json>(&mut self, shape: &'a Shape, value: J, at: At) -> CheckResult {
        let is_valid = match (shape, value.view()) {
            (Shape::Any, _) | (Shape::Null, View::Null) | (Shape::Boolean, View::Boolean(_)) => true,
            (Shape::Number(number), View::Number(n)) => number.contains(&n),
            (Shape::String(text), View::String(s)) => text.contains(s),
            (Shape::Enum(choices), _) => self.is_listed(choices, value),
            (Shape::Array(array), View::Array(count)) => return self.array(shape, array, value, count, at),
            (Shape::Object(object), View::Object(count)) => {
                return self.object(shape, object, value, count, at);
            }
            (Shape::Ref(name), _) => return self.named(name, value, at),
            (Shape::Union(union), _) => return self.union(shape, union, value, at),
            (Shape::All(parts), _) => return each(parts, at, |part| self.check(part, value, at)),
            (Shape::Not(inner), _) => self.check(inner, value, None).is_err(),
            (Shape::Opaque(_), _) => {
                self.opaque = Some(shape);
                false
            }
            _ => false,
        };
        if is_valid { Ok(()) } else { self.refuse(Problem::Wrong, shape, Some(value), at) }
    }

    fn is_listed(&mut self, choices: &'a [Choice], value: impl Json) -> bool {
        match value.text() {
            None => choices.iter().any(|choice| same(&choice.value, value)),
            text => self.index.position(choices, |choice| [choice.value.as_str()], text).is_some(),
        }
    }

    fn named(&mut self, name: &'a TypeName, value: impl Json, at: At) -> CheckResult {
        let shape = self.index.shape_of(self.contract, name, self.form);
        let key = (address(shape), value.identity(), at.is_none());
        self.references += 1;
        if let Some(&(verdict, opaque)) = self.verdicts.get(&key) {
            self.opaque = self.opaque.or(opaque);
            return verdict;
        }
        let (outer, references) = (self.within.replace(name), self.references);
        let verdict = self.check(shape, value, at);
        self.within = outer;
        if self.references - references >= REFERENCES_WORTH_REMEMBERING {
            if self.verdicts.len() == MOST_REMEMBERED {
                self.verdicts.clear();
            }
            self.verdicts.insert(key, (verdict, self.opaque));
        }
        verdict
    }

    /// Fails, and records the reason unless this is a probe. `found` is `None` for an absent member.
    fn refuse(
        &mut self,
        problem: Problem,
        expected: &'a Shape,
        found: Option<impl Json>,
        at: At,
    ) -> CheckResult {
        // What cannot be checked must leave room for what is wrong.
        let most = if let Shape::Opaque(_) = expected { MOST_MISMATCHES / 2 } else { MOST_MISMATCHES };
        if let Some(path) = at.filter(|_| self.mismatches.len() < most) {
            let pointer = path.to_string();
            // Every part of an `allOf` may refuse the same value.
            if self.mismatches.iter().all(|known| known.pointer != pointer) {
                // The tag is part of the key, since each unknown tag is a different variant that the source lacks.
                let tag = found.as_ref().and_then(Json::text).filter(|_| problem == Problem::Tag);
                let group_key = (path, problem, address(expected), tag);
                self.mismatches.push(Mismatch {
                    expected,
                    within: self.within,
                    problem,
                    group_key: foldhash::quality::FixedState::default().hash_one(group_key),
                    pointer,
                    found: found.map_or_else(|| "no such member".to_owned(), |found| found.brief()),
                });
            }
        }
        Err(Closeness::default())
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

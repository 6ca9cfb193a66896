//! Whether a value has a shape, and where it does not.
//!
//! One walk does both. Given a [`ValuePath`] it goes on after a mismatch and keeps each one. Given none it is a
//! trial, such as of a union's variant, which keeps nothing and stops at the first.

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
use crate::contract::{Choice, Contract, Form, Json, Object, Shape, TypeName, View, same};

/// The mismatches that are kept for one value.
const MOST_MISMATCHES: usize = 100;

/// Overlapping unions can ask about one type and value exponentially often, so a verdict that took this many
/// references is remembered. Small values never get that far.
const REFERENCES_WORTH_REMEMBERING: usize = 64;

/// How close a value came to a shape. Of two, the greater is the likelier to be the one that was meant.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Miss {
    /// The members of the value that the shape names.
    known: usize,
    /// How far inside the value the mismatch is.
    depth: usize,
}

impl Miss {
    fn inside(self) -> Self {
        Self { known: 0, depth: self.depth + 1 }
    }
}

type Verdict = Result<(), Miss>;

/// Where a value is, or `None` in a trial.
type At<'p> = Option<&'p ValuePath<'p>>;

impl Contract {
    /// Whether `value` has `shape`. An opaque constraint counts as not met.
    pub fn accepts(&self, shape: &Shape, form: Form, value: &Value) -> bool {
        Matcher::new(self, form).accepts(shape, value)
    }

    /// Like [`accepts`](Self::accepts), but says where the value first leaves the shape.
    pub fn check<'a>(&'a self, shape: &'a Shape, form: Form, value: &Value) -> Result<(), Mismatch<'a>> {
        let mismatches = Matcher::new(self, form).mismatches(shape, value, &ValuePath::Root);
        mismatches.into_iter().next().map_or(Ok(()), Err)
    }
}

/// Judges values by one form of a contract. It gets quicker with use, and then allocates only for mismatches.
pub struct Matcher<'a> {
    contract: &'a Contract,
    form: Form,
    index: Index<'a>,
    within: Option<&'a TypeName>,
    references: usize,
    /// By the addresses of a type and a value, and whether it was a trial.
    verdicts: HashMap<(usize, usize, bool), (Verdict, Option<&'a Shape>)>,
    /// The last opaque constraint that this value met, which may be why a variant failed.
    opaque: Option<&'a Shape>,
    /// For each named member of each object that is being walked, whether the value has it.
    present: Vec<bool>,
    mismatches: Vec<Mismatch<'a>>,
    /// The address of each object in the value, with each shape that it was held to.
    applied: Vec<(usize, &'a Object)>,
    /// Whether one of those shapes met a member that it does not declare.
    met_stranger: bool,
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
            applied: Vec::new(),
            met_stranger: false,
        }
    }

    /// Whether `value` has `shape`.
    pub fn accepts(&mut self, shape: &'a Shape, value: &impl Json) -> bool {
        self.forget_value();
        self.check(shape, value, None).is_ok()
    }

    /// The places where `value`, which is at `place`, leaves `shape`.
    pub fn mismatches(
        &mut self,
        shape: &'a Shape,
        value: &impl Json,
        place: &ValuePath,
    ) -> Vec<Mismatch<'a>> {
        self.forget_value();
        let verdict = self.check(shape, value, Some(place));
        debug_assert_eq!(verdict.is_ok(), self.mismatches.is_empty());
        std::mem::take(&mut self.mismatches)
    }

    fn forget_value(&mut self) {
        if !self.verdicts.is_empty() {
            self.verdicts = HashMap::default();
        }
        self.applied.clear();
        (self.references, self.opaque, self.met_stranger) = (0, None, false);
    }

    fn check<J: Json>(&mut self, shape: &'a Shape, value: &J, at: At) -> Verdict {
        let holds = match (shape, value.view()) {
            (Shape::Any, _) | (Shape::Null, View::Null) | (Shape::Boolean, View::Boolean(_)) => true,
            (Shape::Number(number), View::Number(n)) => number.holds(&n),
            (Shape::String(text), View::String(s)) => text.holds(s),
            (Shape::Enum(choices), _) => self.is_listed(choices, value),
            (Shape::Array(array), View::Array(items)) => return self.array(shape, array, value, items, at),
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
        if holds { Ok(()) } else { self.refuse(Problem::Wrong, shape, Some(value), at) }
    }

    fn is_listed(&mut self, choices: &'a [Choice], value: &impl Json) -> bool {
        match value.text() {
            None => choices.iter().any(|choice| same(&choice.value, value)),
            text => self.index.position(choices, |choice| [choice.value.as_str()], text).is_some(),
        }
    }

    fn named(&mut self, name: &'a TypeName, value: &impl Json, at: At) -> Verdict {
        let shape = self.index.shape_of(self.contract, name, self.form);
        let key = (address(shape), address(value), at.is_none());
        self.references += 1;
        if let Some(&(verdict, opaque)) = self.verdicts.get(&key) {
            self.opaque = self.opaque.or(opaque);
            return verdict;
        }
        let (outer, references) = (self.within.replace(name), self.references);
        let verdict = self.check(shape, value, at);
        self.within = outer;
        if self.references - references >= REFERENCES_WORTH_REMEMBERING {
            self.verdicts.insert(key, (verdict, self.opaque));
        }
        verdict
    }

    /// Fails, and outside a trial keeps the reason. What is `found` is `None` where a member is absent.
    fn refuse(
        &mut self,
        problem: Problem,
        expected: &'a Shape,
        found: Option<&impl Json>,
        at: At,
    ) -> Verdict {
        if let Some(place) = at.filter(|_| self.mismatches.len() < MOST_MISMATCHES) {
            let pointer = place.to_string();
            // Every part of an `allOf` may refuse the same value.
            if self.mismatches.iter().all(|known| known.pointer != pointer) {
                // Each unknown tag is a variant of its own that the source lacks.
                let tag = found.and_then(Json::text).filter(|_| problem == Problem::Tag);
                let likeness = (place, problem, address(expected), tag);
                self.mismatches.push(Mismatch {
                    expected,
                    within: self.within,
                    problem,
                    likeness: foldhash::quality::FixedState::default().hash_one(likeness),
                    pointer,
                    found: found.map_or_else(|| "no such member".to_owned(), Json::brief),
                });
            }
        }
        Err(Miss::default())
    }
}

/// The first failure among `parts`. Only a trial stops there.
fn each<T>(parts: impl IntoIterator<Item = T>, at: At, mut check: impl FnMut(T) -> Verdict) -> Verdict {
    let mut verdict = Ok(());
    for part in parts {
        verdict = verdict.and(check(part));
        if verdict.is_err() && at.is_none() {
            break;
        }
    }
    verdict
}

//! Choosing a variant for a value that names none: each is tried, and the one that loses nothing wins.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::mem::discriminant;
use std::ptr;

use serde_json::Value;

use super::fault::{Cause, Fault};
use super::held::{Held, size};
use super::union::{Enum, Union, Variant};
use super::{Codec, Constant, View};

/// What is known of the parts of one value in memory. Without it, nested unions would take exponential time.
#[derive(Default)]
pub(super) struct Verdicts {
    /// By the part, the number of tags taken from it, and the union.
    winners: BTreeMap<(*const Value, usize, *const Union), Result<usize, Fault>>,
    /// Parts that a union keeps whole though they may be valid, since each of its variants would lose something.
    kept_whole: BTreeSet<*const Value>,
}

/// The index of the variant to read. `named` is the one that the value names, where others overlap it.
pub(super) fn winner(
    union: &'static Union,
    named: Option<usize>,
    held: Held,
    target: &mut dyn Enum,
) -> Result<usize, Fault> {
    let key = (ptr::from_ref(held.value), held.taken.len(), ptr::from_ref(union));
    if let Some(known) = held.verdicts.borrow().winners.get(&key) {
        return known.clone();
    }
    let mut contest = Contest { union, named, held, size: held.size(), entries: Entries::default() };
    let untagged = (0..union.variants.len()).filter(|&index| union.variants[index] == Variant::Untagged);
    named.into_iter().chain(untagged).for_each(|index| contest.enter(index, target));
    let verdict = contest.verdict();
    held.verdicts.borrow_mut().winners.insert(key, verdict.clone());
    verdict
}

struct Contest<'a> {
    union: &'a Union,
    named: Option<usize>,
    held: Held<'a>,
    size: usize,
    entries: Entries,
}

#[derive(Default)]
struct Entries {
    fits: Vec<Fit>,
    faults: Vec<(usize, Fault)>,
    /// Whether a variant took the value without knowing it.
    has_stranger: bool,
}

/// A variant that took the value.
struct Fit {
    index: usize,
    score: Score,
    /// What it would write back, if that is not everything.
    remains: Option<Value>,
}

#[derive(Default)]
struct Score {
    /// How many values it keeps.
    kept: usize,
    /// How closely their types describe them.
    typed: usize,
    has_unknown_scalar: bool,
}

impl Contest<'_> {
    fn enter(&mut self, index: usize, target: &mut dyn Enum) {
        if let Err(fault) = self.union.read_as(index, self.held, target) {
            return self.entries.faults.push((index, fault));
        }
        let view = target.view();
        let mut score = Score::default();
        score.add(&view);
        let loses = score.kept < self.size;
        let is_stranger = matches!(view, View::Unknown(_)) || (loses && score.has_unknown_scalar);
        if is_stranger && self.named != Some(index) {
            self.entries.has_stranger = true;
        } else {
            let remains = loses.then(|| serde_json::to_value(&view).unwrap_or_default());
            self.entries.fits.push(Fit { index, score, remains });
        }
    }

    fn verdict(&self) -> Result<usize, Fault> {
        let unknown = self.union.variants.iter().position(|v| matches!(v, Variant::Unknown | Variant::Other));
        let best = self.entries.fits.iter().min_by_key(|fit| Reverse((fit.score.kept, fit.score.typed)));
        if let Some(unknown) = unknown
            && self.would_lose(best)
        {
            self.held.verdicts.borrow_mut().kept_whole.insert(self.held.value);
            return Ok(unknown);
        }
        match (best, self.fault()) {
            (Some(best), _) => Ok(best.index),
            (None, Some(fault)) => Err(fault),
            (None, None) => unknown.filter(|_| self.may_be_new()).ok_or_else(|| self.mismatch()),
        }
    }

    /// Whether the best variant, or an error, would lose more than members that nobody has declared.
    fn would_lose(&self, best: Option<&Fit>) -> bool {
        let is_named = |variant: &Variant| matches!(variant, Variant::Member(name) if self.has(name));
        let names_several = self.named.is_none() && self.union.variants.iter().any(is_named);
        let is_ambiguous =
            names_several || self.held.verdicts.borrow().kept_whole.contains(&ptr::from_ref(self.held.value));
        let Some(best) = best else { return is_ambiguous };
        let Some(remains) = &best.remains else { return false };
        let mut others = self.entries.fits.iter().filter_map(|fit| fit.remains.as_ref());
        is_ambiguous
            || (self.named != Some(best.index) && self.tag().is_some())
            || self.entries.faults.iter().any(|(_, fault)| fault.depth() > 0)
            || others.any(|other| !covers(remains, other))
    }

    /// The fault to report, if the value is plainly meant as a known variant.
    fn fault(&self) -> Option<Fault> {
        let faults = &self.entries.faults;
        let of_named = faults.iter().find(|(index, _)| self.named == Some(*index));
        let deepest = faults.iter().filter(|(_, fault)| fault.depth() > 0);
        if let Some((_, fault)) = of_named.or(deepest.min_by_key(|(_, fault)| Reverse(fault.depth()))) {
            return Some(fault.clone());
        }
        // A member that every variant requires cannot be missing because the variant is new.
        let mut causes = self.refusals().cloned().collect::<Vec<_>>();
        match self.union.tag.filter(|_| self.held.value.is_object()) {
            Some(tag) if let Some(member) = self.tag() => {
                return member.feed(&mut |token| String::new().read(token)).err().map(|f| f.inside(&tag));
            }
            Some(tag) => causes.push(Cause::Missing(tag)),
            None if self.entries.has_stranger || self.has_member_variants() => return None,
            None => {}
        }
        causes.dedup();
        matches!(causes[..], [Cause::Missing(_)]).then(|| Fault::new(causes.remove(0)))
    }

    /// Whether the value is of a JSON type that a newer source would give to a new variant.
    fn may_be_new(&self) -> bool {
        let value = self.held.value;
        let is_like = |variant: &Variant| match (variant, Constant::of(value)) {
            (Variant::Value(known), Some(value)) => discriminant(known) == discriminant(&value),
            // An enum of unit variants that gains one with data gains an object, and the other way round.
            (Variant::Value(Constant::Str(_)), _) => value.is_object(),
            (Variant::Member(_), _) => value.is_object() || value.is_string(),
            (Variant::Case(_) | Variant::Holding(_), _) => value.is_object(),
            _ => false,
        };
        self.entries.has_stranger
            || self.refusals().next().is_some()
            || self.union.variants.iter().any(is_like)
    }

    /// Says that no variant takes a value of this JSON type.
    fn mismatch(&self) -> Fault {
        let of_named = self.union.variants.iter().filter_map(|variant| match variant {
            Variant::Value(Constant::Bool(_)) => Some("a boolean"),
            Variant::Value(Constant::Integer(_)) => Some("an integer"),
            Variant::Value(Constant::Str(_)) => Some("a string"),
            Variant::Case(_) | Variant::Holding(_) | Variant::Member(_) => Some("an object"),
            _ => None,
        });
        let of_untagged = self.entries.faults.iter().filter_map(|(_, fault)| match fault.cause() {
            Cause::Mismatch { expected, .. } => Some(expected.as_str()),
            _ => None,
        });
        let expected = Vec::from_iter(of_named.chain(of_untagged).collect::<BTreeSet<_>>()).join(" or ");
        let refused = self.held.feed(&mut |token| Err(Fault::mismatch(&expected, &token)));
        refused.err().unwrap_or_else(|| Fault::new(Cause::Input))
    }

    /// Why the variants that take this JSON type did not take this value.
    fn refusals(&self) -> impl Iterator<Item = &Cause> {
        let causes = self.entries.faults.iter().map(|(_, fault)| fault.cause());
        causes.filter(|cause| !matches!(cause, Cause::Mismatch { .. }))
    }

    fn tag(&self) -> Option<Held<'_>> {
        self.held.member(self.union.tag?)
    }

    fn has(&self, member: &str) -> bool {
        self.held.member(member).is_some()
    }

    fn has_member_variants(&self) -> bool {
        self.union.variants.iter().any(|variant| matches!(variant, Variant::Member(_)))
    }
}

impl Score {
    fn add(&mut self, view: &View) {
        let (kept, typed) = match view {
            View::Absent | View::Exact(_) => (1, 2),
            View::Float(_) | View::Number(_) | View::Str(_) => (1, 1),
            View::Array(items) => {
                items.iter().for_each(|item| self.add(item));
                (1, 1)
            }
            View::Object(members) => {
                members.iter().for_each(|(_, value)| self.add(value));
                (1, 1)
            }
            View::Raw(value) => (size(value), 0),
            View::Unknown(view) => match **view {
                View::Raw(value) if Constant::of(value).is_none() => (size(value), 0),
                _ => {
                    self.has_unknown_scalar = true;
                    (1, 0)
                }
            },
        };
        self.kept += kept;
        self.typed += typed;
    }
}

/// Whether `whole` has every member that `part` has, at any depth.
fn covers(whole: &Value, part: &Value) -> bool {
    match (whole, part) {
        (Value::Object(whole), Value::Object(part)) => {
            part.iter().all(|(name, part)| whole.get(name).is_some_and(|whole| covers(whole, part)))
        }
        (Value::Array(whole), Value::Array(part)) => whole.iter().zip(part).all(|(a, b)| covers(a, b)),
        _ => true,
    }
}

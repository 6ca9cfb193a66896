//! Chooses the variant of an untagged enum: tries each, and takes the one that keeps most of the value.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::convert::Infallible;
use std::mem::discriminant;
use std::ptr;

use serde_json::Value;

use super::buffered::Buffered;
use super::error::{Cause, ReadError};
use super::token::{Codec, ReadResult};
use super::union::{Enum, Union, Variant};
use super::view::{Constant, Taken, View};

/// Reads the value as the best variant. `named` is the variant of the value's tag, if untagged ones overlap it.
pub(super) fn read(
    union: &'static Union,
    named: Option<usize>,
    buffered: Buffered,
    is_nested: bool,
    target: &mut dyn Enum,
) -> ReadResult {
    let key = (buffered.position, buffered.used_tags.len(), ptr::from_ref(union).cast());
    let known = buffered.tape.cache.borrow().choices.get(&key).cloned();
    if let Some(known) = known {
        return union.read_as(known?, buffered, target);
    }
    let untagged =
        (0..union.variants.len()).filter(|&index| matches!(union.variants[index], Variant::Untagged));
    let possible = named.into_iter().chain(untagged);
    let was_inexact = buffered.tape.is_inexact.get();
    let exact = only_exact_fit(union, possible.clone(), buffered, target);
    let choice = exact.map(Ok).unwrap_or_else(|| {
        let (size, candidates, errors) = (buffered.size(), Vec::new(), Vec::new());
        let mut attempts =
            Attempts { union, named, buffered, size, candidates, errors, with_unknown_value: None };
        possible.clone().for_each(|index| attempts.attempt(index, target));
        attempts.rule_out_by_constants(target);
        attempts.choice()
    });
    buffered.tape.is_inexact.set(was_inexact);
    if is_nested {
        buffered.tape.cache.borrow_mut().choices.insert(key, choice.clone());
    }
    // The first variant was tried last, so it is still in `target`.
    if exact.is_some() && exact == possible.clone().next() {
        return Ok(());
    }
    union.read_as(choice?, buffered, target)
}

/// The usual case, which needs no scores: just one variant takes the value, and it drops nothing.
fn only_exact_fit(
    union: &Union,
    possible: impl DoubleEndedIterator<Item = usize>,
    buffered: Buffered,
    target: &mut dyn Enum,
) -> Option<usize> {
    let mut only = None;
    for index in possible.rev().filter(|_| buffered.is_object() || buffered.is_array()) {
        buffered.tape.is_inexact.set(false);
        let fits = union.read_as(index, buffered, target).is_ok();
        if fits && (only.replace(index).is_some() || buffered.tape.is_inexact.get()) {
            return None;
        }
    }
    only
}

/// The results of reading one value as each variant.
struct Attempts<'a> {
    union: &'a Union,
    named: Option<usize>,
    buffered: Buffered<'a>,
    size: usize,
    candidates: Vec<Candidate>,
    errors: Vec<(usize, ReadError)>,
    /// A variant that accepted the value only by keeping it, or a part of it, as `Unknown`.
    with_unknown_value: Option<usize>,
}

/// A variant that accepted the value.
struct Candidate {
    index: usize,
    score: Score,
    /// What it would serialize to, if that drops part of the value.
    lossy_output: Option<Value>,
}

#[derive(Default)]
struct Score {
    /// How many values it keeps.
    kept: usize,
    /// How closely their types describe them.
    typed: usize,
    has_unknown_scalar: bool,
}

impl Attempts<'_> {
    fn attempt(&mut self, index: usize, target: &mut dyn Enum) {
        if let Err(error) = self.union.read_as(index, self.buffered, target) {
            return self.errors.push((index, error));
        }
        let view = target.view();
        let mut score = Score::default();
        score.add(&view);
        let loses = score.kept < self.size;
        let is_unknown = matches!(view, View::Unknown(_)) || (loses && score.has_unknown_scalar);
        if is_unknown && self.named != Some(index) {
            self.with_unknown_value = Some(index);
        } else {
            let lossy_output = loses.then(|| serde_json::to_value(view).unwrap_or_default());
            self.candidates.push(Candidate { index, score, lossy_output });
        }
    }

    /// A tag that may be absent is an enum, which takes any string. Another variant's tag is no new value of it.
    fn rule_out_by_constants(&mut self, target: &mut dyn Enum) {
        let is_open = |candidate: &Candidate| candidate.score.has_unknown_scalar;
        if !self.candidates.iter().any(is_open) {
            return;
        }
        let (union, buffered, named) = (self.union, self.buffered, self.named);
        let mut members = |candidate: &Candidate, is_chosen: fn(&View) -> bool| {
            let mut names = BTreeSet::new();
            if union.read_as(candidate.index, buffered, target).is_ok() {
                let Ok(()) =
                    target.view().try_for_each_member::<Infallible>(&Taken::None, &mut |name, value| {
                        names.extend(is_chosen(value).then(|| name.to_owned()));
                        Ok(())
                    });
            }
            names
        };
        let valid = self.candidates.iter().filter(|candidate| !is_open(candidate));
        let listed: BTreeSet<_> = valid
            .flat_map(|valid| members(valid, |value| matches!(value, View::Exact(Constant::Str(_)))))
            .collect();
        self.candidates.retain(|candidate| {
            listed.is_empty()
                || !is_open(candidate)
                || named == Some(candidate.index)
                || members(candidate, |value| matches!(value, View::Unknown(_))).is_disjoint(&listed)
        });
    }

    fn choice(&self) -> Result<usize, ReadError> {
        let unknown = self.union.variants.iter().position(|v| matches!(v, Variant::Unknown | Variant::Other));
        let best = self
            .candidates
            .iter()
            .min_by_key(|candidate| Reverse((candidate.score.kept, candidate.score.typed)));
        if let Some(unknown) = unknown.filter(|_| self.would_lose(best)) {
            self.buffered.tape.cache.borrow_mut().kept_whole.insert(self.buffered.position);
            return Ok(unknown);
        }
        match (best, self.error()) {
            (Some(best), _) => Ok(best.index),
            (None, Some(error)) => Err(error),
            // An enum with one variant for each JSON type has no `Unknown` of its own.
            (None, None) => unknown
                .filter(|_| self.may_be_new())
                .or(self.with_unknown_value)
                .ok_or_else(|| self.mismatch()),
        }
    }

    /// Whether choosing `best`, or failing, would drop data that some variant declares.
    fn would_lose(&self, best: Option<&Candidate>) -> bool {
        let is_named = |variant: &Variant| matches!(variant, Variant::Member(name) if self.has(name));
        let names_several = self.named.is_none() && self.union.variants.iter().any(is_named);
        let is_ambiguous =
            names_several || self.buffered.tape.cache.borrow().kept_whole.contains(&self.buffered.position);
        let Some(best) = best else { return is_ambiguous };
        let Some(lossy_output) = &best.lossy_output else { return false };
        let mut others = self.candidates.iter().filter_map(|candidate| candidate.lossy_output.as_ref());
        is_ambiguous
            || (self.named != Some(best.index) && self.tag().is_some())
            || self.errors.iter().any(|(_, error)| self.is_about_a_part(error))
            || others.any(|other| !covers(lossy_output, other))
    }

    /// Whether the value looks like a variant, but has an invalid part. A list looks like what its first item does.
    fn is_about_a_part(&self, error: &ReadError) -> bool {
        let has_other_items = self.buffered.is_array()
            && error.path() == ["0"]
            && matches!(error.cause(), Cause::Missing(_) | Cause::NotConstant(..));
        error.depth() > 0 && !has_other_items
    }

    /// The error to report, if the value is clearly meant to be a known variant.
    fn error(&self) -> Option<ReadError> {
        let errors = &self.errors;
        let of_named = errors.iter().find(|(index, _)| self.named == Some(*index));
        let deepest = errors.iter().filter(|(_, error)| error.depth() > 0);
        if let Some((_, error)) = of_named.or(deepest.min_by_key(|(_, error)| Reverse(error.depth()))) {
            return Some(error.clone());
        }
        // A member that every variant requires cannot be missing because the variant is new.
        let mut causes = self.refusals().cloned().collect::<Vec<_>>();
        match self.union.tag.filter(|_| self.buffered.is_object()) {
            Some(tag) => match self.tag() {
                Some(member) => {
                    return member
                        .replay(&mut |token| String::new().read(token))
                        .err()
                        .map(|f| f.inside(&tag));
                }
                None => causes.push(Cause::Missing(tag)),
            },
            None if self.with_unknown_value.is_some() || self.has_member_variants() => return None,
            None => {}
        }
        causes.dedup();
        matches!(causes[..], [Cause::Missing(_)]).then(|| ReadError::new(causes.remove(0)))
    }

    /// Whether the value is of a JSON type that a newer source would give to a new variant.
    fn may_be_new(&self) -> bool {
        let value = self.buffered;
        let is_like = |variant: &Variant| match (variant, value.constant()) {
            (Variant::Value(known), Some(value)) => discriminant(known) == discriminant(&value),
            // An enum of unit variants that gains one with data gains an object, and the other way round.
            (Variant::Value(Constant::Str(_)), _) => value.is_object(),
            (Variant::Member(_), _) => value.is_object() || value.as_str().is_some(),
            (Variant::Case(_) | Variant::Holding(_), _) => value.is_object(),
            _ => false,
        };
        self.with_unknown_value.is_some()
            || self.refusals().next().is_some()
            || self.union.variants.iter().any(is_like)
    }

    /// The error for a value of a JSON type that no variant accepts.
    fn mismatch(&self) -> ReadError {
        let of_named = self.union.variants.iter().filter_map(|variant| match variant {
            Variant::Value(Constant::Bool(_)) => Some("a boolean"),
            Variant::Value(Constant::Integer(_)) => Some("an integer"),
            Variant::Value(Constant::Str(_)) => Some("a string"),
            Variant::Case(_) | Variant::Holding(_) | Variant::Member(_) => Some("an object"),
            _ => None,
        });
        let of_untagged = self.errors.iter().filter_map(|(_, error)| match error.cause() {
            Cause::Mismatch { expected, .. } => Some(expected.as_str()),
            _ => None,
        });
        let expected = Vec::from_iter(of_named.chain(of_untagged).collect::<BTreeSet<_>>()).join(" or ");
        let refused = self.buffered.replay(&mut |token| Err(token.mismatch(&expected)));
        refused.err().unwrap_or_else(|| ReadError::new(Cause::Input))
    }

    /// The errors of the variants that accept this JSON type but not this value.
    fn refusals(&self) -> impl Iterator<Item = &Cause> {
        let causes = self.errors.iter().map(|(_, error)| error.cause());
        causes.filter(|cause| !matches!(cause, Cause::Mismatch { .. }))
    }

    fn tag(&self) -> Option<Buffered<'_>> {
        self.buffered.member(self.union.tag?)
    }

    fn has(&self, member: &str) -> bool {
        self.buffered.member(member).is_some()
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
            View::List(_) | View::Tuple(..) => {
                view.for_each_item(&mut |item| self.add(item));
                (1, 1)
            }
            View::Map(_) | View::Struct(..) | View::Tagged { .. } | View::Member(..) => {
                let Ok(()) = view.try_for_each_member::<Infallible>(&Taken::None, &mut |_, value| {
                    self.add(value);
                    Ok(())
                });
                (1, 1)
            }
            View::Raw(value) => (size(value), 0),
            View::Unknown(value) => match value.view() {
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

/// How many values it has in all, itself included.
fn size(value: &Value) -> usize {
    1 + match value {
        Value::Array(items) => items.iter().map(size).sum(),
        Value::Object(members) => members.values().map(size).sum(),
        _ => 0,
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

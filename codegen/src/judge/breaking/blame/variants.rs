//! Values that a reader accepts, but as another variant than the writer's. They are lost without an error.

use foldhash::HashSet;
use serde_json::Value;

use super::leaves::{Identity, Leaf, Leaves, is_absence};
use super::{Blame, Cause, Difference, Location, READ, READ_BACK, WRITTEN};
use crate::contract::{Contract, Form, Number, Shape, Union, UnionKind};
use crate::finding::Version;
use crate::judge::breaking::rules;
use crate::values::search::{Demand, SearchResult};

/// How many references are followed to find the floats of a variant.
const MOST_INLINED: usize = 64;

impl Blame<'_> {
    /// One cause for each variant of `written` whose values can be read as another variant of `read`.
    pub(super) fn lost_variants(&mut self, written: &Union, read: &Union, at: &Location) -> Vec<Difference> {
        // An `Option` is compared again without its `null`.
        if !self.finds_losses || self.views[WRITTEN].union_kind(written, false) == UnionKind::Nullable {
            return Vec::new();
        }
        let theirs = self.leaves(READ, read);
        if !theirs.may_overlap() {
            return Vec::new();
        }
        let ours = self.leaves(WRITTEN, written);
        let own = self.read_back_leaves(written, &ours);
        let unchanged: HashSet<_> =
            own.all.iter().filter(|leaf| leaf.identity.is_none()).map(|leaf| leaf.node).collect();
        let is_known =
            |leaf: &Leaf| unchanged.contains(&leaf.node) || !own.identified_by(&leaf.identity).is_empty();
        let is_known: Vec<_> = theirs.all.iter().map(is_known).collect();
        let mut differences = Vec::new();
        let renamed = renamed_catch_all(&own, &theirs);
        for leaf in ours.all.iter().filter(|leaf| {
            !leaf.is_catch_all && renamed.is_none_or(|name| leaf.identity.name() != Some(name))
        }) {
            if self.is_out_of_budget() {
                self.skipped_pairs += 1;
                break;
            }
            // The read form has the aliases too, so it knows a renamed variant by its old name.
            let identity = &own.read_form_of(leaf).map_or(leaf, |at| &own.all[at]).identity;
            let same = theirs.identified_by(identity);
            let is_right = |at: &usize| self.may_stand_in(&theirs.all[*at], is_known[*at], same.is_empty());
            let (right, wrong): (Vec<_>, Vec<_>) = theirs.rivals(leaf, &same).into_iter().partition(is_right);
            self.spend_effort((right.len() + wrong.len()) / 8);
            if identity.is_none() || wrong.is_empty() {
                continue;
            }
            let demands = self.values_of(leaf, identity, &own);
            let result = self.misread(demands, &theirs, &[&right[..], &same].concat(), &wrong);
            self.skipped_pairs += usize::from(matches!(result, SearchResult::Unknown(_)));
            let Some(value) = result.value() else { continue };
            let taker = wrong.iter().map(|at| &theirs.all[*at]).find(|l| self.accepts(READ, &l.shape, value));
            let change = self.loss(same.first().map(|at| &theirs.all[*at]), taker, value);
            let owner = leaf.owner.as_ref().filter(|name| self.views[READ].types.contains_key(name));
            let name = leaf.identity.name().or(identity.name());
            let location = owner.map_or_else(|| at.clone(), Location::of_type).in_variant(name);
            let cause = Cause { rule: rules::VARIANT_LOST, location, change };
            differences.push(Difference::here(cause, Some(value.clone())));
        }
        differences
    }

    /// Whether nothing is lost if `rival` takes a value of another variant. `is_known` says that the writer has the rival
    /// too, and `is_missing` that the reader lacks the value's own variant.
    fn may_stand_in(&self, rival: &Leaf, is_known: bool, is_missing: bool) -> bool {
        if rival.is_catch_all {
            // A new variant is what a catch-all is for.
            is_missing && self.writer == Version::New
        } else if self.first_variant_wins {
            // The variant was renamed.
            is_missing && !is_known
        } else {
            // The branches of a schema may also be split or merged.
            is_missing || !is_known
        }
    }

    /// Demands a value of `leaf` that the writer's own version reads as that variant.
    fn values_of(&mut self, leaf: &Leaf, identity: &Identity, own: &Leaves) -> Vec<Demand> {
        let same = own.identified_by(identity);
        let mut demands =
            Vec::from_iter((!same.is_empty()).then(|| Demand::Fits(self.search.any_of(own.nodes(&same)))));
        if self.first_variant_wins {
            let mut earlier = own.rivals(leaf, &same);
            earlier.retain(|at| same.first() > Some(at));
            let written = with_fractions(self.views[WRITTEN], &leaf.shape, &mut { MOST_INLINED });
            demands.push(Demand::Refused(self.search.any_of(own.nodes(&earlier))));
            demands.push(Demand::Written(self.search.node(WRITTEN, &written)));
        } else {
            demands.push(Demand::Written(leaf.node));
        }
        demands
    }

    /// A value that the reader takes as one of the `wrong` leaves: no `right` one fits, or a wrong one is tried first.
    fn misread(
        &mut self,
        values: Vec<Demand>,
        theirs: &Leaves,
        right: &[usize],
        wrong: &[usize],
    ) -> SearchResult {
        let first_right = right.iter().min().filter(|_| self.first_variant_wins);
        let earlier = &wrong[..wrong.partition_point(|at| first_right > Some(at))];
        let [right, wrong, earlier] = [right, wrong, earlier].map(|at| self.search.any_of(theirs.nodes(at)));
        match self.search.find(&[&values[..], &[Demand::Refused(right), Demand::Fits(wrong)]].concat()) {
            SearchResult::Empty => self.search.find(&[&values[..], &[Demand::Fits(earlier)]].concat()),
            result => result,
        }
    }

    /// Says why `value` is read as `taker`, and not as `same`.
    fn loss(&self, same: Option<&Leaf>, taker: Option<&Leaf>, value: &Value) -> String {
        let taker = match taker.map(|taker| (taker, taker.identity.name())) {
            Some((taker, None)) if is_absence(&taker.shape) => "absent".to_owned(),
            Some((taker, _)) if taker.is_catch_all => "the catch-all".to_owned(),
            Some((_, Some(name))) => format!("the variant `{name}`"),
            _ => "another variant".to_owned(),
        };
        match same.map(|same| self.views[READ].check(&same.shape, Form::Published, value)) {
            None => format!("was {}, and is read as {taker}", self.by_writer("added", "removed")),
            Some(Ok(())) => format!("is read as {taker}, which is tried first"),
            Some(Err(mismatch)) => match mismatch.pointer().strip_prefix('/') {
                Some(path) => format!("changed at `{path}`, and is read as {taker}"),
                None => format!("changed, and is read as {taker}"),
            },
        }
    }

    /// The leaves of the union that the writer's own version reads where it writes `written`. A Rust union is a named
    /// type, or is flattened into one.
    fn read_back_leaves(&mut self, written: &Union, ours: &Leaves) -> Leaves {
        let own = self.views[READ_BACK];
        let name = self.written_type.as_ref().filter(|_| self.has_two_forms());
        let parts = match name.map(|name| own.shape_of(name, Form::Published)) {
            Some(Shape::All(parts)) => parts.as_slice(),
            shape => shape.map(std::slice::from_ref).unwrap_or_default(),
        };
        let unions = parts.iter().filter_map(|part| if let Shape::Union(u) = part { Some(u) } else { None });
        let matched = |leaves: &Leaves| ours.all.iter().filter_map(|leaf| leaves.read_form_of(leaf)).count();
        let closest = unions.map(|union| self.leaves(READ_BACK, union)).max_by_key(matched);
        closest.filter(|leaves| matched(leaves) > 0).unwrap_or_else(|| self.leaves(READ_BACK, written))
    }
}

/// The writer's name for its `#[serde(other)]` variant, if the reader only calls that variant something else.
fn renamed_catch_all<'l>(own: &'l Leaves, theirs: &Leaves) -> Option<&'l str> {
    fn name(leaves: &Leaves) -> Option<&str> {
        leaves.all.iter().filter(|leaf| leaf.is_catch_all).find_map(|leaf| leaf.gives.as_deref())
    }
    let has = |leaves: &Leaves, name| leaves.all.iter().any(|leaf| leaf.identity.name() == Some(name));
    let (our_name, their_name) = (name(own)?, name(theirs)?);
    (!has(theirs, our_name) && !has(own, their_name)).then_some(our_name)
}

/// `shape` with no whole number where it has a float. serde writes those as `1.0`, which no integer type reads.
fn with_fractions(contract: &Contract, shape: &Shape, references_left: &mut usize) -> Shape {
    let mut shape = shape.clone();
    shape.edit(&mut |shape| match shape {
        Shape::Number(number) if !number.integer => {
            let whole = Shape::from(Number { integer: true, ..Number::default() });
            *shape = Shape::All(vec![shape.clone(), whole.negated()]);
        }
        Shape::Ref(_) if *references_left > 0 => {
            *references_left -= 1;
            *shape = with_fractions(contract, contract.resolve(shape), references_left);
        }
        _ => {}
    });
    shape
}

//! Walks a writer's and a reader's shapes side by side, to find where they differ.
//!
//! This only proposes causes. A wrong guess costs a vaguer finding, never a wrong verdict.

mod containers;
mod counterpart;
mod leaves;
mod location;
mod parts;
mod similarity;
mod variants;
mod wording;

use std::borrow::Cow;
use std::cell::Cell;
use std::rc::Rc;

use foldhash::HashMap;
use serde_json::Value;

pub use location::Location;

use super::nested::{Nested, Wrapper};
use super::rules::{self, Rule};
use crate::contract::{Contract, Form, Json, Shape, TypeName, Union};
use crate::finding::Version;
use crate::values::Matcher;
use crate::values::search::{ContractIndex, DEEPEST_VALUE, Demand, Id, Search, SearchResult, Witness};

pub const WRITTEN: ContractIndex = 0;
/// What the writer's own version reads.
pub const READ_BACK: ContractIndex = 1;
pub const READ: ContractIndex = 2;

const LEAST_EFFORT: usize = 500_000;
const EFFORT_PER_TYPE: usize = 500;

/// One difference at one location.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Cause {
    pub rule: &'static Rule,
    pub location: Location,
    /// The change, worded to follow the location, such as "was made required".
    pub change: String,
}

/// A possible difference between a pair of shapes.
pub enum Difference {
    /// They differ here, and this value of the writer's shape shows it.
    Here(Rc<Cause>, Option<Nested>),
    /// They may differ in an inner pair.
    Inside(usize, Rc<Wrapper>),
}

impl Difference {
    fn here(cause: Cause, value: Option<Value>) -> Self {
        Self::Here(Rc::new(cause), value.map(Nested::from))
    }

    fn inside(pair: usize, wrapper: Wrapper) -> Self {
        Self::Inside(pair, Rc::new(wrapper))
    }
}

/// A shape of the writer and one of the reader, which were compared.
pub struct Pair {
    pub nodes: [Id; 2],
    /// Whether either has parts, or variants besides `null`.
    pub is_composite: bool,
    pub differences: Vec<Difference>,
}

pub struct Blame<'a> {
    pub writer: Version,
    pub views: [&'a Contract; 3],
    pub search: Search<'a>,
    pub pairs: Vec<Pair>,
    /// How many pairs differ but were not looked into.
    pub skipped_pairs: usize,
    /// Whether values that are lost without an error count too, or only refusals.
    pub finds_losses: bool,
    /// Whether both versions read a value as the first variant that fits.
    first_variant_wins: bool,
    /// The writer's innermost type that is being compared.
    written_type: Option<TypeName>,
    /// What the reader's version writes.
    written_back: &'a Contract,
    known: HashMap<(Id, Id, Location), usize>,
    /// The pairs that are being compared, outermost first.
    open: Vec<((Id, Id), usize)>,
    /// How many more shapes may be copied or folded. After that, causes are no longer looked for.
    effort_left: Cell<usize>,
}

impl<'a> Blame<'a> {
    pub fn new(
        writer: Version,
        views: [&'a Contract; 3],
        written_back: &'a Contract,
        finds_losses: bool,
    ) -> Self {
        let search = Search::new(views.to_vec());
        let effort_left = Cell::new(LEAST_EFFORT + EFFORT_PER_TYPE * views[WRITTEN].types.len());
        let (pairs, known) = Default::default();
        Self {
            writer,
            views,
            search,
            pairs,
            skipped_pairs: 0,
            finds_losses,
            first_variant_wins: views
                .iter()
                .all(|view| view.conventions.first_variant_wins && !view.lacks_newer_facts),
            written_type: None,
            written_back,
            known,
            open: Vec::new(),
            effort_left,
        }
    }

    /// Compares two shapes and returns the index of their pair, or `None` if they are plainly the same.
    pub fn pair(&mut self, written: &Shape, read: &Shape, location: &Location) -> Option<usize> {
        let (written_id, read_id) = (self.search.node(WRITTEN, written), self.search.node(READ, read));
        if written_id == read_id {
            return None;
        }
        // A recursive type that has replaced another differs from it in the same way at every depth.
        if location.is_retyped()
            && let Some((_, pair)) = self.open.iter().find(|(ids, _)| *ids == (written_id, read_id))
        {
            return Some(*pair);
        }
        let location = self.location_of(self.by_writer([written, read], [read, written]), location);
        // Where both versions read alike, all that the reader refuses the writer's own version refuses too.
        let reads_alike = matches!(written, Shape::Ref(_)) && self.search.node(READ_BACK, written) == read_id;
        let writes_alike = || self.views[WRITTEN].resolve(written) == self.written_back.resolve(read);
        if *read == Shape::Any || (reads_alike && writes_alike()) {
            return None;
        }
        if self.is_out_of_budget() && !self.open.is_empty() {
            self.skipped_pairs += 1;
            return None;
        }
        let key = (written_id, read_id, location.clone());
        if let Some(&pair) = self.known.get(&key) {
            return Some(pair);
        }
        let pair = self.pairs.len();
        let is_composite = [(WRITTEN, written), (READ, read)].into_iter().any(|(view, shape)| {
            match self.views[view].resolve(shape) {
                Shape::Union(union) => union.non_null_variants().nth(1).is_some(),
                shape => matches!(shape, Shape::All(_)),
            }
        });
        self.pairs.push(Pair { nodes: [written_id, read_id], is_composite, differences: Vec::new() });
        self.known.insert(key, pair);
        self.open.push(((written_id, read_id), pair));
        let outer_type = written.type_name().map(|name| self.written_type.replace(name.clone()));
        self.pairs[pair].differences = self.differences(written, read, &location);
        if let Some(outer_type) = outer_type {
            self.written_type = outer_type;
        }
        self.open.pop();
        Some(pair)
    }

    /// Where to report a difference. A type that was changed, renamed or split off is reported itself. If a member only
    /// switched to another existing type, that member is reported.
    fn location_of(&self, [new, old]: [&Shape; 2], outer: &Location) -> Location {
        let old_version = self.views[self.by_writer(READ, WRITTEN)];
        let is_retyped = match (new, old) {
            (Shape::Ref(name), _) if old_version.types.contains_key(name) => !old.references().contains(name),
            (Shape::Ref(_), old) => !matches!(
                old,
                Shape::Ref(_) | Shape::Object(_) | Shape::Union(_) | Shape::All(_) | Shape::Enum(_)
            ),
            _ => false,
        };
        let is_member = is_retyped && !outer.path.is_empty();
        is_member.then(|| outer.retyped()).flatten().unwrap_or_else(|| outer.entering([new, old]))
    }

    /// Whether the writer's version reads anything else than it writes.
    fn has_two_forms(&self) -> bool {
        !std::ptr::eq(self.views[WRITTEN], self.views[READ_BACK])
    }

    fn is_out_of_budget(&self) -> bool {
        self.open.len() > DEEPEST_VALUE || self.effort_left.get() == 0 || self.search.is_over_budget()
    }

    fn spend_effort(&self, effort: usize) {
        self.effort_left.set(self.effort_left.get().saturating_sub(effort));
    }

    /// The shape with references resolved and parts merged, without the constraints that cannot be merged.
    fn folded<'s>(&self, view: ContractIndex, shape: &'s Shape) -> Cow<'s, Shape>
    where
        'a: 's,
    {
        if self.is_out_of_budget() {
            return Cow::Owned(Shape::Never);
        }
        let merged = self.views[view].opened(shape);
        let mut effort = if matches!(merged, Cow::Owned(_)) { 100 } else { 0 };
        merged.walk(&mut |_| effort += 1);
        self.spend_effort(effort);
        match merged {
            Cow::Owned(Shape::All(mut parts)) => Cow::Owned(parts.swap_remove(0)),
            shape => shape,
        }
    }

    fn differences<'s>(&mut self, written: &'s Shape, read: &'s Shape, location: &Location) -> Vec<Difference>
    where
        'a: 's,
    {
        let opened = |view: ContractIndex, shape: &'s Shape| match shape {
            Shape::Ref(name) => self.views[view].shape_of(name, Form::Published),
            shape => shape,
        };
        let (ours, theirs) = (opened(WRITTEN, written), opened(READ, read));
        let mut differences = match (ours, theirs) {
            (written @ Shape::Ref(_), read) | (written, read @ Shape::Ref(_)) => {
                self.same(written, read, location)
            }
            (written @ Shape::All(_), read) | (written, read @ Shape::All(_)) => {
                self.parts(written, read, location)
            }
            (written, Shape::Union(union)) if let Some(overlap) = self.overlap(written, union, location) => {
                let any = Shape::Union(Union { exclusive: false, ..union.clone() });
                return [overlap].into_iter().chain(self.differences(written, &any, location)).collect();
            }
            (Shape::Union(ours), Shape::Union(theirs))
                if let Some(renamed) = self.renamed_tag(ours, theirs, read, location) =>
            {
                vec![renamed]
            }
            (Shape::Union(union), _) => {
                let mut differences = Vec::new();
                for variant in self.changed_variants(union, theirs) {
                    differences.append(&mut self.variant(
                        &variant.shape,
                        Some((union, variant)),
                        read,
                        location,
                    ));
                }
                differences
            }
            (written, Shape::Union(_)) => self.variant(written, None, read, location),
            (Shape::Object(written), Shape::Object(read)) => self.objects(written, read, location),
            (Shape::Array(written), Shape::Array(read)) => self.arrays(written, read, location),
            _ => Vec::new(),
        };
        if differences.is_empty() && self.is_out_of_budget() {
            self.skipped_pairs += usize::from(self.open.len() > 1);
        } else if differences.is_empty() {
            differences.extend(self.whole(written, read, location));
        }
        match (ours, theirs) {
            (Shape::Union(ours), Shape::Union(theirs)) => {
                differences.extend(self.lost_variants(ours, theirs, location))
            }
            (Shape::String(ours), Shape::String(theirs)) => {
                differences.extend(self.changed_format(ours, theirs, location))
            }
            _ => {}
        }
        differences
    }

    fn same(&mut self, written: &Shape, read: &Shape, location: &Location) -> Vec<Difference> {
        self.pair(written, read, location)
            .map(|pair| Difference::inside(pair, Wrapper::Same))
            .into_iter()
            .collect()
    }

    /// The difference between the two shapes as a whole, if there is one.
    fn whole(&mut self, written: &Shape, read: &Shape, location: &Location) -> Option<Difference> {
        match self.difference(written, read) {
            SearchResult::Empty => None,
            SearchResult::Unknown(why) => Some(Difference::here(undecided(location, &why), None)),
            SearchResult::Found(example) => {
                let (rule, change) = self.describe(written, read, example.value());
                Some(Difference::here(
                    Cause { rule, location: location.clone(), change },
                    Some(example.value().clone()),
                ))
            }
        }
    }

    fn difference(&mut self, written: &Shape, read: &Shape) -> SearchResult {
        let demands = [
            Demand::Written(self.search.node(WRITTEN, written)),
            Demand::Refused(self.search.node(READ, read)),
        ];
        self.search.find(&demands)
    }

    /// A value of `written` that `read` accepts if possible, so that an example has only one thing wrong.
    fn benign_value(&mut self, written: &Shape, read: &Shape) -> Option<Rc<Witness>> {
        let written = Demand::Written(self.search.node(WRITTEN, written));
        let read = Demand::Fits(self.search.node(READ, read));
        self.search.find(&[written, read]).witness().or_else(|| self.search.find(&[written]).witness())
    }

    pub fn accepts(&self, view: ContractIndex, shape: &Shape, value: impl Json) -> bool {
        Matcher::new(self.views[view], Form::Published).may_accept(shape, value)
    }

    pub fn by_writer<T>(&self, if_new: T, if_old: T) -> T {
        if self.writer == Version::New { if_new } else { if_old }
    }
}

pub fn undecided(location: &Location, why: &str) -> Cause {
    Cause {
        rule: rules::UNDECIDED,
        location: location.clone(),
        change: format!("changed, and cannot be judged because {why}"),
    }
}

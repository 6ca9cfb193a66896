//! Splits unions, intersections and negations into cases, until only demands on single JSON types are left.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::node::{Id, NEVER, ObjectNode, SearchNode, UnionNode};
use super::{Demand, Search, SearchResult};

/// How deep choices may nest. It bounds the stack.
const MOST_NESTED_CHOICES: usize = 256;

/// Up to this many variants are quicker to try than to look up.
const FEW_VARIANTS: usize = 8;

/// One combination of choices, as far as they have been made.
#[derive(Clone, Default)]
pub(super) struct Case {
    pending: Vec<Demand>,
    /// Demands with alternatives. They are handled last, when the others have ruled most alternatives out.
    choices: Vec<Demand>,
    seen: Vec<Demand>,
    /// The nodes that the value must match. Each is a single JSON type or a list of scalars.
    pub required: Vec<(Demand, Rc<SearchNode>)>,
    pub refused: Vec<Rc<SearchNode>>,
    unknown_reason: Option<Rc<str>>,
    nesting: usize,
}

impl Search<'_> {
    pub(super) fn split_into_cases(&mut self, pending: Vec<Demand>) -> SearchResult {
        self.follow(Case { pending, ..Case::default() })
    }

    fn follow(&mut self, mut case: Case) -> SearchResult {
        loop {
            while let Some(demand) = case.pending.pop() {
                if let Some(outcome) = self.spend(1 + case.seen.len() / 32) {
                    return outcome;
                }
                if !self.take(&mut case, demand) {
                    return SearchResult::Empty;
                }
            }
            // What is written is chosen first, since its tag picks the reader's variant.
            let Some(next) = (0..case.choices.len()).min_by_key(|&at| case.choices[at]) else {
                return self.pick_value(&case).unknown_if(case.unknown_reason);
            };
            let demand = case.choices.swap_remove(next);
            let mut options = self.options(&case, demand);
            if options.len() == 1 {
                case.pending = options.remove(0);
                continue;
            }
            if case.nesting >= MOST_NESTED_CHOICES {
                return SearchResult::Unknown("too many of its unions overlap".into());
            }
            let mut best = SearchResult::Empty;
            for pending in options {
                if let Some(outcome) = self.spend(4 + case.seen.len() / 2) {
                    return best.or(outcome);
                }
                best = best.or(self.follow(Case { pending, nesting: case.nesting + 1, ..case.clone() }));
                // Comparing the sizes of all cases of nested choices would cost their product, so take the first.
                if matches!(&best, SearchResult::Found(example) if example.size <= 1 || case.nesting > 1) {
                    break;
                }
            }
            return best;
        }
    }

    /// Adds one demand to the case, and says whether the case may still have a value.
    fn take(&mut self, case: &mut Case, demand: Demand) -> bool {
        let demand = demand.on(self.nodes.open(demand.id()));
        if case.seen.contains(&demand) {
            return true;
        }
        if case.seen.iter().any(|seen| seen.contradicts(demand)) {
            return false;
        }
        case.seen.push(demand);
        let node = self.nodes.get(demand.id());
        let is_refused = matches!(demand, Demand::Refused(_));
        match &*node {
            SearchNode::Any => return !is_refused,
            SearchNode::Never => return is_refused,
            SearchNode::Not(inner) => {
                case.pending.push(if is_refused { Demand::Fits(*inner) } else { Demand::Refused(*inner) })
            }
            SearchNode::All(parts) if !is_refused => {
                case.pending.extend(parts.iter().map(|part| demand.on(*part)))
            }
            SearchNode::All(_) | SearchNode::Union(_) => case.choices.push(demand),
            SearchNode::Opaque(opaque, _) => {
                case.unknown_reason = Some(format!("it depends on `{}`", opaque.keyword).into())
            }
            _ if is_refused => case.refused.push(node),
            _ => {
                let fits_others = case.required.iter().all(|(_, other)| may_overlap(&node, other));
                case.required.push((demand, node));
                return fits_others;
            }
        }
        true
    }

    /// The ways to meet a demand that has a choice.
    fn options(&mut self, case: &Case, demand: Demand) -> Vec<Vec<Demand>> {
        let node = self.nodes.get(demand.id());
        let union = match &*node {
            SearchNode::Union(union) => union,
            SearchNode::All(parts) => return parts.iter().map(|part| vec![Demand::Refused(*part)]).collect(),
            _ => return Vec::new(),
        };
        let variants = self.possible_variants(case, demand, union);
        let overlapping = if union.exclusive { variants.as_slice() } else { &[] };
        if self.spend(variants.len() + overlapping.len().pow(2)).is_some() {
            return vec![vec![demand]];
        }
        let others =
            |chosen| overlapping.iter().enumerate().filter(move |(at, _)| *at != chosen).map(|(_, id)| *id);
        if let Demand::Refused(_) = demand {
            let none = variants.iter().map(|variant| Demand::Refused(*variant)).collect();
            let pairs = overlapping
                .iter()
                .enumerate()
                .flat_map(|(at, a)| overlapping[..at].iter().map(move |b| (*a, *b)));
            return [none]
                .into_iter()
                .chain(pairs.map(|(a, b)| vec![Demand::Fits(a), Demand::Fits(b)]))
                .collect();
        }
        let only = |(at, id): (usize, &Id)| others(at).map(Demand::Refused).chain([demand.on(*id)]).collect();
        variants.iter().enumerate().map(only).collect()
    }

    /// The variants that remain possible, given the tag or the members that the case already has.
    fn possible_variants(&mut self, case: &Case, demand: Demand, union: &UnionNode) -> Vec<Id> {
        if let Some(variants) = self.variants_by_tag(case.objects().map(|(_, object)| object), union) {
            return variants;
        }
        if union.tag.is_some() && !case.required.is_empty() && case.objects().next().is_none() {
            // Only an object has a tag.
            return union.fallbacks.clone();
        }
        if union.keyed.len() <= FEW_VARIANTS {
            return union.variants.clone();
        }
        let Some(names) = case.member_names(demand) else { return union.variants.clone() };
        let keyed = names.into_iter().flat_map(|name| {
            let start = union.keyed.partition_point(|(key, _)| key.as_str() < name);
            union.keyed[start..].iter().take_while(move |(key, _)| key == name).map(|(_, id)| *id)
        });
        keyed.chain(union.unkeyed.iter().copied()).collect()
    }
}

impl Case {
    /// All the names that the value's members can have, if those are known by the time that `next` is chosen.
    fn member_names(&self, next: Demand) -> Option<BTreeSet<&str>> {
        let is_written = |demand: &Demand| matches!(demand, Demand::Written(_));
        let is_struct =
            |object: &ObjectNode| object.patterns.is_empty() && object.rest.is_none_or(|id| id == NEVER);
        let mut sources: Vec<_> =
            self.objects().filter(|(_, o)| is_struct(o) && o.rest.is_some()).take(1).collect();
        if sources.is_empty() {
            // A variant that is still to be written can declare more members.
            let is_final = !is_written(&next) && !self.choices.iter().any(is_written);
            sources.extend(self.objects().filter(|(demand, _)| is_final && is_written(demand)));
        }
        let is_no_object = !self.required.is_empty() && self.objects().next().is_none();
        let is_known =
            is_no_object || (!sources.is_empty() && sources.iter().all(|(_, object)| is_struct(object)));
        is_known.then(|| {
            sources.iter().flat_map(|(_, object)| &object.members).map(|m| m.name.as_str()).collect()
        })
    }

    pub fn objects(&self) -> impl Iterator<Item = (Demand, &ObjectNode)> {
        self.required.iter().filter_map(|(demand, node)| {
            if let SearchNode::Object(o) = &**node { Some((*demand, o)) } else { None }
        })
    }
}

fn may_overlap(a: &SearchNode, b: &SearchNode) -> bool {
    match (a, b) {
        (SearchNode::Scalars(_), other) | (other, SearchNode::Scalars(_)) => {
            !matches!(other, SearchNode::Array(_) | SearchNode::Object(_))
        }
        _ => std::mem::discriminant(a) == std::mem::discriminant(b),
    }
}

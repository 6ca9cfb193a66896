//! Takes unions, parts and negations apart, until only demands on single JSON types are left.

use std::rc::Rc;

use foldhash::HashSet;
use serde_json::Value;

use super::node::{Id, Node, ObjectNode, UnionNode};
use super::{Demand, Search, SearchResult, numbers, strings};
use crate::contract::{Number, same_value};

/// Choices inside choices. It bounds the stack.
const MOST_NESTED_CHOICES: usize = 256;

/// One way through the choices, as far as it has been followed.
#[derive(Clone, Default)]
struct Case {
    pending: Vec<Demand>,
    /// Demands with a choice wait, so that the others can rule most of it out.
    choices: Vec<Demand>,
    seen: Vec<Demand>,
    /// Nodes of single JSON types, or of scalars, that the value has.
    held: Vec<(Demand, Rc<Node>)>,
    refused: Vec<Rc<Node>>,
    doubt: Option<Rc<str>>,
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
                return self.pick_value(&case).doubting(case.doubt);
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
                // Weighing every case of several choices for its size would cost their product.
                if matches!(&best, SearchResult::Found(example) if example.size <= 1 || case.nesting > 1) {
                    break;
                }
            }
            return best;
        }
    }

    /// Adds one demand to the case, and says whether the case can still hold a value.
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
            Node::Any => return !is_refused,
            Node::Never => return is_refused,
            Node::Not(inner) => {
                case.pending.push(if is_refused { Demand::Fits(*inner) } else { Demand::Refused(*inner) })
            }
            Node::All(parts) if !is_refused => case.pending.extend(parts.iter().map(|part| demand.on(*part))),
            Node::All(_) | Node::Union(_) => case.choices.push(demand),
            Node::Opaque(opaque, _) => {
                case.doubt = Some(format!("it depends on `{}`", opaque.keyword).into())
            }
            _ if is_refused => case.refused.push(node),
            _ => {
                let fits_others = case.held.iter().all(|(_, other)| may_overlap(&node, other));
                case.held.push((demand, node));
                return fits_others;
            }
        }
        true
    }

    /// The ways to meet a demand that has a choice.
    fn options(&mut self, case: &Case, demand: Demand) -> Vec<Vec<Demand>> {
        let node = self.nodes.get(demand.id());
        let union = match &*node {
            Node::Union(union) => union,
            Node::All(parts) => return parts.iter().map(|part| vec![Demand::Refused(*part)]).collect(),
            _ => return Vec::new(),
        };
        let variants = self.possible_variants(case, union);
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

    /// The variants that the tag which the case already has leaves possible.
    fn possible_variants(&mut self, case: &Case, union: &UnionNode) -> Vec<Id> {
        let tags =
            union.tag.iter().flat_map(|tag| case.objects().filter_map(|(_, object)| object.member(tag)));
        for tag in tags {
            let value = self.nodes.open(tag.value);
            if let Node::Scalars(values) = &*self.nodes.get(value) {
                let find = |tag| union.tagged.binary_search_by(|(known, _)| known.as_str().cmp(tag)).ok();
                let mut found: Vec<_> =
                    values.iter().filter_map(|v| Some(union.tagged[find(v.as_str()?)?].1)).collect();
                found.sort_unstable();
                found.dedup();
                return [found, union.fallbacks.clone()].concat();
            }
        }
        union.variants.clone()
    }

    fn pick_value(&mut self, case: &Case) -> SearchResult {
        let held = || case.held.iter().map(|(_, node)| &**node);
        if let Some(Node::Scalars(values)) = held().find(|node| matches!(node, Node::Scalars(_))) {
            return self.pick_listed(case, values);
        }
        let refused = || case.refused.iter().map(|node| &**node);
        let listed: Vec<_> = refused()
            .filter_map(|n| if let Node::Scalars(v) = n { Some(v) } else { None })
            .flatten()
            .collect();
        // The nodes that the value has are all of one kind here.
        let (kind, is_free) = (held().next(), case.held.is_empty());
        let mut best = SearchResult::Empty;
        if is_free || matches!(kind, Some(Node::Text(_))) {
            let [held, refused] = [held().collect::<Vec<_>>(), refused().collect()].map(|nodes| {
                Vec::from_iter(
                    nodes.into_iter().filter_map(|n| if let Node::Text(t) = n { Some(t) } else { None }),
                )
            });
            best = strings::pick(
                self,
                &held,
                &refused,
                &listed.iter().filter_map(|value| value.as_str()).collect(),
            );
        }
        if !best.is_found() && (is_free || matches!(kind, Some(Node::Number(_)))) {
            let number =
                |node: &Node| if let Node::Number(number) = node { Some(number.clone()) } else { None };
            let wanted = held().filter_map(number).fold(Number::default(), Number::and);
            let listed: Vec<_> = listed.iter().filter_map(|value| value.as_number()).collect();
            best = best.or(numbers::pick(
                self,
                &wanted,
                &refused().filter_map(number).collect::<Vec<_>>(),
                &listed,
            ));
        }
        if !best.is_found() && is_free {
            best = best.or(self.pick_listed(case, &[Value::Null, false.into(), true.into()]));
        }
        if !best.is_found() && (is_free || matches!(kind, Some(Node::Object(_)))) {
            let refused = refused()
                .filter_map(|node| if let Node::Object(object) = node { Some(object) } else { None });
            best = best.or(self.pick_object(&case.objects().collect::<Vec<_>>(), refused.collect()));
        }
        if !best.is_found() && (is_free || matches!(kind, Some(Node::Array(_)))) {
            let held = case
                .held
                .iter()
                .filter_map(|(d, n)| if let Node::Array(a) = &**n { Some((*d, a)) } else { None });
            let refused =
                refused().filter_map(|node| if let Node::Array(array) = node { Some(array) } else { None });
            best = best.or(self.pick_array(&held.collect::<Vec<_>>(), &refused.collect::<Vec<_>>()));
        }
        best
    }

    fn pick_listed(&mut self, case: &Case, values: &[Value]) -> SearchResult {
        let mut left: Vec<_> = values.iter().collect();
        for (node, keep) in
            case.held.iter().map(|(_, n)| (n, true)).chain(case.refused.iter().map(|n| (n, false)))
        {
            match &**node {
                Node::Scalars(listed) => {
                    let strings: HashSet<_> = listed.iter().filter_map(Value::as_str).collect();
                    left.retain(|value| match value.as_str() {
                        Some(text) => strings.contains(text) == keep,
                        None => listed.iter().any(|other| same_value(value, other)) == keep,
                    });
                }
                Node::Number(number) => {
                    left.retain(|v| v.as_number().is_some_and(|n| number.holds(n)) == keep)
                }
                Node::Text(text) => left.retain(|v| v.as_str().is_some_and(|s| text.holds(s)) == keep),
                _ => left.retain(|_| !keep),
            }
            if let Some(outcome) = self.spend(1 + left.len() / 8) {
                return outcome;
            }
        }
        left.first().map_or(SearchResult::Empty, |value| SearchResult::scalar(Value::clone(value)))
    }
}

impl Case {
    fn objects(&self) -> impl Iterator<Item = (Demand, &ObjectNode)> {
        self.held.iter().filter_map(
            |(demand, node)| if let Node::Object(o) = &**node { Some((*demand, o)) } else { None },
        )
    }
}

fn may_overlap(a: &Node, b: &Node) -> bool {
    match (a, b) {
        (Node::Scalars(_), other) | (other, Node::Scalars(_)) => {
            !matches!(other, Node::Array(_) | Node::Object(_))
        }
        _ => std::mem::discriminant(a) == std::mem::discriminant(b),
    }
}

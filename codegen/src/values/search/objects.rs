//! Picks an object.

use std::collections::BTreeSet;
use std::rc::Rc;

use serde_json::Value;

use super::node::{ANY, NEVER, Node, ObjectNode};
use super::plan::{Plan, Reason, inside, outside};
use super::{Demand, Search, SearchResult};
use crate::contract::Text;

/// Each pattern or rule for names splits the unnamed members in two.
const MOST_KINDS_OF_NAME: usize = 256;
const MOST_UNNAMED_MEMBERS: u64 = 10_000;

/// The objects that a value must be.
#[derive(Clone, Copy)]
struct Held<'h>(&'h [(Demand, &'h ObjectNode)]);

impl<'h> Held<'h> {
    fn all(self) -> impl Iterator<Item = &'h ObjectNode> {
        self.0.iter().map(|(_, object)| *object)
    }

    /// Whether a writer sends a member that `declares` tells of. One with no shape sends anything.
    fn sends(self, declares: impl Fn(&ObjectNode) -> bool) -> bool {
        let mut written = self.0.iter().filter(|(demand, _)| matches!(demand, Demand::Written(_))).peekable();
        written.peek().is_none() || written.any(|(_, object)| declares(object))
    }

    fn requires(self, name: &str) -> bool {
        self.all().any(|object| object.member(name).is_some_and(|member| member.required))
    }

    fn key_demands(self) -> impl Iterator<Item = Demand> {
        self.all().filter(|object| object.keys != ANY).map(|object| Demand::Fits(object.keys))
    }
}

impl Search<'_> {
    pub(super) fn pick_object(
        &mut self,
        held: &[(Demand, &ObjectNode)],
        mut refused: Vec<&ObjectNode>,
    ) -> SearchResult {
        let held = Held(held);
        let mut doubt = None;
        refused.retain(|object| !self.refuses_anyway(held, object));
        let named = held.all().chain(refused.iter().copied()).flat_map(|object| &object.members);
        let named: BTreeSet<&str> = named.map(|member| member.name.as_str()).collect();
        let unnamed = self.unnamed_members(held, &refused, &named, &mut doubt);
        // An unnamed member of each kind is enough for the first refusal, two for the second, and so on.
        let names: Vec<_> = named
            .iter()
            .map(|name| (*name, 0))
            .chain(unnamed.iter().map(|(n, at)| (n.as_str(), *at)))
            .collect();
        if let Some(outcome) = self.spend(names.len() * (1 + refused.len())) {
            return outcome;
        }

        let slots = names.iter().map(|(name, _)| self.member_demands(held, name, &mut doubt)).collect();
        let plan = Plan {
            slots,
            reasons: held.all().flat_map(|object| inside(object.least, object.most)).collect(),
        };
        let mut lists = Vec::new();
        for (index, object) in refused.iter().enumerate() {
            let mut reasons = Vec::new();
            for (slot, &(name, _)) in names.iter().enumerate().filter(|(_, (_, rank))| *rank <= index) {
                if object.member(name).is_some_and(|member| member.required) && !held.requires(name) {
                    reasons.push(Reason::Absent(slot));
                }
                let is_bad_name =
                    object.keys != ANY && self.name_meets(name, [Demand::Refused(object.keys)], &mut doubt);
                let values = if is_bad_name { vec![NEVER] } else { object.values_for(name) };
                reasons.extend(values.into_iter().filter(|id| *id != ANY).map(|id| Reason::Wrong(slot, id)));
            }
            reasons.extend(outside(object.least, object.most));
            lists.push(reasons);
        }
        let names: Vec<_> = names.into_iter().map(|(name, _)| name).collect();
        let outcome =
            self.refuse_all(plan, lists, &mut |search, plan| search.build_object(held, &names, plan));
        match doubt {
            Some(doubt) if outcome.is_empty() => SearchResult::Unknown(doubt),
            _ => outcome,
        }
    }

    /// Whether `object` requires a member that is never sent, or a tag that the value cannot have.
    fn refuses_anyway(&mut self, held: Held, object: &ObjectNode) -> bool {
        object.members.iter().any(|member| {
            if !held.requires(&member.name) {
                return member.required && !held.sends(|object| !object.values_for(&member.name).is_empty());
            }
            let value = self.nodes.open(member.value);
            matches!(*self.nodes.get(value), Node::Scalars(_)) && {
                let values = held.all().flat_map(|object| object.values_for(&member.name));
                self.solve(values.chain([value]).map(Demand::Fits).collect()).is_empty()
            }
        })
    }

    fn member_demands(&mut self, held: Held, name: &str, doubt: &mut Option<Rc<str>>) -> Vec<Demand> {
        let is_allowed =
            held.key_demands().next().is_none() || self.name_meets(name, held.key_demands(), doubt);
        if !is_allowed || !held.sends(|object| !object.values_for(name).is_empty()) {
            return vec![Demand::Fits(NEVER)];
        }
        held.0
            .iter()
            .flat_map(|(demand, object)| object.values_for(name).into_iter().map(|id| demand.on(id)))
            .collect()
    }

    /// Whether `name` surely meets the demands. Where that is not known, `doubt` says why.
    fn name_meets(
        &mut self,
        name: &str,
        demands: impl IntoIterator<Item = Demand>,
        doubt: &mut Option<Rc<str>>,
    ) -> bool {
        let name = Demand::Fits(self.nodes.listed([&Value::from(name)]));
        let outcome = self.solve(demands.into_iter().chain([name]).collect());
        found(outcome, doubt).is_some()
    }

    /// Names that no object lists, enough of each kind that the objects tell apart, each with its rank in its kind.
    fn unnamed_members(
        &mut self,
        held: Held,
        refused: &[&ObjectNode],
        named: &BTreeSet<&str>,
        doubt: &mut Option<Rc<str>>,
    ) -> Vec<(String, usize)> {
        let counts = refused.iter().map(|object| object.most.map_or(0, |most| most.saturating_add(1)));
        let wanted = held
            .all()
            .map(|object| object.least)
            .chain(counts)
            .chain([refused.len() as u64])
            .max()
            .unwrap_or(0);
        if wanted == 0
            || !held.sends(|object| !object.patterns.is_empty() || object.rest.is_some_and(|id| id != NEVER))
        {
            return Vec::new();
        }
        let mut splits =
            BTreeSet::from_iter(refused.iter().map(|object| object.keys).filter(|id| *id != ANY));
        for (pattern, _) in held.all().chain(refused.iter().copied()).flat_map(|object| &object.patterns) {
            splits.insert(
                self.nodes.intern(Node::Text(Text { patterns: vec![pattern.clone()], ..Text::default() })),
            );
        }
        let listed = self.nodes.listed(&named.iter().map(|name| Value::from(*name)).collect::<Vec<_>>());
        let text = self.nodes.intern(Node::Text(Text::default()));
        let mut kinds =
            vec![Vec::from_iter(held.key_demands().chain([Demand::Fits(text), Demand::Refused(listed)]))];
        for split in splits {
            let halves = kinds.iter().flat_map(|kind| {
                [Demand::Refused(split), Demand::Fits(split)].map(|d| [kind, &[d][..]].concat())
            });
            kinds = halves.collect();
            kinds.retain(|kind| !self.solve(kind.clone()).is_empty());
            if kinds.len() > MOST_KINDS_OF_NAME {
                *doubt = Some("it depends on many overlapping `patternProperties`".into());
                kinds.truncate(MOST_KINDS_OF_NAME);
            }
        }
        if wanted > MOST_UNNAMED_MEMBERS {
            *doubt = Some("an example would be too large to show".into());
        }
        let wanted = wanted.min(MOST_UNNAMED_MEMBERS) as usize;
        kinds.iter().flat_map(|kind| self.names_of_kind(kind, wanted, doubt).into_iter().zip(0..)).collect()
    }

    fn names_of_kind(&mut self, kind: &[Demand], wanted: usize, doubt: &mut Option<Rc<str>>) -> Vec<String> {
        let mut names: Vec<Value> = Vec::new();
        let mut can_number = true;
        while names.len() < wanted {
            // Numbering the first name saves a search against all the others.
            let numbered =
                names.first().and_then(Value::as_str).map(|first| format!("{first}{}", names.len()));
            if let Some(name) = numbered.filter(|_| can_number) {
                can_number = self.name_meets(&name, kind.iter().copied(), doubt);
                names.extend(can_number.then(|| name.into()));
                continue;
            }
            let taken = Demand::Refused(self.nodes.listed(&names));
            let outcome = self.spend(names.len()).unwrap_or_else(|| self.solve([kind, &[taken]].concat()));
            let Some(name) = found(outcome, doubt) else { break };
            names.push(name);
        }
        names.iter().filter_map(Value::as_str).map(str::to_owned).collect()
    }

    fn build_object(&mut self, held: Held, names: &[&str], plan: &Plan) -> SearchResult {
        let required = (0..names.len()).filter(|slot| held.requires(names[*slot]));
        let mut present: BTreeSet<_> = required.chain(plan.present()).collect();
        let mut optional = (0..names.len()).filter(|slot| !plan.reasons.contains(&Reason::Absent(*slot)));
        while (present.len() as u64) < plan.least() {
            let Some(slot) = optional.next() else { return SearchResult::Empty };
            present.extend((!self.solve(plan.demands(slot)).is_empty()).then_some(slot));
        }
        if present.len() as u64 > plan.most() {
            return SearchResult::Empty;
        }
        let mut values = Vec::new();
        for slot in &present {
            match self.solve(plan.demands(*slot)) {
                SearchResult::Empty => return SearchResult::Empty,
                value => values.push(value),
            }
        }
        SearchResult::joined(Some(present.iter().map(|slot| names[*slot].to_owned()).collect()), values)
    }
}

fn found(outcome: SearchResult, doubt: &mut Option<Rc<str>>) -> Option<Value> {
    if let SearchResult::Unknown(why) = &outcome {
        *doubt = Some(why.clone());
    }
    outcome.value().cloned()
}

//! Picks an object.

use std::collections::BTreeSet;
use std::rc::Rc;

use serde_json::Value;

use super::node::{ANY, NEVER, ObjectNode, SearchNode};
use super::plan::{Reason, RefusalPlan, inside, outside};
use super::{Demand, Search, SearchResult};
use crate::contract::Text;

/// Each pattern or rule for names splits the unnamed members in two.
const MOST_KINDS_OF_NAME: usize = 256;
const MOST_UNNAMED_MEMBERS: u64 = 10_000;

/// The object shapes that a value must match.
#[derive(Clone, Copy)]
struct RequiredObjects<'h>(&'h [(Demand, &'h ObjectNode)]);

impl<'h> RequiredObjects<'h> {
    fn all(self) -> impl Iterator<Item = &'h ObjectNode> {
        self.0.iter().map(|(_, object)| *object)
    }

    /// Whether a writer may send a member, given which objects `declares` it. With no `Written` demand, it may.
    fn sends(self, declares: impl Fn(&ObjectNode) -> bool) -> bool {
        let mut written = self.0.iter().filter(|(demand, _)| matches!(demand, Demand::Written(_))).peekable();
        written.peek().is_none() || written.any(|(_, object)| declares(object))
    }

    fn requires_member(self, name: &str) -> bool {
        self.all().any(|object| object.member(name).is_some_and(|member| member.required))
    }

    fn key_demands(self) -> impl Iterator<Item = Demand> {
        self.all().filter(|object| object.keys != ANY).map(|object| Demand::Fits(object.keys))
    }
}

impl Search<'_> {
    pub(super) fn pick_object(
        &mut self,
        required: &[(Demand, &ObjectNode)],
        mut refused: Vec<&ObjectNode>,
    ) -> SearchResult {
        let required = RequiredObjects(required);
        let objects = || required.all().chain(refused.iter().copied());
        for (pattern, _) in objects().flat_map(|object| &object.patterns) {
            if objects().flat_map(|object| &object.members).any(|member| pattern.test(&member.name).is_none())
            {
                return SearchResult::undecided(pattern);
            }
        }
        let mut unknown_reason = None;
        refused.retain(|object| !self.refuses_anyway(required, object));
        let named = required.all().chain(refused.iter().copied()).flat_map(|object| &object.members);
        let named: BTreeSet<&str> = named.map(|member| member.name.as_str()).collect();
        let unnamed = self.unnamed_members(required, &refused, &named, &mut unknown_reason);
        // The first refused shape needs one unnamed member of each kind, the second two, and so on.
        let names: Vec<_> = named
            .iter()
            .map(|name| (*name, 0))
            .chain(unnamed.iter().map(|(n, at)| (n.as_str(), *at)))
            .collect();
        if let Some(outcome) = self.spend(names.len() * (1 + refused.len())) {
            return outcome;
        }

        let slots =
            names.iter().map(|(name, _)| self.member_demands(required, name, &mut unknown_reason)).collect();
        let plan = RefusalPlan {
            slots,
            reasons: required.all().flat_map(|object| inside(object.least, object.most)).collect(),
        };
        let mut lists = Vec::new();
        for (index, object) in refused.iter().enumerate() {
            let mut reasons = Vec::new();
            for (slot, &(name, _)) in names.iter().enumerate().filter(|(_, (_, rank))| *rank <= index) {
                if object.member(name).is_some_and(|member| member.required)
                    && !required.requires_member(name)
                {
                    reasons.push(Reason::Absent(slot));
                }
                let is_bad_name = object.keys != ANY
                    && self.name_meets(name, [Demand::Refused(object.keys)], &mut unknown_reason);
                if is_bad_name {
                    reasons.push(Reason::Wrong(slot, NEVER));
                } else {
                    reasons.extend(
                        object.values_for(name).filter(|id| *id != ANY).map(|id| Reason::Wrong(slot, id)),
                    );
                }
            }
            reasons.extend(outside(object.least, object.most));
            lists.push(reasons);
        }
        let names: Vec<_> = names.into_iter().map(|(name, _)| name).collect();
        let outcome =
            self.refuse_all(plan, lists, &mut |search, plan| search.build_object(required, &names, plan));
        match unknown_reason {
            Some(unknown_reason) if outcome.is_empty() => SearchResult::Unknown(unknown_reason),
            _ => outcome,
        }
    }

    /// Whether `object` requires a member that is never sent, or a tag that the value cannot have.
    fn refuses_anyway(&mut self, required: RequiredObjects, object: &ObjectNode) -> bool {
        object.members.iter().any(|member| {
            if !required.requires_member(&member.name) {
                return member.required && !required.sends(|object| object.declares(&member.name));
            }
            let value = self.nodes.open(member.value);
            matches!(*self.nodes.get(value), SearchNode::Scalars(_)) && {
                let values = required.all().flat_map(|object| object.values_for(&member.name));
                self.solve(values.chain([value]).map(Demand::Fits).collect()).is_empty()
            }
        })
    }

    fn member_demands(
        &mut self,
        required: RequiredObjects,
        name: &str,
        unknown_reason: &mut Option<Rc<str>>,
    ) -> Vec<Demand> {
        let is_allowed = required.key_demands().next().is_none()
            || self.name_meets(name, required.key_demands(), unknown_reason);
        if !is_allowed || !required.sends(|object| object.declares(name)) {
            return vec![Demand::Fits(NEVER)];
        }
        required
            .0
            .iter()
            .flat_map(|(demand, object)| object.values_for(name).map(|id| demand.on(id)))
            .collect()
    }

    /// Whether `name` certainly meets the demands. If that is undecided, `unknown_reason` says why.
    fn name_meets(
        &mut self,
        name: &str,
        demands: impl IntoIterator<Item = Demand>,
        unknown_reason: &mut Option<Rc<str>>,
    ) -> bool {
        let name = Demand::Fits(self.nodes.listed([&Value::from(name)]));
        let outcome = self.solve(demands.into_iter().chain([name]).collect());
        found(outcome, unknown_reason).is_some()
    }

    /// Member names that no object lists: enough of each kind that the patterns distinguish, numbered within the kind.
    fn unnamed_members(
        &mut self,
        required: RequiredObjects,
        refused: &[&ObjectNode],
        named: &BTreeSet<&str>,
        unknown_reason: &mut Option<Rc<str>>,
    ) -> Vec<(String, usize)> {
        let counts = refused.iter().map(|object| object.most.map_or(0, |most| most.saturating_add(1)));
        let wanted = required
            .all()
            .map(|object| object.least)
            .chain(counts)
            .chain([refused.len() as u64])
            .max()
            .unwrap_or(0);
        if wanted == 0
            || !required
                .sends(|object| !object.patterns.is_empty() || object.rest.is_some_and(|id| id != NEVER))
        {
            return Vec::new();
        }
        let mut splits =
            BTreeSet::from_iter(refused.iter().map(|object| object.keys).filter(|id| *id != ANY));
        for (pattern, _) in required.all().chain(refused.iter().copied()).flat_map(|object| &object.patterns)
        {
            splits.insert(
                self.nodes
                    .intern(SearchNode::Text(Text { patterns: vec![pattern.clone()], ..Text::default() })),
            );
        }
        let listed = self.nodes.listed(&named.iter().map(|name| Value::from(*name)).collect::<Vec<_>>());
        let text = self.nodes.intern(SearchNode::Text(Text::default()));
        let mut kinds =
            vec![Vec::from_iter(required.key_demands().chain([Demand::Fits(text), Demand::Refused(listed)]))];
        for split in splits {
            let halves = kinds.iter().flat_map(|kind| {
                [Demand::Refused(split), Demand::Fits(split)].map(|d| [kind, &[d][..]].concat())
            });
            kinds = halves.collect();
            kinds.retain(|kind| !self.solve(kind.clone()).is_empty());
            if kinds.len() > MOST_KINDS_OF_NAME {
                *unknown_reason = Some("it depends on many overlapping `patternProperties`".into());
                kinds.truncate(MOST_KINDS_OF_NAME);
            }
        }
        if wanted > MOST_UNNAMED_MEMBERS {
            *unknown_reason = Some("an example would be too large to show".into());
        }
        let wanted = wanted.min(MOST_UNNAMED_MEMBERS) as usize;
        kinds
            .iter()
            .flat_map(|kind| self.names_of_kind(kind, wanted, unknown_reason).into_iter().zip(0..))
            .collect()
    }

    fn names_of_kind(
        &mut self,
        kind: &[Demand],
        wanted: usize,
        unknown_reason: &mut Option<Rc<str>>,
    ) -> Vec<String> {
        let mut names: Vec<Value> = Vec::new();
        let mut can_number = true;
        while names.len() < wanted {
            // Numbering the first name saves a search against all the others.
            let numbered =
                names.first().and_then(Value::as_str).map(|first| format!("{first}{}", names.len()));
            if let Some(name) = numbered.filter(|_| can_number) {
                can_number = self.name_meets(&name, kind.iter().copied(), unknown_reason);
                names.extend(can_number.then(|| name.into()));
                continue;
            }
            let taken = Demand::Refused(self.nodes.listed(&names));
            let outcome = self.spend(names.len()).unwrap_or_else(|| self.solve([kind, &[taken]].concat()));
            let Some(name) = found(outcome, unknown_reason) else { break };
            names.push(name);
        }
        names.iter().filter_map(Value::as_str).map(str::to_owned).collect()
    }

    fn build_object(
        &mut self,
        required: RequiredObjects,
        names: &[&str],
        plan: &RefusalPlan,
    ) -> SearchResult {
        let required_slots = (0..names.len()).filter(|slot| required.requires_member(names[*slot]));
        let mut present: BTreeSet<_> = required_slots.chain(plan.present()).collect();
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

fn found(outcome: SearchResult, unknown_reason: &mut Option<Rc<str>>) -> Option<Value> {
    if let SearchResult::Unknown(why) = &outcome {
        *unknown_reason = Some(why.clone());
    }
    outcome.value().cloned()
}

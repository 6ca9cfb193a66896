//! What objects and arrays share: choosing, for each shape that must refuse the value, one reason why it does.

use super::node::Id;
use super::{Demand, Search, SearchResult};

/// The most shapes that must all refuse one value. It bounds the stack.
const MOST_REFUSALS: usize = 4096;

/// One reason for a refusal. A slot is a member or an item.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Reason {
    Absent(usize),
    /// The slot is there, and its value is not in the node.
    Wrong(usize, Id),
    AtMost(u64),
    AtLeast(u64),
    /// The two slots have the same value.
    EqualItems(usize, usize),
}

/// The demands that each slot has in any case, and the reasons chosen so far.
pub struct RefusalPlan {
    pub slots: Vec<Vec<Demand>>,
    pub reasons: Vec<Reason>,
}

impl RefusalPlan {
    pub fn demands(&self, slot: usize) -> Vec<Demand> {
        let added = self.reasons.iter().filter_map(|reason| match *reason {
            Reason::Wrong(wrong, id) if wrong == slot => Some(Demand::Refused(id)),
            _ => None,
        });
        self.slots[slot].iter().copied().chain(added).collect()
    }

    /// The slots that the reasons require to be present.
    pub fn present(&self) -> impl Iterator<Item = usize> {
        self.reasons.iter().filter_map(|reason| match *reason {
            Reason::Wrong(slot, _) | Reason::EqualItems(_, slot) => Some(slot),
            _ => None,
        })
    }

    pub fn least(&self) -> u64 {
        self.reasons
            .iter()
            .filter_map(|r| if let Reason::AtLeast(n) = r { Some(*n) } else { None })
            .max()
            .unwrap_or(0)
    }

    pub fn most(&self) -> u64 {
        self.reasons
            .iter()
            .filter_map(|r| if let Reason::AtMost(n) = r { Some(*n) } else { None })
            .min()
            .unwrap_or(u64::MAX)
    }
}

/// The reasons that put a count outside `least` to `most`.
pub fn outside(least: u64, most: Option<u64>) -> impl Iterator<Item = Reason> {
    least
        .checked_sub(1)
        .map(Reason::AtMost)
        .into_iter()
        .chain(most.map(|most| Reason::AtLeast(most.saturating_add(1))))
}

/// The reasons that keep a count between `least` and `most`.
pub fn inside(least: u64, most: Option<u64>) -> impl Iterator<Item = Reason> {
    [Reason::AtLeast(least)].into_iter().chain(most.map(Reason::AtMost))
}

type Build<'b, 'a> = &'b mut dyn FnMut(&mut Search<'a>, &RefusalPlan) -> SearchResult;

impl<'a> Search<'a> {
    /// Takes one reason from each list, in every way that is possible, until `build` makes a value of them.
    pub(super) fn refuse_all(
        &mut self,
        mut plan: RefusalPlan,
        mut lists: Vec<Vec<Reason>>,
        build: Build<'_, 'a>,
    ) -> SearchResult {
        if lists.len() > MOST_REFUSALS {
            return SearchResult::Unknown("too many of its variants overlap".into());
        }
        for reasons in &mut lists {
            reasons.retain(|reason| {
                let is_possible = self.add_reason(&mut plan, *reason);
                plan.reasons.pop();
                is_possible
            });
            if reasons.is_empty() {
                return SearchResult::Empty;
            }
        }
        lists.sort_by_key(Vec::len);
        self.choose(&mut plan, &lists, build)
    }

    fn choose(
        &mut self,
        plan: &mut RefusalPlan,
        lists: &[Vec<Reason>],
        build: Build<'_, 'a>,
    ) -> SearchResult {
        let Some((reasons, later)) = lists.split_first() else { return build(self, plan) };
        if reasons.iter().any(|reason| plan.reasons.contains(reason)) {
            return self.choose(plan, later, build);
        }
        let mut best = SearchResult::Empty;
        for (tried, reason) in reasons.iter().enumerate() {
            if let Some(outcome) = self.spend(1 + plan.reasons.len() / 4) {
                return best.or(outcome);
            }
            if self.add_reason(plan, *reason) {
                best = best.or(self.choose(plan, later, build));
            }
            plan.reasons.pop();
            // Only the last choice is optimized for size, and only among its first few reasons.
            if best.is_found() && (!later.is_empty() || tried >= 16) {
                break;
            }
        }
        best
    }

    /// Adds the reason, and says whether the plan may still work.
    fn add_reason(&mut self, plan: &mut RefusalPlan, reason: Reason) -> bool {
        plan.reasons.push(reason);
        match reason {
            Reason::Absent(slot) => plan.present().all(|present| present != slot),
            Reason::Wrong(slot, _) => {
                !plan.reasons.contains(&Reason::Absent(slot)) && !self.solve(plan.demands(slot)).is_empty()
            }
            Reason::AtMost(_) | Reason::AtLeast(_) => plan.least() <= plan.most(),
            Reason::EqualItems(..) => true,
        }
    }
}

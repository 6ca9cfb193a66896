//! Picks an array.

use serde_json::Value;

use super::node::{ANY, ArrayNode, NEVER};
use super::plan::{Reason, RefusalPlan, inside, outside};
use super::result::LARGEST_EXAMPLE;
use super::{Demand, Search, SearchResult};

impl Search<'_> {
    pub(super) fn pick_array(
        &mut self,
        required: &[(Demand, &ArrayNode)],
        refused: &[&ArrayNode],
    ) -> SearchResult {
        let arrays = || required.iter().map(|(_, array)| *array);
        let unique = arrays().any(|array| array.unique);
        // Past every prefix all items are alike: one slot per refused shape, two for a duplicate, one for the rest.
        let tail = arrays().chain(refused.iter().copied()).map(|array| array.prefix.len()).max().unwrap_or(0);
        let count = tail + refused.len() + 2;
        if let Some(outcome) = self.spend(count * (1 + refused.len())) {
            return outcome;
        }
        let slots =
            (0..=count).map(|at| required.iter().map(|(demand, array)| demand.on(array.item(at))).collect());
        let plan = RefusalPlan {
            slots: slots.collect(),
            reasons: arrays().flat_map(|a| inside(a.least, a.most)).collect(),
        };
        let mut lists = Vec::new();
        for (index, array) in refused.iter().enumerate() {
            let wrong = (0..=tail + index)
                .filter(|at| array.item(*at) != ANY)
                .map(|at| Reason::Wrong(at, array.item(at)));
            let mut reasons: Vec<_> = outside(array.least, array.most).chain(wrong).collect();
            if array.unique && !unique {
                reasons.extend((1..count).flat_map(|b| (0..b).map(move |a| Reason::EqualItems(a, b))));
            }
            lists.push(reasons);
        }
        self.refuse_all(plan, lists, &mut |search, plan| search.build_array(plan, unique))
    }

    fn build_array(&mut self, plan: &RefusalPlan, unique: bool) -> SearchResult {
        let length = plan.present().map(|slot| slot as u64 + 1).fold(plan.least(), u64::max);
        if length > plan.most() {
            return SearchResult::Empty;
        }
        let last = plan.slots.len() - 1;
        let mut demands: Vec<_> =
            (0..length.min(last as u64 + 1)).map(|slot| plan.demands(slot as usize)).collect();
        // One pair of equal items violates every refused shape that has `uniqueItems`.
        if let Some(&Reason::EqualItems(a, b)) =
            plan.reasons.iter().find(|reason| matches!(reason, Reason::EqualItems(..)))
        {
            demands[a] = [plan.demands(a), plan.demands(b)].concat();
            demands[b] = demands[a].clone();
        }
        let mut items: Vec<_> = demands.iter().map(|demands| self.solve(demands.clone())).collect();
        if items.iter().any(SearchResult::is_empty) {
            return SearchResult::Empty;
        }
        if length > LARGEST_EXAMPLE {
            return SearchResult::too_large();
        }
        if unique {
            items.clear();
            let each = (0..length as usize).map(|slot| &demands[slot.min(last)]).collect::<Vec<_>>();
            let outcome = self.distinct_items(&each, &mut items);
            if !outcome.is_found() {
                return outcome;
            }
        }
        let more = items.last().cloned().unwrap_or(SearchResult::Empty);
        items.resize(length as usize, more);
        self.spend(items.len()).unwrap_or_else(|| SearchResult::joined(None, items))
    }

    /// Fills `items` with values that all differ, and gives the outcome of the last.
    ///
    /// An item needs no more candidates than there are items: the others cannot take them all.
    fn distinct_items(&mut self, demands: &[&Vec<Demand>], items: &mut Vec<SearchResult>) -> SearchResult {
        let Some(own) = demands.get(items.len()) else { return SearchResult::scalar(Value::Null) };
        if demands.len() > 256 {
            return SearchResult::Unknown("it depends on `uniqueItems` in a long array".into());
        }
        let are_alike = demands[items.len()..].iter().all(|later| later == own);
        let mut taken: Vec<_> = items.iter().filter_map(SearchResult::value).cloned().collect();
        let mut best = SearchResult::Empty;
        for _ in 0..if are_alike { 1 } else { demands.len() } {
            let excluded = if taken.is_empty() { NEVER } else { self.nodes.listed(&taken) };
            let item = self.solve([own.as_slice(), &[Demand::Refused(excluded)]].concat());
            let Some(value) = item.value() else { return best.or(item) };
            taken.push(value.clone());
            items.push(item);
            best = best.or(self.distinct_items(demands, items));
            if best.is_found() {
                break;
            }
            items.pop();
        }
        best
    }
}

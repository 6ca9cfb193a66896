//! Picks a value for one case, in which only demands on single JSON types are left.

use foldhash::HashSet;
use serde_json::Value;

use super::cases::Case;
use super::node::SearchNode;
use super::{Search, SearchResult, numbers, strings};
use crate::contract::{Number, same_value};

impl Search<'_> {
    pub(super) fn pick_value(&mut self, case: &Case) -> SearchResult {
        let required = || case.required.iter().map(|(_, node)| &**node);
        if let Some(SearchNode::Scalars(values)) =
            required().find(|node| matches!(node, SearchNode::Scalars(_)))
        {
            return self.pick_listed(case, values);
        }
        let refused = || case.refused.iter().map(|node| &**node);
        let listed: Vec<_> = refused()
            .filter_map(|n| if let SearchNode::Scalars(v) = n { Some(v) } else { None })
            .flatten()
            .collect();
        // At this point the required nodes all have the same JSON type.
        let (kind, is_free) = (required().next(), case.required.is_empty());
        let mut best = SearchResult::Empty;
        if is_free || matches!(kind, Some(SearchNode::Text(_))) {
            let [required, refused] = [required().collect::<Vec<_>>(), refused().collect()].map(|nodes| {
                Vec::from_iter(
                    nodes
                        .into_iter()
                        .filter_map(|n| if let SearchNode::Text(t) = n { Some(t) } else { None }),
                )
            });
            best = strings::pick(
                self,
                &required,
                &refused,
                &listed.iter().filter_map(|value| value.as_str()).collect(),
            );
        }
        if !best.is_found() && (is_free || matches!(kind, Some(SearchNode::Number(_)))) {
            let number = |node: &SearchNode| {
                if let SearchNode::Number(number) = node { Some(number.clone()) } else { None }
            };
            let wanted = required().filter_map(number).fold(Number::default(), Number::and);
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
        if !best.is_found() && (is_free || matches!(kind, Some(SearchNode::Object(_)))) {
            let refused = refused()
                .filter_map(|node| if let SearchNode::Object(object) = node { Some(object) } else { None });
            best = best.or(self.pick_object(&case.objects().collect::<Vec<_>>(), refused.collect()));
        }
        if !best.is_found() && (is_free || matches!(kind, Some(SearchNode::Array(_)))) {
            let required = case
                .required
                .iter()
                .filter_map(|(d, n)| if let SearchNode::Array(a) = &**n { Some((*d, a)) } else { None });
            let refused = refused()
                .filter_map(|node| if let SearchNode::Array(array) = node { Some(array) } else { None });
            best = best.or(self.pick_array(&required.collect::<Vec<_>>(), &refused.collect::<Vec<_>>()));
        }
        best
    }

    fn pick_listed(&mut self, case: &Case, values: &[Value]) -> SearchResult {
        let mut left: Vec<_> = values.iter().collect();
        // The values that only a pattern which cannot decide might rule out.
        let mut doubted = Vec::new();
        for (node, keep) in
            case.required.iter().map(|(_, n)| (n, true)).chain(case.refused.iter().map(|n| (n, false)))
        {
            match &**node {
                SearchNode::Scalars(listed) => {
                    let strings: HashSet<_> = listed.iter().filter_map(Value::as_str).collect();
                    left.retain(|value| match value.as_str() {
                        Some(text) => strings.contains(text) == keep,
                        None => listed.iter().any(|other| same_value(value, other)) == keep,
                    });
                }
                SearchNode::Number(number) => {
                    left.retain(|v| v.as_number().is_some_and(|n| number.contains(n)) == keep)
                }
                SearchNode::Text(text) => {
                    left.retain(|&value| match value.as_str().map_or(Ok(false), |s| text.test(s)) {
                        Ok(is_in) => is_in == keep,
                        Err(pattern) => {
                            doubted.push((value, pattern));
                            true
                        }
                    })
                }
                _ => left.retain(|_| !keep),
            }
            if let Some(outcome) = self.spend(1 + left.len() / 8) {
                return outcome;
            }
        }
        let mut best = SearchResult::Empty;
        for value in left {
            match doubted.iter().find(|(other, _)| std::ptr::eq(*other, value)) {
                Some((_, pattern)) => best = SearchResult::undecided(pattern),
                None => return SearchResult::scalar(value.clone()),
            }
        }
        best
    }
}

//! Picks a string under patterns, by running all their automata side by side, shortest strings first.

use std::collections::{BTreeSet, VecDeque};

use foldhash::HashSet;

use super::string_demands::StringDemands;
use super::{Search, SearchResult};
use crate::contract::pattern::{Automaton, StateId, representatives};
use crate::contract::{Pattern, Text};

/// The most strings to try against a pattern that has no exact automaton.
const MOST_GUESSES: usize = 500;
/// What trying one of them costs of the search's budget.
const STEPS_PER_GUESS: usize = 1000;
const READABLE: &str = "xa0AX1_- .";

type Automata<'p> = [(&'p Pattern, Automaton)];

/// The search state after some prefix of the string.
#[derive(Clone, PartialEq, Eq, Hash)]
struct PrefixState {
    automata: Vec<StateId>,
    /// Counted only up to the greatest bound.
    length: u64,
    /// The string itself, while it is the start of a listed one.
    listed_prefix: Option<String>,
}

pub fn pick(search: &mut Search, wanted: &StringDemands) -> SearchResult {
    let mut patterns: Vec<_> = wanted.texts().flat_map(|text| &text.patterns).collect();
    let mut seen = HashSet::default();
    patterns.retain(|pattern| seen.insert(pattern.source()));
    // The automaton of a pattern with a back-reference matches too much, so it can only rule out a required one.
    let useful =
        patterns.iter().filter(|pattern| !pattern.has_back_reference() || is_required(wanted, pattern));
    let mut automata: Vec<_> = useful.filter_map(|pattern| Some((*pattern, pattern.automaton()?))).collect();
    let inexact = patterns
        .iter()
        .find(|pattern| pattern.has_back_reference() || automata.iter().all(|(known, _)| known != *pattern));

    let kept: BTreeSet<_> =
        READABLE.chars().chain(wanted.listed.iter().flat_map(|text| text.chars())).collect();
    let classes: Vec<_> = automata.iter().flat_map(|(_, automaton)| automaton.classes()).collect();
    let mut alphabet = representatives(&classes, &kept);
    alphabet.sort_by_key(|c| READABLE.find(*c).unwrap_or(usize::MAX));
    walk(search, wanted, &mut automata, &alphabet, inexact.is_none())
        .unwrap_or_else(|| SearchResult::undecided(inexact.unwrap_or(&patterns[0])))
}

fn is_required(wanted: &StringDemands, pattern: &Pattern) -> bool {
    wanted.required.iter().any(|text| text.patterns.contains(pattern))
}

/// `None` where the automata grow too large, or a pattern without an exact one accepts nothing that is tried.
fn walk(
    search: &mut Search,
    wanted: &StringDemands,
    automata: &mut Automata,
    alphabet: &[char],
    is_exact: bool,
) -> Option<SearchResult> {
    let longest =
        wanted.texts().map(|text| text.min_length.max(text.max_length.unwrap_or(0))).max()?.saturating_add(1);
    let starts = vec![Automaton::START; automata.len()];
    let first = PrefixState { automata: starts, length: 0, listed_prefix: Some(String::new()) };
    let mut seen = HashSet::from_iter([first.clone()]);
    // Each string is stored as the index of its prefix and its last character.
    let mut prefixes = vec![(0, '\0')];
    let mut queue = VecDeque::from([(first, 0)]);
    let mut guesses = 0;
    let mut listed = Vec::from_iter(wanted.listed.iter().copied());
    listed.sort_unstable();
    let starts_listed = |prefix: &String| {
        listed
            .get(listed.partition_point(|text| *text < prefix.as_str()))
            .is_some_and(|text| text.starts_with(prefix))
    };
    // A string that need not be refused anywhere only completes an example. A pattern that is not understood is
    // taken to match it, so that the pattern does not hide a change to some other member.
    let is_filler = wanted.refused.is_empty()
        && wanted.listed.is_empty()
        && wanted.texts().flat_map(|text| &text.patterns).any(|pattern| !pattern.is_understood());
    while let Some((state, index)) = queue.pop_front() {
        if may_end(&state, wanted, automata)? {
            let indexes =
                std::iter::successors(Some(index), |at| Some(prefixes[*at].0)).take_while(|at| *at != 0);
            let text: String =
                indexes.map(|at| prefixes[at].1).collect::<Vec<_>>().into_iter().rev().collect();
            if wanted.test(&text).or(is_filler.then_some(true))? {
                return Some(SearchResult::scalar(text));
            }
            guesses += 1;
            if guesses > MOST_GUESSES || search.spend(STEPS_PER_GUESS).is_some() {
                return None;
            }
        }
        for &c in alphabet {
            let prefix = state.listed_prefix.as_ref().map(|prefix| format!("{prefix}{c}"));
            let next = PrefixState {
                automata: automata
                    .iter_mut()
                    .zip(&state.automata)
                    .map(|((_, automaton), id)| automaton.next(*id, c))
                    .collect::<Option<_>>()?,
                length: longest.min(state.length + 1),
                listed_prefix: prefix.filter(starts_listed),
            };
            let steps: usize = automata.iter_mut().map(|(_, automaton)| automaton.take_steps()).sum();
            if search.spend(1 + steps / 4).is_some() {
                return None;
            }
            let is_dead = |text: &&Text| {
                text.max_length.is_some_and(|most| next.length > most)
                    || automata.iter().zip(&next.automata).any(|((pattern, automaton), id)| {
                        automaton.is_dead(*id) && text.patterns.contains(pattern)
                    })
            };
            // Without an exact automaton for each pattern, strings that look alike here may still differ.
            let is_guess = !is_exact && prefixes.len() < MOST_GUESSES;
            if !wanted.required.iter().any(is_dead) && (seen.insert(next.clone()) || is_guess) {
                prefixes.push((index, c));
                queue.push_back((next, prefixes.len() - 1));
            }
        }
    }
    (guesses == 0).then_some(SearchResult::Empty)
}

/// Whether the string so far could be a solution, assuming the best for each pattern that has no automaton.
fn may_end(state: &PrefixState, wanted: &StringDemands, automata: &mut Automata) -> Option<bool> {
    let mut verdicts = Vec::new();
    for ((pattern, automaton), id) in automata.iter_mut().zip(&state.automata) {
        verdicts.push((*pattern, automaton.matches(*id)?));
    }
    let verdict = |pattern: &Pattern| match verdicts.iter().find(|(known, _)| *known == pattern) {
        Some((_, verdict)) => *verdict,
        None => is_required(wanted, pattern),
    };
    let is_met = |text: &&Text| {
        (text.min_length..=text.max_length.unwrap_or(u64::MAX)).contains(&state.length)
            && text.patterns.iter().all(verdict)
    };
    let is_listed = state.listed_prefix.as_deref().is_some_and(|text| wanted.listed.contains(text));
    Some(!is_listed && wanted.required.iter().all(is_met) && !wanted.refused.iter().any(is_met))
}

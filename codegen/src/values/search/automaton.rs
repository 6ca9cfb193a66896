//! Picks a string under patterns, by running all their automata side by side, shortest strings first.

use std::collections::{BTreeSet, VecDeque};

use foldhash::HashSet;
use regex_automata::hybrid::LazyStateID;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson;
use regex_automata::util::start;
use regex_automata::{Anchored, MatchKind};
use regex_syntax::hir::{Class, Dot, Hir, HirKind, Repetition};

use super::string_demands::StringDemands;
use super::{Search, SearchResult};
use crate::contract::{Pattern, Text};

/// The most strings to try against a pattern that has no automaton.
const MOST_GUESSES: usize = 500;
/// Such a pattern backtracks, which is fast only on short strings.
const LONGEST_GUESS: usize = 20;
const READABLE: &str = "xa0AX1_- .";

struct Automaton<'p> {
    pattern: &'p Pattern,
    dfa: DFA,
    cache: Cache,
}

/// The search state after some prefix of the string.
#[derive(Clone, PartialEq, Eq, Hash)]
struct PrefixState {
    automata: Vec<LazyStateID>,
    /// Counted only up to the greatest bound.
    length: u64,
    /// The string itself, while it is the start of a listed one.
    listed_prefix: Option<String>,
}

pub fn pick(search: &mut Search, wanted: &StringDemands) -> SearchResult {
    let patterns: Vec<_> = wanted.texts().flat_map(|text| &text.patterns).collect();
    let undecided =
        || SearchResult::Unknown(format!("it depends on the `pattern` {}", patterns[0].source()).into());
    let mut bounds: BTreeSet<char> = READABLE.chars().chain(['\0', '9', 'Z', 'z']).collect();
    bounds.extend(wanted.listed.iter().flat_map(|text| text.chars()));
    let mut automata = Vec::new();
    for &pattern in &patterns {
        if let Some(hir) =
            pattern.regular().filter(|_| automata.iter().all(|a: &Automaton| a.pattern != pattern))
        {
            collect_bounds(&hir, &mut bounds);
            automata.extend(Automaton::new(pattern, hir));
        }
    }
    // Each bound and its neighbours represent all the characters that the automata cannot tell apart.
    let near =
        bounds.iter().flat_map(|c| [u32::from(*c).saturating_sub(1), u32::from(*c), u32::from(*c) + 1]);
    let mut alphabet = Vec::from_iter(near.filter_map(char::from_u32).collect::<BTreeSet<_>>());
    alphabet.sort_by_key(|c| (READABLE.find(*c).unwrap_or(usize::MAX), !c.is_ascii_graphic()));
    let is_exact = patterns.iter().all(|pattern| automata.iter().any(|a| a.pattern == *pattern));
    match walk(search, wanted, &mut automata, &alphabet, is_exact) {
        Some(outcome) => outcome,
        None => undecided(),
    }
}

/// `None` where the automata grow too large, or a pattern without one refuses all that is tried.
fn walk(
    search: &mut Search,
    wanted: &StringDemands,
    automata: &mut [Automaton],
    alphabet: &[char],
    is_exact: bool,
) -> Option<SearchResult> {
    let longest =
        wanted.texts().map(|text| text.min_length.max(text.max_length.unwrap_or(0))).max()?.saturating_add(1);
    let anchored = start::Config::new().anchored(Anchored::Yes);
    let starts = automata
        .iter_mut()
        .map(|a| a.dfa.start_state(&mut a.cache, &anchored).ok())
        .collect::<Option<_>>()?;
    let first = PrefixState { automata: starts, length: 0, listed_prefix: Some(String::new()) };
    let mut seen = HashSet::from_iter([first.clone()]);
    // Each string is stored as the index of its prefix and its last character.
    let mut prefixes = vec![(0, '\0')];
    let mut queue = VecDeque::from([(first, 0)]);
    let mut guesses = 0;
    while let Some((state, index)) = queue.pop_front() {
        if may_end(&state, wanted, automata)? {
            let indexes =
                std::iter::successors(Some(index), |at| Some(prefixes[*at].0)).take_while(|at| *at != 0);
            let text: String =
                indexes.map(|at| prefixes[at].1).collect::<Vec<_>>().into_iter().rev().collect();
            if (is_exact || text.len() <= LONGEST_GUESS) && wanted.is_met_by(&text) {
                return Some(SearchResult::scalar(text));
            }
            guesses += 1;
        }
        if guesses > MOST_GUESSES || search.spend(alphabet.len()).is_some() {
            return None;
        }
        for &c in alphabet {
            let prefix = state.listed_prefix.as_ref().map(|prefix| format!("{prefix}{c}"));
            let next = PrefixState {
                automata: automata
                    .iter_mut()
                    .zip(&state.automata)
                    .map(|(a, id)| a.step(*id, c))
                    .collect::<Option<_>>()?,
                length: longest.min(state.length + 1),
                listed_prefix: prefix
                    .filter(|prefix| wanted.listed.iter().any(|text| text.starts_with(prefix))),
            };
            let is_dead = |text: &&Text| {
                text.max_length.is_some_and(|most| next.length > most)
                    || automata
                        .iter()
                        .zip(&next.automata)
                        .any(|(a, id)| id.is_dead() && text.patterns.contains(a.pattern))
            };
            // Without an automaton for each pattern, strings that look alike here may still differ.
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
fn may_end(state: &PrefixState, wanted: &StringDemands, automata: &mut [Automaton]) -> Option<bool> {
    let mut verdicts = Vec::new();
    for (automaton, id) in automata.iter_mut().zip(&state.automata) {
        verdicts.push((
            automaton.pattern,
            automaton.dfa.next_eoi_state(&mut automaton.cache, *id).ok()?.is_match(),
        ));
    }
    let verdict = |pattern: &Pattern| match verdicts.iter().find(|(known, _)| *known == pattern) {
        Some((_, verdict)) => *verdict,
        None => wanted.required.iter().any(|text| text.patterns.contains(pattern)),
    };
    let is_met = |text: &&Text| {
        (text.min_length..=text.max_length.unwrap_or(u64::MAX)).contains(&state.length)
            && text.patterns.iter().all(verdict)
    };
    let is_listed = state.listed_prefix.as_deref().is_some_and(|text| wanted.listed.contains(text));
    Some(!is_listed && wanted.required.iter().all(is_met) && !wanted.refused.iter().any(is_met))
}

impl<'p> Automaton<'p> {
    fn new(pattern: &'p Pattern, hir: Hir) -> Option<Self> {
        let anything = Hir::repetition(Repetition {
            min: 0,
            max: None,
            greedy: true,
            sub: Hir::dot(Dot::AnyChar).into(),
        });
        let config = thompson::Config::new()
            .which_captures(thompson::WhichCaptures::None)
            .nfa_size_limit(Some(1 << 22));
        let whole = Hir::concat(vec![anything.clone(), hir, anything]);
        let nfa = thompson::Compiler::new().configure(config).build_from_hir(&whole).ok()?;
        // Clearing the cache would renumber the states, so a full one is an error.
        let config = DFA::config()
            .match_kind(MatchKind::All)
            .cache_capacity(1 << 24)
            .minimum_cache_clear_count(Some(0));
        let dfa = DFA::builder().configure(config).build_from_nfa(nfa).ok()?;
        Some(Self { pattern, cache: dfa.create_cache(), dfa })
    }

    fn step(&mut self, from: LazyStateID, c: char) -> Option<LazyStateID> {
        c.encode_utf8(&mut [0; 4])
            .bytes()
            .try_fold(from, |id, byte| self.dfa.next_state(&mut self.cache, id, byte).ok())
    }
}

fn collect_bounds(hir: &Hir, bounds: &mut BTreeSet<char>) {
    match hir.kind() {
        HirKind::Literal(literal) => bounds.extend(String::from_utf8_lossy(&literal.0).chars()),
        HirKind::Class(Class::Unicode(class)) => {
            bounds.extend(class.iter().flat_map(|r| [r.start(), r.end()]))
        }
        HirKind::Class(Class::Bytes(class)) => {
            bounds.extend(class.iter().flat_map(|r| [r.start(), r.end()].map(char::from)))
        }
        other => other.subs().iter().for_each(|inner| collect_bounds(inner, bounds)),
    }
}

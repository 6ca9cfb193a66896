//! Picks a string.

use foldhash::HashSet;

use super::string_demands::StringDemands;
use super::{Search, SearchResult, automaton};
use crate::contract::{Syntax, Text};

const LONGEST_EXAMPLE: u64 = 1 << 24;
const LONGEST_UNDER_PATTERNS: u64 = 1 << 16;

/// What a string of a known `format` looks like, for readers that check it.
const SAMPLES: &[(&str, &str)] = &[
    ("byte", "eA=="),
    ("date", "2000-01-01"),
    ("date-time", "2000-01-01T00:00:00Z"),
    ("email", "x@example.com"),
    ("ip", "127.0.0.1"),
    ("ipv4", "127.0.0.1"),
    ("ipv6", "::1"),
    ("partial-date-time", "2000-01-01T00:00:00"),
    ("partial-time", "00:00:00"),
    ("time", "00:00:00Z"),
    ("uri", "https://example.com/"),
    ("uuid", "00000000-0000-0000-0000-000000000000"),
];

pub fn pick(
    search: &mut Search,
    required: &[&Text],
    refused: &[&Text],
    listed: &HashSet<&str>,
) -> SearchResult {
    let wanted = StringDemands { required, refused, listed };
    let formats = SAMPLES
        .iter()
        .filter(|(format, _)| required.iter().any(|text| text.format.as_deref() == Some(format)));
    let syntaxes = required.iter().flat_map(|text| &text.patterns).filter_map(Syntax::of);
    let samples = syntaxes.flat_map(|syntax| syntax.samples).chain(formats.map(|(_, sample)| sample));
    if let Some(text) = samples.copied().chain(["x"]).find(|text| wanted.is_met_by(text)) {
        return SearchResult::scalar(text);
    }

    // Lengths alone decide it, unless there are patterns to satisfy as well.
    let ends = wanted
        .texts()
        .flat_map(|text| [text.min_length, text.max_length.map_or(0, |most| most.saturating_add(1))]);
    let mut lengths: Vec<_> = ends.chain([0, 1]).collect();
    let has_length =
        |text: &Text, length| (text.min_length..=text.max_length.unwrap_or(u64::MAX)).contains(&length);
    let is_implied = |text: &Text| {
        text.patterns.iter().all(|p| required.iter().any(|required| required.patterns.contains(p)))
    };
    lengths.retain(|&length| {
        required.iter().all(|text| has_length(text, length))
            && !refused.iter().any(|text| has_length(text, length) && is_implied(text))
    });
    lengths.sort_unstable();
    lengths.dedup();
    let has_patterns = wanted.texts().any(|text| !text.patterns.is_empty());
    match lengths.first() {
        Some(&shortest) if has_patterns && shortest > LONGEST_UNDER_PATTERNS => {
            return SearchResult::too_large();
        }
        Some(_) if has_patterns => return automaton::pick(search, &wanted),
        _ => {}
    }
    for length in lengths {
        if length > LONGEST_EXAMPLE {
            return SearchResult::too_large();
        }
        let firsts = ('a'..='z').chain('\u{c0}'..).take(listed.len() + 1);
        let mut candidates =
            firsts.map(|first| [first].into_iter().chain(std::iter::repeat('x')).take(length as usize));
        if let Some(text) =
            candidates.find_map(|chars| Some(String::from_iter(chars)).filter(|t| wanted.is_met_by(t)))
        {
            return SearchResult::scalar(text);
        }
    }
    SearchResult::Empty
}

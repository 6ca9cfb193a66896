//! Probes for what a type's own check asks of a string: its length, and which characters may stand where.

use std::ptr;

use super::prober::{Prober, Site};
use crate::contract::{Form, Pattern, Shape, Text};

/// A limit of this or more goes unnoticed. A longer string could take minutes where decoding is quadratic, as base58 is.
const LONGEST: usize = 10_001;

/// The lengths that are tried for a type that refuses one letter.
const LONGER: [usize; 2] = [8, 16];

/// Stands for every character outside ASCII.
const NOT_ASCII: char = 'é';

fn characters() -> impl Iterator<Item = char> {
    ('\0'..='\x7f').chain([NOT_ASCII])
}

impl<'a> Prober<'a> {
    /// Whether the user's code may read this string: it is a type of its own, or a member with a function.
    pub fn may_be_checked(&self, shape: &Shape, site: &Site<'a>) -> bool {
        site.owner.is_some_and(|owner| ptr::eq(self.contract.shape_of(owner, Form::Read), shape))
            || site.pointer.rsplit('/').take(2).any(|name| self.proposals().may_have_function(name))
    }

    /// A length at which the type reads plain letters. Base64 reads some lengths, but never four in a row.
    pub fn accepted_length(&mut self, site: &Site<'a>) -> Option<usize> {
        LONGER
            .into_iter()
            .find(|&length| (length..length + 4).all(|length| self.reads(site, "x".repeat(length))))
    }

    /// Finds the limits of a type that reads `length` plain letters. `text` is its schema.
    pub fn probe_own_check(&mut self, shape: &'a Shape, text: &Text, site: &Site<'a>, length: usize) {
        let least = self.last_accepted(site, length, text.min_length as usize);
        let most = text.max_length.map_or(LONGEST, |most| LONGEST.min(most as usize)).max(length);
        let mut mixed = String::from_iter([' '].into_iter().chain(characters()));
        mixed += &" ".repeat(most.saturating_sub(mixed.len()));
        let mut enforced = Text::default();
        // A `&str` refuses escapes, which is no check of its content.
        if self
            .probe(site, mixed.into())
            .is_err_and(|refusal| !refusal.error.contains("expected a borrowed string"))
        {
            let longest = self.last_accepted(site, length, most);
            enforced.max_length = (longest < most).then_some(longest as u64);
            enforced.patterns = self.character_patterns(site, length.max(3), longest);
        }
        enforced.min_length = if least as u64 > text.min_length.max(1) { least as u64 } else { 0 };
        if enforced != Text::default() {
            self.facts.edit(shape, |shape| {
                if let Shape::String(text) = shape {
                    text.enforced = Some(Box::new(enforced));
                }
            });
        }
    }

    fn reads(&mut self, site: &Site<'a>, text: String) -> bool {
        self.probe(site, text.into()).is_ok()
    }

    /// The length nearest to `goal` that the type reads, on the way there from one that it does read.
    fn last_accepted(&mut self, site: &Site<'a>, mut accepted: usize, goal: usize) -> usize {
        let mut refused = goal.max(1);
        if accepted == refused || self.reads(site, "x".repeat(refused)) {
            return refused;
        }
        while accepted.abs_diff(refused) > 1 {
            let middle = accepted.midpoint(refused);
            *(if self.reads(site, "x".repeat(middle)) { &mut accepted } else { &mut refused }) = middle;
        }
        accepted
    }

    /// One pattern each for the first character, the inner ones and the last, where the type refuses any.
    fn character_patterns(&mut self, site: &Site<'a>, length: usize, longest: usize) -> Vec<Pattern> {
        // The limit may count bytes, of which `NOT_ASCII` has two.
        if length >= longest {
            return Vec::new();
        }
        let mut allowed_at = |at: usize| {
            let with = |c: char| format!("{}{c}{}", "x".repeat(at), "x".repeat(length - at - 1));
            class(characters().filter(|&c| self.reads(site, with(c))).collect())
        };
        let sources = match [0, 1, length - 1].map(&mut allowed_at) {
            [first, inner, last] if first == inner && inner == last => {
                vec![inner.map(|all| format!("^{all}*$"))]
            }
            [first, inner, last] => vec![
                first.map(|first| format!("^(?:{first}|$)")),
                inner.map(|inner| format!(r"^[\s\S]?{inner}*[\s\S]?$")),
                last.map(|last| format!("(?:^|{last})$")),
            ],
        };
        sources.into_iter().flatten().filter_map(|source| Pattern::new(&source).ok()).collect()
    }
}

/// A character class, such as `[0-9a-z]`. `None` if it would have every character.
fn class(allowed: Vec<char>) -> Option<String> {
    let is_negated = allowed.contains(&NOT_ASCII);
    let listed = Vec::from_iter((0..=0x7f_u8).filter(|&byte| allowed.contains(&byte.into()) != is_negated));
    let spell = |byte: u8| {
        if byte.is_ascii_alphanumeric() { char::from(byte).to_string() } else { format!(r"\x{byte:02x}") }
    };
    let ranges = listed.chunk_by(|a, b| a + 1 == *b).map(|run| match *run {
        [first, .., last] => format!("{}-{}", spell(first), spell(last)),
        _ => spell(run[0]),
    });
    (!listed.is_empty())
        .then(|| format!("[{}{}]", if is_negated { "^" } else { "" }, String::from_iter(ranges)))
}

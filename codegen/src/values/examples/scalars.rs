//! Candidates for a string or a number, the most readable first. The caller checks them.

use serde_json::Value;

use super::words::{self, Hint};
use crate::contract::number::float;
use crate::contract::pattern::{Expr, class_contains};
use crate::contract::syntax::CUSTOM;
use crate::contract::{Number, Text};

/// The longest string that is made here.
const LONGEST: usize = 1 << 16;
/// How often a part of a pattern is repeated where it may be: first to look natural, then to fit a length.
const REPEATS: [usize; 4] = [4, 1, 0, 16];
/// A character class is filled from the first alphabet whose first two characters it contains.
const ALPHABETS: [&str; 5] = ["samplekey", "SAMPLEKEY", "1a2b3c4d5e6f", "1A2B3C4D5E6F", "1234567890"];

pub fn strings<'t>(text: &'t Text, hint: Hint<'t>) -> impl Iterator<Item = String> + 't {
    // What a Rust type parses. Its own check is not known, so any string is as good a guess as another.
    let syntax = text.syntaxes.first().filter(|syntax| **syntax != CUSTOM);
    let formats = syntax.map(|syntax| syntax.name).into_iter().chain(text.format.as_deref());
    let by_format = formats.filter_map(words::of_format).map(str::to_owned);
    let numbered =
        move |text: String| if hint.repeat == 0 { text } else { format!("{text}{}", hint.repeat + 1) };
    let by_name = hint.text().into_iter().chain([hint.in_words()]).map(numbered);
    let check = text.enforced.as_deref();
    let least = usize::try_from(text.min_length.max(check.map_or(0, |check| check.min_length)))
        .unwrap_or(usize::MAX)
        .min(LONGEST);
    let by_pattern = text.patterns.iter().filter_map(|pattern| pattern.widened()).flat_map(move |expr| {
        REPEATS.into_iter().chain([least]).filter_map(move |repeats| {
            let mut spelling = Spelling { text: String::new(), repeats, offset: hint.repeat, steps: 0 };
            spelling.add(&expr, 0).map(|()| spelling.text)
        })
    });
    let by_length = std::iter::once_with(move || {
        let words = numbered(hint.in_words());
        let most = text.max_length.map_or(LONGEST, |most| usize::try_from(most).unwrap_or(LONGEST));
        words.chars().chain(['-']).cycle().take(words.chars().count().max(least).min(most)).collect()
    });
    let by_syntax = syntax.into_iter().flat_map(|syntax| syntax.samples).map(|sample| (*sample).to_owned());
    let candidates =
        by_format.chain(by_name).chain(["1".to_owned()].into_iter().filter(move |_| syntax.is_some()));
    let parsed = syntax.map(|syntax| syntax.pattern());
    let is_parsed = move |text: &String| parsed.as_ref().is_none_or(|pattern| pattern.matches(text));
    let passes_check = move |text: &String| check.is_none_or(|check| check.test(text) == Ok(true));
    // Trials found the check with plain letters, so those pass it.
    let by_check = check.map(|_| "x".repeat(least.max(1)));
    candidates
        .chain(by_syntax)
        .chain(by_pattern)
        .chain(by_length)
        .chain(by_check)
        .filter(is_parsed)
        .filter(passes_check)
}

/// A string that is being made to match a pattern. Look-arounds are ignored.
struct Spelling {
    text: String,
    repeats: usize,
    /// Where in an alphabet it starts, so that items of a list can differ.
    offset: usize,
    steps: usize,
}

impl Spelling {
    /// `round` counts the repeats of the innermost part that repeats.
    fn add(&mut self, expr: &Expr, round: usize) -> Option<()> {
        self.steps += 1;
        match expr {
            _ if self.steps > LONGEST => return None,
            Expr::Class(class) => {
                let has = |c: &char| class_contains(class, *c);
                let alphabet = ALPHABETS.iter().find(|alphabet| alphabet.chars().take(2).all(|c| has(&c)));
                let letters = Vec::from_iter(alphabet.unwrap_or(&"").chars().filter(has));
                let letter = letters.get((round + self.offset) % letters.len().max(1)).copied();
                let other =
                    || ('1'..='~').chain(' '..'1').find(has).or(Some(class.ranges().first()?.start()));
                self.text.push(letter.or_else(other)?);
            }
            Expr::Sequence(parts) => parts.iter().try_for_each(|part| self.add(part, round))?,
            // Prefers a longer alternative: in `0|[1-9][0-9]*`, the first is the special case.
            Expr::Either(parts) => {
                let is_longer = |part: &&Expr| matches!(part, Expr::Sequence(parts) if parts.len() > 1);
                self.add(parts.iter().find(is_longer).or(parts.first())?, round)?;
            }
            Expr::Repeat { inner, least, most, .. } => {
                let wanted =
                    if matches!(**inner, Expr::Class(_)) { self.repeats } else { self.repeats.min(1) };
                let count = wanted.min(most.unwrap_or(usize::MAX)).max(*least);
                (0..count).try_for_each(|round| self.add(inner, round))?;
            }
            Expr::Group(_, inner) => self.add(inner, round)?,
            Expr::Start | Expr::End | Expr::Look { .. } | Expr::BackReference(_) => {}
        }
        Some(())
    }
}

pub fn numbers<'n>(number: &'n Number, hint: Hint) -> impl Iterator<Item = Value> + 'n {
    let ends = [&number.minimum, &number.maximum].map(|end| end.as_ref().map(|end| float(&end.value)));
    let step = number.multiple_of.first().map_or(1.0, float);
    let wanted = hint.number(number.integer).unwrap_or(if number.integer { 1.0 } else { 1.5 });
    let middle = ends[0].zip(ends[1]).map(|(least, most)| least.midpoint(most));
    let near_ends = ends.into_iter().flatten().flat_map(move |end| [end, end + step, end - step]);
    let offset = hint.repeat as f64 * step;
    let candidates = [wanted, 1.0].into_iter().chain(middle.filter(|_| !number.integer)).chain(near_ends);
    let candidates = candidates.flat_map(move |n| [n + offset, (n / step).ceil() * step + offset]);
    // Beyond this a float is not exact. The search has exact arithmetic.
    let exact = candidates.filter(|n| n.abs() < 1e15);
    let values = exact.map(|n| if n.fract() == 0.0 { Value::from(n as i64) } else { Value::from(n) });
    let is_read = |n: &serde_json::Number| number.enforced.as_ref().is_none_or(|range| range.contains(n));
    values.filter(move |value| value.as_number().is_some_and(is_read))
}

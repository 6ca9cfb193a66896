//! Sets of characters.

use std::collections::BTreeSet;

use foldhash::HashSet;
use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, HirKind};

pub const DIGIT: &[(char, char)] = &[('0', '9')];
pub const WORD: &[(char, char)] = &[('0', '9'), ('A', 'Z'), ('_', '_'), ('a', 'z')];
pub const LINE_END: &[(char, char)] = &[('\n', '\n'), ('\r', '\r'), ('\u{2028}', '\u{2029}')];
pub const VERTICAL_SPACE: &[(char, char)] = &[('\n', '\r'), ('\u{85}', '\u{85}'), ('\u{2028}', '\u{2029}')];
pub const SPACE: &[(char, char)] = &[
    ('\t', '\r'),
    (' ', ' '),
    ('\u{a0}', '\u{a0}'),
    ('\u{1680}', '\u{1680}'),
    ('\u{2000}', '\u{200a}'),
    ('\u{2028}', '\u{2029}'),
    ('\u{202f}', '\u{202f}'),
    ('\u{205f}', '\u{205f}'),
    ('\u{3000}', '\u{3000}'),
    ('\u{feff}', '\u{feff}'),
];

pub fn of(ranges: &[(char, char)]) -> ClassUnicode {
    ClassUnicode::new(ranges.iter().map(|&(first, last)| ClassUnicodeRange::new(first, last)))
}

pub fn any() -> ClassUnicode {
    of(&[('\0', char::MAX)])
}

/// The characters between two code points, which may be surrogates. No text here contains one of those.
pub fn between(first: u32, last: u32) -> ClassUnicode {
    let (first, last) =
        (char::from_u32(first).unwrap_or('\u{e000}'), char::from_u32(last).unwrap_or('\u{d7ff}'));
    if first <= last { of(&[(first, last)]) } else { ClassUnicode::empty() }
}

pub fn negated_if(is_negated: bool, class: ClassUnicode) -> ClassUnicode {
    if !is_negated {
        return class;
    }
    let mut others = any();
    others.difference(&class);
    others
}

/// The set that Rust's `regex` means by `source`, such as `\p{L}`.
pub fn named(source: &str) -> Option<ClassUnicode> {
    match regex_syntax::parse(source).ok()?.into_kind() {
        HirKind::Class(Class::Unicode(class)) => Some(class),
        HirKind::Class(Class::Bytes(class)) => class.to_unicode_class(),
        HirKind::Literal(literal) => str::from_utf8(&literal.0).ok()?.parse().ok().map(|c| of(&[(c, c)])),
        _ => None,
    }
}

pub fn contains(class: &ClassUnicode, c: char) -> bool {
    let ranges = class.ranges();
    ranges.get(ranges.partition_point(|range| range.end() < c)).is_some_and(|range| range.start() <= c)
}

/// The `kept` characters, and one more for each other group of characters that no class tells apart. Visible ASCII
/// is preferred.
pub fn representatives(classes: &[&ClassUnicode], kept: &BTreeSet<char>) -> Vec<char> {
    let ranges = classes.iter().flat_map(|class| class.iter()).map(|range| (range.start(), range.end()));
    let ranges = ranges.chain(kept.iter().map(|&c| (c, c))).chain([('\0', ' ')]);
    let starts = ranges.flat_map(|(first, last)| [first].into_iter().chain((last..=char::MAX).nth(1)));
    let starts = Vec::from_iter(starts.collect::<BTreeSet<_>>());
    let mut memberships = vec![Vec::new(); starts.len()];
    for (index, class) in classes.iter().enumerate() {
        for range in class.iter() {
            let covered =
                starts.partition_point(|c| *c < range.start())..starts.partition_point(|c| *c <= range.end());
            memberships[covered].iter_mut().for_each(|membership| membership.push(index));
        }
    }
    let mut candidates: Vec<_> = starts.into_iter().zip(memberships).collect();
    candidates.sort_by_key(|(c, _)| !c.is_ascii_graphic());
    let mut seen = HashSet::default();
    let distinct = candidates.iter().filter(|(c, membership)| kept.contains(c) || seen.insert(membership));
    distinct.map(|(c, _)| *c).collect()
}

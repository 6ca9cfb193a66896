//! Reads a pattern: ECMAScript's syntax, and what Rust's `regex` and PCRE add to it.
//!
//! Where those two disagree with each other, as on `\d` or `$`, ECMAScript decides.

mod escapes;
mod sets;

use regex_syntax::hir::ClassUnicode;

use super::{Expr, classes};

/// How deep groups may nest. It bounds the stack.
const DEEPEST_GROUP: usize = 100;
/// Ignoring case takes a step for each character of a set, and one range can have a million.
const MOST_FOLDED_CHARACTERS: usize = 1 << 23;

/// The expression, and whether every JavaScript engine reads the source as it stands.
pub fn parse(source: &str) -> Option<(Expr, bool)> {
    let is_ecmascript = regress::Regex::with_flags(source, "u").is_ok();
    // The first pass finds the groups, which a reference may precede, and the dialect, on which `.` depends.
    let mut first = Parser { rest: source, is_ecmascript, ..Parser::default() };
    let mut expr = first.whole()?;
    if first.is_foreign || expr.has_back_reference() {
        let known = Some(first.groups);
        expr =
            Parser { rest: source, is_ecmascript, is_foreign: first.is_foreign, known, ..Parser::default() }
                .whole()?;
    }
    Some((expr, is_ecmascript && !first.is_foreign))
}

#[derive(Clone, Copy, Default)]
struct Flags {
    ignores_case: bool,
    is_multiline: bool,
    dot_is_any: bool,
    ignores_space: bool,
    is_lazy: bool,
}

/// A capturing group, by how the source can refer to it.
#[derive(Clone, Copy, PartialEq)]
enum Group<'s> {
    Numbered,
    Named(&'s str),
    /// One that is not in the source, and has no number there.
    Hidden,
}

#[derive(Default)]
struct Parser<'s> {
    rest: &'s str,
    /// Whether ECMAScript's Unicode mode accepts the source.
    is_ecmascript: bool,
    /// Whether the source has syntax that JavaScript refuses or reads differently, at least in older engines.
    is_foreign: bool,
    flags: Flags,
    depth: usize,
    folded_characters: usize,
    is_behind: bool,
    groups: Vec<Group<'s>>,
    /// All groups, in the second pass.
    known: Option<Vec<Group<'s>>>,
}

impl<'s> Parser<'s> {
    fn eat(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    fn next(&mut self) -> Option<char> {
        let c = self.rest.chars().next()?;
        self.rest = &self.rest[c.len_utf8()..];
        Some(c)
    }

    /// The text before `end`. Both are consumed.
    fn until(&mut self, end: &str) -> Option<&'s str> {
        let (before, after) = self.rest.split_once(end)?;
        self.rest = after;
        Some(before)
    }

    fn foreign<T>(&mut self, parsed: T) -> T {
        self.is_foreign = true;
        parsed
    }

    fn whole(&mut self) -> Option<Expr> {
        self.either().filter(|_| self.rest.is_empty() && self.folded_characters <= MOST_FOLDED_CHARACTERS)
    }

    fn either(&mut self) -> Option<Expr> {
        let mut options = vec![self.sequence()?];
        while self.eat("|") {
            options.push(self.sequence()?);
        }
        if options.len() == 1 { options.pop() } else { Some(Expr::Either(options)) }
    }

    fn sequence(&mut self) -> Option<Expr> {
        let mut parts = Vec::new();
        loop {
            self.skip_comments()?;
            if self.rest.is_empty() || self.rest.starts_with(['|', ')']) {
                return if parts.len() == 1 { parts.pop() } else { Some(Expr::Sequence(parts)) };
            }
            let atom = if self.eat(r"\Q") {
                let quoted = self.until(r"\E").unwrap_or_else(|| std::mem::take(&mut self.rest));
                parts.extend(self.foreign(quoted).chars().map(|c| self.literal(c.into())));
                let Some(last) = parts.pop() else { continue };
                last
            } else {
                self.atom()?
            };
            self.skip_comments()?;
            parts.push(self.quantified(atom)?);
        }
    }

    fn skip_comments(&mut self) -> Option<()> {
        loop {
            if self.flags.ignores_space {
                self.rest = self.rest.trim_start();
            }
            if self.eat("(?#") {
                self.until(")")?;
                self.is_foreign = true;
            } else if self.flags.ignores_space && self.eat("#") {
                self.until("\n").unwrap_or_else(|| std::mem::take(&mut self.rest));
            } else {
                return Some(());
            }
        }
    }

    fn quantified(&mut self, atom: Expr) -> Option<Expr> {
        let Some((least, most)) = self.quantifier() else { return Some(atom) };
        if most.is_some_and(|most| most < least) {
            return None;
        }
        if !self.eat("+") {
            let is_lazy = self.eat("?") != self.flags.is_lazy;
            return Some(Expr::Repeat { inner: atom.into(), least, most, is_lazy });
        }
        // A possessive quantifier gives nothing back.
        self.is_foreign = true;
        match (&atom, most) {
            (Expr::Class(_), None) => {
                Some(Expr::Sequence(vec![atom.clone().repeated(least, None), atom.look(false, true)]))
            }
            // The hidden group would have to open before those inside it.
            _ if atom.any(&|inner| matches!(inner, Expr::Group(..))) => None,
            _ => self.atomic(|_| Some(atom.repeated(least, most))),
        }
    }

    fn quantifier(&mut self) -> Option<(usize, Option<usize>)> {
        let mut chars = self.rest.chars();
        let (counts, rest) = match chars.next()? {
            '*' => ((0, None), chars.as_str()),
            '+' => ((1, None), chars.as_str()),
            '?' => ((0, Some(1)), chars.as_str()),
            '{' => {
                let (counts, rest) = chars.as_str().split_once('}')?;
                let count = |digits: &str| {
                    let is_count = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
                    is_count.then(|| digits.parse().unwrap_or(u32::MAX) as usize)
                };
                let (least, most) = counts.split_once(',').unwrap_or((counts, counts));
                ((count(least)?, if most.is_empty() { None } else { Some(count(most)?) }), rest)
            }
            _ => return None,
        };
        self.rest = rest;
        Some(counts)
    }

    fn atom(&mut self) -> Option<Expr> {
        if self.quantifier().is_some() {
            return None;
        }
        Some(match self.next()? {
            '(' => self.group()?,
            '[' => Expr::Class(self.set()?),
            '\\' => self.escape()?,
            '.' if self.flags.dot_is_any => Expr::Class(classes::any()),
            '.' => Expr::Class(self.within_line()),
            '^' if self.flags.is_multiline => Expr::Class(self.within_line()).look(true, true),
            '$' if self.flags.is_multiline => Expr::Class(self.within_line()).look(false, true),
            '^' => Expr::Start,
            '$' => Expr::End,
            c => self.literal(c.into()),
        })
    }

    /// Every character that ends no line.
    fn within_line(&self) -> ClassUnicode {
        let ends = if self.is_foreign && !self.is_ecmascript { &[('\n', '\n')] } else { classes::LINE_END };
        classes::negated_if(true, classes::of(ends))
    }

    fn literal(&mut self, code_point: u32) -> Expr {
        Expr::Class(self.folded(classes::between(code_point, code_point)))
    }

    /// `class` with the other cases of its letters, if case is ignored.
    fn folded(&mut self, mut class: ClassUnicode) -> ClassUnicode {
        if self.flags.ignores_case && self.folded_characters <= MOST_FOLDED_CHARACTERS {
            self.folded_characters += class.iter().map(|range| range.len()).sum::<usize>();
            class.case_fold_simple();
        }
        class
    }

    /// What follows a `(`.
    fn group(&mut self) -> Option<Expr> {
        if !self.eat("?") {
            return self.capture(Group::Numbered);
        }
        for (opening, is_behind, is_negated) in
            [("=", false, false), ("!", false, true), ("<=", true, false), ("<!", true, true)]
        {
            if self.eat(opening) {
                let outer = std::mem::replace(&mut self.is_behind, is_behind);
                let inner = self.inside(self.flags)?;
                self.is_behind = outer;
                return Some(inner.look(is_behind, is_negated));
            }
        }
        for (opening, closing) in [("<", ">"), ("P<", ">"), ("'", "'")] {
            if self.eat(opening) {
                let group = Group::Named(self.until(closing)?);
                self.is_foreign |= opening != "<" || self.groups.contains(&group);
                return self.capture(group);
            }
        }
        if self.eat(":") {
            return self.inside(self.flags);
        }
        self.is_foreign = true;
        if self.eat(">") {
            return self.atomic(|parser| parser.inside(parser.flags));
        }
        if self.eat("P=") {
            return self.named_reference(")");
        }
        self.flagged()
    }

    /// `(?i)`, which holds to the end of the group around it, or `(?i:…)`.
    fn flagged(&mut self) -> Option<Expr> {
        let (mut flags, mut is_on) = (self.flags, true);
        loop {
            match self.next()? {
                'i' => flags.ignores_case = is_on,
                'm' => flags.is_multiline = is_on,
                's' => flags.dot_is_any = is_on,
                'x' => flags.ignores_space = is_on,
                'U' => flags.is_lazy = is_on,
                'u' if !is_on => {}
                '-' => is_on = false,
                ':' => return self.inside(flags),
                ')' => {
                    self.flags = flags;
                    return Some(Expr::Sequence(Vec::new()));
                }
                _ => return None,
            }
        }
    }

    /// The contents of a group, and its `)`.
    fn inside(&mut self, flags: Flags) -> Option<Expr> {
        let outer = std::mem::replace(&mut self.flags, flags);
        self.depth += 1;
        let inner = if self.depth <= DEEPEST_GROUP { self.either()? } else { return None };
        self.depth -= 1;
        self.flags = outer;
        self.eat(")").then_some(inner)
    }

    fn capture(&mut self, group: Group<'s>) -> Option<Expr> {
        self.groups.push(group);
        Some(Expr::Group(self.groups.len() - 1, self.inside(self.flags)?.into()))
    }

    /// `(?>x)` is `(?=(x))\1`, since nothing backtracks into a look-ahead.
    fn atomic(&mut self, inner: impl FnOnce(&mut Self) -> Option<Expr>) -> Option<Expr> {
        let index = self.groups.len();
        self.groups.push(Group::Hidden);
        let ahead = Expr::Group(index, inner(self)?.into()).look(false, false);
        (!self.is_behind).then(|| Expr::Sequence(vec![ahead, Expr::BackReference(index)]))
    }

    fn named_reference(&mut self, closing: &str) -> Option<Expr> {
        let wanted = Group::Named(self.until(closing)?);
        self.reference(|_, group| group == wanted)
    }

    /// A reference to the groups that `is_meant` picks by number or name. At most one of them has matched.
    fn reference(&mut self, is_meant: impl Fn(usize, Group) -> bool) -> Option<Expr> {
        let Some(known) = &self.known else { return Some(Expr::BackReference(0)) };
        let numbered = known.iter().enumerate().filter(|(_, group)| **group != Group::Hidden).zip(1..);
        let meant = numbered.filter(|((_, group), number)| is_meant(*number, **group));
        let references: Vec<_> = meant.map(|((index, _), _)| Expr::BackReference(index)).collect();
        (!references.is_empty() && !self.flags.ignores_case).then_some(Expr::Sequence(references))
    }
}

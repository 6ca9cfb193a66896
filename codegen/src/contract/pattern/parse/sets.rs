//! Sets of characters in brackets.

use regex_syntax::hir::ClassUnicode;

use super::escapes::Escaped;
use super::{DEEPEST_GROUP, Parser, classes};

type Operator = fn(&mut ClassUnicode, &ClassUnicode);

/// Rust's operators. They count only before a nested set, since `[&&]` is a plain `&` to the other dialects.
const OPERATORS: [(&str, Operator); 3] = [
    ("&&[", ClassUnicode::intersect),
    ("--[", ClassUnicode::difference),
    ("~~[", ClassUnicode::symmetric_difference),
];

impl Parser<'_> {
    /// What follows a `[`.
    pub(super) fn set(&mut self) -> Option<ClassUnicode> {
        let is_negated = self.eat("^");
        let mut set = ClassUnicode::empty();
        // ECMAScript's `[]` is empty, but the other dialects take that `]` as a member.
        if !self.is_ecmascript && self.rest.strip_prefix(']').is_some_and(|rest| rest.contains(']')) {
            set = self.range()?;
            self.is_foreign = true;
        }
        while !self.eat("]") {
            let Some((sign, operator)) = self.operator() else {
                if !set.ranges().is_empty() && self.is_at_ambiguous_operator() {
                    return None;
                }
                set.union(&self.range()?);
                continue;
            };
            self.eat(sign);
            self.depth += 1;
            let nested = if self.depth <= DEEPEST_GROUP { self.set()? } else { return None };
            self.depth -= 1;
            operator(&mut set, &self.foreign(nested));
        }
        Some(classes::negated_if(is_negated, set))
    }

    fn operator(&self) -> Option<(&'static str, Operator)> {
        OPERATORS.into_iter().find(|(sign, _)| !self.is_ecmascript && self.rest.starts_with(sign))
    }

    /// `[a-z&&b-d]` is an intersection to Rust's `regex`, but a union with `&` to PCRE. The pattern does not say which.
    fn is_at_ambiguous_operator(&self) -> bool {
        let mut operands = OPERATORS.iter().filter_map(|(sign, _)| self.rest.strip_prefix(&sign[..2]));
        !self.is_ecmascript && operands.any(|operand| !operand.starts_with(']'))
    }

    fn range(&mut self) -> Option<ClassUnicode> {
        let first = match self.item()? {
            Escaped::Class(class) => return Some(class),
            Escaped::CodePoint(first) => first,
        };
        let (mut last, after) = (first, self.rest);
        if !self.rest.starts_with("-]") && self.operator().is_none() && self.eat("-") {
            match self.item()? {
                Escaped::CodePoint(end) => last = end,
                // In `[a-\d]`, the `-` is a member.
                Escaped::Class(_) => self.rest = after,
            }
        }
        (first <= last).then(|| self.folded(classes::between(first, last)))
    }

    fn item(&mut self) -> Option<Escaped> {
        if !self.is_ecmascript
            && let Some((name, rest)) = self.rest.strip_prefix("[:").and_then(|rest| rest.split_once(":]"))
            && let (is_negated, name) = (name.starts_with('^'), name.trim_start_matches('^'))
            && regex_syntax::ast::ClassAsciiKind::from_name(name).is_some()
        {
            self.rest = rest;
            let class = self.folded(classes::named(&format!("[[:{name}:]]"))?);
            return Some(self.foreign(Escaped::Class(classes::negated_if(is_negated, class))));
        }
        match self.next()? {
            '\\' => self.escaped(),
            c => Some(Escaped::CodePoint(c.into())),
        }
    }
}

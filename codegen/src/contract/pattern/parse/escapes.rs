//! What follows a backslash.

use regex_syntax::hir::ClassUnicode;

use super::{Expr, Parser, classes};

/// What an escape stands for, if it may also stand in brackets.
pub enum Escaped {
    CodePoint(u32),
    Class(ClassUnicode),
}

impl Parser<'_> {
    /// An escape outside brackets.
    pub(super) fn escape(&mut self) -> Option<Expr> {
        let of = |ranges| Expr::Class(classes::of(ranges));
        let newline = || of(&[('\n', '\n')]);
        let start = self.rest;
        Some(match self.next()? {
            c @ ('b' | 'B') if !self.rest.starts_with('{') => {
                let word = |is_behind, is_negated| of(classes::WORD).look(is_behind, is_negated);
                let side = |is_negated| vec![word(true, is_negated), word(false, is_negated != (c == 'b'))];
                Expr::Either(vec![Expr::Sequence(side(false)), Expr::Sequence(side(true))])
            }
            'b' => return None,
            'A' => self.foreign(Expr::Start),
            'z' => self.foreign(Expr::End),
            'Z' => self
                .foreign(Expr::Sequence(vec![newline().repeated(0, Some(1)), Expr::End]).look(false, false)),
            'N' if !self.rest.starts_with('{') => {
                self.is_foreign = true;
                Expr::Class(self.within_line())
            }
            'R' => {
                let pair = Expr::Sequence(vec![of(&[('\r', '\r')]), newline()]);
                let single =
                    Expr::Sequence(vec![pair.clone().look(false, true), of(classes::VERTICAL_SPACE)]);
                self.foreign(Expr::Either(vec![pair, single]))
            }
            'k' if self.eat("<") => self.named_reference(">")?,
            '1'..='9' => {
                self.rest = start.trim_start_matches(|c: char| c.is_ascii_digit());
                let wanted: usize = start[..start.len() - self.rest.len()].parse().ok()?;
                self.reference(|number, _| number == wanted)?
            }
            _ => {
                self.rest = start;
                match self.escaped()? {
                    Escaped::CodePoint(code_point) => self.literal(code_point),
                    Escaped::Class(class) => Expr::Class(class),
                }
            }
        })
    }

    pub(super) fn escaped(&mut self) -> Option<Escaped> {
        let c = self.next()?;
        let class = match c.to_ascii_lowercase() {
            'd' => classes::of(classes::DIGIT),
            'w' => classes::of(classes::WORD),
            's' => classes::of(classes::SPACE),
            'h' => self.foreign(classes::named(r"[\t\p{Zs}\x{180e}]")?),
            'p' => return self.property(c == 'P').map(Escaped::Class),
            _ => return self.code_point(c).map(Escaped::CodePoint),
        };
        Some(Escaped::Class(classes::negated_if(c.is_ascii_uppercase(), class)))
    }

    fn property(&mut self, is_negated: bool) -> Option<ClassUnicode> {
        let name = if self.eat("{") { self.until("}")?.to_owned() } else { self.next()?.to_string() };
        let (name, is_negated) =
            name.strip_prefix('^').map_or((&*name, is_negated), |name| (name, !is_negated));
        let class = match name {
            "Cs" | "Surrogate" => ClassUnicode::empty(),
            _ => classes::named(&format!(r"\p{{{name}}}"))?,
        };
        Some(classes::negated_if(is_negated, self.folded(class)))
    }

    fn code_point(&mut self, c: char) -> Option<u32> {
        Some(match c {
            't' => 9,
            'n' => 10,
            'v' => 11,
            'f' => 12,
            'r' => 13,
            // Only in brackets.
            'b' => 8,
            'a' => self.foreign(7),
            'e' => self.foreign(27),
            'c' => u32::from(self.next().filter(char::is_ascii_alphabetic)?) % 32,
            '0'..='7' => {
                let more = self.rest.bytes().take(2).take_while(|byte| (b'0'..=b'7').contains(byte)).count();
                (0..more).try_fold(c.to_digit(8)?, |value, _| Some(value * 8 + self.next()?.to_digit(8)?))?
            }
            'x' | 'u' | 'U' if self.eat("{") => {
                self.is_foreign |= c != 'u';
                hexadecimal(self.until("}")?)?
            }
            'x' => self.digits(2)?,
            'U' => self.digits(8)?,
            'u' => {
                let (first, after) = (self.digits(4)?, self.rest);
                let second = self.eat(r"\u").then(|| self.digits(4)).flatten();
                if let (0xd800..0xdc00, Some(second @ 0xdc00..0xe000)) = (first, second) {
                    return Some(0x10000 + ((first - 0xd800) << 10) + (second - 0xdc00));
                }
                self.rest = after;
                first
            }
            c if c.is_ascii_alphanumeric() => return None,
            c => c.into(),
        })
    }

    fn digits(&mut self, count: usize) -> Option<u32> {
        let (digits, rest) = self.rest.split_at_checked(count)?;
        self.rest = rest;
        hexadecimal(digits)
    }
}

fn hexadecimal(digits: &str) -> Option<u32> {
    u32::from_str_radix(digits, 16).ok().filter(|code_point| *code_point <= char::MAX.into())
}

//! The end of a growing text, with a count of the rest.

pub struct Tail {
    limit: usize,
    /// Longer than `limit` once anything was dropped.
    text: String,
    dropped: Omitted,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Omitted {
    pub bytes: usize,
    pub lines: u64,
}

impl Omitted {
    fn plus(self, text: &str) -> Self {
        Self { bytes: self.bytes + text.len(), lines: self.lines + text.matches('\n').count() as u64 }
    }
}

impl Tail {
    pub fn new(limit: usize) -> Self {
        Self { limit, text: String::new(), dropped: Omitted::default() }
    }

    pub fn push(&mut self, text: &str) {
        self.text.push_str(text);
        if self.text.len() > 2 * self.limit {
            let end = self.text.floor_char_boundary(self.text.len() - self.limit - 1);
            self.dropped = self.dropped.plus(&self.text[..end]);
            self.text.drain(..end);
        }
    }

    /// The last whole lines that fit in the limit, or the end of the last line if even that does not fit.
    pub fn kept(&self) -> (&str, Option<Omitted>) {
        let Some(before) = self.text.len().checked_sub(self.limit + 1) else { return (&self.text, None) };
        let line_end =
            self.text.as_bytes()[before..self.text.len() - 1].iter().position(|&byte| byte == b'\n');
        let start = self.text.ceil_char_boundary(before + line_end.unwrap_or(0) + 1);
        (&self.text[start..], Some(self.dropped.plus(&self.text[..start])))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_lines_are_kept_and_the_rest_is_counted_however_the_text_arrives() {
        for (text, kept, omitted) in [
            ("one\ntwo\n", "one\ntwo\n", None),
            ("1\none\ntwo\n", "one\ntwo\n", Some((2, 1))),
            ("one\ntwo\nthree\nfour\nfive\nsix", "five\nsix", Some((19, 4))),
            ("one\ntwo\nthree\nfour\nfive\nseven", "seven", Some((24, 5))),
            ("a\n€€€€€€€€\n", "€€\n", Some((20, 1))),
        ] {
            let (mut whole, mut pieces) = (Tail::new(8), Tail::new(8));
            whole.push(text);
            text.split_inclusive(|_| true).for_each(|piece| pieces.push(piece));
            let expected = (kept, omitted.map(|(bytes, lines)| Omitted { bytes, lines }));
            assert_eq!([whole.kept(), pieces.kept()], [expected; 2], "{text:?}");
        }
    }
}

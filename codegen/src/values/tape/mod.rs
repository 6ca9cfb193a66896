//! Parsed JSON in one flat list, with 8 bytes for most values. A tree takes up to 30 times the size of its text.

mod writer;

use std::marker::PhantomData;

use serde_json::Number;

pub use self::writer::{DEEPEST_JSON, NotJson};
use crate::contract::{Json, View};

/// The bits of a slot that hold a length, which limit the size of a text.
const LENGTH_BITS: u32 = 28;
/// The slots that stay allocated between texts.
const MOST_KEPT: usize = 1 << 19;

/// The values of one text, in the order in which they start. A member's name stands before its value.
#[derive(Default)]
pub struct Tape {
    slots: Vec<Slot>,
    /// The strings that have escapes, and so are not part of the text.
    unescaped: String,
}

/// A kind, a length and a position. For a string the position is its start, and for a container the slot after it.
#[derive(Clone, Copy)]
struct Slot(u64);

/// The kinds that take one slot come first, so that one comparison finds the next value.
#[derive(Clone, Copy, strum_macros::FromRepr)]
#[repr(u8)]
enum Kind {
    Null,
    Boolean,
    /// A whole number that fits in the position.
    Small,
    String,
    Unescaped,
    /// These three have their 64 bits in the next slot.
    Unsigned,
    Signed,
    Float,
    Array,
    Object,
}

impl Slot {
    fn new(kind: Kind, length: usize, position: usize) -> Self {
        Self((kind as u64) << (32 + LENGTH_BITS) | (length as u64) << 32 | position as u64)
    }

    #[inline(always)]
    fn kind(self) -> Kind {
        Kind::from_repr((self.0 >> (32 + LENGTH_BITS)) as u8).unwrap_or(Kind::Object)
    }

    /// Whether its kind is `kind` or an earlier one.
    #[inline(always)]
    fn is_up_to(self, kind: Kind) -> bool {
        self.0 >> (32 + LENGTH_BITS) <= kind as u64
    }

    fn length(self) -> usize {
        (self.0 >> 32) as usize & ((1 << LENGTH_BITS) - 1)
    }

    fn position(self) -> usize {
        self.0 as u32 as usize
    }
}

impl Tape {
    /// Parses `text` in place of the last one.
    pub fn parse<'t>(&'t mut self, text: &'t str) -> Result<Parsed<'t>, NotJson> {
        if text.len() >> LENGTH_BITS > 0 {
            return Err(NotJson::Invalid("it is too large".into()));
        }
        if self.slots.capacity() > MOST_KEPT {
            *self = Self::default();
        }
        self.slots.clear();
        self.unescaped.clear();
        // Growing would hold two copies at once, whereas unused room takes no memory. `-1,` is the densest JSON.
        self.slots.reserve(text.len() * 2 / 3 + 2);
        writer::write(text, self)?;
        Ok(Parsed { slots: &self.slots, unescaped: &self.unescaped, text })
    }
}

/// A text and its values.
pub struct Parsed<'t> {
    slots: &'t [Slot],
    unescaped: &'t str,
    text: &'t str,
}

impl Parsed<'_> {
    pub fn root(&self) -> Cursor<'_> {
        Cursor { parsed: self, index: 0 }
    }
}

/// One value of a text.
#[derive(Clone, Copy)]
pub struct Cursor<'t> {
    parsed: &'t Parsed<'t>,
    index: usize,
}

impl<'t> Cursor<'t> {
    #[inline(always)]
    fn slot(self) -> Slot {
        self.parsed.slots[self.index]
    }

    /// The value that starts after this one ends.
    #[inline(always)]
    fn next(self) -> Self {
        let index = match self.slot() {
            slot if slot.is_up_to(Kind::Unescaped) => self.index + 1,
            slot if slot.is_up_to(Kind::Float) => self.index + 2,
            container => container.position(),
        };
        Self { index, ..self }
    }

    /// The content of a value that is known to be a string.
    #[inline(always)]
    fn string(self) -> &'t str {
        let slot = self.slot();
        let all = if slot.is_up_to(Kind::String) { self.parsed.text } else { self.parsed.unescaped };
        // Unlike indexing, this cannot panic, so the compiler drops it where only the JSON type is wanted.
        all.get(slot.position()..slot.position() + slot.length()).unwrap_or_default()
    }
}

impl Json for Cursor<'_> {
    #[inline(always)]
    fn view(&self) -> View<'_> {
        let (slot, bits) = (self.slot(), || self.parsed.slots[self.index + 1].0);
        match slot.kind() {
            Kind::Null => View::Null,
            Kind::Boolean => View::Boolean(slot.position() == 1),
            Kind::Small => View::Number(slot.position().into()),
            Kind::Unsigned => View::Number(bits().into()),
            Kind::Signed => View::Number(bits().cast_signed().into()),
            Kind::Float => Number::from_f64(f64::from_bits(bits())).map_or(View::Null, View::Number),
            Kind::String | Kind::Unescaped => View::String(self.string()),
            Kind::Array => View::Array(slot.length()),
            Kind::Object => View::Object(slot.length()),
        }
    }

    #[inline]
    fn items(&self) -> impl Iterator<Item = Self> {
        let count = if let Kind::Array = self.slot().kind() { self.slot().length() } else { 0 };
        let mut next = Self { index: self.index + 1, ..*self };
        (0..count).map(move |_| {
            let item = next;
            next = item.next();
            item
        })
    }

    #[inline]
    fn members(&self) -> impl Iterator<Item = (&str, Self)> {
        let end = if let Kind::Object = self.slot().kind() { self.slot().position() } else { 0 };
        Members { next: Self { index: self.index + 1, ..*self }, end, names: PhantomData }
    }

    fn identity(&self) -> usize {
        self.index
    }

    fn number(&self) -> Option<usize> {
        Some(self.index)
    }
}

/// The members of an object. A `map` over a range would do, but the compiler does not inline that.
struct Members<'n, 't> {
    next: Cursor<'t>,
    end: usize,
    names: PhantomData<&'n str>,
}

impl<'n, 't: 'n> Iterator for Members<'n, 't> {
    type Item = (&'n str, Cursor<'t>);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        if self.next.index >= self.end {
            return None;
        }
        let (name, value) = (self.next.string(), Cursor { index: self.next.index + 1, ..self.next });
        self.next = value.next();
        Some((name, value))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tape_holds_what_serde_json_reads_and_never_grows() {
        let pieces = r#"[ [ ] ] { } , , : "a": "\n": "" "é\u00e9" null true false 0 -1 -0 1.5 4294967296 18446744073709551615"#;
        let pieces: Vec<_> = pieces.split(' ').collect();
        let (mut random, mut reused, mut valid) = (fastrand::Rng::with_seed(1), Tape::default(), 0);
        for _ in 0..50_000 {
            let inner: String =
                (0..random.usize(..5)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let text = format!(r#"[{{"k\t":[{inner}],"b":{{}}}},{inner}]"#);
            let text = if random.u8(..8) == 0 {
                &text[..text.floor_char_boundary(random.usize(..text.len()))]
            } else {
                &text
            };
            let ours = reused.parse(text).map(|parsed| parsed.root().to_value());
            assert_eq!(ours, serde_json::from_str(text).map_err(NotJson::from), "{text}");
            valid += usize::from(ours.is_ok());
        }
        assert!(valid > 5_000, "{valid}");

        let nested = [127, 128].map(|depth| "[".repeat(depth) + &"]".repeat(depth));
        let edges = r#"1e999 -1e999 18446744073709551616 -9223372036854775809 1E+2 0.1e-400 NaN Infinity -Infinity +1 .5 1. "\ud800" "\udc00" "\ud83d\ude00" "\x""#;
        for text in edges.split(' ').chain(nested.iter().map(String::as_str)) {
            let ours = reused.parse(text).map(|parsed| parsed.root().to_value());
            assert_eq!(ours.ok(), serde_json::from_str(text).ok(), "{text}");
        }

        let (densest, mut tape) = (format!("[{}-1]", "-1,".repeat(1000)), Tape::default());
        tape.parse(&densest).unwrap();
        assert!(tape.slots.capacity() * size_of::<Slot>() < 6 * densest.len());
    }
}

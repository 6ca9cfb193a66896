//! Fills a tape from JSON text. It takes the texts that serde_json takes, with jiter, which scans them twice as fast.

use jiter::{Jiter, JiterError, JiterErrorType, JiterResult, JsonErrorType, NumberInt, Peek};
use serde_json::Number;

use super::{Kind, Slot, Tape};

/// How deep serde_json lets JSON nest.
pub const DEEPEST_JSON: usize = 127;

/// Why a text cannot be read.
#[derive(Debug, PartialEq)]
pub enum NotJson {
    CutShort,
    /// What is wrong, and at which line and column.
    Invalid(String),
}

impl From<serde_json::Error> for NotJson {
    fn from(error: serde_json::Error) -> Self {
        if error.is_eof() { Self::CutShort } else { Self::Invalid(error.to_string()) }
    }
}

pub(super) fn write(text: &str, tape: &mut Tape) -> Result<(), NotJson> {
    use JsonErrorType::{
        EofWhileParsingList, EofWhileParsingObject, EofWhileParsingString, EofWhileParsingValue,
    };

    let mut writer = Writer { parser: Jiter::new(text.as_bytes()), tape, text };
    let written = writer.parser.peek().and_then(|first| writer.value(first, 0));
    written.and_then(|()| writer.parser.finish()).map_err(|error| match error.error_type {
        JiterErrorType::JsonError(
            EofWhileParsingList | EofWhileParsingObject | EofWhileParsingString | EofWhileParsingValue,
        ) => NotJson::CutShort,
        _ => NotJson::Invalid(error.description(&writer.parser)),
    })
}

struct Writer<'w> {
    parser: Jiter<'w>,
    tape: &'w mut Tape,
    text: &'w str,
}

impl Writer<'_> {
    /// Writes the value that starts with `first`, inside `depth` containers.
    #[inline(always)]
    fn value(&mut self, first: Peek, depth: usize) -> JiterResult<()> {
        match first {
            Peek::String => self.tape.push_string(self.parser.known_str()?, self.text),
            Peek::Array | Peek::Object => self.container(first, depth + 1)?,
            Peek::True | Peek::False => {
                self.tape.push(Kind::Boolean, 0, self.parser.known_bool(first)?.into())
            }
            Peek::Null => self.parser.known_null().map(|()| self.tape.push(Kind::Null, 0, 0))?,
            _ => self.number(first)?,
        }
        Ok(())
    }

    fn container(&mut self, first: Peek, depth: usize) -> JiterResult<()> {
        if depth > DEEPEST_JSON {
            return Err(error_at(self.parser.current_index(), JsonErrorType::RecursionLimitExceeded));
        }
        let kind = if first == Peek::Array { Kind::Array } else { Kind::Object };
        let (start, mut count) = (self.tape.slots.len(), 0);
        self.tape.push(kind, 0, 0);
        if first == Peek::Array {
            let mut next = self.parser.known_array()?;
            while let Some(item) = next {
                self.value(item, depth)?;
                (next, count) = (self.parser.array_step()?, count + 1);
            }
        } else {
            let mut next = self.parser.known_object()?;
            while let Some(name) = next {
                self.tape.push_string(name, self.text);
                let member = self.parser.peek()?;
                self.value(member, depth)?;
                (next, count) = (self.parser.next_key()?, count + 1);
            }
        }
        self.tape.slots[start] = Slot::new(kind, count, self.tape.slots.len());
        Ok(())
    }

    /// The number gets the type and value that serde_json gives it, as the numbers of a source do.
    fn number(&mut self, first: Peek) -> JiterResult<()> {
        // Most numbers are short integers. `-0` is a float.
        if first != Peek::Minus
            && let Ok(NumberInt::Int(integer)) = self.parser.known_int(first)
        {
            self.tape.push_number(&integer.into());
            return Ok(());
        }
        let start = self.parser.current_index();
        let end = start + self.parser.known_number_bytes(first)?.len();
        let digits = &self.text[start..end];
        let number = digits.parse::<u64>().map(Number::from).or_else(|_| digits.parse::<Number>());
        self.tape.push_number(&number.map_err(|_| error_at(end - 1, JsonErrorType::NumberOutOfRange))?);
        Ok(())
    }
}

fn error_at(index: usize, error_type: JsonErrorType) -> JiterError {
    JiterError { error_type: JiterErrorType::JsonError(error_type), index }
}

impl Tape {
    #[inline]
    fn push(&mut self, kind: Kind, length: usize, position: usize) {
        self.slots.push(Slot::new(kind, length, position));
    }

    /// `string` is a slice of `text`, unless it had escapes.
    #[inline]
    fn push_string(&mut self, string: &str, text: &str) {
        let offset = string.as_ptr().addr().wrapping_sub(text.as_ptr().addr());
        if offset < text.len() {
            self.push(Kind::String, string.len(), offset);
        } else {
            self.push(Kind::Unescaped, string.len(), self.unescaped.len());
            self.unescaped.push_str(string);
        }
    }

    #[inline]
    fn push_number(&mut self, number: &Number) {
        let (kind, bits) = match (number.as_u64(), number.as_i64()) {
            (Some(small), _) if u32::try_from(small).is_ok() => {
                return self.push(Kind::Small, 0, small as usize);
            }
            (Some(unsigned), _) => (Kind::Unsigned, unsigned),
            (_, Some(signed)) => (Kind::Signed, signed.cast_unsigned()),
            _ => (Kind::Float, crate::contract::number::float(number).to_bits()),
        };
        self.slots.extend([Slot::new(kind, 0, 0), Slot(bits)]);
    }
}

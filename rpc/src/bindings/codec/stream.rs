//! Turns any serde deserializer into tokens. This is all that is compiled again for each deserializer.

use std::fmt;

use serde::de::{DeserializeSeed, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserializer, Serialize, Serializer};
use serde_json::Number;

use super::error::{Cause, ReadError};
use super::token::{Codec, Items, Members, ReadResult, Reader, Token};
use crate::payload::NUMBER_AS_TEXT;
use crate::table::read::Name;

/// The body of a type's `Deserialize`.
pub fn deserialize<'de, T: Codec, D: Deserializer<'de>>(input: D) -> Result<T, D::Error> {
    let mut value = T::blank();
    fill(&mut value, input)?;
    Ok(value)
}

/// The body of a type's `Serialize`.
pub fn serialize<S: Serializer>(value: &dyn Codec, output: S) -> Result<S::Ok, S::Error> {
    value.view().serialize(output)
}

fn fill<'de, D: Deserializer<'de>>(value: &mut dyn Codec, input: D) -> Result<(), D::Error> {
    Seed(&mut |token| value.read(token)).deserialize(input)?.map_err(|error| error.locate().raise())
}

/// Returns a `ReadError` as its value, since the deserializer's error type could not carry the path.
struct Seed<'r>(Reader<'r>);

impl<'de> DeserializeSeed<'de> for Seed<'_> {
    type Value = ReadResult;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<ReadResult, D::Error> {
        input.deserialize_any(self)
    }
}

impl Seed<'_> {
    fn number<E: Error>(self, number: Option<Number>) -> Result<ReadResult, E> {
        let number = number.ok_or_else(|| E::custom("the number is out of JSON's range"))?;
        Ok((self.0)(Token::Number(number)))
    }
}

impl<'de> Visitor<'de> for Seed<'_> {
    type Value = ReadResult;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<ReadResult, E> {
        Ok((self.0)(Token::Null))
    }

    fn visit_none<E>(self) -> Result<ReadResult, E> {
        Ok((self.0)(Token::Null))
    }

    fn visit_some<D: Deserializer<'de>>(self, input: D) -> Result<ReadResult, D::Error> {
        self.deserialize(input)
    }

    fn visit_bool<E>(self, value: bool) -> Result<ReadResult, E> {
        Ok((self.0)(Token::Bool(value)))
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<ReadResult, E> {
        self.number(Some(value.into()))
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<ReadResult, E> {
        self.number(Some(value.into()))
    }

    fn visit_i128<E: Error>(self, value: i128) -> Result<ReadResult, E> {
        self.number(Number::from_i128(value))
    }

    fn visit_u128<E: Error>(self, value: u128) -> Result<ReadResult, E> {
        self.number(Number::from_u128(value))
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<ReadResult, E> {
        self.number(Number::from_f64(value))
    }

    fn visit_str<E>(self, text: &str) -> Result<ReadResult, E> {
        Ok((self.0)(Token::Str(text)))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, access: A) -> Result<ReadResult, A::Error> {
        let mut items = StreamedItems { access, index: Some(0), input_error: None };
        let result = (self.0)(Token::Array(&mut items));
        if let Some(input_error) = items.input_error {
            return Err(input_error);
        }
        while items.index.is_some() && items.access.next_element::<IgnoredAny>()?.is_some() {}
        Ok(result)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<ReadResult, A::Error> {
        let name = access.next_key::<Name>()?;
        if name.as_ref().is_some_and(|name| name.0 == NUMBER_AS_TEXT) {
            return self.number(access.next_value::<String>()?.parse().ok());
        }
        let mut members = StreamedMembers { access, name, input_error: None };
        let result = (self.0)(Token::Object(&mut members));
        while members.name.is_some() && members.skip().is_ok() {}
        members.input_error.map_or(Ok(result), Err)
    }
}

struct StreamedItems<'de, A: SeqAccess<'de>> {
    access: A,
    /// `None` at the end.
    index: Option<usize>,
    input_error: Option<A::Error>,
}

impl<'de, A: SeqAccess<'de>> Items for StreamedItems<'de, A> {
    fn next(&mut self, reader: Reader) -> Result<bool, ReadError> {
        let Some(index) = self.index.take() else { return Ok(false) };
        match self.access.next_element_seed(Seed(reader)) {
            Ok(None) => Ok(false),
            Ok(Some(result)) => {
                self.index = Some(index + 1);
                result.map(|()| true).map_err(|error| error.inside(&index))
            }
            Err(input_error) => {
                self.input_error = Some(input_error);
                Err(ReadError::new(Cause::Input))
            }
        }
    }
}

struct StreamedMembers<'de, A: MapAccess<'de>> {
    access: A,
    name: Option<Name<'de>>,
    input_error: Option<A::Error>,
}

impl<'de, A: MapAccess<'de>> StreamedMembers<'de, A> {
    #[inline]
    fn advance(&mut self, last_value: Result<ReadResult, A::Error>) -> ReadResult {
        let last_name = self.name.take();
        let step = || last_name.as_ref().map_or("", |name| &name.0);
        let advanced = last_value.and_then(|result| {
            self.name = self.access.next_key()?;
            Ok(result)
        });
        match advanced {
            Ok(result) => result.map_err(|error| error.inside(&step())),
            Err(input_error) => {
                self.input_error = Some(input_error);
                Err(ReadError::new(Cause::Input))
            }
        }
    }
}

impl<'de, A: MapAccess<'de>> Members for StreamedMembers<'de, A> {
    fn name(&self) -> Option<&str> {
        self.name.as_ref().map(|name| &*name.0)
    }

    fn value(&mut self, reader: Reader) -> ReadResult {
        let value = self.access.next_value_seed(Seed(reader));
        self.advance(value)
    }

    fn skip(&mut self) -> ReadResult {
        let value = self.access.next_value().map(|IgnoredAny| Ok(()));
        self.advance(value)
    }
}

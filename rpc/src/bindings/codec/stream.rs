//! Turns any serde deserializer into tokens. This is all that is compiled again for each deserializer.

use std::fmt;

use serde::Deserializer;
use serde::de::{DeserializeSeed, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Number;

use super::fault::{Cause, Fault};
use super::{Codec, Items, Members, Outcome, Reader, Token};
use crate::table::read::Name;

/// If any crate in a build turns on serde_json's `arbitrary_precision`, numbers can come as an object with
/// this one member.
const NUMBER_AS_TEXT: &str = "$serde_json::private::Number";

/// The body of a type's `Deserialize`.
pub fn deserialize<'de, T: Codec, D: Deserializer<'de>>(input: D) -> Result<T, D::Error> {
    let mut value = T::blank();
    fill(&mut value, input)?;
    Ok(value)
}

pub(super) fn fill<'de, D: Deserializer<'de>>(value: &mut dyn Codec, input: D) -> Result<(), D::Error> {
    Seed(&mut |token| value.read(token)).deserialize(input)?.map_err(|fault| fault.locate().raise())
}

/// A reader's fault travels as a value, since the deserializer's error type could not carry its path.
struct Seed<'r>(Reader<'r>);

impl<'de> DeserializeSeed<'de> for Seed<'_> {
    type Value = Outcome;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<Outcome, D::Error> {
        input.deserialize_any(self)
    }
}

impl Seed<'_> {
    fn number<E: Error>(self, number: Option<Number>) -> Result<Outcome, E> {
        let number = number.ok_or_else(|| E::custom("the number is out of JSON's range"))?;
        Ok((self.0)(Token::Number(number)))
    }
}

impl<'de> Visitor<'de> for Seed<'_> {
    type Value = Outcome;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Outcome, E> {
        Ok((self.0)(Token::Null))
    }

    fn visit_none<E>(self) -> Result<Outcome, E> {
        Ok((self.0)(Token::Null))
    }

    fn visit_some<D: Deserializer<'de>>(self, input: D) -> Result<Outcome, D::Error> {
        self.deserialize(input)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Outcome, E> {
        Ok((self.0)(Token::Bool(value)))
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<Outcome, E> {
        self.number(Some(value.into()))
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<Outcome, E> {
        self.number(Some(value.into()))
    }

    fn visit_i128<E: Error>(self, value: i128) -> Result<Outcome, E> {
        self.number(Number::from_i128(value))
    }

    fn visit_u128<E: Error>(self, value: u128) -> Result<Outcome, E> {
        self.number(Number::from_u128(value))
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<Outcome, E> {
        self.number(Number::from_f64(value))
    }

    fn visit_str<E>(self, text: &str) -> Result<Outcome, E> {
        Ok((self.0)(Token::Str(text)))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, access: A) -> Result<Outcome, A::Error> {
        let mut items = StreamedItems { access, index: Some(0), failure: None };
        let outcome = (self.0)(Token::Array(&mut items));
        if let Some(failure) = items.failure {
            return Err(failure);
        }
        while items.index.is_some() && items.access.next_element::<IgnoredAny>()?.is_some() {}
        Ok(outcome)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Outcome, A::Error> {
        let name = access.next_key::<Name>()?;
        if name.as_ref().is_some_and(|name| name.0 == NUMBER_AS_TEXT) {
            return self.number(access.next_value::<String>()?.parse().ok());
        }
        let mut members = StreamedMembers { access, name, failure: None };
        let outcome = (self.0)(Token::Object(&mut members));
        while members.name.is_some() && members.skip().is_ok() {}
        members.failure.map_or(Ok(outcome), Err)
    }
}

struct StreamedItems<'de, A: SeqAccess<'de>> {
    access: A,
    /// `None` at the end.
    index: Option<usize>,
    failure: Option<A::Error>,
}

impl<'de, A: SeqAccess<'de>> Items for StreamedItems<'de, A> {
    fn next(&mut self, reader: Reader) -> Result<bool, Fault> {
        let Some(index) = self.index.take() else { return Ok(false) };
        match self.access.next_element_seed(Seed(reader)) {
            Ok(None) => Ok(false),
            Ok(Some(outcome)) => {
                self.index = Some(index + 1);
                outcome.map(|()| true).map_err(|fault| fault.inside(&index))
            }
            Err(failure) => {
                self.failure = Some(failure);
                Err(Fault::new(Cause::Input))
            }
        }
    }
}

struct StreamedMembers<'de, A: MapAccess<'de>> {
    access: A,
    name: Option<Name<'de>>,
    failure: Option<A::Error>,
}

impl<'de, A: MapAccess<'de>> StreamedMembers<'de, A> {
    fn advance(&mut self, last_value: Result<Outcome, A::Error>) -> Outcome {
        let last_name = self.name.take();
        let step = last_name.as_ref().map_or("", |name| &name.0);
        let advanced = last_value.and_then(|outcome| {
            self.name = self.access.next_key()?;
            Ok(outcome)
        });
        match advanced {
            Ok(outcome) => outcome.map_err(|fault| fault.inside(&step)),
            Err(failure) => {
                self.failure = Some(failure);
                Err(Fault::new(Cause::Input))
            }
        }
    }
}

impl<'de, A: MapAccess<'de>> Members for StreamedMembers<'de, A> {
    fn name(&self) -> Option<&str> {
        self.name.as_ref().map(|name| &*name.0)
    }

    fn value(&mut self, reader: Reader) -> Outcome {
        let value = self.access.next_value_seed(Seed(reader));
        self.advance(value)
    }

    fn skip(&mut self) -> Outcome {
        let value = self.access.next_value().map(|IgnoredAny| Ok(()));
        self.advance(value)
    }
}

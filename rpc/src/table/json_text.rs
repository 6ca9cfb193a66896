//! Buffers a value as JSON text, without turning on serde_json's `raw_value` in the user's build.
//!
//! A `Value` would not do: it sorts members and hides duplicates.

use std::fmt;

use serde::de::{DeserializeSeed, Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Number;

use super::read::Name;
use crate::payload::NUMBER_AS_TEXT;

/// If any crate in a build turns on `raw_value`, serde_json answers a newtype of this name with an object
/// whose one member, of the same name, is the exact text. Otherwise the value is written again as it is read.
const RAW_TEXT: &str = "$serde_json::private::RawValue";

pub(super) struct JsonText(pub String);

impl<'de> Deserialize<'de> for JsonText {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let mut text = Vec::new();
        input.deserialize_newtype_struct(RAW_TEXT, Append { text: &mut text, may_be_raw: true })?;
        String::from_utf8(text).map(Self).map_err(Error::custom)
    }
}

/// Appends the value that it reads.
struct Append<'a> {
    text: &'a mut Vec<u8>,
    may_be_raw: bool,
}

impl Append<'_> {
    fn inner(&mut self) -> Append<'_> {
        Append { text: self.text, may_be_raw: false }
    }

    fn scalar<E: Error>(self, value: impl Serialize) -> Result<(), E> {
        serde_json::to_writer(self.text, &value).map_err(E::custom)
    }

    /// Ends an array or object, in place of its last comma.
    fn close(self, bracket: u8) {
        if self.text.ends_with(b",") {
            self.text.pop();
        }
        self.text.push(bracket);
    }
}

impl<'de> DeserializeSeed<'de> for Append<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<(), D::Error> {
        input.deserialize_any(self)
    }
}

macro_rules! visit_scalars {
    ($($method:ident($type:ty))*) => {$(
        fn $method<E: Error>(self, value: $type) -> Result<(), E> {
            self.scalar(value)
        }
    )*};
}

impl<'de> Visitor<'de> for Append<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a JSON value")
    }

    visit_scalars! {
        visit_bool(bool) visit_str(&str) visit_f64(f64)
        visit_i64(i64) visit_u64(u64) visit_i128(i128) visit_u128(u128)
    }

    fn visit_unit<E: Error>(self) -> Result<(), E> {
        self.scalar(())
    }

    fn visit_none<E: Error>(self) -> Result<(), E> {
        self.scalar(())
    }

    fn visit_some<D: Deserializer<'de>>(mut self, input: D) -> Result<(), D::Error> {
        self.inner().deserialize(input)
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(mut self, input: D) -> Result<(), D::Error> {
        self.inner().deserialize(input)
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<(), A::Error> {
        self.text.push(b'[');
        while items.next_element_seed(self.inner())?.is_some() {
            self.text.push(b',');
        }
        self.close(b']');
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut members: A) -> Result<(), A::Error> {
        let mut next = members.next_key::<Name>()?;
        match next.as_ref().map(|name| &*name.0) {
            Some(RAW_TEXT) if self.may_be_raw => {
                *self.text = members.next_value::<String>()?.into_bytes();
                return Ok(());
            }
            Some(NUMBER_AS_TEXT) => {
                return self
                    .scalar(members.next_value::<String>()?.parse::<Number>().map_err(Error::custom)?);
            }
            _ => self.text.push(b'{'),
        }
        while let Some(Name(name)) = next {
            self.inner().scalar(name)?;
            self.text.push(b':');
            members.next_value_seed(self.inner())?;
            self.text.push(b',');
            next = members.next_key()?;
        }
        self.close(b'}');
        Ok(())
    }
}

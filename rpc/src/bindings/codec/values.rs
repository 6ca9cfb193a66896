//! The codecs of the types that generated ones are made of.

use std::collections::BTreeMap;

use serde_json::{Map, Number, Value};

use super::error::ReadError;
use super::token::{Codec, JsonType, ReadResult, Reader, Token};
use super::view::{Constant, EachMember, View, whole};
use crate::bindings::Maybe;

fn each_item(token: Token, reader: Reader) -> ReadResult {
    let Token::Array(items) = token else { return Err(token.mismatch("an array")) };
    while items.next(reader)? {}
    Ok(())
}

fn each_member(token: Token, insert: &mut dyn FnMut(String, Token) -> ReadResult) -> ReadResult {
    let Token::Object(members) = token else { return Err(token.mismatch("an object")) };
    while let Some(name) = members.name() {
        let mut name = name.to_owned();
        members.value(&mut |token| insert(std::mem::take(&mut name), token))?;
    }
    Ok(())
}

/// Implements `Codec` for a scalar, from its blank value, its name in errors, its token and its view.
macro_rules! scalar {
    ($type:ty = $blank:expr, $expected:expr, $token:ident$(($held:ident))? => $read:expr, $this:pat => $view:expr) => {
        impl Codec for $type {
            #[inline]
            fn blank() -> Self {
                $blank
            }

            fn read(&mut self, token: Token) -> ReadResult {
                let value = if let Token::$token$(($held))? = &token { $read } else { None };
                *self = value.ok_or_else(|| token.mismatch($expected))?;
                Ok(())
            }

            #[inline]
            fn view(&self) -> View<'_> {
                let $this = self;
                $view
            }

            fn json_type(&self) -> Option<JsonType> {
                Some(JsonType::$token)
            }
        }
    };
}

scalar!(() = (), "null", Null => Some(()), () => View::Exact(Constant::Null));
scalar!(bool = false, "a boolean", Bool(b) => Some(*b), b => View::Exact(Constant::Bool(*b)));
scalar!(String = Self::new(), "a string", Str(s) => Some((*s).to_owned()), s => View::Str(s));
scalar!(f64 = 0.0, "a number", Number(n) => n.as_f64(), n => View::Float(*n));
scalar!(Number = 0.into(), "a number", Number(n) => Some(n.clone()), n => View::Number(n));
scalar!(
    i128 = 0,
    "an integer of at most 64 bits",
    Number(n) => whole(n),
    n => View::Exact(Constant::Integer(*n))
);

macro_rules! integers {
    ($($type:ty)*) => {$(
        scalar!(
            $type = 0,
            format!("an integer from {} to {}", Self::MIN, Self::MAX),
            Number(n) => whole(n).and_then(|n| n.try_into().ok()),
            n => View::Exact(Constant::Integer((*n).into()))
        );
    )*};
}

integers!(i8 i16 i32 i64 u8 u16 u32 u64);

impl Codec for Value {
    #[inline]
    fn blank() -> Self {
        Self::Null
    }

    fn read(&mut self, token: Token) -> ReadResult {
        *self = match token {
            Token::Null => Self::Null,
            Token::Bool(value) => Self::Bool(value),
            Token::Number(number) => Self::Number(number),
            Token::Str(text) => text.into(),
            Token::Array(_) => Self::Array(read(token)?),
            Token::Object(_) => Self::Object(read(token)?),
        };
        Ok(())
    }

    fn view(&self) -> View<'_> {
        View::Raw(self)
    }
}

fn read<T: Codec>(token: Token) -> Result<T, ReadError> {
    let mut value = T::blank();
    value.read(token)?;
    Ok(value)
}

/// A map, which may hold the undeclared members of a struct.
pub trait Entries: Codec {
    /// Reads one entry.
    fn read_entry(&mut self, name: String, token: Token) -> ReadResult;

    /// Calls `each` for every entry, in order.
    fn for_each_entry(&self, each: EachMember);
}

macro_rules! map {
    ($(<$generic:ident>)? for $type:ty) => {
        impl$(<$generic: Codec>)? Entries for $type {
            fn read_entry(&mut self, name: String, token: Token) -> ReadResult {
                self.insert(name, read(token)?);
                Ok(())
            }

            fn for_each_entry(&self, each: EachMember) {
                for (name, value) in self {
                    each(name, &value.view());
                }
            }
        }

        impl$(<$generic: Codec>)? Codec for $type {
            fn blank() -> Self {
                Self::new()
            }

            fn read(&mut self, token: Token) -> ReadResult {
                each_member(token, &mut |name, token| self.read_entry(name, token))
            }

            fn view(&self) -> View<'_> {
                View::Map(self)
            }

            fn json_type(&self) -> Option<JsonType> {
                Some(JsonType::Object)
            }
        }
    };
}

map!(for Map<String, Value>);
map!(<T> for BTreeMap<String, T>);

/// A list, which may hold the items of an array after its first ones.
pub trait List: Codec {
    /// Reads one more item.
    fn read_item(&mut self, token: Token) -> ReadResult;

    /// `None` past the end.
    fn item(&self, index: usize) -> Option<&dyn Codec>;
}

impl<T: Codec> List for Vec<T> {
    fn read_item(&mut self, token: Token) -> ReadResult {
        // Read in place, since a struct can be large to move.
        self.push(T::blank());
        self.last_mut().map_or(Ok(()), |item| item.read(token))
    }

    fn item(&self, index: usize) -> Option<&dyn Codec> {
        Some(self.get(index)?)
    }
}

impl<T: Codec> Codec for Vec<T> {
    fn blank() -> Self {
        Self::new()
    }

    fn read(&mut self, token: Token) -> ReadResult {
        each_item(token, &mut |token| self.read_item(token))
    }

    fn view(&self) -> View<'_> {
        View::List(self)
    }

    fn json_type(&self) -> Option<JsonType> {
        Some(JsonType::Array)
    }
}

impl<T: Codec> Codec for Box<T> {
    fn blank() -> Self {
        Self::new(T::blank())
    }

    fn read(&mut self, token: Token) -> ReadResult {
        T::read(self, token)
    }

    fn view(&self) -> View<'_> {
        T::view(self)
    }

    fn json_type(&self) -> Option<JsonType> {
        T::json_type(self)
    }
}

impl<T: Codec> Codec for Option<T> {
    fn blank() -> Self {
        None
    }

    fn read(&mut self, token: Token) -> ReadResult {
        match token {
            Token::Null => Ok(()),
            token => self.read_present(token),
        }
    }

    fn read_present(&mut self, token: Token) -> ReadResult {
        self.insert(T::blank()).read(token)
    }

    fn view(&self) -> View<'_> {
        match self {
            Some(value) => value.view().present(),
            None => View::Absent,
        }
    }
}

impl<T: Codec> Codec for Maybe<T> {
    fn blank() -> Self {
        Self::Absent
    }

    fn read(&mut self, token: Token) -> ReadResult {
        *self = match token {
            Token::Null => Self::Null,
            token => Self::Value(read(token)?),
        };
        Ok(())
    }

    fn view(&self) -> View<'_> {
        match self {
            Self::Absent => View::Absent,
            Self::Null => View::Exact(Constant::Null),
            Self::Value(value) => value.view().present(),
        }
    }
}

//! Reads and writes generated types.
//!
//! serde's derive compiles a visitor for each type and then again for each deserializer. Here only `stream`
//! knows the deserializer. It hands tokens to a `Codec`, which is not generic and fills itself in.

mod buffered;
mod error;
mod record;
mod stream;
mod tagged;
mod tape;
mod token;
mod union;
mod untagged;
mod values;
mod view;

/// The items that the derive's expansion uses.
pub mod private {
    pub use std::clone::Clone;
    pub use std::convert::{From, Into};
    pub use std::fmt;
    pub use std::option::Option::{self, None, Some};
    pub use std::result::Result;

    pub use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub use super::record::{Array, Object, Record, WithFields, from_default};
    pub use super::stream::{deserialize, serialize};
    pub use super::token::{Codec, JsonType, ReadResult, Token};
    pub use super::union::{Enum, Union, Variant};
    pub use super::view::{Constant, View};
    pub use crate::bindings::Maybe;
}

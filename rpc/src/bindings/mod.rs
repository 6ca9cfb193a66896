//! Runtime support for the code that `wiredrift generate --rust` writes.

mod codec;
mod maybe;

#[doc(hidden)]
pub use codec::private as __private;
pub use maybe::Maybe;
/// Implements `Serialize` and `Deserialize` for a generated type.
///
/// A struct also gets `new`, which takes its required members, and a `with_` method for each optional one.
/// An enum of strings gets `as_str`, `Display` and `From<&str>`.
///
/// The expansion is a table that shared code reads. That compiles much faster than serde's derive, and can
/// preserve unknown variants. The attributes, all inside `#[json(..)]`, are for the generator to write:
///
/// | On | Attribute | Meaning |
/// |---|---|---|
/// | struct | `constant("type", "text")` | A member with no field, which always has this value. |
/// | | `array` | The fields are the items of an array. |
/// | field | `name = "threadId"` | The name on the wire. |
/// | | `required` | An `Option` that must be there, and is `None` for `null`. |
/// | | `default = "[]"` | The JSON that `FIELD_or_default()` gives when the member is absent. |
/// | | `rest` | Holds all other members or items. |
/// | enum | `tag = "type"` | The member that names the variant. |
/// | | `overlapping` | A value that names one variant may still belong to an untagged one. |
/// | variant | `value = "accept"` | Exactly this value. |
/// | | `case = "text"` | An object with this tag. The payload holds the other members. |
/// | | `holding = "text"` | An object with this tag. The payload holds all of it, tag included. |
/// | | `member = "custom"` | An object of this one member. The payload holds its value. |
/// | | `unknown` | Keeps a value that the schema does not allow. |
/// | | `other` | The same, where the schema does allow other values. |
///
/// A variant with no attribute is untagged.
pub use wiredrift_rpc_macros::Json;

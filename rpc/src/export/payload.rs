//! What can be done with one of the types that a table names. Only `JsonSchema` is required of it.

use std::fmt::Debug;
use std::marker::PhantomData;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::trials::{self, Codec, Read, Show, Trial, Write};
#[cfg(feature = "ts-rs")]
pub(super) use super::ts::Declarations;

/// A type that a table names.
pub struct Payload {
    pub(super) rust_name: &'static str,
    pub(super) schema: fn(&mut SchemaGenerator) -> Schema,
    pub(super) codec: Box<dyn Trial>,
    pub(super) declare: Declare,
}

/// Adds a type's ts-rs declarations, if it has them.
type Declare = Option<fn(&mut Declarations)>;

/// Stands in where ts-rs is not built.
#[cfg(not(feature = "ts-rs"))]
#[derive(Default, Serialize)]
pub struct Declarations {}

/// A type that an exported table can name.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be exported",
    label = "named by an exported table",
    note = "add `#[derive(schemars::JsonSchema)]` to it, or for a tuple such as a method's params, to the types in it",
    note = "for a type of another crate, turn on the feature that schemars has for it, such as `uuid1` or `chrono04`"
)]
pub trait Exported<Release> {
    fn schema(generator: &mut SchemaGenerator) -> Schema;
}

/// The release of schemars that describes a type.
pub struct Current;

/// For a type that lacks the current `JsonSchema`.
#[cfg(feature = "schemars08")]
pub struct Earlier;

// With only one release, a type that lacks `JsonSchema` must not get a second error about the release.
#[cfg(not(feature = "schemars08"))]
pub use self::Current as Earlier;

#[diagnostic::do_not_recommend]
impl<T: JsonSchema> Exported<Current> for T {
    fn schema(generator: &mut SchemaGenerator) -> Schema {
        generator.subschema_for::<T>()
    }
}

#[cfg(feature = "schemars08")]
#[diagnostic::do_not_recommend]
impl<T: schemars08::JsonSchema> Exported<Earlier> for T {
    fn schema(generator: &mut SchemaGenerator) -> Schema {
        generator.subschema_for::<crate::Schemars08<T>>()
    }
}

/// An argument of a generic jsonrpsee trait. [`Probe`] sees only the bounds of such a type.
pub trait TypeArgument: JsonSchema + Serialize + DeserializeOwned + Clone + 'static {}

impl<T: JsonSchema + Serialize + DeserializeOwned + Clone + 'static> TypeArgument for T {}

/// Describes `T`.
pub fn payload<T: Exported<R> + 'static, R>(codec: Codec<T>, declare: Declare, _: R) -> Payload {
    Payload { rust_name: std::any::type_name::<T>(), schema: T::schema, codec: Box::new(codec), declare }
}

/// Finds out which traits `T` has: an inherent constant whose bound is met wins over that of [`Unable`].
pub struct Probe<T>(PhantomData<T>);

// `DeserializeOwned` would not do: for a type that borrows, it is a compile error and not a bound that is unmet.
impl<T: Deserialize<'static>> Probe<T> {
    /// Deserializes it.
    pub const READ: Option<Read<T>> = Some(trials::read::<T>);
}

impl<T: JsonSchema> Probe<T> {
    /// Describes it.
    pub const RELEASE: Current = Current;
}

impl<T: Serialize> Probe<T> {
    /// Serializes it.
    pub const WRITE: Option<Write<T>> = Some(serde_json::to_string::<T>);
}

impl<T: Debug> Probe<T> {
    /// Formats it.
    pub const SHOW: Option<Show<T>> = Some(|value| format!("{value:?}"));
}

#[cfg(feature = "ts-rs")]
impl<T: ts_rs::TS + 'static> Probe<T> {
    /// Declares it.
    pub const TS: Declare = Some(<Declarations as ts_rs::TypeVisitor>::visit::<T>);
}

/// The answers of [`Probe`] for a type that lacks the trait.
#[allow(missing_docs)]
pub trait Unable<T> {
    const RELEASE: Earlier = Earlier;
    const READ: Option<Read<T>> = None;
    const WRITE: Option<Write<T>> = None;
    const SHOW: Option<Show<T>> = None;
    const TS: Declare = None;
}

impl<T> Unable<T> for Probe<T> {}

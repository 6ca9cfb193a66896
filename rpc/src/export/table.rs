//! A protocol as data, as the macros hand it over.
#![allow(missing_docs)]

use serde::Serialize;

use super::payload::Payload;
use crate::DeclaredError;
use crate::declared_error::About;

/// The methods and types of a `protocol!` table or a jsonrpsee trait.
pub struct Table {
    pub(super) methods: Vec<Method>,
    pub(super) enums: Vec<MethodEnum>,
    pub(super) standalone: Vec<Payload>,
}

impl Table {
    /// One protocol with the methods and types of both, as for a server that merges several jsonrpsee traits.
    #[must_use]
    pub fn merge(mut self, other: Self) -> Self {
        self.methods.extend(other.methods);
        self.enums.extend(other.enums);
        self.standalone.extend(other.standalone);
        self
    }
}

pub fn table(methods: Vec<Method>, enums: Vec<MethodEnum>, standalone: Vec<Payload>) -> Table {
    Table { methods, enums, standalone }
}

/// A row of a table, or a method of a trait.
pub struct Method {
    pub name: &'static str,
    /// Such as `ClientRequest`.
    pub channel: &'static str,
    pub docs: &'static [&'static str],
    pub deprecated: bool,
    pub experimental: bool,
    /// For jsonrpsee, a tuple of the params.
    pub params: Option<Payload>,
    pub result: Option<Payload>,
    pub errors: Vec<Error>,
    pub jsonrpsee: Option<Jsonrpsee>,
}

pub struct Error {
    pub(super) code: i64,
    pub(super) message: &'static str,
    pub(super) about: About,
    pub(super) data: Option<Payload>,
}

pub fn error<E: DeclaredError>(data: Payload) -> Error {
    Error { code: E::CODE, message: E::MESSAGE, about: E::ABOUT, data: E::ABOUT.has_data.then_some(data) }
}

/// An enum of the user's, with a variant for each method.
pub struct MethodEnum {
    pub channel: &'static str,
    pub frames: Payload,
    pub beside_variants: Vec<Answer>,
    pub in_table: Vec<Answer>,
    /// Those of all its methods.
    pub errors: Vec<Error>,
}

/// What one method of a [`MethodEnum`] is answered with.
pub struct Answer {
    pub to: Selector,
    pub result: Option<Payload>,
    pub errors: Vec<Error>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Selector {
    /// The name on the wire.
    Method(&'static str),
    /// The name in Rust.
    Variant(&'static str),
}

/// For an enum that has no function of this name from `#[wire]`.
pub trait WithoutAnswers {
    fn wire_answers() -> Vec<Answer> {
        Vec::new()
    }
}

impl<T> WithoutAnswers for T {}

/// What only a method of a jsonrpsee trait has.
pub struct Jsonrpsee {
    pub aliases: &'static [&'static str],
    /// Whether it has `#[wire(bigint)]`.
    pub bigint: bool,
    /// `array`, `map` or `either`.
    pub param_kind: &'static str,
    pub params: &'static [Param],
    pub subscription: Option<Subscription>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Param {
    pub name: &'static str,
    pub is_optional: bool,
}

pub struct Subscription {
    pub notification: &'static str,
    pub unsubscribe: &'static str,
    pub unsubscribe_aliases: &'static [&'static str],
    pub item: Payload,
}

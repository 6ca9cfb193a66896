//! A `protocol!` table as data.

use std::io;
use std::marker::PhantomData;

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{Value, json};

#[cfg(feature = "ts-rs")]
use super::ts::Declarations;
use super::{forms, trials};

/// The methods and types of one `protocol!` table.
pub struct Table {
    /// Each names its params and result by their index in `payloads`.
    methods: Vec<Value>,
    /// Indexes into `payloads`.
    standalone: Vec<usize>,
    pub(super) payloads: Vec<Payload>,
}

/// A row of the table.
#[allow(missing_docs)]
pub struct Method {
    pub name: &'static str,
    pub sender: &'static str,
    pub docs: &'static [&'static str],
    pub deprecated: bool,
    pub experimental: bool,
    pub params: Option<Payload>,
    pub result: Option<Payload>,
}

/// What can be done with one of the types that the table names.
pub struct Payload {
    pub(super) rust_name: &'static str,
    pub(super) schema: fn(&mut SchemaGenerator) -> Schema,
    pub(super) try_value: fn(&str, bool) -> trials::TrialResult,
    declare: Declare,
}

/// Adds a type's ts-rs declarations, if it has them.
type Declare = Option<fn(&mut Declarations)>;

/// Stands in where ts-rs is not built.
#[cfg(not(feature = "ts-rs"))]
#[derive(Default, serde::Serialize)]
pub struct Declarations {}

/// A type that an exported table can name.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be exported",
    label = "named by a table with `export;`",
    note = "add `#[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]` to it"
)]
pub trait Exported: crate::Payload + JsonSchema {}

#[diagnostic::do_not_recommend]
impl<T: crate::Payload + JsonSchema> Exported for T {}

/// Describes `T`.
pub fn payload<T: Exported>(declare: Declare) -> Payload {
    Payload {
        rust_name: std::any::type_name::<T>(),
        schema: SchemaGenerator::subschema_for::<T>,
        try_value: trials::try_value::<T>,
        declare,
    }
}

/// Finds out whether `T` derives `TS`: its inherent constant then wins over that of [`WithoutTs`].
pub struct Probe<T>(PhantomData<T>);

#[cfg(feature = "ts-rs")]
impl<T: ts_rs::TS + 'static> Probe<T> {
    /// Declares `T`.
    pub const TS: Declare = Some(<Declarations as ts_rs::TypeVisitor>::visit::<T>);
}

/// The answer of [`Probe`] for all other types.
pub trait WithoutTs {
    /// Nothing to declare.
    const TS: Declare = None;
}

impl<T> WithoutTs for Probe<T> {}

impl Table {
    #[doc(hidden)]
    pub fn new<const M: usize, const T: usize>(methods: [Method; M], types: [Payload; T]) -> Self {
        let mut payloads: Vec<Payload> = Vec::new();
        let mut index = |payload| {
            payloads.push(payload);
            payloads.len() - 1
        };
        let methods = methods.map(|method| {
            let lines = method.docs.iter().map(|line| line.strip_prefix(' ').unwrap_or(line));
            json!({
                "name": method.name,
                "sender": method.sender,
                "docs": lines.collect::<Vec<_>>().join("\n").trim(),
                "deprecated": method.deprecated,
                "experimental": method.experimental,
                "params": method.params.map(&mut index),
                "result": method.result.map(&mut index),
            })
        });
        let standalone = types.map(index).into();
        Self { methods: methods.into(), standalone, payloads }
    }

    pub(super) fn describe(&self, with_ts_rs: bool) -> io::Result<Value> {
        let payloads =
            self.payloads.iter().map(|p| json!({ "rustName": p.rust_name, "hasTs": p.declare.is_some() }));
        let mut declarations = Declarations::default();
        if with_ts_rs {
            self.payloads.iter().filter_map(|p| p.declare).for_each(|declare| declare(&mut declarations));
        }
        let mut table = json!({
            "methods": self.methods,
            "standalone": self.standalone,
            "payloads": payloads.collect::<Value>(),
            "declarations": declarations,
        });
        table["read"] = forms::describe(&self.payloads, SchemaSettings::draft2020_12().for_deserialize())?;
        table["written"] = forms::describe(&self.payloads, SchemaSettings::draft2020_12().for_serialize())?;
        Ok(table)
    }
}

//! The table of outputs. It drives the flags of `generate`, the config keys and the help.

use std::path::Path;

use super::{Files, markdown, openrpc, python, rust, schema, typescript};
use crate::Result;
use crate::contract::Contract;

pub struct Output {
    /// Its flag and its key in the config.
    pub key: &'static str,
    /// What it is, for the help.
    pub about: &'static str,
    /// Whether it is made from a crate's Rust types, and not only from their contract. It then has no flag.
    pub needs_crate: bool,
    /// Another output whose files it imports.
    pub imports: Option<&'static Output>,
    pub emitter: Emitter,
}

/// A function that writes one file, or a folder of them.
pub enum Emitter {
    File(fn(&Input) -> Result<String>),
    Folder(Layout, fn(&Input) -> Result<Files>),
}

/// What the files of an output folder look like, whatever the protocol.
#[derive(Clone, Copy)]
pub struct Layout {
    pub extension: &'static str,
    /// A file that is always there, by which such a folder is recognised.
    pub landmark: &'static str,
}

/// What an output is made from.
pub struct Input<'a> {
    pub contract: &'a Contract,
    /// What the crate exported, for a protocol that has one.
    #[cfg(feature = "cli")]
    pub table: Option<&'a crate::read::rust::Table>,
    /// The path from this output to the one that it imports.
    pub imported: Option<&'a Path>,
    pub import_extension: typescript::ImportExtension,
}

pub const OUTPUTS: &[Output] = &[
    SCHEMA,
    TYPESCRIPT,
    RUST,
    PYTHON,
    file("markdown", "A reference by method", |input| Ok(markdown::file(input.contract))),
    file("openrpc", "An OpenRPC document", |input| openrpc::file(input.contract)),
    CONTRACT,
    #[cfg(feature = "cli")]
    Output {
        needs_crate: true,
        imports: Some(&TYPESCRIPT),
        ..folder("ts-rs", "ts-rs's own declarations", "ts", "agreement.ts", |input| {
            super::ts_rs::files(input.contract, input.table, input.imported)
        })
    },
];

/// The contract file goes in this folder by default.
pub const SCHEMA: Output =
    folder("schema", "JSON Schema, and the contract file", "json", schema::BUNDLE, |input| {
        schema::files(input.contract)
    });

/// `breaking` reads its baseline from this file.
pub const CONTRACT: Output = file("contract", "The contract file, if not in the schema folder", |input| {
    Ok(schema::contract_file(input.contract))
});

/// `breaking` counts the clients that are generated from this.
pub const TYPESCRIPT: Output =
    folder("typescript", "TypeScript types, guards and a client", "ts", "runtime/parse.ts", |input| {
        typescript::files(input.contract).map(|files| input.import_extension.apply(files))
    });

pub const RUST: Output = folder("rust", "Rust bindings", "rs", "mod.rs", |input| rust::files(input.contract));

pub const PYTHON: Output = folder(
    "python",
    "A Python package of models and a client, which needs msgspec 0.23 or later",
    "py",
    python::TYPED_MARKER,
    |input| Ok(python::files(input.contract)),
);

const fn file(key: &'static str, about: &'static str, emit: fn(&Input) -> Result<String>) -> Output {
    Output { key, about, needs_crate: false, imports: None, emitter: Emitter::File(emit) }
}

const fn folder(
    key: &'static str,
    about: &'static str,
    extension: &'static str,
    landmark: &'static str,
    emit: fn(&Input) -> Result<Files>,
) -> Output {
    let emitter = Emitter::Folder(Layout { extension, landmark }, emit);
    Output { key, about, needs_crate: false, imports: None, emitter }
}

impl Output {
    pub fn named(key: &str) -> Option<&'static Self> {
        OUTPUTS.iter().find(|output| output.key == key)
    }
}

impl PartialEq for Output {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

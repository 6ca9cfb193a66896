//! The tables of the `shapes` example, and independent judges of what is made of them.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use serde_json::Value;
use wiredrift::internals::contract::Contract;
use wiredrift::internals::emit::{self, Files};
use wiredrift::internals::read::rust::{Crate, Examples, Export, ExportOptions, Table, Tried};

use crate::{node, repository};

/// The crate that has the example.
pub fn shapes_crate() -> Crate {
    Crate { folder: repository().join("tests"), example: "shapes".into(), features: Vec::new() }
}

/// One of its tables.
pub fn table(name: &str) -> &'static Table {
    static EXPORT: LazyLock<Export> = LazyLock::new(|| {
        shapes_crate()
            .export(ExportOptions { with_ts_rs: true, is_locked: true })
            .unwrap_or_else(|error| panic!("{error}"))
    });
    EXPORT.table(Some(name), "").unwrap()
}

/// What trials make of one of its tables.
pub fn tried(name: &str) -> wiredrift::Result<Tried> {
    table(name).try_types("test", &Examples::new())
}

/// The contract of one of its tables.
pub fn contract(name: &str) -> Contract {
    tried(name).unwrap_or_else(|error| panic!("{error}")).contract
}

/// The verdict of the `jsonschema` crate, by the schema file of the type at `path`.
pub fn is_valid(schemas: &Files, path: &str, value: &Value) -> bool {
    let schema = serde_json::from_str(&schemas[&format!("{path}.json")]).unwrap();
    jsonschema::draft7::options().should_validate_formats(false).build(&schema).unwrap().is_valid(value)
}

/// Writes generated files to `folder`.
pub fn write(folder: &Path, files: &Files) {
    for (path, text) in files {
        crate::write_file(&folder.join(path), text);
    }
}

/// Compiles `script` beside the contract's TypeScript, which it knows as `t`.
pub fn type_check(contract: &Contract, script: &str) -> Result<(), String> {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), &emit::typescript::files(contract).unwrap());
    fs::write(folder.path().join("use.ts"), format!("import type * as t from \"./index.js\";\n{script}"))
        .unwrap();
    node::tsc(folder.path(), &["--noEmit"])
}

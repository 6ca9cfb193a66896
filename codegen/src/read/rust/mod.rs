//! From a user's crate to its contracts, through the export example that `init` writes.
//!
//! The example reports what schemars says of each type as it is read and as it is written. `names` gives the types
//! their names, `normalize` corrects what schemars always gets wrong, and `assemble` makes the contract. Then `trials`
//! asks the real types about the rest, with `proposals` from the source text. Last, `method_enums` and `jsonrpsee`
//! make methods of what was tried as plain types.

mod assemble;
mod cargo;
mod described;
mod example;
mod jsonrpsee;
mod method_enums;
mod names;
mod normalize;
mod one_way;
mod package;
mod payload_types;
mod proposals;
mod sources;
mod table;
mod toolchain;
mod trials;
mod ts_rs;
mod untriable;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use self::cargo::Running;
use self::example::Example;
pub use self::example::TrialResult;
pub(crate) use self::package::Package;
pub use self::payload_types::{Examples, PayloadType};
pub use self::table::Table;
pub(crate) use self::toolchain::host_conditions;
pub use self::trials::{Fault, Faults, NOT_TRIED, ONLY_WRITTEN, Tried};
pub use self::ts_rs::{TsRsDeclaration, TsRsDeclarations};
use crate::{Error, Result};

/// The example tries values only if the first is set. The time zone is fixed, so that a type such as
/// `DateTime<Local>` writes the same on every machine.
const VARIABLES: [(&str, &str); 2] = [("WIREDRIFT_TRIALS", "1"), ("TZ", "WDT-2")];

/// The name of the export example, unless the config gives another.
pub const DEFAULT_EXAMPLE: &str = "wiredrift";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Crate {
    pub folder: PathBuf,
    pub example: String,
    pub features: Vec<String>,
}

/// The tables of one export example, by the names that it gives them.
#[derive(Debug, serde::Deserialize)]
pub struct Export(BTreeMap<String, Table>);

/// What a command asks of an export.
#[derive(Clone, Copy, Default)]
pub struct ExportOptions {
    pub with_ts_rs: bool,
    /// Whether `Cargo.lock` must stay as it is.
    pub is_locked: bool,
}

impl Crate {
    /// Builds and starts the example, once for all its tables. Cargo's progress is shown if that takes long.
    pub fn export(&self, options: ExportOptions) -> Result<Export> {
        let export = self.start(options);
        if export.is_ok() || !options.is_locked {
            return export;
        }
        let lock = Package::workspace_of(&self.folder)?.join("Cargo.lock");
        if lock.exists() {
            return export.map_err(|error| {
                match cargo::cargo(&self.folder, &["tree", "--locked", "--depth=0"], "") {
                    Ok(_) => error,
                    Err(_) => error
                        .help("`check` never changes Cargo.lock: run `wiredrift generate`, and commit it"),
                }
            });
        }
        // A library may commit no lock file. Cargo cannot build without one, so it is removed again.
        let export = self.start(ExportOptions { is_locked: false, ..options });
        _ = std::fs::remove_file(lock);
        export
    }

    fn start(&self, options: ExportOptions) -> Result<Export> {
        let mut run = vec!["run", "--message-format=json-render-diagnostics", "--example", &self.example];
        run.extend(self.features.iter().flat_map(|feature| ["--features", feature]));
        let config = toolchain::config(&self.folder)?;
        let host = toolchain::host_if_not_default(&config)?;
        run.extend(host.iter().flat_map(|host| ["--target", host]));
        run.extend(options.is_locked.then_some("--locked"));
        run.extend(["--"].into_iter().chain(options.with_ts_rs.then_some("ts-rs")));
        let _lock = toolchain::lock_example(&config, &self.folder, &self.example)?;
        let cargo = Running::start(&self.folder, &run, &VARIABLES)?;
        let (example, mut export) = Example::start::<Export>(&self.example, cargo)?;
        let example = Arc::new(example);
        for (name, table) in &mut export.0 {
            (table.name, table.example) = (name.clone(), Some(Arc::clone(&example)));
        }
        Ok(export)
    }
}

impl Export {
    /// The table called `table`. Without that, the only one, or else the one that is named like the protocol.
    pub fn table(&self, table: Option<&str>, protocol: &str) -> Result<&Table> {
        let wanted = table.unwrap_or(protocol);
        let only = self.0.values().next().filter(|_| table.is_none() && self.0.len() == 1);
        only.or_else(|| self.0.get(wanted)).ok_or_else(|| {
            let names: Vec<_> = self.0.keys().map(|name| format!("`{name}`")).collect();
            Error::new(format!("the export example has no table called `{wanted}`"))
                .help(format!("add it there, or set `table` to one that it has: {}", names.join(", ")))
        })
    }
}

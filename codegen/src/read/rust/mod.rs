//! From a user's crate to its contracts, through the export example that `init` writes.
//!
//! The example reports what schemars says of each type as it is read and as it is written. `declared` adds
//! what schemars leaves out, `names` gives the types their names, `normalize` corrects the schemas to what serde does,
//! and `table` makes the contract.

mod cargo;
mod declared;
mod names;
mod normalize;
mod package;
mod table;
mod trials;
mod tried_types;
mod ts_rs;

use std::collections::BTreeMap;
use std::path::PathBuf;

pub(crate) use self::declared::ModuleFile;
use self::declared::SourceIndex;
pub(crate) use self::package::Package;
pub use self::table::Table;
pub use self::trials::TrialResult;
pub use self::tried_types::Examples;
pub(crate) use self::tried_types::{TriedType, TriedTypes};
pub use self::ts_rs::{TsRsDeclaration, TsRsDeclarations};
use crate::{Error, Result, threads};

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

impl Crate {
    /// Builds and runs the example, once for all its tables. Cargo's progress is shown if that takes long.
    pub fn export(&self, with_ts_rs: bool) -> Result<Export> {
        let mut declarations = SourceIndex::default();
        // The crate's own source is read while cargo runs. Which others matter shows only in the export.
        let read_own = || -> Result<_> {
            let (own, others): (Vec<_>, Vec<_>) = Package::of_workspace(&self.folder)?
                .into_iter()
                .partition(|package| package.is_at(&self.folder));
            for target in own.iter().flat_map(|package| package.crates_for(&self.example)) {
                declarations.add_crate(&target.crate_name(), &target.src_path);
            }
            Ok(others)
        };
        let (others, export) =
            threads::both(read_own, || self.ask::<Export>(if with_ts_rs { &["ts-rs"] } else { &[] }, ""));
        let (mut export, others) = (export?, others?);
        for target in others.iter().flat_map(|package| package.crates_for(&self.example)) {
            let name = target.crate_name();
            if export.0.values().any(|table| table.has_types_of(&name)) {
                declarations.add_crate(&name, &target.src_path);
            }
        }
        for (name, table) in &mut export.0 {
            table.name.clone_from(name);
            table.mark(&declarations);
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

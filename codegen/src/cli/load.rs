//! From a protocol of the config to its contract.

use super::config::{Origin, ProtocolConfig};
use crate::Result;
use crate::contract::Contract;
use crate::read::rust::{Crate, Export, ExportOptions, Table};

/// What the crates of some protocols export. Each crate is built and run once.
pub struct Exports<'a>(Vec<(&'a Crate, Export)>);

impl<'a> Exports<'a> {
    /// Runs the crates. ts-rs's declarations are asked for only `for_outputs`.
    pub fn of(protocols: &'a [ProtocolConfig], for_outputs: bool) -> Result<Self> {
        let mut exports = Vec::new();
        for project in protocols.iter().filter_map(ProtocolConfig::project) {
            if exports.iter().all(|(done, _)| *done != project) {
                let mut own = protocols.iter().filter(|protocol| protocol.project() == Some(project));
                let with_ts_rs = for_outputs
                    && own.any(|protocol| protocol.outputs.iter().any(|(output, _)| output.needs_crate));
                exports.push((project, project.export(ExportOptions { with_ts_rs, is_locked: false })?));
            }
        }
        Ok(Self(exports))
    }

    /// A protocol's contract as its origin gives it, with all methods and experimental items.
    pub fn contract(&self, protocol: &ProtocolConfig) -> Result<Contract> {
        match &protocol.origin {
            Origin::Crate(project, table) => self
                .find(project, table.as_deref(), &protocol.name)?
                .try_types(&protocol.name, &protocol.examples)
                .map(|tried| tried.contract),
            Origin::Source(source) => source.read(),
        }
    }

    /// The crate and the table of a protocol, unless it has a source.
    pub fn table<'p>(&self, protocol: &'p ProtocolConfig) -> Result<Option<(&'p Crate, &Table)>> {
        let Origin::Crate(project, table) = &protocol.origin else { return Ok(None) };
        Ok(Some((project, self.find(project, table.as_deref(), &protocol.name)?)))
    }

    fn find(&self, project: &Crate, table: Option<&str>, protocol: &str) -> Result<&Table> {
        let (_, export) = self.0.iter().find(|(done, _)| *done == project).expect("every crate was run");
        export.table(table, protocol)
    }
}

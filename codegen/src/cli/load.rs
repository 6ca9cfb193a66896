//! From a protocol of the config to its contract.

use super::config::{Origin, ProtocolConfig};
use super::report::{Coverage, Entry, Gap, Report, count};
use crate::Result;
use crate::contract::Contract;
use crate::finding::{Finding, Level};
use crate::read::rust::{Crate, Export, ExportOptions, NOT_TRIED, ONLY_WRITTEN, Table};

const UNTRIED: Gap = Gap("untried_types", "type that was not fully tried", "types that were not fully tried");
const UNREAD: Gap = Gap(
    "write_only_types",
    "type not tried for lack of `Deserialize`",
    "types not tried for lack of `Deserialize`",
);

/// What trials on a protocol's Rust types found. A source has nothing.
#[derive(Default)]
pub struct TrialFindings(Vec<Finding>);

/// What the crates of some protocols export. Each crate is built and run once.
pub struct Exports<'a>(Vec<(&'a Crate, Export)>);

impl<'a> Exports<'a> {
    /// Runs the crates. ts-rs's declarations are asked for only where an output needs them.
    pub fn of(protocols: &'a [ProtocolConfig], options: ExportOptions) -> Result<Self> {
        let mut exports = Vec::new();
        for project in protocols.iter().filter_map(ProtocolConfig::project) {
            if exports.iter().all(|(done, _)| *done != project) {
                let mut own = protocols.iter().filter(|protocol| protocol.project() == Some(project));
                let with_ts_rs = options.with_ts_rs
                    && own.any(|protocol| protocol.outputs.iter().any(|(output, _)| output.needs_crate));
                exports.push((project, project.export(ExportOptions { with_ts_rs, ..options })?));
            }
        }
        Ok(Self(exports))
    }

    /// A protocol's contract as its origin gives it, with all methods and experimental items.
    pub fn contract(&self, protocol: &ProtocolConfig) -> Result<(Contract, TrialFindings)> {
        match &protocol.origin {
            Origin::Crate(project, table) => {
                let table = self.find(project, table.as_deref(), &protocol.name)?;
                let (contract, findings) =
                    table.try_types(&protocol.name, &protocol.examples)?.into_protocol(table)?;
                Ok((contract, TrialFindings(findings)))
            }
            Origin::Source(source) => Ok((source.read()?, TrialFindings::default())),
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

impl TrialFindings {
    /// Those about the types that `narrowed` still has. The types that were not tried are counted in `coverage`.
    pub fn entries(self, protocol: &str, narrowed: &Contract, coverage: &mut Coverage) -> Vec<Entry> {
        let is_kept =
            |f: &Finding| f.type_name.as_ref().is_none_or(|name| narrowed.type_named(name).is_some());
        let entry = |finding: Finding| Entry { protocol: protocol.into(), ..finding.into() };
        let mut entries: Vec<_> = self.0.into_iter().filter(is_kept).map(entry).collect();
        // A server may have hundreds, and nothing is wrong with them. `roundtrip` names them.
        coverage
            .not_judged(UNREAD, entries.extract_if(.., |entry| entry.finding.rule == ONLY_WRITTEN).count());
        coverage.not_judged(UNTRIED, entries.iter().filter(|entry| entry.finding.rule == NOT_TRIED).count());
        entries
    }
}

/// Reports `entries`, and says whether a schema refuses what its type writes. The command must then stop, and
/// `undone` starts its verdict.
pub fn report_trials(entries: Vec<Entry>, undone: &str, report: &mut Report) -> bool {
    let errors = entries.iter().filter(|entry| entry.finding.level == Level::Error).count();
    entries.into_iter().for_each(|entry| report.add(entry));
    if errors > 0 {
        report.conclude(format!("{undone}: the schema does not match serde, in {}", count(errors, "place")));
    }
    errors > 0
}

//! `roundtrip`: runs generated messages through the real Rust types of each protocol that has a crate.

use super::Global;
use super::load::Exports;
use super::report::{Entry, Report, count};
use crate::finding::Level;
use crate::judge::roundtrip;
use crate::{Error, Result};

pub fn run(global: &Global, report: &mut Report) -> Result<()> {
    let config = global.config()?;
    if config.protocols.iter().all(|protocol| protocol.project().is_none()) {
        return Err(Error::new("no protocol has a `crate`, so there are no Rust types to try")
            .at(config.path.display())
            .help("to check a server against its schema, use `wiredrift validate`"));
    }
    let exports = Exports::of(&config.protocols, false)?;
    for protocol in &config.protocols {
        let Some((_, table)) = exports.table(protocol)? else { continue };
        let verdict = roundtrip::run(table, &protocol.examples)
            .map_err(|error| error.at(format_args!("protocol `{}`", protocol.name)))?;
        let outcome = match verdict.findings.iter().filter(|finding| finding.level == Level::Error).count() {
            0 => "no errors".to_owned(),
            errors => count(errors, "error"),
        };
        for finding in verdict.findings {
            report.add(Entry { protocol: protocol.name.clone(), ..finding.into() });
        }
        let (messages, types) = (count(verdict.messages, "message"), count(verdict.types, "type"));
        report.say(format!("{}: {messages} through {types}, {outcome}", protocol.name));
    }
    Ok(())
}

//! `roundtrip`: runs generated messages through the real Rust types of each protocol that has a crate.

use super::Global;
use super::accepted::{AcceptFlags, Command};
use super::load::Exports;
use super::report::{Entry, Report, count};
use crate::judge::roundtrip;
use crate::read::rust::{ExportOptions, NOT_TRIED, ONLY_WRITTEN};
use crate::{Error, Result};

/// The arguments of the command.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    accepting: AcceptFlags,

    /// In text, give each finding one line, and only count the notes
    #[arg(long)]
    brief: bool,
}

pub fn run(args: Args, global: &Global, report: &mut Report) -> Result<()> {
    let config = global.config()?;
    if config.protocols.iter().all(|protocol| protocol.project().is_none()) {
        return Err(Error::new("no protocol has a `crate`, so there are no Rust types to try")
            .at(config.path.display())
            .help("to check a server against its schema, use `wiredrift validate`"));
    }
    if args.brief {
        report.be_brief();
    }
    let accepted = args.accepting.open(Command::Roundtrip, Some(&config.accepted_breaks))?;
    let exports = Exports::of(&config.protocols, ExportOptions::default())?;
    let (mut entries, mut tried) = (Vec::new(), Vec::new());
    for protocol in &config.protocols {
        let Some((_, table)) = exports.table(protocol)? else { continue };
        let summary = roundtrip::run(table, &protocol.examples)
            .map_err(|error| error.at(format_args!("protocol `{}`", protocol.name)))?;
        let findings = summary.findings.into_iter();
        entries.extend(findings.map(|finding| Entry { protocol: protocol.name.clone(), ..finding.into() }));
        tried.push((&protocol.name, count(summary.messages, "message"), count(summary.types, "type")));
    }
    let newly_accepted = accepted.map(|file| file.apply(&mut entries, |_| None)).transpose()?.flatten();
    let line = |(name, messages, types): (&String, String, String)| {
        format!(
            "{name}: {messages} through {types}, {}",
            outcome(entries.iter().filter(|e| e.protocol == *name))
        )
    };
    let lines: Vec<_> = newly_accepted.into_iter().chain(tried.into_iter().map(line)).collect();
    entries.into_iter().for_each(|entry| report.add(entry));
    lines.into_iter().for_each(|line| report.say(line));
    Ok(())
}

fn outcome<'e>(entries: impl Iterator<Item = &'e Entry>) -> String {
    let [mut errors, mut accepted, mut untried, mut notes] = [0; 4];
    for entry in entries {
        *match entry {
            Entry { fails: true, .. } => &mut errors,
            Entry { accepted: Some(_), .. } => &mut accepted,
            _ if [NOT_TRIED, ONLY_WRITTEN].contains(&entry.finding.rule) => &mut untried,
            _ => &mut notes,
        } += 1;
    }
    let parts = [
        Some(if errors == 0 { "no errors".into() } else { count(errors, "error") }),
        (accepted > 0).then(|| format!("{accepted} accepted")),
        (notes > 0).then(|| count(notes, "note")),
        (untried > 0).then(|| format!("{} not fully tried", count(untried, "type"))),
    ];
    Vec::from_iter(parts.into_iter().flatten()).join(", ")
}

//! `breaking`: finds the old version of each protocol, compares the new one with it, and excuses accepted breaks.

mod accepted;
mod baseline;
mod explain;
mod git;

use std::path::{Path, PathBuf};

use clap::ValueHint;

use self::accepted::AcceptedBreaks;
use self::baseline::{Baseline, Old, committed_paths};
use super::Global;
use super::config::{Consumer, ProtocolConfig, Selection, Sides};
use super::flags::SourceFlags;
use super::load::Exports;
use super::report::{Entry, Report, count};
use crate::contract::Contract;
use crate::finding::{Finding, Level};
use crate::judge::breaking::{self, Rule};
use crate::threads;
use crate::{Error, Result};

/// The arguments of the command.
#[derive(clap::Args)]
pub struct Args {
    /// A source to judge, instead of the protocols in wiredrift.toml
    #[arg(id = "source", value_name = "NEW", conflicts_with = "config", value_hint = ValueHint::AnyPath)]
    new: Option<PathBuf>,

    /// A git ref or an older source [default: the merge base with the main branch]
    #[arg(long, value_name = "REF|OLD", value_hint = ValueHint::AnyPath)]
    against: Option<PathBuf>,

    /// Whose old releases must keep working [default: both]
    #[arg(long, value_enum, value_name = "SIDE")]
    protect: Option<Sides>,

    /// Who reads with generated code, for which an unknown value, variant or member is no break
    #[arg(long, value_enum, value_name = "SIDE")]
    lenient: Option<Sides>,

    /// The protocol is somebody else's, and you use generated code on this side: protect it, and tailor the help
    #[arg(long, value_enum, value_name = "SIDE")]
    consumer: Option<Consumer>,

    /// Judge only this method of NEW; repeat it, or end it with `*`, for several
    #[arg(long = "method", value_name = "NAME", requires = "source")]
    methods: Vec<String>,

    #[command(flatten)]
    reading: SourceFlags,

    /// Judge experimental methods, members and variants too
    #[arg(long)]
    experimental: bool,

    /// Also fail if code that imports the generated types would stop compiling
    #[arg(long)]
    fail_on_source: bool,

    /// Add every finding that fails to the file of accepted breaks, with this reason
    #[arg(long, value_name = "REASON")]
    accept: Option<String>,

    /// The file of accepted breaks [default: wiredrift-accepted.toml beside the config]
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    accepted: Option<PathBuf>,

    /// In text, give each finding one line, and only count the notes
    #[arg(long)]
    brief: bool,

    /// Describe a rule, or list them all
    #[arg(long, value_name = "RULE", conflicts_with_all = ["source", "against", "accept"])]
    explain: Option<Option<String>>,
}

/// What is compared.
struct Comparison {
    protocols: Vec<ProtocolConfig>,
    baseline: Baseline,
    config: Option<PathBuf>,
    accepted: Option<PathBuf>,
}

/// The findings on one protocol, and the file that its old version came from.
type Judged = (Vec<Finding>, PathBuf);

pub fn run(args: Args, global: &Global, report: &mut Report) -> Result<()> {
    if let Some(rule) = &args.explain {
        return explain::run(rule.as_deref(), global.format, report);
    }
    if args.brief {
        report.be_brief();
    }
    let comparison = args.comparison(global)?;
    let mut accepted = comparison.accepted.as_deref().map(AcceptedBreaks::read).transpose()?;
    let mut entries = comparison.findings(accepted.as_mut())?;

    let mut newly_accepted = None;
    if let Some(accepted) = &mut accepted {
        accepted.excuse(&mut entries);
        if let Some(reason) = &args.accept {
            let added = count(accepted.accept(&mut entries, reason)?, "finding");
            newly_accepted = Some(format!("added {added} to {}", accepted.path().display()));
        }
        entries.extend(accepted.stale());
    }
    entries.sort_by_key(|entry| (!entry.fails, entry.finding.level));
    let summary = summary(&entries, &comparison);
    entries.into_iter().for_each(|entry| report.add(entry));
    newly_accepted.into_iter().chain(summary).for_each(|line| report.say(line));
    Ok(())
}

impl Args {
    fn comparison(&self, global: &Global) -> Result<Comparison> {
        if self.accept.as_ref().is_some_and(|reason| reason.trim().is_empty()) {
            return Err(Error::new("`--accept` needs a reason").help("say why the break is safe to make"));
        }
        let (against, accepted) = (self.against.as_deref(), self.accepted.clone());
        let mut comparison = match &self.new {
            Some(_) if self.accept.is_some() && accepted.is_none() => {
                return Err(Error::new("with no config, `--accept` has no file to write to")
                    .help("name one with `--accepted FILE`"));
            }
            Some(new) => Comparison {
                protocols: vec![ProtocolConfig::of_source(
                    self.reading.source(new),
                    Selection::of_flags(&self.methods),
                )],
                baseline: Baseline::for_source(new, against)?,
                config: None,
                accepted,
            },
            None => {
                let config = global.config()?;
                Comparison {
                    baseline: Baseline::for_project(&config, against)?,
                    protocols: config.protocols,
                    config: Some(config.path),
                    accepted: accepted.or(Some(config.accepted_breaks)),
                }
            }
        };
        for ProtocolConfig { policy, .. } in &mut comparison.protocols {
            policy.protect = self.protect.or(policy.protect);
            policy.lenient = self.lenient.or(policy.lenient);
            policy.consumer = self.consumer.or(policy.consumer);
            policy.experimental |= self.experimental;
            policy.fail_on_source |= self.fail_on_source;
        }
        Ok(comparison)
    }
}

impl Comparison {
    /// The findings on every protocol. Retires the entries of `accepted` whose change is already in the baseline.
    fn findings(&self, mut accepted: Option<&mut AcceptedBreaks>) -> Result<Vec<Entry>> {
        let exports = Exports::of(&self.protocols, false)?;
        let judged = threads::map(&self.protocols, &|protocol| self.judge(protocol, &exports));
        let judged = judged.into_iter().collect::<Result<Vec<_>>>()?;
        if let ([first, ..], true) = (self.protocols.as_slice(), judged.iter().all(Option::is_none)) {
            return Err(self.baseline.no_contract(first));
        }

        let mut entries = Vec::new();
        for former in self.baseline.protocols() {
            let is_kept = self.protocols.iter().any(|protocol| protocol.name == former.name);
            let mut old_paths = judged.iter().flatten().map(|(_, path)| path);
            if !is_kept && !old_paths.any(|path| committed_paths(former).any(|own| own == path)) {
                entries.push(about_protocol(
                    explain::PROTOCOL_REMOVED,
                    former,
                    "has left the config, so it is not judged",
                ));
            }
        }
        for (protocol, judged) in self.protocols.iter().zip(judged) {
            let Some((findings, old_path)) = judged else {
                entries.push(about_protocol(
                    explain::PROTOCOL_ADDED,
                    protocol,
                    "has no contract in the baseline yet",
                ));
                continue;
            };
            if let Some(accepted) = &mut accepted {
                let paths: Vec<&Path> = self.config.as_deref().into_iter().chain([&*old_path]).collect();
                let earlier = self.baseline.file_at_last_change(accepted.path(), &paths)?;
                earlier.iter().for_each(|earlier| accepted.retire(&protocol.name, earlier));
            }
            entries.extend(findings.into_iter().map(|finding| {
                let mut entry = Entry { protocol: protocol.name.clone(), ..finding.into() };
                entry.fails |= protocol.policy.fail_on_source && entry.finding.level == Level::Source;
                entry
            }));
        }
        Ok(entries)
    }

    fn judge(&self, protocol: &ProtocolConfig, exports: &Exports<'_>) -> Result<Option<Judged>> {
        let (new, old) = threads::both(|| exports.contract(protocol), || self.baseline.old(protocol));
        let (mut new, Some(Old { contract: mut old, path })) = (new?, old?) else { return Ok(None) };
        if let Some(source) = protocol.source() {
            new = source.read_like(&old)?.unwrap_or(new);
        }
        let ProtocolConfig { selection, policy, .. } = protocol;
        selection.verify(&[&old, &new])?;
        selection.name_results(&mut new)?;
        selection.name_unknown_results(&mut old);
        let narrow = |contract: &mut Contract| {
            selection.narrow(contract);
            if !policy.experimental {
                contract.drop_experimental();
            }
        };
        threads::both(|| narrow(&mut new), || narrow(&mut old));
        let findings = breaking::compare(&old, &new, &protocol.breaking_options());
        // The process is about to end, which frees them far quicker.
        std::mem::forget((old, new));
        Ok(Some((findings, path)))
    }
}

fn about_protocol(rule: &Rule, protocol: &ProtocolConfig, change: &str) -> Entry {
    let finding = Finding::new(rule.level, rule.id, format!("the protocol `{}` {change}", protocol.name));
    Entry { protocol: protocol.name.clone(), ..Finding { help: Some(rule.fix.into()), ..finding }.into() }
}

/// The verdict with the count of each level, and what to do next.
fn summary(entries: &[Entry], comparison: &Comparison) -> Vec<String> {
    let of_level =
        |level| entries.iter().filter(|e| e.finding.level == level && e.accepted.is_none()).count();
    let accepted = entries.iter().filter(|entry| entry.accepted.is_some()).count();
    let counts = [
        (of_level(Level::Break), "break"),
        (of_level(Level::Unknown), "undecided change"),
        (of_level(Level::Lossy), "lossy change"),
        (of_level(Level::Source), "source change"),
        (accepted, "accepted break"),
        (of_level(Level::Note), "note"),
    ];
    let counts: Vec<_> = counts.into_iter().filter(|(n, _)| *n > 0).map(|(n, noun)| count(n, noun)).collect();
    let counts = if counts.is_empty() { "no findings".into() } else { counts.join(", ") };
    let baseline = comparison.baseline.label();
    let Some(first) = entries.iter().find(|entry| entry.fails) else {
        return vec![format!("compatible with {baseline}: {counts}")];
    };
    let mut lines = vec![
        format!("incompatible with {baseline}: {counts}"),
        format!("for more on a rule, run: wiredrift breaking --explain {}", first.finding.rule),
    ];
    let is_owner = comparison.protocols.iter().any(|protocol| protocol.policy.consumer.is_none());
    let when = if is_owner { "to break on purpose" } else { "once your code is ready" };
    lines.extend(comparison.accepted.as_ref().map(|_| format!("{when}, add: --accept \"REASON\"")));
    lines
}

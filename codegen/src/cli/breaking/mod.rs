//! `breaking`: finds the old version of each protocol, compares the new one with it, and excuses accepted breaks.

mod baseline;
mod comparison;
mod explain;
mod git;
mod summary;

use std::path::PathBuf;

use clap::ValueHint;
use serde_json::json;

use self::baseline::Baseline;
use self::comparison::{Comparison, Judged};
pub use self::git::Repository;
use super::Global;
use super::accepted::{AcceptFlags, AcceptedBreaks, Command};
use super::config::{Consumer, ProtocolConfig, Selection, Sides};
use super::flags::SourceFlags;
use super::load::report_trials;
use super::report::{Entry, Format, Report};
use crate::Result;
use crate::finding::Level;
use crate::judge::breaking;

/// A report with this many findings, apart from notes, no longer fits on a screen.
const LONG_REPORT: usize = 6;

/// The arguments of the command.
#[derive(clap::Args)]
pub struct Args {
    /// A source to compare, instead of the protocols in wiredrift.toml
    #[arg(id = "source", value_name = "NEW", conflicts_with = "config", value_hint = ValueHint::AnyPath)]
    new: Option<PathBuf>,

    /// A git ref or an older source [default: the merge base with the pull request's target or the main branch]
    #[arg(long, value_name = "REF|OLD", value_hint = ValueHint::AnyPath)]
    against: Option<PathBuf>,

    /// Whose old releases must keep working [default: both]
    #[arg(long, value_enum, value_name = "SIDE")]
    protect: Option<Sides>,

    /// Who uses generated code, which tolerates values, variants and fields that it does not know
    #[arg(long, value_enum, value_name = "SIDE")]
    lenient: Option<Sides>,

    /// The side that you write of somebody else's protocol; it is the default of --protect and --lenient
    #[arg(long, value_enum, value_name = "SIDE")]
    consumer: Option<Consumer>,

    /// Compare only this method of NEW; repeat it, or end it with `*`, for several
    #[arg(long = "method", value_name = "NAME", requires = "source")]
    methods: Vec<String>,

    #[command(flatten)]
    reading: SourceFlags,

    /// Compare experimental methods, members and variants too
    #[arg(long)]
    experimental: bool,

    /// Also fail if code that imports the generated types would stop compiling
    #[arg(long)]
    fail_on_source: bool,

    #[command(flatten)]
    accepting: AcceptFlags,

    /// In text, give each finding one line, and only count the notes
    #[arg(long)]
    brief: bool,

    /// Describe a rule, or list them all
    #[arg(long, value_name = "RULE", conflicts_with_all = ["source", "against", "accept"])]
    explain: Option<Option<String>>,
}

pub fn run(args: Args, global: &Global, report: &mut Report) -> Result<()> {
    if let Some(rule) = &args.explain {
        return explain::run(rule.as_deref(), global.format, report);
    }
    if args.brief {
        report.be_brief();
    }
    let (comparison, mut accepted) = args.comparison(global)?;
    let Comparison { protocols, baseline, .. } = &comparison;
    let mut judged = comparison.judge_all()?;
    let trial_findings = judged.iter_mut().flat_map(|one| one.trial_findings.drain(..)).collect();
    if report_trials(trial_findings, "not compared", report) {
        return Ok(());
    }
    let mut entries = comparison.entries(&mut judged, accepted.as_mut())?;
    let are_equal = || judged.iter().all(|one| one.old.as_ref().is_some_and(|old| old.contract == one.new));
    let is_itself = entries.is_empty() && baseline.is_itself(protocols, are_equal);

    let fingerprint = |entry: &Entry| {
        let (_, Judged { old, new, .. }) =
            protocols.iter().zip(&judged).find(|(own, _)| own.name == entry.protocol)?;
        breaking::fingerprint(&entry.finding, &old.as_ref()?.contract, new)
    };
    let can_accept = accepted.is_some();
    let newly_accepted = accepted.map(|file| file.apply(&mut entries, fingerprint)).transpose()?.flatten();
    entries.sort_by_key(|entry| (!entry.fails, entry.finding.level));

    let failing_rule = entries.iter().find(|entry| entry.fails).map(|entry| entry.finding.rule);
    let state = if failing_rule.is_some() { "incompatible" } else { "compatible" };
    let mut verdict = format!("{state} with {}: {}", baseline.label(), summary::counts(&entries));
    if is_itself {
        verdict += &format!(", since the same {} was compared with itself", baseline.kind());
        report.warn_on_github("no change was judged", &verdict);
    }
    report.set("baseline", json!({"label": baseline.label(), "compared_with_itself": is_itself}));
    let is_long = entries.iter().filter(|entry| entry.finding.level != Level::Note).count() >= LONG_REPORT;
    if is_long || global.format == Format::Markdown {
        let heading = format!("summary: {}", summary::counts(&entries));
        report.summarize(&heading, failing_rule.is_some(), summary::tables(&entries, protocols));
    }
    entries.into_iter().for_each(|entry| report.add(entry));
    newly_accepted.into_iter().for_each(|line| report.say(line));
    for Judged { coverage, old, new, .. } in judged {
        report.cover(coverage);
        // The process is about to end, and dropping large contracts is slow.
        std::mem::forget((old, new));
    }
    report.conclude(verdict);
    if let Some(rule) = failing_rule {
        report.say(format!(
            "for more on a rule, run: {}",
            super::command_line(&["breaking", "--explain", rule])
        ));
        let is_owner = protocols.iter().any(|protocol| protocol.policy.consumer.is_none());
        let when = if is_owner { "to break on purpose" } else { "once your code is ready" };
        if can_accept {
            report.say(format!("{when}, add: --accept \"REASON\""));
        }
    }
    Ok(())
}

impl Args {
    fn comparison(&self, global: &Global) -> Result<(Comparison, Option<AcceptedBreaks>)> {
        let against = self.against.as_deref();
        let (accepted, mut comparison) = match &self.new {
            Some(new) => {
                let accepted = self.accepting.open(Command::Breaking, None)?;
                let protocol =
                    ProtocolConfig::of_source(self.reading.source(new), Selection::of_flags(&self.methods));
                let baseline = Baseline::for_source(new, against)?;
                (accepted, Comparison { protocols: vec![protocol], baseline, config: None })
            }
            None => {
                let config = global.config()?;
                let accepted = self.accepting.open(Command::Breaking, Some(&config.accepted_breaks))?;
                let baseline = Baseline::for_project(&config, against)?;
                (accepted, Comparison { protocols: config.protocols, baseline, config: Some(config.path) })
            }
        };
        for ProtocolConfig { policy, .. } in &mut comparison.protocols {
            policy.protect = self.protect.or(policy.protect);
            policy.lenient = self.lenient.or(policy.lenient);
            policy.consumer = self.consumer.or(policy.consumer);
            policy.experimental |= self.experimental;
            policy.fail_on_source |= self.fail_on_source;
        }
        Ok((comparison, accepted))
    }
}

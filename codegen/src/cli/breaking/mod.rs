//! `breaking`: finds the old version of each protocol, compares the new one with it, and excuses accepted breaks.

mod baseline;
mod explain;
mod git;
mod summary;

use std::path::{Path, PathBuf};

use clap::ValueHint;
use serde_json::json;

use self::baseline::{Baseline, Old, committed_paths};
pub use self::git::Repository;
use super::Global;
use super::accepted::{AcceptFlags, AcceptedBreaks, Command};
use super::config::{Consumer, ProtocolConfig, Selection, Sides};
use super::flags::SourceFlags;
use super::load::{Exports, report_trials};
use super::report::{Coverage, Entry, Format, Gap, Report};
use crate::Result;
use crate::contract::Contract;
use crate::finding::{Finding, Level};
use crate::judge::breaking::{self, Rule};
use crate::read::rust::ExportOptions;
use crate::threads;

/// A report with this many findings, apart from notes, no longer fits on a screen.
const LONG_REPORT: usize = 6;

const NO_BASELINE: Gap = Gap("new_protocols", "protocol with no baseline", "protocols with no baseline");
const OLDER_BASELINE: Gap = Gap(
    "older_baselines",
    "baseline from before the newest checks",
    "baselines from before the newest checks",
);
const STORED_TYPES_GONE: Gap =
    Gap("removed_stored_types", "stored type that is gone", "stored types that are gone");

/// The arguments of the command.
#[derive(clap::Args)]
pub struct Args {
    /// A source to judge, instead of the protocols in wiredrift.toml
    #[arg(id = "source", value_name = "NEW", conflicts_with = "config", value_hint = ValueHint::AnyPath)]
    new: Option<PathBuf>,

    /// A git ref or an older source [default: the merge base with the pull request's target or the main branch]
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

    #[command(flatten)]
    accepting: AcceptFlags,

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
}

/// One protocol after it was compared.
struct Judged {
    findings: Vec<Finding>,
    trial_findings: Vec<Entry>,
    coverage: Coverage,
    new: Contract,
    /// Its old version, narrowed like the new one, unless it had none.
    old: Option<Old>,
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
    let newly_accepted = accepted.map(|file| file.settle(&mut entries, fingerprint)).transpose()?.flatten();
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
        // The process is about to end, which frees them far quicker.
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

impl Comparison {
    fn judge_all(&self) -> Result<Vec<Judged>> {
        let exports = Exports::of(&self.protocols, ExportOptions::default())?;
        let judged = threads::map(&self.protocols, &|protocol| self.judge(protocol, &exports));
        let judged = judged.into_iter().collect::<Result<Vec<_>>>()?;
        if let ([first, ..], true) = (self.protocols.as_slice(), judged.iter().all(|one| one.old.is_none())) {
            return Err(self.baseline.no_contract(first));
        }
        Ok(judged)
    }

    /// Takes the findings on every protocol. Retires the entries of `accepted` whose change is already in the baseline.
    fn entries(
        &self,
        judged: &mut [Judged],
        mut accepted: Option<&mut AcceptedBreaks>,
    ) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        for former in self.baseline.protocols() {
            let is_kept = self.protocols.iter().any(|protocol| protocol.name == former.name);
            let mut old_paths = judged.iter().filter_map(|one| Some(&one.old.as_ref()?.path));
            if !is_kept && !old_paths.any(|path| committed_paths(former).any(|own| own == path)) {
                entries.push(about_protocol(
                    explain::PROTOCOL_REMOVED,
                    former,
                    "has left the config, so it is not judged",
                ));
            }
        }
        for (protocol, judged) in self.protocols.iter().zip(judged) {
            let Some(old) = &judged.old else {
                entries.push(about_protocol(
                    explain::PROTOCOL_ADDED,
                    protocol,
                    "has no contract in the baseline yet",
                ));
                continue;
            };
            if let Some(accepted) = &mut accepted {
                let paths = self.config.iter().chain([&old.path]).chain(&old.linked);
                let paths: Vec<&Path> = paths.map(PathBuf::as_path).collect();
                let earlier = self.baseline.file_at_last_change(accepted.path(), &paths)?;
                earlier.iter().for_each(|earlier| accepted.retire(&protocol.name, earlier));
            }
            entries.extend(judged.findings.drain(..).map(|finding| {
                let mut entry = Entry { protocol: protocol.name.clone(), ..finding.into() };
                entry.fails |= protocol.policy.fail_on_source && entry.finding.level == Level::Source;
                entry
            }));
        }
        Ok(entries)
    }

    fn judge(&self, protocol: &ProtocolConfig, exports: &Exports<'_>) -> Result<Judged> {
        let (new, old) = threads::both(|| exports.contract(protocol), || self.baseline.old(protocol));
        let ((mut new, trials), old) = (new?, old?);
        let (mut coverage, methods) = (Coverage::new(&protocol.name, &new), new.methods.len());
        let Some(mut old) = old else {
            coverage.judged("nothing compared".into(), &[("methods", 0), ("types", 0)]);
            coverage.not_judged(NO_BASELINE, 1);
            return Ok(Judged { findings: Vec::new(), trial_findings: Vec::new(), coverage, new, old: None });
        };
        if let Some(source) = protocol.source() {
            new = source.read_like(&old.contract)?.unwrap_or(new);
        }
        let ProtocolConfig { selection, policy, .. } = protocol;
        selection.verify(&[&old.contract, &new])?;
        selection.name_results(&mut new)?;
        selection.mark_bigints(&mut new)?;
        selection.name_unknown_results(&mut old.contract);
        threads::both(|| selection.narrow(&mut new), || selection.narrow(&mut old.contract));
        coverage.left_out_by_list(methods, &new);
        if !policy.experimental {
            coverage.left_out_as_experimental(&new);
            threads::both(|| new.drop_experimental(), || old.contract.drop_experimental());
        }
        let compare = || breaking::compare(&old.contract, &new, &protocol.breaking_options());
        let (mut findings, ()) = threads::both(compare, || coverage.reached(&new, "compared"));
        if let Some((_, table)) =
            exports.table(protocol)?.filter(|_| old.contract.lacks_newer_facts && !findings.is_empty())
        {
            let mut declared = table.declared_contract(&protocol.name)?;
            selection.narrow(&mut declared);
            if !policy.experimental {
                declared.drop_experimental();
            }
            breaking::drop_due_to_trials(
                &mut findings,
                &old.contract,
                &declared,
                &protocol.breaking_options(),
            );
        }
        coverage.not_judged(
            OLDER_BASELINE,
            usize::from(old.contract.lacks_newer_facts && !new.lacks_newer_facts),
        );
        coverage.not_judged(STORED_TYPES_GONE, breaking::unpaired_stored_types(&old.contract, &new));
        let trial_findings = trials.entries(&protocol.name, &new, &mut coverage);
        Ok(Judged { findings, trial_findings, coverage, new, old: Some(old) })
    }
}

fn about_protocol(rule: &Rule, protocol: &ProtocolConfig, change: &str) -> Entry {
    let finding = Finding::new(rule.level, rule.id, format!("the protocol `{}` {change}", protocol.name));
    Entry { protocol: protocol.name.clone(), ..Finding { help: Some(rule.fix.into()), ..finding }.into() }
}

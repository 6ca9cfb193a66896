//! Compares each protocol with its version in the baseline.

use std::path::{Path, PathBuf};

use super::baseline::{Baseline, Old, committed_paths};
use super::explain;
use crate::Result;
use crate::cli::accepted::AcceptedBreaks;
use crate::cli::config::ProtocolConfig;
use crate::cli::load::Exports;
use crate::cli::report::{Coverage, Entry, Gap};
use crate::contract::Contract;
use crate::finding::{Finding, Level};
use crate::judge::breaking::{self, Rule};
use crate::read::rust::ExportOptions;
use crate::threads;

const NO_BASELINE: Gap = Gap("new_protocols", "protocol with no baseline", "protocols with no baseline");
const OLDER_BASELINE: Gap = Gap(
    "older_baselines",
    "baseline from before the newest checks",
    "baselines from before the newest checks",
);
const STORED_TYPES_GONE: Gap =
    Gap("removed_stored_types", "stored type that is gone", "stored types that are gone");

/// What is compared.
pub struct Comparison {
    pub protocols: Vec<ProtocolConfig>,
    pub baseline: Baseline,
    pub config: Option<PathBuf>,
}

/// One protocol after it was compared.
pub struct Judged {
    pub findings: Vec<Finding>,
    pub trial_findings: Vec<Entry>,
    pub coverage: Coverage,
    pub new: Contract,
    /// Its old version, narrowed like the new one, unless it had none.
    pub old: Option<Old>,
}

impl Comparison {
    pub fn judge_all(&self) -> Result<Vec<Judged>> {
        let exports = Exports::of(&self.protocols, ExportOptions::default())?;
        let judged = threads::map(&self.protocols, &|protocol| self.judge(protocol, &exports));
        let judged = judged.into_iter().collect::<Result<Vec<_>>>()?;
        if let ([first, ..], true) = (self.protocols.as_slice(), judged.iter().all(|one| one.old.is_none())) {
            return Err(self.baseline.no_contract(first));
        }
        Ok(judged)
    }

    /// Takes the findings on every protocol. Retires the entries of `accepted` whose change is already in the baseline.
    pub fn entries(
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

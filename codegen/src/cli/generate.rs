//! `generate` and `check`: both work out a list of changes. `generate` applies it, and `check` reports it.

use std::path::{Path, PathBuf};

use clap::ValueHint;

use super::config::{self, ProtocolConfig};
use super::flags::{GenerateFlags, source_help};
use super::load::{Exports, report_trials};
use super::output::{self, Change, Plan, State};
use super::paths::resolved;
use super::report::{Coverage, Entry, Report, count};
use super::{Global, command_line};
use crate::contract::Contract;
use crate::emit::Files;
use crate::emit::outputs::{CONTRACT, Emitter, Input, Layout, Output};
use crate::finding::{Affected, Finding, Level, Part};
use crate::read::rust::ExportOptions;
use crate::threads;
use crate::{Result, read};

/// The arguments of both commands.
#[derive(clap::Args)]
pub struct Args {
    #[arg(requires = "outputs", conflicts_with = "config", value_hint = ValueHint::AnyPath)]
    #[arg(help = source_help("A source to use, with no config"))]
    source: Option<PathBuf>,

    #[command(flatten)]
    flags: GenerateFlags,
}

/// Whether the changes are applied or reported.
#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Write,
    Check,
}

/// The outputs and findings of one protocol.
struct Generation {
    findings: Vec<Entry>,
    coverage: Coverage,
    /// Each of its outputs, in order.
    emitted: Vec<Result<Emitted>>,
}

/// One output in memory.
enum Emitted {
    File(String),
    Folder(Layout, Files),
}

pub fn run(args: Args, mode: Mode, global: &Global, report: &mut Report) -> Result<()> {
    let protocols = args.protocols(global)?;
    let exports =
        Exports::of(&protocols, ExportOptions { with_ts_rs: true, is_locked: mode == Mode::Check })?;
    let generations = threads::map(&protocols, &|protocol| emit_all(protocol, mode, &exports));
    let mut generations = generations.into_iter().collect::<Result<Vec<_>>>()?;
    let findings = generations.iter_mut().flat_map(|one| one.findings.drain(..)).collect();
    if report_trials(findings, if mode == Mode::Write { "nothing written" } else { "not checked" }, report) {
        return Ok(());
    }
    let (plan, coverage) = plan(&protocols, generations)?;
    let locks = plan.lock(mode == Mode::Write)?;
    if mode == Mode::Write {
        plan.remove_abandoned_stages();
    }
    let changes = plan.changes(args.source.is_none())?;
    if mode == Mode::Write && !changes.is_empty() {
        output::apply(&changes)?;
    }
    // Printing may block, and must not keep other runs waiting.
    drop(locks);

    if mode == Mode::Check {
        changes.iter().for_each(|change| report.add(change.entry()));
    }
    coverage.into_iter().for_each(|coverage| report.cover(coverage));
    let files = count(plan.file_count(), "generated file");
    match mode {
        _ if changes.is_empty() => report.conclude(format!("up to date: {files}")),
        Mode::Write => {
            let words =
                [(State::Missing, "added"), (State::Changed, "updated"), (State::LeftOver, "deleted")];
            report.conclude(format!("up to date: {files} ({})", tally(&changes, words)));
        }
        Mode::Check => {
            report.conclude(format!("out of date: {}", count(changes.len(), "file")));
            report.say(format!("to fix, run: {}", args.fixing_command(global)));
        }
    }
    Ok(())
}

fn tally(changes: &[Change<'_>], words: [(State, &str); 3]) -> String {
    let counts =
        words.map(|(state, word)| (changes.iter().filter(|change| change.state == state).count(), word));
    let parts =
        counts.iter().filter(|(number, _)| *number > 0).map(|(number, word)| format!("{number} {word}"));
    parts.collect::<Vec<_>>().join(", ")
}

impl Args {
    fn protocols(&self, global: &Global) -> Result<Vec<ProtocolConfig>> {
        let Some(source) = &self.source else {
            let mut protocols = global.config()?.protocols;
            protocols.iter_mut().for_each(|protocol| protocol.experimental |= self.flags.experimental);
            return Ok(protocols);
        };
        Ok(vec![self.flags.protocol(source)])
    }

    /// The `generate` command with these arguments, as a shell takes it.
    fn fixing_command(&self, global: &Global) -> String {
        let mut words = vec!["generate".to_owned()];
        words.extend(self.source.iter().map(|source| source.display().to_string()));
        words.extend(global.config.iter().flat_map(|path| ["--config".into(), path.display().to_string()]));
        words.extend(self.flags.words());
        command_line(&words)
    }
}

fn plan(protocols: &[ProtocolConfig], generations: Vec<Generation>) -> Result<(Plan, Vec<Coverage>)> {
    let (mut plan, mut covered) = (Plan::default(), Vec::new());
    for (protocol, Generation { coverage, emitted, .. }) in protocols.iter().zip(generations) {
        covered.push(coverage);
        if let Some(source) = protocol.source() {
            plan.protect(&read::locate(&source.path)?);
        }
        for ((Output { key, .. }, path), emitted) in protocol.outputs.iter().zip(emitted) {
            let owner = match protocol.name.as_str() {
                "" => format!("`--{key}`"),
                name => format!("the `{key}` output of `{name}`"),
            };
            match emitted.map_err(|error| error.at(&owner))? {
                Emitted::File(text) => plan.add_file(&owner, path, text)?,
                Emitted::Folder(layout, files) => plan.add_folder(&owner, path, layout, files)?,
            }
        }
    }
    Ok((plan, covered))
}

fn emit_all(protocol: &ProtocolConfig, mode: Mode, exports: &Exports<'_>) -> Result<Generation> {
    let (mut contract, trials) = exports.contract(protocol)?;
    protocol.selection.verify(&[&contract])?;
    protocol.selection.name_results(&mut contract)?;
    protocol.selection.mark_bigints(&mut contract)?;
    let (mut coverage, methods) = (Coverage::new(&protocol.name, &contract), contract.methods.len());
    protocol.selection.narrow(&mut contract);
    coverage.left_out_by_list(methods, &contract);
    if contract.name.is_empty() {
        contract.name.clone_from(&protocol.name);
    }
    let judged = (protocol.policy.experimental && !protocol.experimental).then(|| contract.clone());
    if !protocol.experimental {
        coverage.left_out_as_experimental(&contract);
        contract.drop_experimental();
    }
    coverage.whole(&contract, if mode == Mode::Write { "generated" } else { "checked" });
    let emitted = threads::map(&protocol.outputs, &|(output, path)| {
        let contract = judged.as_ref().filter(|_| **output == CONTRACT).unwrap_or(&contract);
        emit_one(output, path, contract, protocol, exports)
    });
    let mut findings = trials.entries(&protocol.name, judged.as_ref().unwrap_or(&contract), &mut coverage);
    findings.extend(untyped_results(&contract, &protocol.name, protocol.project().is_some()));
    findings.extend(unchecked_patterns(&contract, &protocol.name));
    // The process is about to end, and dropping a large contract is slow.
    std::mem::forget(contract);
    Ok(Generation { findings, coverage, emitted })
}

fn emit_one(
    output: &Output,
    path: &Path,
    contract: &Contract,
    protocol: &ProtocolConfig,
    exports: &Exports<'_>,
) -> Result<Emitted> {
    let imported = output.imports.and_then(|other| protocol.output(other));
    let imported = imported.and_then(|other| pathdiff::diff_paths(resolved(other), resolved(path)));
    let table = exports.table(protocol)?.map(|(_, table)| table);
    let input =
        Input { contract, table, imported: imported.as_deref(), import_extension: protocol.import_extension };
    let emitted = match output.emitter {
        Emitter::File(emit) => Emitted::File(emit(&input)?),
        Emitter::Folder(layout, emit) => Emitted::Folder(layout, emit(&input)?),
    };
    match &emitted {
        Emitted::File(text) if text.starts_with('{') => {
            read::check_readable([(path.to_owned(), text)], contract)?
        }
        Emitted::Folder(Layout { extension: "json", .. }, files) => {
            read::check_readable(files.iter().map(|(name, text)| (path.join(name), text)), contract)?;
        }
        _ => {}
    }
    Ok(emitted)
}

fn unchecked_patterns(contract: &Contract, protocol: &str) -> Vec<Entry> {
    let notes = contract.unchecked_patterns().into_iter().map(|(name, pattern)| {
        let message =
            format!("the pattern `{}` in `{name}` is not understood, so it is not checked", pattern.source());
        let finding = Finding {
            type_name: Some(name.to_string()),
            help: Some("write it as an ECMAScript regular expression".into()),
            ..Finding::new(Level::Note, "pattern-unchecked", message)
        };
        Entry { protocol: protocol.into(), ..finding.into() }
    });
    notes.collect()
}

fn untyped_results(contract: &Contract, protocol: &str, is_crate: bool) -> Vec<Entry> {
    let untyped =
        contract.methods.iter().filter(|method| method.channel.is_request() && method.result.is_none());
    let notes = untyped.map(|method| {
        let message =
            format!("the source does not say what `{}` returns, so its result is untyped", method.name);
        let table = format!("[protocols.{}.results]", if protocol.is_empty() { "NAME" } else { protocol });
        let key = serde_json::Value::from(method.name.as_str());
        let affected =
            Affected { method: method.name.clone(), sender: method.channel.sender(), part: Part::Result };
        let finding = Finding {
            affects: Some(vec![affected]),
            help: Some(match is_crate {
                true => format!("add `{key} -> TYPE;` under its enum in the table, or `#[wire(result = TYPE)]` to its variant"),
                false => format!("in {}, add `{key} = \"TYPE\"` under `{table}`", config::FILE_NAME),
            }),
            ..Finding::new(Level::Note, "result-untyped", message)
        };
        Entry { protocol: protocol.into(), ..finding.into() }
    });
    notes.collect()
}

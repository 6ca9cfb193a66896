//! `generate` and `check`: one path from the protocols to a list of changes, which one makes and one reports.

use std::path::{MAIN_SEPARATOR, PathBuf};

use clap::ValueHint;

use super::Global;
use super::config::{self, Output, Protocol, Selection};
use super::load::Exports;
use super::output::{self, Change, Layout, Plan, State};
use super::paths::resolved;
use super::report::{Entry, Report, count};
use crate::contract::Contract;
use crate::emit::{self, Files};
use crate::finding::{Affected, Finding, Level, Part};
use crate::threads;
use crate::{Error, Result, read};

/// The arguments of both commands.
#[derive(clap::Args)]
pub struct Args {
    /// A contract file, Codex bundle, MCP or ACP schema, OpenRPC document or JSON Schema to use, with no config
    #[arg(requires = "outputs", conflicts_with = "config", value_hint = ValueHint::AnyPath)]
    source: Option<PathBuf>,

    /// Keep experimental methods, members and variants
    #[arg(long)]
    experimental: bool,

    /// Keep only this method of SOURCE; repeat it, or end it with `*`, to keep several
    #[arg(long = "method", value_name = "NAME", requires = "source")]
    methods: Vec<String>,

    #[command(flatten)]
    places: Places,
}

#[derive(clap::Args)]
#[group(id = "outputs", requires = "source")]
#[command(next_help_heading = "Outputs of SOURCE")]
struct Places {
    /// JSON Schema, and the contract file
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    schema: Option<PathBuf>,
    /// TypeScript types, guards and a client
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    typescript: Option<PathBuf>,
    /// Rust bindings
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    rust: Option<PathBuf>,
    /// A reference by method
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    markdown: Option<PathBuf>,
    /// An OpenRPC document
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    openrpc: Option<PathBuf>,
    /// The contract file, if not in the schema folder
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    contract: Option<PathBuf>,
}

/// What becomes of the changes.
#[derive(Clone, Copy)]
pub enum Mode {
    /// They are made.
    Write,
    /// They are reported.
    Check,
}

/// One output in memory.
enum Emitted {
    File(String),
    Folder(Layout, Files),
}

/// Runs either command.
pub fn run(args: Args, mode: Mode, global: &Global, report: &mut Report) -> Result<()> {
    let protocols = args.protocols(global)?;
    let plan = plan(&protocols, report)?;
    let changes = plan.changes(args.source.is_none())?;
    let files = count(plan.file_count(), "generated file");
    match mode {
        _ if changes.is_empty() => report.say(format!("up to date: {files}")),
        Mode::Write => {
            output::apply(&changes)?;
            let words =
                [(State::Missing, "added"), (State::Changed, "updated"), (State::LeftOver, "deleted")];
            report.say(format!("up to date: {files} ({})", tally(&changes, words)));
        }
        Mode::Check => {
            changes.iter().for_each(|change| report.add(change.entry()));
            report.say(format!("out of date: {}", count(changes.len(), "file")));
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
    fn protocols(&self, global: &Global) -> Result<Vec<Protocol>> {
        let Some(source) = &self.source else {
            let mut protocols = global.config()?.protocols;
            protocols.iter_mut().for_each(|protocol| protocol.experimental |= self.experimental);
            return Ok(protocols);
        };
        let outputs = config::outputs(self.places.by_kind());
        let selection = Selection::of_flags(&self.methods);
        Ok(vec![Protocol {
            outputs,
            experimental: self.experimental,
            ..Protocol::of_source(source, selection)
        }])
    }

    /// The `generate` command with these arguments, as a shell takes it.
    fn fixing_command(&self, global: &Global) -> String {
        let mut words: Vec<String> = vec!["wiredrift".into(), "generate".into()];
        words.extend(self.source.iter().map(|source| source.display().to_string()));
        let places = self.places.by_kind().map(|(kind, path)| (kind.to_string(), path));
        for (flag, path) in places.into_iter().chain([("config".into(), global.config.clone())]) {
            words.extend(path.into_iter().flat_map(|path| [format!("--{flag}"), path.display().to_string()]));
        }
        words.extend(self.methods.iter().flat_map(|method| ["--method".into(), method.clone()]));
        words.extend(self.experimental.then(|| "--experimental".into()));
        shlex::try_join(words.iter().map(String::as_str)).expect("an argument holds no NUL")
    }
}

impl Places {
    fn by_kind(&self) -> [(Output, Option<PathBuf>); 6] {
        [
            (Output::Schema, self.schema.clone()),
            (Output::Typescript, self.typescript.clone()),
            (Output::Rust, self.rust.clone()),
            (Output::Markdown, self.markdown.clone()),
            (Output::Openrpc, self.openrpc.clone()),
            (Output::Contract, self.contract.clone()),
        ]
    }
}

fn plan(protocols: &[Protocol], report: &mut Report) -> Result<Plan> {
    let exports = Exports::of(protocols, true)?;
    let mut plan = Plan::default();
    for (protocol, emitted) in protocols.iter().zip(threads::map(protocols, &|p| emit_all(p, &exports))) {
        let (notes, emitted) = emitted?;
        notes.into_iter().for_each(|note| report.add(note));
        if let Some(source) = protocol.source() {
            plan.protect(&read::locate(source)?);
        }
        for ((kind, path), emitted) in protocol.outputs.iter().zip(emitted) {
            let owner = match protocol.name.as_str() {
                "" => format!("`--{kind}`"),
                name => format!("the `{kind}` output of `{name}`"),
            };
            match emitted.map_err(|error| error.at(&owner))? {
                Emitted::File(text) => plan.add_file(&owner, path, text)?,
                Emitted::Folder(layout, files) => plan.add_folder(&owner, path, layout, files)?,
            }
        }
    }
    Ok(plan)
}

/// The notes on a protocol, and each of its outputs in order.
fn emit_all(protocol: &Protocol, exports: &Exports<'_>) -> Result<(Vec<Entry>, Vec<Result<Emitted>>)> {
    let mut contract = exports.contract(protocol)?;
    protocol.selection.verify(&[&contract])?;
    protocol.selection.name_results(&mut contract)?;
    protocol.selection.narrow(&mut contract);
    if contract.name.is_empty() {
        contract.name.clone_from(&protocol.name);
    }
    let judged = (protocol.policy.experimental && !protocol.experimental).then(|| contract.clone());
    if !protocol.experimental {
        contract.drop_experimental();
    }
    let emitted = threads::map(&protocol.outputs, &|(kind, _)| {
        let contract = judged.as_ref().filter(|_| *kind == Output::Contract).unwrap_or(&contract);
        emit_one(*kind, contract, protocol, exports)
    });
    let notes = untyped_results(&contract, &protocol.name);
    // The process is about to end, which frees it far quicker.
    std::mem::forget(contract);
    Ok((notes, emitted))
}

fn emit_one(
    kind: Output,
    contract: &Contract,
    protocol: &Protocol,
    exports: &Exports<'_>,
) -> Result<Emitted> {
    let folder = |extension, landmark, files| Emitted::Folder(Layout { extension, landmark }, files);
    Ok(match kind {
        Output::Schema => folder("json", emit::schema::BUNDLE, emit::schema::files(contract)?),
        Output::Contract => Emitted::File(emit::schema::contract_file(contract)),
        Output::Typescript => folder("ts", "runtime/parse.ts", emit::typescript::files(contract)?),
        Output::Rust => folder("rs", "mod.rs", emit::rust::files(contract)?),
        Output::Markdown => Emitted::File(emit::markdown::file(contract)),
        Output::Openrpc => Emitted::File(emit::openrpc::file(contract)?),
        Output::TsRs => folder("ts", "agreement.ts", ts_rs(contract, protocol, exports)?),
    })
}

fn ts_rs(contract: &Contract, protocol: &Protocol, exports: &Exports<'_>) -> Result<Files> {
    let [types, own] = [Output::Typescript, Output::TsRs].map(|kind| protocol.output(kind).map(resolved));
    let way = types.zip(own).and_then(|(types, own)| pathdiff::diff_paths(types, own));
    let (Some((_, table)), Some(way)) = (exports.table(protocol)?, way) else {
        return Err(Error::new("ts-rs needs a crate, and a `typescript` folder on the same drive"));
    };
    emit::ts_rs::files(contract, &table.ts_rs()?, &way.to_string_lossy().replace(MAIN_SEPARATOR, "/"))
}

fn untyped_results(contract: &Contract, protocol: &str) -> Vec<Entry> {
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
            help: Some(format!("in {}, add `{key} = \"TYPE\"` under `{table}`", config::FILE_NAME)),
            ..Finding::new(Level::Note, "result-untyped", message)
        };
        Entry { protocol: protocol.into(), ..finding.into() }
    });
    notes.collect()
}

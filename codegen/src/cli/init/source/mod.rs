//! `init` for a schema file: the config of somebody who uses that protocol.

mod name;
mod project;

use std::path::Path;

use toml::Value;

use super::{CONFIG_HEADER, config_path, create, here, next_step, seen_from};
use crate::cli::Global;
use crate::cli::breaking::Repository;
use crate::cli::config::{Config, Consumer};
use crate::cli::flags::GenerateFlags;
use crate::cli::paths::{joined, resolved, with_slashes};
use crate::cli::report::{Report, count};
use crate::contract::{Contract, EVERY_TYPE};
use crate::emit::outputs::{CONTRACT, Output, PYTHON, RUST, SCHEMA, TYPESCRIPT};
use crate::{Result, read};

pub fn run(
    source: &Path,
    mut flags: GenerateFlags,
    consumer: Option<Consumer>,
    global: &Global,
    report: &mut Report,
) -> Result<()> {
    let mut contract = flags.reading.source(source).read()?;
    let selection = flags.protocol(source).selection;
    selection.verify(&[&contract])?;
    selection.mark_bigints(&mut contract)?;

    let config_path = config_path(global, Path::new("."));
    let root = config_path.parent().unwrap_or(&config_path);
    let name = name::of(source, &contract);
    if flags.outputs.0.is_empty() {
        flags.outputs.0 = project::outputs(root, &name);
    }
    let has = |wanted: &Output| flags.outputs.0.iter().any(|(output, _)| *output == wanted);
    if has(&TYPESCRIPT) {
        flags.import_extension = flags.import_extension.or_else(|| project::import_extension(root));
    }
    // `breaking` reads the old version from git, so a source that is never committed needs a stand-in.
    if !has(&SCHEMA) && !has(&CONTRACT) && !can_be_committed(&read::locate(source)?, &config_path) {
        flags.outputs.0.push((&CONTRACT, root.join(format!("{name}.contract.json"))));
    }

    let section = Section { name: &name, root, source, contract: &contract, flags: &flags, consumer }.text();
    let is_new = config_path.symlink_metadata().is_err();
    let methods = count(contract.methods.len(), "method");
    report.say(format!("read {} ({}): {methods}", source.display(), contract.source_kind.0));
    create(&config_path, &format!("{CONFIG_HEADER}\n{section}"), report)?;
    if is_new {
        flags.outputs.0.iter().for_each(|(output, path)| report.say(describe(output, path)));
    } else if !lists_source(&config_path, source) {
        report.say("it does not list this source, so add these lines to it:");
        section.lines().for_each(|line| report.say(format!("  {line}")));
    }
    report.say(next_step(&config_path));
    Ok(())
}

/// Before there is a repository, only the path can tell.
fn can_be_committed(source: &Path, config_path: &Path) -> bool {
    match Repository::around(config_path) {
        Ok(repository) => repository.can_track(source),
        Err(_) => resolved(source)
            .strip_prefix(config_path.parent().unwrap_or(config_path))
            .is_ok_and(|inner| !inner.starts_with("node_modules")),
    }
}

fn lists_source(config_path: &Path, source: &Path) -> bool {
    let protocols = Config::read(config_path).map(|config| config.protocols).unwrap_or_default();
    protocols
        .iter()
        .filter_map(|protocol| protocol.source())
        .any(|own| resolved(&own.path) == resolved(source))
}

/// Where an output will go, and what the project needs in order to use it.
fn describe(output: &Output, path: &Path) -> String {
    let needs = if *output == PYTHON {
        "; it needs the package msgspec".into()
    } else if *output == RUST {
        let module = path.file_name().unwrap_or_default().display();
        format!("; it needs `mod {module};` and the crates serde_json and wiredrift-rpc")
    } else {
        String::new()
    };
    format!("  the `{}` output goes to {}{needs}", output.key, seen_from(&here(), path))
}

/// One `[protocols.NAME]` table of the config.
struct Section<'a> {
    name: &'a str,
    /// The folder of the config.
    root: &'a Path,
    source: &'a Path,
    contract: &'a Contract,
    flags: &'a GenerateFlags,
    consumer: Option<Consumer>,
}

impl Section<'_> {
    fn text(&self) -> String {
        let Self { flags, contract, .. } = self;
        let mut keys = vec![("source", self.path(self.source))];
        keys.extend(flags.reading.kind.map(|reader| ("kind", reader.kind.into())));
        keys.extend(flags.reading.ref_base.iter().map(|folder| ("ref-base", self.path(folder))));
        keys.extend(flags.outputs.0.iter().map(|(output, path)| (output.key, self.path(path))));
        keys.extend(flags.import_extension.map(|own| ("import-extension", own.to_string().into())));
        match flags.bigints.as_slice() {
            [] => {}
            names if names.iter().any(|name| name == EVERY_TYPE) => keys.push(("bigint", true.into())),
            names => keys.push(("bigint", names.to_vec().into())),
        }
        keys.extend(flags.experimental.then(|| ("experimental", true.into())));
        // A schema without methods describes stored data, which has no sides.
        let consumer = self.consumer.or((!contract.methods.is_empty()).then_some(Consumer::Client));
        keys.extend(consumer.map(|side| ("breaking.consumer", side.to_string().into())));
        keys.extend((!flags.methods.is_empty()).then(|| ("methods", flags.methods.clone().into())));

        let lines: String = keys.iter().map(|(key, value)| format!("{key} = {value}\n")).collect();
        format!("[protocols.{}]\n{lines}{}", self.name, self.methods_hint())
    }

    fn methods_hint(&self) -> String {
        match self.contract.methods.as_slice() {
            [first, _, ..] if self.flags.methods.is_empty() => format!(
                "# To generate and compare only the methods that you use, list them:\n# methods = [{}]\n",
                serde_json::Value::from(first.name.as_str())
            ),
            _ => String::new(),
        }
    }

    /// A symbolic link inside the project is kept: under pnpm, its target changes with every release.
    fn path(&self, path: &Path) -> Value {
        let written = joined(here(), path);
        match written.strip_prefix(self.root) {
            Ok(inner) if inner != Path::new("") && resolved(&written) == resolved(path) => {
                with_slashes(inner).into()
            }
            _ => seen_from(self.root, path).into(),
        }
    }
}

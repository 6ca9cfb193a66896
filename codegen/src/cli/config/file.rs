//! The keys of `wiredrift.toml`, and the checks that go beyond their types.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::Spanned;

use super::{Config, Named, Origin, Output, Policy, Protocol, Selection};
use crate::cli::text_file::TextFile;
use crate::project::{self, Crate, Examples};
use crate::{Error, Result};

const DEFAULT_ACCEPTED_BREAKS: &str = "wiredrift-accepted.toml";

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct ProjectKeys {
    main_branch: Option<String>,
    accepted_breaks: Option<PathBuf>,
    #[serde(default)]
    protocols: BTreeMap<Spanned<String>, ProtocolKeys>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default, rename_all = "kebab-case", expecting = "a table `[protocols.NAME]`")]
struct ProtocolKeys {
    #[serde(rename = "crate")]
    crate_folder: Option<PathBuf>,
    example: Option<String>,
    table: Option<String>,
    features: Option<Vec<String>>,
    source: Option<PathBuf>,

    schema: Option<PathBuf>,
    contract: Option<PathBuf>,
    typescript: Option<PathBuf>,
    ts_rs: Option<PathBuf>,
    rust: Option<PathBuf>,
    markdown: Option<PathBuf>,
    openrpc: Option<PathBuf>,
    experimental: bool,

    methods: Option<Vec<Spanned<String>>>,
    experimental_methods: Vec<Spanned<String>>,
    results: BTreeMap<Spanned<String>, String>,
    breaking: Policy,
    examples: Examples,
}

impl Config {
    /// Decodes `file` as the config at `path`.
    pub fn parse(path: &Path, file: &TextFile) -> Result<Self> {
        let keys: ProjectKeys = file.parse()?;
        if keys.protocols.is_empty() {
            return Err(Error::new("the config names no protocol")
                .at(path.display())
                .help("add a table `[protocols.NAME]` with `crate = \".\"` or `source = \"FILE\"`"));
        }
        let root = path.parent().unwrap_or(Path::new(""));
        let protocols = keys.protocols.into_iter().map(|(name, keys)| {
            let span = name.span();
            keys.protocol(name.into_inner(), root, file).map_err(|error| error.at(file.place(span)))
        });
        Ok(Self {
            path: path.to_owned(),
            main_branch: keys.main_branch,
            accepted_breaks: root.join(keys.accepted_breaks.unwrap_or(DEFAULT_ACCEPTED_BREAKS.into())),
            protocols: protocols.collect::<Result<_>>()?,
        })
    }
}

impl ProtocolKeys {
    fn protocol(mut self, name: String, root: &Path, file: &TextFile) -> Result<Protocol> {
        if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c)) {
            return Err(Error::new(format!("`{name}` cannot name a protocol"))
                .help("use letters, digits, `-`, `_` and `.`"));
        }
        if self.methods.as_ref().is_some_and(Vec::is_empty) {
            return Err(Error::new(format!("`methods` of the protocol `{name}` is empty"))
                .help("list the methods that you use, or remove the key to use them all"));
        }
        let origin = self.origin(&name, root)?;

        // `breaking` has no other way to the past of a crate.
        if matches!(origin, Origin::Crate(..)) && self.schema.is_none() {
            self.contract.get_or_insert_with(|| format!("{name}.{}", super::CONTRACT_FILE_NAME).into());
        }
        let places = [
            (Output::Schema, self.schema),
            (Output::Contract, self.contract),
            (Output::Typescript, self.typescript),
            (Output::TsRs, self.ts_rs),
            (Output::Rust, self.rust),
            (Output::Markdown, self.markdown),
            (Output::Openrpc, self.openrpc),
        ];
        let outputs = super::outputs(places.map(|(kind, path)| (kind, path.map(|path| root.join(path)))));

        let named = |name: Spanned<String>| Named { place: file.place(name.span()), name: name.into_inner() };
        let selection = Selection {
            methods: self.methods.into_iter().flatten().map(named).collect(),
            experimental: self.experimental_methods.into_iter().map(named).collect(),
            results: self.results.into_iter().map(|(method, result)| (named(method), result)).collect(),
        };
        Ok(Protocol {
            name,
            origin,
            outputs,
            experimental: self.experimental,
            selection,
            policy: self.breaking,
            examples: self.examples,
        })
    }

    fn origin(&mut self, name: &str, root: &Path) -> Result<Origin> {
        match (self.crate_folder.take(), self.source.take()) {
            (Some(_), None) if self.ts_rs.is_some() && self.typescript.is_none() => {
                Err(Error::new(format!("the protocol `{name}` has `ts-rs` but no `typescript`"))
                    .help("add `typescript = \"DIR\"`: ts-rs's declarations are held against those types"))
            }
            (Some(folder), None) => {
                let example = self.example.take().unwrap_or(project::DEFAULT_EXAMPLE.into());
                let features = self.features.take().unwrap_or_default();
                Ok(Origin::Crate(Crate { folder: root.join(folder), example, features }, self.table.take()))
            }
            (None, Some(source)) => {
                let crate_keys = [
                    ("example", self.example.is_some()),
                    ("table", self.table.is_some()),
                    ("features", self.features.is_some()),
                    ("ts-rs", self.ts_rs.is_some()),
                    ("examples", !self.examples.is_empty()),
                ];
                match crate_keys.into_iter().find(|(_, is_set)| *is_set) {
                    Some((key, _)) => {
                        Err(Error::new(format!("`{key}` needs a `crate`, but `{name}` has a `source`"))
                            .help(format!("remove `{key}`")))
                    }
                    None => Ok(Origin::Source(root.join(source))),
                }
            }
            _ => Err(Error::new(format!("the protocol `{name}` needs either `crate` or `source`"))
                .help("`crate = \"DIR\"` names a Rust crate, and `source = \"FILE\"` a schema")),
        }
    }
}

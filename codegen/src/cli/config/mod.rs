//! `wiredrift.toml`: the protocols of a project, and what to make of each.

mod file;
mod selection;

use std::path::{Path, PathBuf};

use serde::Deserialize;

pub use self::selection::{Named, Selection};
use super::text_file::TextFile;
use crate::contract::Side;
use crate::emit::outputs::{CONTRACT, Output, PYTHON, SCHEMA, TYPESCRIPT};
use crate::emit::typescript::ImportExtension;
use crate::judge::breaking;
use crate::read::Source;
use crate::read::rust::{Crate, Examples};
use crate::{Error, Result};

pub const FILE_NAME: &str = "wiredrift.toml";

/// The name of the contract file in a schema folder.
pub const CONTRACT_FILE_NAME: &str = "contract.json";

/// A project. Its paths are relative to the working directory.
pub struct Config {
    /// The file that it was read from.
    pub path: PathBuf,
    /// The branch that changes are merged into, if it is not found by its name.
    pub main_branch: Option<String>,
    pub accepted_breaks: PathBuf,
    /// Its protocols, by name.
    pub protocols: Vec<ProtocolConfig>,
}

/// One protocol, from the config or from the command line.
pub struct ProtocolConfig {
    /// Its name in the config; empty for a source on the command line.
    pub name: String,
    pub origin: Origin,
    /// What is written, and where.
    pub outputs: Vec<(&'static Output, PathBuf)>,
    pub experimental: bool,
    pub import_extension: ImportExtension,
    /// The methods, results and bigints that the config names.
    pub selection: Selection,
    pub policy: Policy,
    /// Values that `roundtrip` uses for types that check their own content.
    pub examples: Examples,
}

pub enum Origin {
    /// A crate, and the name of its table where that is not the protocol's.
    Crate(Crate, Option<String>),
    /// A contract file or somebody else's schema.
    Source(Source),
}

/// The settings for `breaking`, for one protocol.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default, rename_all = "kebab-case")]
pub struct Policy {
    /// Whose old releases must keep working.
    pub protect: Option<Sides>,
    /// Who uses generated code, which tolerates unknown values.
    pub lenient: Option<Sides>,
    /// The side that the user writes, if the protocol is somebody else's.
    pub consumer: Option<Consumer>,
    /// Whether what is experimental is judged too.
    pub experimental: bool,
    /// Whether a finding of level `source` fails.
    pub fail_on_source: bool,
}

/// One side of a protocol, or both.
#[derive(Clone, Copy, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Sides {
    Both,
    Clients,
    Servers,
}

/// The side that a user of somebody else's protocol writes.
#[derive(Clone, Copy, Deserialize, clap::ValueEnum, strum_macros::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Consumer {
    Client,
    Server,
}

impl Config {
    /// Reads the nearest config in or above the working directory.
    pub fn find() -> Result<Self> {
        let here = std::env::current_dir()
            .map_err(|error| Error::new(format!("cannot read the working directory: {error}")))?;
        let Some(levels) = here.ancestors().position(|folder| folder.join(FILE_NAME).exists()) else {
            return Err(Error::new(format!("there is no {FILE_NAME} in this folder or above it"))
                .at(here.display())
                .help("run `wiredrift init SCHEMA-FILE`, or `wiredrift init` in a Rust crate; or name a SOURCE (see `--help`)"));
        };
        Self::read(&std::iter::repeat_n("..", levels).chain([FILE_NAME]).collect::<PathBuf>())
    }

    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(path, &TextFile::read(path)?)
    }
}

impl ProtocolConfig {
    /// A source that the command line names, with no outputs yet.
    pub fn of_source(source: Source, selection: Selection) -> Self {
        Self {
            name: String::new(),
            origin: Origin::Source(source),
            outputs: Vec::new(),
            experimental: false,
            import_extension: ImportExtension::default(),
            selection,
            policy: Policy::default(),
            examples: Examples::new(),
        }
    }

    /// The options of `breaking` that follow from its policy and outputs.
    pub fn breaking_options(&self) -> breaking::Options {
        let listed = |sides| match sides {
            Sides::Both => vec![Side::Client, Side::Server],
            Sides::Clients => vec![Side::Client],
            Sides::Servers => vec![Side::Server],
        };
        let consumer = self.policy.consumer.map(|consumer| match consumer {
            Consumer::Client => Side::Client,
            Consumer::Server => Side::Server,
        });
        let or_own = |sides: Option<Sides>| sides.map(listed).or(consumer.map(|side| vec![side]));
        let clients = [(&TYPESCRIPT, "TypeScript"), (&PYTHON, "Python")].into_iter();
        breaking::Options {
            protect: or_own(self.policy.protect).unwrap_or(listed(Sides::Both)),
            lenient: or_own(self.policy.lenient).unwrap_or_default(),
            generated_clients: clients.filter_map(|(kind, name)| self.output(kind).map(|_| name)).collect(),
            consumer,
        }
    }

    /// Where one kind of output goes, if it is wanted.
    pub fn output(&self, kind: &Output) -> Option<&Path> {
        self.outputs.iter().find(|(output, _)| *output == kind).map(|(_, path)| path.as_path())
    }

    /// The crate that exports it, if one does.
    pub fn project(&self) -> Option<&Crate> {
        match &self.origin {
            Origin::Crate(project, _) => Some(project),
            Origin::Source(_) => None,
        }
    }

    /// The file or folder that it is read from, unless that is a crate.
    pub fn source(&self) -> Option<&Source> {
        match &self.origin {
            Origin::Source(source) => Some(source),
            Origin::Crate(..) => None,
        }
    }
}

/// Adds the contract file to the schema folder, unless it has a path of its own.
pub fn with_contract_file(mut outputs: Vec<(&'static Output, PathBuf)>) -> Vec<(&'static Output, PathBuf)> {
    let path_of = |wanted| outputs.iter().find(|(kind, _)| *kind == wanted).map(|(_, path)| path);
    if let (Some(folder), None) = (path_of(&SCHEMA), path_of(&CONTRACT)) {
        outputs.push((&CONTRACT, folder.join(CONTRACT_FILE_NAME)));
    }
    outputs
}

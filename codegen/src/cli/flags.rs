//! The flags that several commands share. Most come from the tables of readers and outputs.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgGroup, ArgMatches, Command, ValueHint};

use super::config::{self, Named, ProtocolConfig, Selection};
use crate::contract::EVERY_TYPE;
use crate::emit::outputs::{Emitter, OUTPUTS, Output};
use crate::emit::typescript::ImportExtension;
use crate::read::{READERS, Reader, Source};

/// What to generate from the argument `source`. `init` writes the same settings to the config.
#[derive(clap::Args)]
pub struct GenerateFlags {
    /// Keep experimental methods, members and variants
    #[arg(long)]
    pub experimental: bool,

    /// Keep only this method of SOURCE; repeat it, or end it with `*`, to keep several
    #[arg(long = "method", value_name = "NAME", requires = "source")]
    pub methods: Vec<String>,

    /// Make the 64-bit integers of SOURCE `bigint` in TypeScript: all, or those of one `Type` or `Type.member`
    #[arg(long = "bigint", value_name = "NAME", requires = "source")]
    #[arg(num_args = 0..=1, default_missing_value = EVERY_TYPE)]
    pub bigints: Vec<String>,

    /// The extension with which TypeScript files import each other [default: js]
    #[arg(long, value_name = "EXTENSION", requires = "source")]
    pub import_extension: Option<ImportExtension>,

    #[command(flatten)]
    pub reading: SourceFlags,

    #[command(flatten)]
    pub outputs: OutputFlags,
}

impl GenerateFlags {
    pub fn protocol(&self, source: &Path) -> ProtocolConfig {
        let selection = Selection {
            bigints: Named::all_at("--bigint", &self.bigints),
            ..Selection::of_flags(&self.methods)
        };
        ProtocolConfig {
            outputs: config::with_contract_file(self.outputs.0.clone()),
            experimental: self.experimental,
            import_extension: self.import_extension.unwrap_or_default(),
            ..ProtocolConfig::of_source(self.reading.source(source), selection)
        }
    }

    /// The flags that were given, as command-line arguments.
    pub fn words(&self) -> Vec<String> {
        let outputs = self.outputs.0.iter().map(|(output, path)| (output.key, path));
        let paths = outputs.chain(self.reading.ref_base.iter().map(|folder| ("ref-base", folder)));
        let values = paths
            .map(|(flag, path)| (flag, path.display().to_string()))
            .chain(self.reading.kind.map(|reader| ("kind", reader.kind.into())))
            .chain(self.methods.iter().map(|method| ("method", method.clone())))
            .chain(self.bigints.iter().map(|name| ("bigint", name.clone())))
            .chain(self.import_extension.map(|extension| ("import-extension", extension.to_string())));
        let words = values.flat_map(|(flag, value)| [format!("--{flag}"), value]);
        words.chain(self.experimental.then(|| "--experimental".into())).collect()
    }
}

/// How to read the argument `source`.
#[derive(clap::Args)]
pub struct SourceFlags {
    /// Read the source as this kind, whatever its content suggests
    #[arg(long, requires = "source", value_parser = kinds())]
    pub kind: Option<&'static Reader>,

    /// The folder that relative `$ref`s lead from, if not from their own file
    #[arg(long, requires = "source", value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub ref_base: Option<PathBuf>,
}

impl SourceFlags {
    pub fn source(&self, path: &Path) -> Source {
        Source { path: path.to_owned(), kind: self.kind, ref_base: self.ref_base.clone() }
    }
}

fn kinds() -> impl TypedValueParser<Value = &'static Reader> {
    let kinds = READERS.iter().map(|reader| PossibleValue::new(reader.kind));
    PossibleValuesParser::new(kinds).try_map(|kind| Reader::of_kind(&kind))
}

/// The help for an argument that is a source.
pub fn source_help(purpose: &str) -> String {
    format!("{purpose}: {}", Reader::all_names())
}

/// Where each output of the argument `source` goes.
pub struct OutputFlags(pub Vec<(&'static Output, PathBuf)>);

fn with_flags() -> impl Iterator<Item = &'static Output> {
    OUTPUTS.iter().filter(|output| !output.needs_crate)
}

impl clap::Args for OutputFlags {
    fn augment_args(command: Command) -> Command {
        let flag = |output: &Output| {
            let (name, hint) = match output.emitter {
                Emitter::File(_) => ("FILE", ValueHint::FilePath),
                Emitter::Folder(..) => ("DIR", ValueHint::DirPath),
            };
            let flag =
                Arg::new(output.key).long(output.key).value_name(name).value_hint(hint).help(output.about);
            flag.value_parser(clap::value_parser!(PathBuf)).group("outputs").help_heading("Outputs of SOURCE")
        };
        command.group(ArgGroup::new("outputs").multiple(true).requires("source")).args(with_flags().map(flag))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for OutputFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        Ok(Self(
            with_flags().filter_map(|output| Some((output, matches.get_one(output.key).cloned()?))).collect(),
        ))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}

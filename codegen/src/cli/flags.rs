//! The flags that come from the tables of readers and outputs.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgGroup, ArgMatches, Command, ValueHint};

use crate::emit::outputs::{Emitter, OUTPUTS, Output};
use crate::read::{READERS, Reader, Source};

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

//! `init`: sets up a project, for a schema file (`source/`) or a Rust crate (`rust/`). It overwrites nothing.

mod rust;
mod source;

use std::path::{Path, PathBuf};

use super::config::{self, Consumer};
use super::flags::{GenerateFlags, source_help};
use super::paths::{resolved, with_slashes};
use super::report::Report;
use super::{Global, command_line, output};
use crate::{Error, Result};

const CONFIG_HEADER: &str =
    "# `wiredrift generate` writes these outputs, and `wiredrift check` fails if they are stale.\n";

/// The arguments of the command.
#[derive(clap::Args)]
pub struct Args {
    #[arg(id = "source", value_name = "SOURCE|CRATE", value_hint = clap::ValueHint::AnyPath)]
    #[arg(help = source_help("The folder of a crate (by default the nearest), or a source"))]
    path: Option<PathBuf>,

    /// Features of CRATE that the export needs, besides the default ones and the one for schemars
    #[arg(long, value_delimiter = ',', value_name = "FEATURES")]
    features: Vec<String>,

    /// The side of SOURCE's protocol that you write [default: client]
    #[arg(long, value_enum, value_name = "SIDE", requires = "source")]
    consumer: Option<Consumer>,

    #[command(flatten)]
    flags: GenerateFlags,
}

pub fn run(args: Args, global: &Global, report: &mut Report) -> Result<()> {
    let path = args.path.map_or_else(nearest_crate, Ok)?;
    let misplaced = |flag: &str, needs: &str, found: &str| {
        Error::new(format!("`{flag}` needs {needs}, but this is {found}"))
            .at(path.display())
            .help(format!("remove `{flag}`; the other settings go in {}", config::FILE_NAME))
    };
    if is_crate(&path) {
        match args.flags.words().into_iter().chain(args.consumer.map(|_| "--consumer".into())).next() {
            Some(flag) => Err(misplaced(&flag, "a schema file", "a crate")),
            None => rust::run(&path, args.features, global, report),
        }
    } else if args.features.is_empty() {
        source::run(&path, args.flags, args.consumer, global, report)
    } else {
        Err(misplaced("--features", "a crate", "not a folder with a Cargo.toml"))
    }
}

fn is_crate(folder: &Path) -> bool {
    folder.join("Cargo.toml").is_file()
}

fn nearest_crate() -> Result<PathBuf> {
    here().ancestors().find(|folder| is_crate(folder)).map(Path::to_owned).ok_or_else(|| {
        Error::new("there is no crate here, and no schema file was named").at(here().display()).help(
            "run `wiredrift init SCHEMA-FILE`, or name the folder that contains your crate's Cargo.toml",
        )
    })
}

fn here() -> PathBuf {
    resolved(Path::new("."))
}

/// The relative path from `folder` to `path`, with `/` as its separator.
fn seen_from(folder: &Path, path: &Path) -> String {
    let relative = pathdiff::diff_paths(resolved(path), folder).unwrap_or_else(|| path.to_owned());
    let relative = with_slashes(&relative);
    if relative.is_empty() { ".".into() } else { relative }
}

/// The absolute path of the new config: the one that `--config` names, or else one in `folder`.
fn config_path(global: &Global, folder: &Path) -> PathBuf {
    resolved(&global.config.clone().unwrap_or_else(|| folder.join(config::FILE_NAME)))
}

/// Writes a file unless it exists.
fn create(path: &Path, text: &str, report: &mut Report) -> Result<()> {
    let shown = seen_from(&here(), path);
    if path.symlink_metadata().is_ok() {
        report.say(format!("kept {shown}"));
    } else {
        output::replace(Path::new(&shown), text)?;
        report.say(format!("wrote {shown}"));
    }
    Ok(())
}

fn next_step(config_path: &Path) -> String {
    let is_found_from_here = config_path.ends_with(config::FILE_NAME)
        && config_path.parent().is_some_and(|folder| here().starts_with(folder));
    let command = match is_found_from_here {
        true => command_line(&["generate"]),
        false => command_line(&["generate", "--config", &seen_from(&here(), config_path)]),
    };
    format!("next, run: {command}")
}

//! `init`: the config, the export example and the dependencies that a crate lacks. It overwrites nothing.

mod modules;
mod survey;
mod templates;

use std::path::{Path, PathBuf};

use heck::ToKebabCase;

use self::survey::Survey;
use self::templates::NewProtocol;
use super::paths::resolved;
use super::report::{Report, count};
use super::{Global, config, output};
use crate::emit::names::Scope;
use crate::read::rust::{DEFAULT_EXAMPLE, Package};
use crate::{Error, Result};

const RPC: &str = "wiredrift-rpc";

/// The arguments of the command.
#[derive(clap::Args)]
pub struct Args {
    /// The folder of the crate, instead of the nearest in or above this one
    #[arg(value_hint = clap::ValueHint::DirPath)]
    folder: Option<PathBuf>,
}

pub fn run(args: Args, global: &Global, report: &mut Report) -> Result<()> {
    let package = Package::at(&args.folder.unwrap_or_else(nearest_crate))?;
    let library = package.library().ok_or_else(|| {
        Error::new(format!("`{}` has no library, so an example cannot see its types", package.name))
            .help("move the protocol's types to src/lib.rs")
    })?;
    let survey = Survey::of(&library.name, &library.src_path)?;
    let protocols = protocols(&package, &survey)?;
    add_dependencies(&package, report)?;

    let example = example_name(&package);
    let example_path = package.folder().join(format!("examples/{example}.rs"));
    if package.has_example(&example) {
        report.say(format!("kept the example `{example}`"));
    } else if survey.tables.is_empty() {
        create(&example_path, &templates::example_with_table(&protocols, &survey.types), report)?;
        report.say(format!(
            "  its table lists {} with Serialize, Deserialize and JsonSchema; add your methods there",
            count(survey.types.len(), "public type")
        ));
    } else {
        create(&example_path, &templates::example(&protocols), report)?;
    }

    let config_path =
        resolved(&global.config.clone().unwrap_or_else(|| package.folder().join(config::FILE_NAME)));
    let folder = seen_from(config_path.parent().unwrap_or(&config_path), package.folder());
    create(&config_path, &templates::config(&protocols, &folder, &example), report)?;

    if !Package::at(package.folder())?.has_example(&example) {
        report.say(format!("cargo does not look for examples here: add `[[example]]` with `name = \"{example}\"` to Cargo.toml"));
    }
    let is_found_from_here = config_path.ends_with(config::FILE_NAME)
        && config_path.parent().is_some_and(|folder| here().starts_with(folder));
    let flag = (!is_found_from_here).then(|| ["--config".to_owned(), seen_from(&here(), &config_path)]);
    let words = ["wiredrift", "generate"].into_iter().chain(flag.iter().flatten().map(String::as_str));
    report.say(format!("next, run: {}", shlex::try_join(words).unwrap_or_default()));
    Ok(())
}

/// Cargo builds all examples of a workspace into one folder, so two members cannot share a name.
fn example_name(package: &Package) -> String {
    let is_taken = package.other_members.iter().any(|other| other.has_example(DEFAULT_EXAMPLE));
    if is_taken && !package.has_example(DEFAULT_EXAMPLE) {
        format!("{DEFAULT_EXAMPLE}-{}", package.name)
    } else {
        DEFAULT_EXAMPLE.into()
    }
}

fn here() -> PathBuf {
    resolved(Path::new("."))
}

fn nearest_crate() -> PathBuf {
    here().ancestors().find(|folder| folder.join("Cargo.toml").is_file()).map_or(".".into(), Path::to_owned)
}

/// `path` from `folder`, with `/` between its parts.
fn seen_from(folder: &Path, path: &Path) -> String {
    let relative = pathdiff::diff_paths(resolved(path), folder).unwrap_or_else(|| path.to_owned());
    let relative = relative.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    if relative.is_empty() { ".".into() } else { relative }
}

/// One protocol for each exported table. Several are named after their modules, and a single one after the crate.
fn protocols(package: &Package, survey: &Survey) -> Result<Vec<NewProtocol>> {
    let exported: Vec<_> = survey.tables.iter().filter(|table| table.is_exported).collect();
    if exported.is_empty() {
        return match survey.tables.first() {
            None => Ok(vec![NewProtocol { name: package.name.clone(), export: "export".into() }]),
            Some(table) => Err(Error::new("no `protocol!` table of this crate is exported")
                .at(seen_from(&here(), &table.file))
                .help("add `export;` as the table's first line")),
        };
    }
    let mut names = Scope::default();
    let protocol = |table: &&survey::FoundTable| {
        let module = table.module.as_ref().ok_or_else(|| {
            Error::new("an example cannot reach this `protocol!` table")
                .at(seen_from(&here(), &table.file))
                .help("make its module `pub`")
        })?;
        let name = match module.rsplit_once("::") {
            Some((_, last)) if exported.len() > 1 => last.trim_start_matches("r#").to_kebab_case(),
            _ => package.name.clone(),
        };
        Ok(NewProtocol { name: names.claim(&name), export: format!("{module}::export") })
    };
    exported.iter().map(protocol).collect()
}

fn add_dependencies(package: &Package, report: &mut Report) -> Result<()> {
    // Only the user knows which source the dependency should come from.
    let rpc = package.dependency(RPC).ok_or_else(|| {
        Error::new(format!("`{}` does not depend on {RPC}", package.name)).help(format!(
            "run `cargo add {RPC} --git URL`, or `--path DIR`, with the location of wiredrift's source"
        ))
    })?;
    let schemars = package.dependency("schemars");
    if schemars.is_some_and(|entry| entry.versions.trim_start_matches(['^', '=', '~']).starts_with("0.")) {
        return Err(Error::new("wiredrift needs schemars 1, and this crate has an earlier one")
            .help("run `cargo add schemars@1`"));
    }
    let mut export = vec![RPC, "--features", "export"];
    export.extend(rpc.kind.is_some().then_some("--dev"));
    let additions = [
        (!rpc.features.iter().any(|feature| feature == "export" || feature == "ts-rs"), &export[..]),
        (package.dependency("serde").is_none(), &["serde@1", "--features", "derive"]),
        (schemars.is_none(), &["schemars@1"]),
    ];
    for (_, arguments) in additions.into_iter().filter(|(is_needed, _)| *is_needed) {
        package.add(arguments)?;
        report.say(format!("ran cargo add {}", arguments.join(" ")));
    }
    Ok(())
}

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

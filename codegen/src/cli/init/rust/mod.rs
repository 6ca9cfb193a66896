//! `init` for a crate: the config, the export example and the dependencies that the crate lacks.

mod conditions;
mod manifest;
mod modules;
mod paths;
mod plan;
mod schemars_features;
mod survey;
mod templates;

use std::collections::BTreeSet;
use std::path::Path;

use self::conditions::Conditions;
use self::plan::Plan;
use self::schemars_features::depends_on;
use self::survey::{Found, Kind, survey};
use super::{config_path, create, next_step, seen_from};
use crate::cli::Global;
use crate::cli::report::Report;
use crate::contract::words::did_you_mean;
use crate::read::rust::{DEFAULT_EXAMPLE, Package, host_conditions};
use crate::{Error, Result};

const RPC: &str = "wiredrift-rpc";

pub fn run(folder: &Path, asked_features: Vec<String>, global: &Global, report: &mut Report) -> Result<()> {
    let package = Package::at(folder)?;
    let (features, enabled) = features(&package, asked_features)?;
    let found = contents(&package, &enabled)?;
    let Plan { protocols, notes } = Plan::of(&package.name, &found)?;
    add_dependencies(&package, report)?;
    let has_trait = found.iter().any(|found| matches!(found.kind, Kind::Trait { .. }));
    if has_trait && package.dependencies("schemars").next().is_none() {
        report.say("  derive `schemars::JsonSchema` on every type that your traits use");
    }

    let example = example_name(&package);
    if package.has_example(&example) {
        report.say(format!("kept the example `{example}`"));
    } else {
        create(
            &package.folder().join(format!("examples/{example}.rs")),
            &templates::example(&protocols),
            report,
        )?;
        notes.iter().flat_map(|note| note.lines()).for_each(|note| report.say(format!("  {note}")));
        if !features.is_empty() {
            manifest::add_example(&package.manifest_path, &example, &features)?;
            report.say(format!(
                "added the example to Cargo.toml, with the features that it needs: {}",
                features.join(", ")
            ));
        }
    }

    let config_path = config_path(global, package.folder());
    let folder = seen_from(config_path.parent().unwrap_or(&config_path), package.folder());
    create(&config_path, &templates::config(&protocols, &folder, &example, &features), report)?;

    if !Package::at(package.folder())?.has_example(&example) {
        report.say(format!("cargo does not look for examples here: add `[[example]]` with `name = \"{example}\"` to Cargo.toml"));
    }
    report.say(next_step(&config_path));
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

/// The features to ask cargo for, and all that are then on.
fn features(package: &Package, mut asked: Vec<String>) -> Result<(Vec<String>, BTreeSet<String>)> {
    if let Some(unknown) =
        asked.iter().find(|name| !name.contains('/') && !package.features.contains_key(*name))
    {
        return Err(Error::new(format!("`{}` has no feature `{unknown}`", package.name)).help(
            did_you_mean(unknown, package.features.keys().map(String::as_str))
                .unwrap_or("check Cargo.toml".into()),
        ));
    }
    let enabled = |asked: &[String]| package.with_implied(asked.iter().cloned().chain(["default".into()]));
    for dependency in ["schemars", "serde", RPC].into_iter().flat_map(|name| package.dependencies(name)) {
        asked.extend(package.feature_for(dependency, &enabled(&asked)).cloned());
    }
    let enabled = enabled(&asked);
    Ok((asked, enabled))
}

/// What the crate's library has. A crate with no library may still export the types of its dependencies.
fn contents(package: &Package, features: &BTreeSet<String>) -> Result<Vec<Found>> {
    let features = features.iter().map(|feature| format!("feature={feature:?}"));
    let conditions = Conditions(host_conditions(package.folder())?.into_iter().chain(features).collect());
    let Some(target) = package.library().or(package.unlinkable()) else { return Ok(Vec::new()) };
    let found = survey(&target.name, &target.src_path, &conditions)?;
    if package.library().is_some() || found.is_empty() {
        return Ok(found);
    }
    let help = match target.kind == ["bin"] {
        true => "move the protocol's types to src/lib.rs",
        false => "add \"rlib\" to its `crate-type` in Cargo.toml",
    };
    Err(Error::new(format!("`{}` has no Rust library, so an example cannot see its types", package.name))
        .help(help))
}

fn add_dependencies(package: &Package, report: &mut Report) -> Result<()> {
    let lacks = |name: &str| package.dependencies(name).next().is_none();
    // Only the user knows which source the dependency should come from.
    if lacks(RPC) {
        return Err(Error::new(format!("`{}` does not depend on {RPC}", package.name)).help(format!(
            "run `cargo add {RPC} --dev --git URL`, or `--path DIR`, with the location of wiredrift's source; \
             leave out `--dev` to use its macros in the library"
        )));
    }
    let has_08 = depends_on(package, "schemars", "0.8");
    if !has_08 && depends_on(package, "schemars", "0") && !depends_on(package, "schemars", "1") {
        return Err(Error::new("wiredrift needs schemars 1 or 0.8, and this crate has another")
            .help("run `cargo add schemars@1`"));
    }
    let is_on = |name: &str| package.dependencies(RPC).flat_map(|entry| &entry.features).any(|on| on == name);
    let needed = [("export", !is_on("ts-rs")), ("schemars08", has_08)];
    for (feature, _) in needed.into_iter().filter(|(feature, is_needed)| *is_needed && !is_on(feature)) {
        manifest::add_dev_feature(&package.manifest_path, RPC, feature)?;
        report.say(format!("turned on the feature `{feature}` of {RPC} under [dev-dependencies]"));
    }
    let additions = [("serde", vec!["derive"]), ("schemars", schemars_features::for_dependencies(package))];
    for (name, features) in additions.into_iter().filter(|(name, _)| lacks(name)) {
        let (release, features) = (format!("{name}@1"), features.join(","));
        let arguments: &[&str] = if features.is_empty() {
            &[release.as_str()]
        } else {
            &[release.as_str(), "--features", features.as_str()]
        };
        package.add(arguments)?;
        report.say(format!("ran cargo add {}", arguments.join(" ")));
    }
    Ok(())
}

//! What cargo says of the package in a folder.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::cargo::cargo;
use crate::{Error, Result};

#[derive(Debug, Deserialize)]
pub struct Package {
    pub name: String,
    pub manifest_path: PathBuf,
    dependencies: Vec<Dependency>,
    targets: Vec<Target>,
    /// What each feature turns on.
    pub features: BTreeMap<String, Vec<String>>,
    /// The other members of its workspace.
    #[serde(skip)]
    pub other_members: Vec<Package>,
}

#[derive(Debug, Deserialize)]
pub struct Dependency {
    name: String,
    /// The versions that it takes, such as `^1.2`.
    #[serde(rename = "req")]
    pub versions: String,
    /// `dev` or `build`, if it is not an ordinary one.
    kind: Option<String>,
    pub features: Vec<String>,
    rename: Option<String>,
}

/// A library, program or example.
#[derive(Debug, Deserialize)]
pub struct Target {
    /// For a library, what code calls it.
    pub name: String,
    pub kind: Vec<String>,
    pub src_path: PathBuf,
}

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
    workspace_root: PathBuf,
}

impl Metadata {
    fn of(folder: &Path) -> Result<Self> {
        let arguments = ["metadata", "--no-deps", "--format-version=1"];
        let output = cargo(folder, &arguments, "cargo could not read the manifest")?;
        serde_json::from_slice(&output)
            .map_err(|error| Error::new(format!("cannot read what `cargo metadata` printed: {error}")))
    }
}

impl Package {
    /// The root folder of the workspace that `folder` is in.
    pub fn workspace_of(folder: &Path) -> Result<PathBuf> {
        Ok(Metadata::of(folder)?.workspace_root)
    }

    pub fn at(folder: &Path) -> Result<Self> {
        let mut packages = Metadata::of(folder)?.packages;
        let manifest = folder.join("Cargo.toml");
        let index = packages.iter().position(|package| package.is_at(folder)).ok_or_else(|| {
            let names: Vec<_> = packages.iter().map(|package| package.name.as_str()).collect();
            Error::new("this is a workspace, not a crate")
                .at(manifest.display())
                .help(format!("go to the folder of the member that has your types: {}", names.join(", ")))
        })?;
        let package = packages.swap_remove(index);
        Ok(Self { other_members: packages, ..package })
    }

    fn is_at(&self, folder: &Path) -> bool {
        self.manifest_path.canonicalize().ok() == folder.join("Cargo.toml").canonicalize().ok()
    }

    pub fn folder(&self) -> &Path {
        self.manifest_path.parent().unwrap_or(&self.manifest_path)
    }

    pub fn library(&self) -> Option<&Target> {
        self.targets
            .iter()
            .find(|target| target.kind.iter().any(|kind| ["lib", "rlib", "dylib"].contains(&kind.as_str())))
    }

    /// Its first target that an example cannot link: a program, or a library for another language.
    pub fn unlinkable(&self) -> Option<&Target> {
        self.targets.iter().find(|target| {
            target.kind.iter().any(|kind| ["bin", "cdylib", "staticlib"].contains(&kind.as_str()))
        })
    }

    /// These features, and all that they turn on. An optional dependency is there as `dep:NAME`.
    pub fn with_implied(&self, features: impl IntoIterator<Item = String>) -> BTreeSet<String> {
        let (mut all, mut pending) = (BTreeSet::new(), Vec::from_iter(features));
        while let Some(feature) = pending.pop() {
            if !all.insert(feature.clone()) {
                continue;
            }
            pending.extend(self.features.get(&feature).into_iter().flatten().cloned());
            if let Some((dependency, _)) =
                feature.split_once('/').filter(|(dependency, _)| !dependency.ends_with('?'))
            {
                pending.push(format!("dep:{dependency}"));
                pending.extend(self.features.contains_key(dependency).then(|| dependency.to_owned()));
            }
        }
        all
    }

    /// The smallest feature that turns on an optional dependency, unless `features` already do.
    pub fn feature_for(&self, dependency: &Dependency, features: &BTreeSet<String>) -> Option<&String> {
        let wanted = format!("dep:{}", dependency.rename.as_ref().unwrap_or(&dependency.name));
        let candidates = self.features.keys().map(|name| (self.with_implied([name.clone()]), name));
        let candidates =
            candidates.filter(|(implied, _)| implied.contains(&wanted) && !features.contains(&wanted));
        candidates.min_by_key(|(implied, _)| implied.len()).map(|(_, name)| name)
    }

    /// Whether it has an example of this name.
    pub fn has_example(&self, name: &str) -> bool {
        self.example(name).is_some()
    }

    fn example(&self, name: &str) -> Option<&Target> {
        self.targets.iter().find(|target| target.name == name && target.kind == ["example"])
    }

    /// The entries by which its examples can use the crate `name`.
    pub fn dependencies<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Dependency> {
        self.dependencies
            .iter()
            .filter(move |entry| entry.name == name && entry.kind.as_deref() != Some("build"))
    }

    /// Runs `cargo add`.
    pub fn add(&self, arguments: &[&str]) -> Result<()> {
        cargo(self.folder(), &[&["add"], arguments].concat(), "cargo could not change the manifest").map(drop)
    }
}

//! Which source files can declare the types of an export.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use walkdir::WalkDir;

/// A crate of the build, as cargo's `compiler-artifact` message describes it.
#[derive(Deserialize)]
pub struct Artifact {
    manifest_path: PathBuf,
    package_id: String,
    target: Target,
    pub executable: Option<PathBuf>,
}

#[derive(Deserialize)]
struct Target {
    name: String,
    kind: Vec<String>,
    src_path: PathBuf,
}

impl Artifact {
    /// A type in a schema comes from a local crate, or from one that knows schemars.
    fn may_declare_types(&self) -> bool {
        let is_tool = self.target.kind.iter().any(|kind| kind == "proc-macro" || kind == "custom-build");
        let uses_schemars =
            || fs::read_to_string(&self.manifest_path).is_ok_and(|text| text.contains("schemars"));
        !is_tool
            && !["schemars", "wiredrift_rpc"].contains(&self.target.name.as_str())
            && (self.package_id.starts_with("path+") || uses_schemars())
    }
}

/// The Rust files of those crates.
pub fn files(artifacts: &[Artifact]) -> Vec<PathBuf> {
    let mut files = BTreeSet::new();
    for artifact in artifacts.iter().filter(|artifact| artifact.may_declare_types()) {
        let folder = artifact.target.src_path.parent().unwrap_or(Path::new(""));
        let is_source = |entry: &walkdir::DirEntry| {
            let name = entry.file_name().to_string_lossy();
            entry.depth() == 0
                || !(name.starts_with('.')
                    || name == "node_modules"
                    || entry.path().join("CACHEDIR.TAG").exists())
        };
        let entries = WalkDir::new(folder)
            .into_iter()
            .filter_entry(|entry| !entry.file_type().is_dir() || is_source(entry));
        files.extend(entries.flatten().map(walkdir::DirEntry::into_path));
        files.extend(artifact.executable.iter().flat_map(|program| included_files(program, artifacts)));
    }
    files.into_iter().filter(|file| file.extension().is_some_and(|extension| extension == "rs")).collect()
}

/// Cargo's dep-info file for a program also lists what `#[path]`, `include!` and build scripts bring in.
fn included_files(program: &Path, artifacts: &[Artifact]) -> Vec<PathBuf> {
    let skipped = artifacts
        .iter()
        .filter(|a| a.package_id.starts_with("path+") && a.target.name.starts_with("wiredrift_rpc"));
    let skipped: Vec<_> = skipped.filter_map(|artifact| artifact.target.src_path.parent()).collect();
    let text = fs::read_to_string(program.with_extension("d")).unwrap_or_default().replace("\\ ", "\0");
    let files = text.split_whitespace().skip(1).map(|path| PathBuf::from(path.replace('\0', " ")));
    files.filter(|file| !skipped.iter().any(|folder| file.starts_with(folder))).collect()
}

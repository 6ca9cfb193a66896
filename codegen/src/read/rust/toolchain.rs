//! What cargo's configuration and rustc say of the machine that runs the export example.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

use cargo_config2::Config;

use crate::{Error, Result};

fn absolute(folder: &Path) -> Result<PathBuf> {
    let folder = std::path::absolute(Path::new(".").join(folder)).map_err(unreadable)?;
    Ok(dunce::canonicalize(&folder).unwrap_or(folder))
}

pub fn config(folder: &Path) -> Result<Config> {
    Config::load_with_cwd(absolute(folder)?).map_err(unreadable)
}

fn unreadable(cause: impl std::fmt::Display) -> Error {
    Error::new(format!("cannot read cargo's configuration: {cause}")).help("run `cargo check` in the crate")
}

/// This machine's target, if the crate's default is another, such as wasm. Otherwise naming it would build everything
/// again in a folder of its own.
pub fn host_if_not_default(config: &Config) -> Result<Option<String>> {
    config
        .build
        .target
        .as_ref()
        .map(|_| config.host_triple().map(str::to_owned).map_err(unreadable))
        .transpose()
}

/// The options that `cfg` tests, such as `unix`.
pub fn host_conditions(folder: &Path) -> Result<Vec<String>> {
    let output = Command::from(config(folder)?.rustc()).args(["--print", "cfg"]).current_dir(folder).output();
    let output = output.map_err(|error| Error::new(format!("cannot run rustc: {error}")))?;
    Ok(String::from_utf8_lossy(&output.stdout).lines().map(str::to_owned).collect())
}

/// Waits until no other run is starting an example of this name from the same target folder, and keeps the next waiting
/// until the file is dropped. Cargo gives all such examples one path, and drops its own lock before it starts the program.
///
/// The lock is not in the target folder, since cargo marks that as a cache only if it creates the folder itself.
pub fn lock_example(config: &Config, folder: &Path, example: &str) -> Result<File> {
    let folder = absolute(folder)?;
    let is_root = |folder: &&Path| {
        fs::read_to_string(folder.join("Cargo.toml")).is_ok_and(|text| text.contains("[workspace"))
    };
    let default = || folder.ancestors().find(is_root).unwrap_or(&folder).join("target");
    let mut hasher = DefaultHasher::new();
    (config.build.target_dir.clone().unwrap_or_else(default), example).hash(&mut hasher);
    let path = std::env::temp_dir().join(format!("wiredrift-{:016x}.lock", hasher.finish()));
    // Another user's file can be locked, though not written.
    let file = File::create_new(&path).or_else(|_| File::open(&path));
    file.and_then(|file| file.lock().map(|()| file)).map_err(|error| {
        Error::new(format!("cannot lock this file: {error}"))
            .at(path.display())
            .help("set `TMPDIR` to a folder that you can write to")
    })
}

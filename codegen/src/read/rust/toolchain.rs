//! What cargo's configuration and rustc say of the machine that runs the export example.

use std::path::Path;
use std::process::Command;

use cargo_config2::Config;

use crate::{Error, Result};

fn config(folder: &Path) -> Result<Config> {
    let folder = std::path::absolute(Path::new(".").join(folder)).map_err(unreadable)?;
    Config::load_with_cwd(dunce::canonicalize(&folder).unwrap_or(folder)).map_err(unreadable)
}

fn unreadable(cause: impl std::fmt::Display) -> Error {
    Error::new(format!("cannot read cargo's configuration: {cause}")).help("run `cargo check` in the crate")
}

/// This machine's target, if the crate's default is another, such as wasm. Otherwise naming it would build everything
/// again in a folder of its own.
pub fn host_if_not_default(folder: &Path) -> Result<Option<String>> {
    let config = config(folder)?;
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

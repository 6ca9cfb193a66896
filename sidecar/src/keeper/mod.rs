//! Each command runs under a keeper: a second process of this program, which starts the command,
//! adopts its orphans and kills them when it ends.
//!
//! Only a process can adopt orphans, so one process per command tells whose they are, however
//! they detach. A keeper kills its command when its socket closes, so nothing outlives a killed sidecar.
//!
//! On that socket the sidecar sends the command's three streams, a [`Launch`], then any signal numbers.
//! The keeper sends the seccomp listener if there is one, the result of the start, then the wait status.

mod descriptors;
pub mod file_limit;
mod handle;
pub mod orphans;
mod process;

use std::collections::BTreeMap;
use std::path::PathBuf;

pub use handle::{Keeper, Stopper};
pub use process::main;
use serde::{Deserialize, Serialize};

/// The zeroth argument that makes this program a keeper.
pub const NAME: &str = "zsh-sidecar-keeper";

/// A command, ready to start.
#[derive(Serialize, Deserialize)]
pub struct Launch {
    /// The file to run, or a name to look up on the command's `PATH`.
    pub program: PathBuf,
    /// Its zeroth argument.
    pub name: String,
    /// The other arguments.
    pub arguments: Vec<String>,
    pub cwd: PathBuf,
    /// The whole environment.
    pub env: BTreeMap<String, String>,
    pub file_limit: Option<u64>,
    /// Whether its streams are a terminal.
    pub terminal: bool,
    /// Whether to put it under the seccomp filter.
    pub seccomp: bool,
    /// A folder of the gate's, to remove at the end.
    pub scratch: Option<PathBuf>,
}

/// The result of starting a command. An error is a message for the host.
pub type Start = Result<(), String>;

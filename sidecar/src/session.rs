//! What all commands of one sidecar share.

use std::cell::RefCell;
use std::collections::HashSet;
use std::path::PathBuf;

use tokio::sync::SetOnce;
use wiredrift_rpc::peer::Peer;

use crate::gate;
use crate::program::Program;

/// The state of one run of the sidecar.
pub struct Session {
    /// The way to the host.
    pub host: Peer,
    /// The gate that every command gets.
    pub gate: gate::Kind,
    /// What a first word of `zsh` means, if there is such a shell.
    pub zsh: Option<PathBuf>,
    /// The limit on open files that the sidecar was started with.
    pub file_limit: Option<u64>,
    /// What the host has approved for the whole session.
    pub approved: RefCell<HashSet<Program>>,
    /// Set when the host's answers can no longer be trusted, which ends the session.
    pub fault: SetOnce<String>,
}

impl Session {
    /// A session with nothing approved yet.
    pub fn new(host: Peer, gate: gate::Kind, zsh: Option<PathBuf>, file_limit: Option<u64>) -> Self {
        Self { host, gate, zsh, file_limit, approved: RefCell::default(), fault: SetOnce::new() }
    }
}

//! What all commands of one sidecar share.

use std::cell::RefCell;
use std::path::PathBuf;
use std::sync::Arc;

use tokio::sync::{Semaphore, SetOnce};
use wiredrift_protocol::sidecar::ApprovalHistory;
use wiredrift_rpc::peer::Peer;

use crate::gate;
use crate::link::OPEN_REQUESTS;

/// Fewer than the link allows, so that input which nobody reads leaves room for an interrupt or a shutdown.
const WAITING_CHUNKS: usize = OPEN_REQUESTS - 24;

/// The state of one run of the sidecar.
pub struct Session {
    pub host: Peer,
    /// The gate that every command gets.
    pub gate: gate::Kind,
    /// What a first word of `zsh` means, if there is such a shell.
    pub zsh: Option<PathBuf>,
    /// The limit on open files that the sidecar was started with.
    pub file_limit: Option<u64>,
    pub approved: RefCell<ApprovalHistory>,
    /// A permit for each chunk of input that may wait to be written.
    pub input_slots: Arc<Semaphore>,
    /// Set when the host's answers can no longer be trusted, which ends the session.
    pub fault: SetOnce<String>,
}

impl Session {
    pub fn new(host: Peer, gate: gate::Kind, zsh: Option<PathBuf>, file_limit: Option<u64>) -> Self {
        let input_slots = Arc::new(Semaphore::new(WAITING_CHUNKS));
        Self { host, gate, zsh, file_limit, input_slots, approved: RefCell::default(), fault: SetOnce::new() }
    }
}

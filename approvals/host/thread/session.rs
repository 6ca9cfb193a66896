//! What a thread's clients have accepted for the session. The host keeps this, and not the sidecar, so that
//! an idle thread needs no process and clients can be told of each run.

use std::collections::HashSet;

use serde::Serialize;
use serde_json::json;
use wiredrift_protocol::sidecar::RequestApprovalParams;

/// All that one session approval covers.
#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub enum Scope {
    /// A whole command with exactly this text. Its programs are still asked about.
    Script(String),
    Program {
        /// The path, arguments, folder and environment.
        call: String,
        /// The sidecar's `sessionKey`, which also depends on the file as it is now.
        key: String,
    },
}

impl Scope {
    pub fn of_program(asked: &RequestApprovalParams) -> Option<Self> {
        let environment = asked.details.as_ref().map_or(&[][..], |details| &details.environment);
        let call = json!([asked.program, asked.command, asked.cwd, environment]).to_string();
        Some(Self::Program { call, key: asked.session_key.clone()? })
    }
}

#[derive(Default)]
pub struct SessionApprovals {
    scopes: HashSet<Scope>,
}

impl SessionApprovals {
    pub fn add(&mut self, scope: Scope) {
        self.scopes.insert(scope);
    }

    pub fn covers(&self, scope: &Scope) -> bool {
        self.scopes.contains(scope)
    }

    /// Whether the same call was accepted, but only while its file was different.
    pub fn is_outdated(&self, scope: &Scope) -> bool {
        let Scope::Program { call, .. } = scope else { return false };
        let has_same_call =
            |known: &Scope| matches!(known, Scope::Program { call: known, .. } if known == call);
        !self.covers(scope) && self.scopes.iter().any(has_same_call)
    }
}

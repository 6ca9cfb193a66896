//! What has been approved so far. A sidecar keeps this until it exits, and a host may keep it for longer.

use std::collections::{HashMap, HashSet};

use super::FileVersion;

/// How many files' versions are kept. One that is forgotten is asked about without being called changed.
const REMEMBERED_FILES: usize = 4096;

/// The approvals of one session.
#[derive(Debug, Default)]
pub struct ApprovalHistory {
    session_keys: HashSet<String>,
    /// By path, the version of each file at its latest approval.
    versions: HashMap<String, String>,
}

impl ApprovalHistory {
    /// Notes an approval of these files, whether for once or for the session.
    pub fn record(&mut self, files: &[FileVersion]) {
        if self.versions.len() >= REMEMBERED_FILES {
            self.versions.clear();
        }
        self.versions.extend(files.iter().map(|file| (file.path.clone(), file.version.clone())));
    }

    /// The paths of those `files` that were last approved in another version.
    pub fn changed(&self, files: &[FileVersion]) -> Vec<String> {
        let has_changed =
            |file: &&FileVersion| self.versions.get(&file.path).is_some_and(|old| *old != file.version);
        files.iter().filter(has_changed).map(|file| file.path.clone()).collect()
    }

    /// Notes that questions with this `sessionKey` are approved from now on.
    pub fn approve_for_session(&mut self, session_key: String) {
        self.session_keys.insert(session_key);
    }

    /// Whether questions with this `sessionKey` are approved.
    pub fn covers(&self, session_key: &str) -> bool {
        self.session_keys.contains(session_key)
    }
}

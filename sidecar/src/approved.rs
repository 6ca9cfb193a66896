//! What the host has approved so far in this session.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;

use crate::program::{Files, Version};

/// How many files' versions are kept. One that is forgotten is asked about without being called changed.
const REMEMBERED_FILES: usize = 4096;

#[derive(Default)]
pub struct Approved {
    /// The session keys of the programs that run unasked.
    pub for_session: HashSet<String>,
    /// Each file as it was at its latest approval, by its path.
    versions: HashMap<OsString, Version>,
}

impl Approved {
    pub fn record(&mut self, files: &Files) {
        if self.versions.len() >= REMEMBERED_FILES {
            self.versions.clear();
        }
        self.versions.extend(files.all().map(|version| (version.path.clone(), version.clone())));
    }

    /// Whether this file was approved in another version.
    pub fn has_changed(&self, file: &Version) -> bool {
        self.versions.get(&file.path).is_some_and(|approved| approved != file)
    }
}

//! Following an approved script to the program that reads it.
//!
//! After `#!/usr/bin/env bash`, the script is not opened until a second question, about `bash`, has been answered.
//! So the script stays a part of each program that its process passes it to.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::Path;

use crate::program::Program;

/// The path by which each thread was given its script.
#[derive(Default)]
pub struct Scripts(HashMap<u32, OsString>);

impl Scripts {
    /// Notes that `thread` may run `program`, which it calls `path`.
    pub fn record(&mut self, thread: u32, program: &Program, path: &OsStr) {
        if program.files.interpreters.is_empty() {
            return;
        }
        // Sweeping only when the map would grow keeps the cost for each script constant.
        if self.0.len() == self.0.capacity() {
            self.0.retain(|thread, _| Path::new(&format!("/proc/{thread}")).exists());
            self.0.reserve(self.0.len());
        }
        self.0.insert(thread, path.to_owned());
    }

    /// The script of `thread`, if it is among the operands in `argv`.
    pub fn passed_on(&self, thread: u32, argv: &[OsString]) -> Option<OsString> {
        self.0.get(&thread).filter(|&script| argv.iter().skip(1).any(|operand| operand == script)).cloned()
    }
}

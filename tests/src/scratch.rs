//! A folder outside the repository in which to run commands as a user would.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::TempDir;

use crate::{outside_ci, program, repository};

/// Cargo runs every example called `wiredrift` from one path in the shared target folder, so tests take turns.
pub fn turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A temporary folder, with a space and an accent in its path.
pub struct Scratch {
    folder: TempDir,
    _turn: MutexGuard<'static, ()>,
}

/// What a script printed, and its exit code.
#[allow(missing_docs)]
pub struct Finished {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Scratch {
    /// An empty one.
    #[allow(clippy::new_without_default)]
    pub fn new() -> Self {
        let folder = tempfile::Builder::new().prefix("my café ").tempdir().unwrap();
        Self { folder, _turn: turn() }
    }

    /// The full path of a file in it.
    pub fn path(&self, path: &str) -> PathBuf {
        self.folder.path().join(path)
    }

    /// The text of a file in it.
    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    /// Writes a file, and the folders on the way to it.
    pub fn write(&self, path: &str, text: &str) {
        crate::write_file(&self.path(path), text);
    }

    /// Copies a file or folder of the repository to the same path here.
    pub fn copy(&self, path: &str) {
        for entry in walkdir::WalkDir::new(repository().join(path)).into_iter().map(Result::unwrap) {
            if entry.file_type().is_file() {
                let path = entry.path().strip_prefix(repository()).unwrap();
                self.write(path.to_str().unwrap(), &fs::read_to_string(entry.path()).unwrap());
            }
        }
    }

    /// Runs a shell script in `folder`, with `wiredrift` on the path and `$RPC` the folder of wiredrift-rpc.
    pub fn run(&self, folder: &str, script: &str) -> Finished {
        let programs = program("wiredrift").parent().map(Path::to_owned);
        let inherited = std::env::var_os("PATH").unwrap();
        let output = outside_ci("sh")
            .args(["-ec", script])
            .current_dir(self.path(folder))
            .env(
                "PATH",
                std::env::join_paths(programs.into_iter().chain(std::env::split_paths(&inherited))).unwrap(),
            )
            .env("RPC", repository().join("rpc"))
            .output()
            .unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Finished { code: output.status.code(), stdout, stderr }
    }

    /// Like `run`, for a script that must end with `code`.
    pub fn expect(&self, code: i32, folder: &str, script: &str) -> Finished {
        let outcome = self.run(folder, script);
        assert_eq!(outcome.code, Some(code), "{script}\n{}{}", outcome.stdout, outcome.stderr);
        outcome
    }
}

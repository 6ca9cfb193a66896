//! Making the disk match a plan, with no file ever half-written.
//!
//! Every new text is first written to a staging folder beside its place. Only when all are there do they
//! move in, each by one rename. So a full disk or a folder that cannot be written changes nothing.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use signal_hook::consts::TERM_SIGNALS;
use tempfile::TempDir;

use super::{Change, State, failed};
use crate::cli::paths::resolved;
use crate::cli::report::count;
use crate::{Error, Result};

const STAGE_PREFIX: &str = ".wiredrift-staging-";

/// Writes and deletes what `changes` ask for, or nothing if something else is in the way.
pub fn apply(changes: &[Change<'_>]) -> Result<()> {
    refuse_if_blocked(changes)?;
    let (left_over, written): (Vec<_>, Vec<_>) = changes.iter().partition(|c| c.state == State::LeftOver);

    let is_interrupted =
        defer_signals().map_err(|error| Error::new(format!("cannot catch signals: {error}")))?;
    let mut staging = Staging::default();
    let mut staged = Vec::new();
    for change in written {
        let file = staging.add(&change.path, change.wanted);
        staged.push((file.map_err(|error| failed("write this file", &change.shown, error))?, change));
        if is_interrupted.load(Ordering::Relaxed) {
            return Err(Error::new("interrupted; no file was changed"));
        }
    }

    // Deleting comes first: where names ignore case, `Url.ts` is the same file as a left-over `URL.ts`.
    for change in &left_over {
        fs::remove_file(&change.path).map_err(|error| failed("delete this file", &change.shown, error))?;
    }
    for (file, change) in staged {
        fs::rename(file, &change.path).map_err(|error| failed("write this file", &change.shown, error))?;
    }
    drop(staging);
    for change in left_over {
        remove_empty(change.path.ancestors().skip(1));
    }
    Ok(())
}

/// Gives one file that people also edit a new text, in the same way.
pub fn replace(shown: &Path, text: &str) -> Result<()> {
    let (path, found) = (resolved(shown), String::new());
    apply(&[Change { path, shown: shown.into(), state: State::Changed, found, wanted: text }])
}

fn refuse_if_blocked(changes: &[Change<'_>]) -> Result<()> {
    let mut blocked = changes.iter().filter_map(|change| match change.state {
        State::Blocked(what) => Some((what, change.shown.display())),
        _ => None,
    });
    let Some((what, place)) = blocked.next() else { return Ok(()) };
    let others = match blocked.count() {
        0 => String::new(),
        others => format!("; `wiredrift check` lists {}", count(others, "more such path")),
    };
    Err(Error::new(format!("{what} that wiredrift did not write is in the way, so nothing was written"))
        .at(place)
        .help(format!("move or delete it, or send the output somewhere else{others}")))
}

/// Turns the signals that would end the process into a flag, so that the staging folders get removed.
fn defer_signals() -> io::Result<Arc<AtomicBool>> {
    #[cfg(unix)]
    let others = [signal_hook::consts::SIGHUP, signal_hook::consts::SIGXFSZ];
    #[cfg(not(unix))]
    let others = [];
    let flag = Arc::new(AtomicBool::new(false));
    for &signal in TERM_SIGNALS.iter().chain(&others) {
        signal_hook::flag::register(signal, Arc::clone(&flag))?;
    }
    Ok(flag)
}

/// New texts that wait to move in. Dropping it removes those that did not, and the folders made for them.
#[derive(Default)]
struct Staging {
    /// By the folder that it is in. The lock tells other runs that it is in use.
    stages: BTreeMap<PathBuf, (TempDir, Option<File>)>,
    made_folders: Vec<Vec<PathBuf>>,
    files: usize,
}

impl Staging {
    /// Writes the text for `path` to a file that can be renamed to it.
    fn add(&mut self, path: &Path, text: &str) -> io::Result<PathBuf> {
        let folder = path.parent().unwrap_or(path);
        let (stage, _) = match self.stages.entry(folder.to_owned()) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                self.made_folders
                    .push(folder.ancestors().take_while(|f| !f.exists()).map(Into::into).collect());
                fs::create_dir_all(folder)?;
                remove_abandoned_stages(folder)?;
                let stage = tempfile::Builder::new().prefix(STAGE_PREFIX).tempdir_in(folder)?;
                let lock = lock(stage.path());
                entry.insert((stage, lock))
            }
        };
        self.files += 1;
        let file = stage.path().join(self.files.to_string());
        fs::write(&file, text)?;
        if let Ok(replaced) = fs::metadata(path) {
            fs::set_permissions(&file, replaced.permissions())?;
        }
        Ok(file)
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        self.stages.clear();
        self.made_folders.iter().rev().for_each(remove_empty);
    }
}

/// Removes what a run that was killed outright left in `folder`.
fn remove_abandoned_stages(folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let is_stage =
            entry.file_name().to_string_lossy().starts_with(STAGE_PREFIX) && entry.file_type()?.is_dir();
        if is_stage && lock(&entry.path()).is_some() {
            fs::remove_dir_all(entry.path())?;
        }
    }
    Ok(())
}

fn lock(folder: &Path) -> Option<File> {
    File::open(folder).ok().filter(|file| file.try_lock().is_ok())
}

/// Removes folders, innermost first, up to the first that still holds something.
fn remove_empty(folders: impl IntoIterator<Item = impl AsRef<Path>>) {
    let _ = folders.into_iter().try_for_each(fs::remove_dir);
}

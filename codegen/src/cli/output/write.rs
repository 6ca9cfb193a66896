//! Making the disk match a plan, with no file ever half-written.
//!
//! Every file is first written to a staging folder next to its destination. Only when all are written are they moved,
//! each file or new folder by one rename. So a full disk or a folder that cannot be written changes nothing.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use signal_hook::consts::TERM_SIGNALS;
use tempfile::TempDir;

use super::{Change, Plan, State, bytecode, failed};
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
    for change in written {
        staging.add(change).map_err(|error| failed("write this file", &change.shown, error))?;
        if is_interrupted.load(Ordering::Relaxed) {
            return Err(Error::new("interrupted; no file was changed"));
        }
    }

    // Deleting comes first: where names ignore case, `Url.ts` is the same file as a left-over `URL.ts`.
    for change in &left_over {
        fs::remove_file(&change.path).map_err(|error| failed("delete this file", &change.shown, error))?;
    }
    for (destination, (staged, shown)) in &staging.moves {
        fs::rename(staged, destination).map_err(|error| failed("write this file", shown, error))?;
    }
    drop(staging);
    changes.iter().for_each(|change| bytecode::remove(&change.path));
    for change in left_over {
        remove_empty(change.path.ancestors().skip(1));
    }
    Ok(())
}

/// Replaces one file that people also edit, in the same atomic way.
pub fn replace(shown: &Path, text: &str) -> Result<()> {
    let (path, found) = (resolved(shown), String::new());
    path.parent().into_iter().for_each(remove_abandoned_stages);
    apply(&[Change { path, shown: shown.into(), state: State::Changed, found, wanted: text }])
}

fn refuse_if_blocked(changes: &[Change<'_>]) -> Result<()> {
    let mut blocked = changes.iter().filter_map(|change| match change.state {
        State::Blocked(what) => Some((what, change.shown.display())),
        _ => None,
    });
    let Some((what, destination)) = blocked.next() else { return Ok(()) };
    let others = match blocked.count() {
        0 => String::new(),
        others => format!("; `wiredrift check` lists {}", count(others, "more such path")),
    };
    Err(Error::new(format!("{what} that wiredrift did not write is in the way, so nothing was written"))
        .at(destination)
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

/// Written files that wait to be moved to their destinations. Dropping it removes those that were not moved.
#[derive(Default)]
struct Staging<'a> {
    /// The staging folders, by parent folder. The lock tells other runs that one is in use.
    stages: BTreeMap<&'a Path, (TempDir, Option<File>)>,
    /// For each folder that gets files, the outermost folder on the way to it that is not there yet.
    missing: HashMap<&'a Path, Option<&'a Path>>,
    /// For each destination, the staged file or folder, and the path to show if moving it fails.
    moves: BTreeMap<&'a Path, (PathBuf, &'a Path)>,
}

impl<'a> Staging<'a> {
    fn add(&mut self, change: &'a Change<'_>) -> io::Result<()> {
        let folder = change.path.parent().unwrap_or(&change.path);
        let is_first = !self.missing.contains_key(folder);
        let missing = self
            .missing
            .entry(folder)
            .or_insert_with(|| folder.ancestors().take_while(|f| !f.exists()).last());
        let destination = missing.unwrap_or(&change.path);
        let beside = destination.parent().unwrap_or(destination);
        let (stage, _) = match self.stages.entry(beside) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let stage = tempfile::Builder::new().prefix(STAGE_PREFIX).tempdir_in(beside)?;
                let lock = lock(stage.path());
                entry.insert((stage, lock))
            }
        };
        let staged = |path: &Path| stage.path().join(path.strip_prefix(beside).unwrap_or(Path::new("")));
        if is_first {
            fs::create_dir_all(staged(folder))?;
        }
        let file = staged(&change.path);
        fs::write(&file, change.wanted)?;
        if change.state != State::Missing
            && let Ok(replaced) = fs::metadata(&change.path)
        {
            fs::set_permissions(&file, replaced.permissions())?;
        }
        self.moves.entry(destination).or_insert_with(|| (staged(destination), &change.shown));
        Ok(())
    }
}

impl Plan {
    /// Removes what a killed run left. It may have moved every file already, so this cannot wait for a change.
    pub fn remove_abandoned_stages(&self) {
        let mut seen = HashSet::new();
        for file in self.files.keys() {
            let folders = file.ancestors().skip(1).take_while(|folder| seen.insert(*folder));
            folders.for_each(remove_abandoned_stages);
        }
    }
}

/// Errors are ignored: in a shared folder, a staging folder may be another user's.
fn remove_abandoned_stages(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let is_stage = entry.file_name().to_string_lossy().starts_with(STAGE_PREFIX)
            && entry.file_type().is_ok_and(|kind| kind.is_dir());
        if is_stage && lock(&entry.path()).is_some() {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

fn lock(folder: &Path) -> Option<File> {
    File::open(folder).ok().filter(|file| file.try_lock().is_ok())
}

/// Removes folders, innermost first, up to the first that is not empty.
fn remove_empty(folders: impl IntoIterator<Item = impl AsRef<Path>>) {
    let _ = folders.into_iter().try_for_each(fs::remove_dir);
}

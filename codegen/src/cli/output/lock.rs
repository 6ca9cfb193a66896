//! Keeps apart runs that use the same folders. The folders themselves are locked, so no file is left.
//!
//! A run that writes locks each output folder for itself, or the nearest folder above it that exists, and shares a lock
//! on every folder above that. So two runs exclude each other whenever one's output is in or above the other's.

use std::collections::BTreeMap;
use std::fs::{File, TryLockError};
use std::path::Path;
use std::time::{Duration, Instant};

use super::Plan;
use crate::{Error, Result};

const LONGEST_WAIT: Duration = Duration::from_secs(30);
const PAUSE: Duration = Duration::from_millis(10);

/// The locks are released when this is dropped, or the process ends.
pub struct Locks {
    _folders: Vec<File>,
}

impl Plan {
    /// Waits until no other run writes to the plan's folders and, if this one `writes`, none reads them.
    pub fn lock(&self, writes: bool) -> Result<Locks> {
        let mut outputs: Vec<_> = self.folders.iter().map(|folder| &*folder.path).collect();
        let single_files =
            self.files.keys().filter(|file| !outputs.iter().any(|folder| file.starts_with(folder)));
        outputs.extend(single_files.filter_map(|file| file.parent()).collect::<Vec<_>>());
        wait_for(&outputs, writes, LONGEST_WAIT)
    }
}

fn wait_for(outputs: &[&Path], writes: bool, longest: Duration) -> Result<Locks> {
    let start = Instant::now();
    loop {
        match try_all(outputs, writes) {
            Ok(turn) => return Ok(turn),
            Err(_) if start.elapsed() < longest => std::thread::sleep(PAUSE),
            Err(folder) => {
                let message =
                    format!("another process has kept this folder locked for {} seconds", longest.as_secs());
                return Err(Error::new(message)
                    .at(folder.display())
                    .help("let the other run of wiredrift end, and try again"));
            }
        }
    }
}

/// Takes every lock or none, so that two runs never wait for each other. Fails with the folder that is in use.
fn try_all<'p>(outputs: &[&'p Path], writes: bool) -> Result<Locks, &'p Path> {
    let mut wanted = BTreeMap::new();
    for output in outputs {
        for (levels, folder) in output.ancestors().skip_while(|folder| !folder.is_dir()).enumerate() {
            *wanted.entry(folder).or_default() |= writes && levels == 0;
        }
    }
    let mut locks = Vec::new();
    for (folder, is_exclusive) in wanted {
        // Where a folder cannot be opened or locked, as on Windows or NFS, each file is still replaced whole.
        let Ok(file) = File::open(folder) else { continue };
        match if is_exclusive { file.try_lock() } else { file.try_lock_shared() } {
            Err(TryLockError::WouldBlock) => return Err(folder),
            _ => locks.push(file),
        }
    }
    Ok(Locks { _folders: locks })
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn runs_exclude_each_other_only_where_their_folders_overlap() {
        let top = tempfile::tempdir().unwrap();
        let [outer, inner, missing, beside] = ["a", "a/b", "a/c/d", "e"].map(|path| top.path().join(path));
        [&inner, &beside].into_iter().for_each(|folder| std::fs::create_dir_all(folder).unwrap());
        let take = |folder: &Path, writes| wait_for(&[folder], writes, Duration::ZERO);

        let _first = take(&inner, true).unwrap();
        assert!(take(&beside, true).is_ok() && take(&inner, false).is_err());
        for folder in [&outer, &inner, &missing] {
            assert!(take(folder, true).err().unwrap().message.contains("locked"));
        }
    }
}

//! Finding where the disk differs from a plan. Nothing here writes.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::ownership::{HEAD_SIZE, is_from_a_folder, is_generated};
use super::{Folder, Plan, Planned, clash, failed};
use crate::cli::config;
use crate::emit::typescript::without_final_semicolons;
use crate::{Error, Result, threads};

/// Folders in which other tools keep copies of generated files.
const FOREIGN_FOLDERS: [&str; 4] = ["node_modules", "dist", "build", "target"];

/// A path at which the disk is not as planned.
pub struct Change<'a> {
    pub path: PathBuf,
    /// The path as the user would write it.
    pub shown: PathBuf,
    pub state: State,
    /// The text that is there, with `\n` line ends.
    pub found: String,
    /// The text that should be there.
    pub wanted: &'a str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum State {
    Missing,
    /// The file is generated, but its text differs.
    Changed,
    /// The file is generated, but no longer planned.
    LeftOver,
    /// Something else is where a generated file or its folder belongs. The text says what, such as "a folder".
    Blocked(&'static str),
}

impl Plan {
    /// Every difference, by path. Unless `whole_project` is set, an output that is nested in one of the plan's folders
    /// is taken to come from another run, so its files are not left over.
    pub fn changes(&self, whole_project: bool) -> Result<Vec<Change<'_>>> {
        let mut changes = BTreeMap::new();
        let mut folders = BTreeSet::new();
        let mut reachable = Vec::new();
        for (path, file) in &self.files {
            match self.blocked_folder(path, file, &mut folders)? {
                Some(change) => drop(changes.insert(change.path.clone(), change)),
                None => reachable.push((path, file)),
            }
        }
        for change in threads::map_many(&reachable, |(path, file)| self.compare(path, file)) {
            changes.extend(change?.map(|change| (change.path.clone(), change)));
        }
        for folder in &self.folders {
            let left_over = self.left_over(folder, &folders, whole_project)?;
            changes.extend(left_over.into_iter().map(|change| (change.path.clone(), change)));
        }
        Ok(changes.into_values().collect())
    }

    /// Finds a file or link where a parent folder of `path` should be. Usable folders are added to `clear`.
    fn blocked_folder<'a>(
        &self,
        path: &'a Path,
        file: &Planned,
        clear: &mut BTreeSet<&'a Path>,
    ) -> Result<Option<Change<'a>>> {
        let unseen: Vec<_> = path.ancestors().skip(1).take_while(|folder| !clear.contains(folder)).collect();
        for (levels, folder) in unseen.into_iter().enumerate().rev() {
            if let Some(other) = self.files.get(folder) {
                return Err(clash(other, file));
            }
            if let Some(kind) = fs::symlink_metadata(folder).ok().filter(|found| !found.is_dir()) {
                let shown = file.shown.ancestors().nth(levels + 1).unwrap_or(folder).to_owned();
                let state = State::Blocked(if kind.is_symlink() { "a symbolic link" } else { "a file" });
                return Ok(Some(Change {
                    path: folder.into(),
                    shown,
                    state,
                    found: String::new(),
                    wanted: "",
                }));
            }
            clear.insert(folder);
        }
        Ok(None)
    }

    fn compare<'a>(&self, path: &Path, file: &'a Planned) -> Result<Option<Change<'a>>> {
        let unreadable = |error| failed("read this file", &file.shown, error);
        let (state, found) = match fs::symlink_metadata(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => (State::Missing, String::new()),
            Err(error) => return Err(unreadable(error)),
            Ok(found) if found.is_symlink() => (State::Blocked("a symbolic link"), String::new()),
            Ok(found) if found.is_dir() => (State::Blocked("a folder"), String::new()),
            Ok(found) if !found.is_file() => (State::Blocked("a special file"), String::new()),
            Ok(_) => {
                let bytes = fs::read(path).map_err(unreadable)?;
                if bytes == file.text.as_bytes()
                    || is_reformatted(&normalize(&bytes), &normalize(file.text.as_bytes()))
                {
                    return Ok(None);
                }
                if self.sources.iter().any(|source| source == path) {
                    return Err(Error::new(format!("{} would overwrite its own source", file.owner))
                        .at(file.shown.display())
                        .help("send the output somewhere else"));
                }
                // An empty file, as `mktemp` makes, has nothing to lose.
                let is_ours = bytes.is_empty() || is_generated(&bytes);
                (
                    if is_ours { State::Changed } else { State::Blocked("a file") },
                    normalize(&bytes).into_owned(),
                )
            }
        };
        Ok(Some(Change { path: path.into(), shown: file.shown.clone(), state, found, wanted: &file.text }))
    }

    fn left_over(
        &self,
        folder: &Folder,
        planned_folders: &BTreeSet<&Path>,
        whole_project: bool,
    ) -> Result<Vec<Change<'static>>> {
        let mut changes = Vec::new();
        if !folder.path.is_dir() {
            return Ok(changes);
        }
        let is_other_run =
            |entry: &DirEntry| !whole_project && entry.path().join(folder.layout.landmark).exists();
        let is_searched = |entry: &DirEntry| {
            !entry.file_type().is_dir()
                || planned_folders.contains(entry.path())
                || !(is_foreign(entry) || is_other_run(entry))
        };
        for entry in WalkDir::new(&folder.path).min_depth(1).into_iter().filter_entry(is_searched) {
            let entry = entry.map_err(|error| failed("search this folder", &folder.shown, error))?;
            let path = entry.path();
            let is_candidate = entry.file_type().is_file()
                && (path.extension().is_some_and(|extension| extension == folder.layout.extension)
                    || path.ends_with(folder.layout.landmark))
                && !self.files.contains_key(path)
                && !entry.file_name().to_string_lossy().ends_with(".d.ts")
                && !self.sources.iter().any(|source| source == path);
            if is_candidate && let Some(found) = read_if_generated(path) {
                let shown = folder.shown.join(path.strip_prefix(&folder.path).unwrap_or(path));
                changes.push(Change { path: path.into(), shown, state: State::LeftOver, found, wanted: "" });
            }
        }
        Ok(changes)
    }
}

/// Whether a folder that this run does not write to belongs to another tool or project.
fn is_foreign(folder: &DirEntry) -> bool {
    let name = folder.file_name().to_string_lossy();
    name.starts_with('.')
        || FOREIGN_FOLDERS.contains(&&*name)
        || folder.path().join(config::FILE_NAME).exists()
}

/// The text of a generated file. One that cannot be read is not known to be ours, so it is left alone.
fn read_if_generated(path: &Path) -> Option<String> {
    let mut file = File::open(path).ok()?;
    let mut bytes = Vec::new();
    file.by_ref().take(HEAD_SIZE as u64).read_to_end(&mut bytes).ok()?;
    is_from_a_folder(&bytes).then(|| file.read_to_end(&mut bytes).ok())??;
    Some(normalize(&bytes).into_owned())
}

/// Whether two texts differ at most in what a formatter changes. JSON has no comment to turn a formatter off.
fn is_reformatted(found: &str, wanted: &str) -> bool {
    let compact = |text| serde_json::from_str::<serde_json::Value>(text).ok().map(|value| value.to_string());
    found == wanted
        || match wanted.starts_with('{') {
            true => compact(found).is_some_and(|found| Some(found) == compact(wanted)),
            false => without_final_semicolons(found) == without_final_semicolons(wanted),
        }
}

/// A file's text without a byte-order mark, and with `\n` line ends.
fn normalize(bytes: &[u8]) -> Cow<'_, str> {
    let text = String::from_utf8_lossy(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes));
    if text.contains('\r') { text.replace("\r\n", "\n").into() } else { text }
}

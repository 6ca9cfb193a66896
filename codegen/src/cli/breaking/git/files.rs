//! A commit as a store of files, for a source that refers to others.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use super::Commit;
use super::submodules::MOST_LINKS;
use crate::read::store::{Disk, Kind, Store};
use crate::{Error, Result};

/// The repository as it was in a commit. A folder outside the repository has no history, and is read from the disk.
pub struct CommitFiles {
    commit: Commit,
    /// Each folder that has been listed, so that looking for a file runs git at most once.
    folders: RefCell<BTreeMap<PathBuf, BTreeMap<String, Entry>>>,
}

#[derive(Clone)]
enum Entry {
    File,
    Folder,
    Link(PathBuf),
}

impl CommitFiles {
    pub fn new(commit: &Commit) -> Self {
        Self { commit: commit.clone(), folders: RefCell::default() }
    }

    fn top(&self) -> &Path {
        &self.commit.repository.top
    }

    fn with_entries<T>(&self, folder: &Path, action: impl Fn(&BTreeMap<String, Entry>) -> T) -> Result<T> {
        let mut folders = self.folders.borrow_mut();
        if !folders.contains_key(folder) {
            let inside = self.commit.repository.inside(folder).unwrap_or_default();
            folders.insert(folder.to_owned(), self.commit.entries(&inside)?);
        }
        Ok(action(&folders[folder]))
    }

    /// What `name` is in a folder whose path has no links.
    fn entry(&self, folder: &Path, name: &Path) -> Result<Option<Entry>> {
        if self.is_history(folder) {
            return self.with_entries(folder, |entries| entries.get(name.to_str()?).cloned());
        }
        let path = folder.join(name);
        Ok(path
            .read_link()
            .ok()
            .map(Entry::Link)
            .or_else(|| path.is_dir().then_some(Entry::Folder).or(path.is_file().then_some(Entry::File))))
    }
}

impl Store for CommitFiles {
    fn find(&self, path: &Path) -> Result<Option<(PathBuf, Kind)>> {
        let (mut found, mut kind, mut ahead, mut links) = (PathBuf::new(), Kind::Folder, path.to_owned(), 0);
        loop {
            let mut steps = ahead.components();
            let Some(step) = steps.next() else { return Ok(Some((found, kind))) };
            let mut rest = steps.as_path().to_owned();
            match step {
                _ if kind == Kind::File => return Ok(None),
                Component::CurDir => {}
                Component::ParentDir => drop(found.pop()),
                Component::Prefix(_) | Component::RootDir => found.push(step),
                Component::Normal(name) => match self.entry(&found, name.as_ref())? {
                    Some(Entry::File) => (found, kind) = (found.join(name), Kind::File),
                    Some(Entry::Folder) => found.push(name),
                    Some(Entry::Link(target)) if links < MOST_LINKS => {
                        (rest, links) = (target.join(rest), links + 1)
                    }
                    _ => return Ok(None),
                },
            }
            ahead = rest;
        }
    }

    fn read(&self, file: &Path) -> Result<Vec<u8>> {
        if !self.is_history(file) {
            return Disk.read(file);
        }
        self.commit.read(file)?.ok_or_else(|| Error::new("git cannot read the file").help("run `git fsck`"))
    }

    fn names(&self, folder: &Path) -> Result<Vec<String>> {
        if !self.is_history(folder) {
            return Disk.names(folder);
        }
        self.with_entries(folder, |entries| entries.keys().cloned().collect())
    }

    fn repository(&self, _: &Path) -> Option<PathBuf> {
        Disk.repository(self.top())
    }

    fn is_history(&self, path: &Path) -> bool {
        path.starts_with(self.top())
    }
}

impl Commit {
    /// What is in a folder whose path has no links. A submodule is a folder like any other.
    fn entries(&self, inside: &str) -> Result<BTreeMap<String, Entry>> {
        let Some(listing) = self.repository.ask(&["ls-tree", "-z", &format!("{}:{inside}", self.id)])? else {
            return match self.submodule_on(inside)? {
                Some(submodule) => self.recorded(&submodule)?.entries(&submodule.rest),
                None => Ok(BTreeMap::new()),
            };
        };
        let mut entries = BTreeMap::new();
        for (about, name) in listing.split('\0').filter_map(|line| line.split_once('\t')) {
            let entry = match about.split(' ').collect::<Vec<_>>()[..] {
                ["120000", _, id] => {
                    Entry::Link(self.repository.ask(&["cat-file", "blob", id])?.unwrap_or_default().into())
                }
                [_, "blob", _] => Entry::File,
                _ => Entry::Folder,
            };
            entries.insert(name.to_owned(), entry);
        }
        Ok(entries)
    }
}

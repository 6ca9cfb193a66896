//! Where the files of a source are kept.

use std::path::{Path, PathBuf};

use super::file;
use crate::Result;

/// The disk, or an earlier commit. Every path is absolute.
pub trait Store {
    /// Where `path` leads once links are followed, if that is a regular file or a folder.
    fn find(&self, path: &Path) -> Result<Option<(PathBuf, Kind)>>;

    /// The bytes of a file that `find` gave.
    fn read(&self, file: &Path) -> Result<Vec<u8>>;

    /// The names in a folder that `find` gave.
    fn names(&self, folder: &Path) -> Result<Vec<String>>;

    /// The top of the repository that contains `folder`.
    fn repository(&self, folder: &Path) -> Option<PathBuf>;

    /// Whether `path` is in the past, where a user cannot add a file.
    fn is_history(&self, _path: &Path) -> bool {
        false
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    File,
    Folder,
}

pub struct Disk;

impl Store for Disk {
    fn find(&self, path: &Path) -> Result<Option<(PathBuf, Kind)>> {
        Ok(dunce::canonicalize(path).ok().and_then(|real| match real.metadata().ok()? {
            found if found.is_file() => Some((real, Kind::File)),
            found => found.is_dir().then_some((real, Kind::Folder)),
        }))
    }

    fn read(&self, file: &Path) -> Result<Vec<u8>> {
        file::load(file)
    }

    fn names(&self, folder: &Path) -> Result<Vec<String>> {
        let entries = folder.read_dir().into_iter().flatten().flatten();
        Ok(entries.filter_map(|entry| entry.file_name().into_string().ok()).collect())
    }

    /// A submodule is part of the repository around it.
    fn repository(&self, folder: &Path) -> Option<PathBuf> {
        let tops = folder.ancestors().filter(|folder| folder.join(".git").exists());
        let is_submodule =
            |inner: &Path, outer: &Path| inner.join(".git").is_file() && outer.join(".gitmodules").is_file();
        tops.reduce(|inner, outer| if is_submodule(inner, outer) { outer } else { inner }).map(Path::to_owned)
    }
}

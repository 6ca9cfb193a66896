//! From emitted files to the disk: what should be there, how the disk differs, and how to update it.

mod bytecode;
mod drift;
mod lock;
mod ownership;
mod survey;
mod write;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::{Component, Path, PathBuf};

pub use self::survey::{Change, State};
pub use self::write::{apply, replace};
use super::paths::resolved;
use crate::emit::Files;
use crate::emit::outputs::Layout;
use crate::{Error, Result};

/// Every file of one run. It spans all protocols, so that their folders can be shared or nested.
#[derive(Default)]
pub struct Plan {
    files: BTreeMap<PathBuf, Planned>,
    folders: Vec<Folder>,
    /// The resolved paths of the sources, which are never changed.
    sources: Vec<PathBuf>,
}

struct Planned {
    /// The path as the user would write it.
    shown: PathBuf,
    text: String,
    /// The output that it is part of, for errors.
    owner: String,
}

/// An output folder, in which a generated file that is not planned is left over.
struct Folder {
    path: PathBuf,
    shown: PathBuf,
    layout: Layout,
}

impl Plan {
    /// Keeps a source from being overwritten or taken for a left-over file.
    pub fn protect(&mut self, source: &Path) {
        self.sources.push(resolved(source));
    }

    pub fn add_file(&mut self, owner: &str, path: &Path, text: String) -> Result<()> {
        self.insert(resolved(path), Planned { shown: path.to_owned(), text, owner: owner.into() })
    }

    pub fn add_folder(&mut self, owner: &str, shown: &Path, layout: Layout, files: Files) -> Result<()> {
        let path = resolved(shown);
        for (name, text) in files {
            if !Path::new(&name).components().all(|part| matches!(part, Component::Normal(_))) {
                return Err(Error::new(format!("{owner} has a file `{name}` outside its folder")));
            }
            self.insert(path.join(&name), Planned { shown: shown.join(&name), text, owner: owner.into() })?;
        }
        self.folders.push(Folder { path, shown: shown.to_owned(), layout });
        Ok(())
    }

    pub fn file_count(&self) -> usize {
        self.files.len()
    }

    fn insert(&mut self, path: PathBuf, file: Planned) -> Result<()> {
        match self.files.entry(path) {
            Entry::Vacant(place) => {
                place.insert(file);
            }
            Entry::Occupied(other) if other.get().text == file.text => {}
            Entry::Occupied(other) => return Err(clash(other.get(), &file)),
        }
        Ok(())
    }
}

fn clash(first: &Planned, second: &Planned) -> Error {
    Error::new(format!("{} and {} both need this path", first.owner, second.owner))
        .at(first.shown.display())
        .help("give each a path of its own; one folder may be inside the other")
}

/// The error of a failed file operation, such as "write this file".
fn failed(action: &str, path: &Path, error: impl std::fmt::Display) -> Error {
    Error::new(format!("cannot {action}: {error}"))
        .at(path.display())
        .help("check the path, its permissions and the free space")
}

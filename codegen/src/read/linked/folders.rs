//! The folders that a source may read from: its repository, its own folder and `ref-base`.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::read::paths::{joined, resolved};
use crate::read::store::{Kind, Store};
use crate::read::{Source, file};
use crate::{Error, Result};

/// Every path is absolute and has no links.
pub struct Folders {
    pub store: Rc<dyn Store>,
    /// The source's file, unless it is a pipe.
    source: Option<PathBuf>,
    pub ref_base: Option<PathBuf>,
    readable: Vec<PathBuf>,
    /// The working directory, if errors show paths from there.
    shown_from: Option<PathBuf>,
}

pub enum Found {
    Inside(PathBuf, Kind),
    Outside,
    Nothing,
}

impl Folders {
    pub fn of(source: &Source, store: Rc<dyn Store>) -> Result<Self> {
        let here = resolved(Path::new(""));
        let find = |path: &Path| store.find(&here.join(path));
        let file = match find(&source.path)? {
            Some((folder, Kind::Folder)) => match file::main_file(&store.names(&folder)?) {
                Some(name) => find(&folder.join(name))?,
                None => None,
            },
            file => file,
        };
        let file = file.map(|(path, _)| path);
        let ref_base =
            source.ref_base.as_deref().map(|path| match find(path)? {
                Some((folder, Kind::Folder)) => Ok(folder),
                _ if store.is_history(&resolved(path)) => Ok(resolved(path)),
                _ => Err(Error::new(format!("`ref-base` is not a folder: {}", path.display()))
                    .help("check the path")),
            });
        let ref_base = ref_base.transpose()?;
        let own = file.as_deref().and_then(Path::parent);
        let repository = own.and_then(|folder| store.repository(folder));
        let readable =
            [own.map(Path::to_owned), ref_base.clone(), repository].into_iter().flatten().collect();
        Ok(Self {
            store,
            source: file,
            ref_base,
            readable,
            shown_from: source.path.is_relative().then_some(here),
        })
    }

    pub fn is_source(&self, path: &Path) -> bool {
        self.source.as_deref() == Some(path)
    }

    /// The folder of the source's file.
    pub fn own(&self) -> Option<&Path> {
        self.source.as_deref()?.parent()
    }

    /// What is at `path`. It must be in a readable folder both as it is written and after links are followed.
    pub fn find(&self, path: &Path) -> Result<Found> {
        let path = joined(PathBuf::new(), path);
        if !self.is_readable(&path) {
            return Ok(Found::Outside);
        }
        Ok(match self.store.find(&path)? {
            Some((real, kind)) if self.is_readable(&real) => Found::Inside(real, kind),
            Some(_) => Found::Outside,
            None => Found::Nothing,
        })
    }

    /// Git's own folder is no part of the repository's files, and may hold credentials.
    fn is_readable(&self, path: &Path) -> bool {
        let mut below = self.readable.iter().filter_map(|folder| path.strip_prefix(folder).ok());
        below.any(|rest| rest.iter().all(|step| !step.eq_ignore_ascii_case(".git")))
    }

    /// How errors name a path.
    pub fn shown(&self, path: &Path) -> String {
        let path = joined(PathBuf::new(), path);
        let relative = self.shown_from.as_ref().and_then(|here| pathdiff::diff_paths(&path, here));
        Some(relative.unwrap_or(path).display().to_string())
            .filter(|shown| !shown.is_empty())
            .unwrap_or(".".into())
    }
}

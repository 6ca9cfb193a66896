//! A source's document, and the other files that its `$ref`s lead to. A file is read when a reference first needs it.

mod folders;
mod lookup;
mod names;
mod search;

use std::cell::{Cell, OnceCell, RefCell};
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use elsa::FrozenMap;
use serde_json::Value;

use self::folders::Folders;
pub use self::lookup::Reference;
use self::names::LinkedType;
use self::search::Index;
use super::Source;
use super::copies::Copies;
use super::file::{self, LARGEST_SOURCE};
use super::store::Store;
use crate::{Error, Result};

/// How many other files one source may refer to. Together they may be as large as one source.
pub const MOST_FILES: usize = 4096;

/// What a reader reads. It dereferences to the JSON of the source itself.
pub struct Document<'s> {
    value: &'s Value,
    /// Where it is from, unless it exists only in memory.
    origin: Option<(&'s Source, Rc<dyn Store>)>,
    folders: OnceCell<Folders>,
    files: FrozenMap<PathBuf, Box<LinkedFile>>,
    paths: RefCell<Vec<PathBuf>>,
    size: Cell<u64>,
    yaml_copies: Cell<Copies>,
    index: RefCell<Index>,
    types: RefCell<Vec<LinkedType>>,
}

/// A file other than the source.
#[derive(Debug)]
pub struct LinkedFile {
    /// Its absolute path, with no links.
    path: PathBuf,
    /// How errors name it.
    pub name: String,
    pub value: Value,
}

impl<'s> Document<'s> {
    pub fn new(value: &'s Value, origin: Option<(&'s Source, Rc<dyn Store>)>) -> Self {
        let (folders, files, paths, size, yaml_copies, index, types) = Default::default();
        Self { value, origin, folders, files, paths, size, yaml_copies, index, types }
    }

    /// Whether it has no place from which to find other files.
    pub fn is_in_memory(&self) -> bool {
        self.origin.is_none()
    }

    /// The other files that were read.
    pub fn into_linked_paths(self) -> Vec<PathBuf> {
        self.paths.into_inner()
    }

    /// Adds the line to an error whose place is a JSON pointer. `bytes` and `path` are those of the source itself.
    pub fn with_line(&self, mut error: Error, bytes: &[u8], path: &Path) -> Error {
        let Some(place) = &mut error.place else { return error };
        let pointer_into = |name: &str, value: &Value| {
            place.strip_prefix(name)?.strip_prefix('#').filter(|pointer| value.pointer(pointer).is_some())
        };
        let in_other_file = |path: &PathBuf| {
            let linked = self.files.get(path)?;
            let pointer = pointer_into(&linked.name, &linked.value)?;
            file::line_of(pointer, &self.folders.get()?.store.read(path).ok()?, path)
        };
        let line = match pointer_into("", self.value) {
            Some(pointer) => file::line_of(pointer, bytes, path),
            None => self.paths.borrow().iter().find_map(in_other_file),
        };
        place.extend(line.map(|line| format!(", line {line}")));
        error
    }

    /// The file at a path with no links, or `None` if that is the source itself.
    fn load(&self, folders: &Folders, path: &Path) -> Result<Option<&LinkedFile>> {
        if folders.is_source(path) {
            return Ok(None);
        }
        if let Some(known) = self.files.get(path) {
            return Ok(Some(known));
        }
        let name = folders.shown(path);
        let value = self.parse(folders, path).map_err(|error| error.at(&name))?;
        self.paths.borrow_mut().push(path.to_owned());
        Ok(Some(
            self.files.insert(path.to_owned(), Box::new(LinkedFile { path: path.to_owned(), name, value })),
        ))
    }

    fn parse(&self, folders: &Folders, path: &Path) -> Result<Value> {
        let too_much = |limit| {
            Error::new(format!("the source refers to more than the limit of {limit}"))
                .help("split the protocol, or join small files into one")
        };
        if self.files.len() >= MOST_FILES {
            return Err(too_much(format!("{MOST_FILES} files")));
        }
        let bytes = folders.store.read(path)?;
        self.size.update(|size| size + bytes.len() as u64);
        if self.size.get() > LARGEST_SOURCE {
            return Err(too_much(format!("{} MiB of files", LARGEST_SOURCE >> 20)));
        }
        let mut copies = self.yaml_copies.get();
        let value = file::parse(&bytes, path, &mut copies);
        self.yaml_copies.set(copies);
        value
    }
}

impl Deref for Document<'_> {
    type Target = Value;

    fn deref(&self) -> &Value {
        self.value
    }
}

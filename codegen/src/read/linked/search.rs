//! The search for the file that declares an `$id`.

use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::MOST_FILES;
use super::folders::{Folders, Found};
use crate::read::copies::Copies;
use crate::read::file::{self, LARGEST_SOURCE};
use crate::read::schema::declared_ids;
use crate::read::store::Kind;
use crate::{Error, Result};

/// Folders of other people's files and of build output, which are large. Hidden folders are skipped too.
const SKIPPED: [&str; 2] = ["node_modules", "target"];

/// What the search has seen, so that it reads each folder once.
#[derive(Default)]
pub struct Index {
    folders: HashMap<PathBuf, Listing>,
    /// The files and folders that were looked at, and the bytes that were read.
    count: usize,
    size: u64,
    yaml_copies: Copies,
    unreadable: Option<PathBuf>,
}

#[derive(Default)]
struct Listing {
    files_by_id: HashMap<String, Vec<PathBuf>>,
    folders: Vec<PathBuf>,
}

impl Index {
    /// The file with this `$id` that is the fewest folders below `top`.
    pub fn file_with_id(&mut self, folders: &Folders, top: &Path, id: &str) -> Result<Option<PathBuf>> {
        let mut level = vec![top.to_owned()];
        while !level.is_empty() {
            let (mut files, mut next) = (Vec::new(), Vec::new());
            for folder in level {
                if !self.folders.contains_key(&folder) {
                    let listing = self.list(folders, &folder)?;
                    self.folders.insert(folder.clone(), listing);
                }
                let listing = &self.folders[&folder];
                files.extend(listing.files_by_id.get(id).into_iter().flatten().cloned());
                next.extend_from_slice(&listing.folders);
            }
            if let Some(first) = files.first() {
                return match files.iter().find(|other| !are_copies(folders, first, other)) {
                    None => Ok(Some(first.clone())),
                    Some(other) => {
                        let (first, other) = (folders.shown(first), folders.shown(other));
                        Err(Error::new(format!(
                            "`$ref` leads to an `$id` that both {first} and {other} have"
                        ))
                        .help("refer to one by its path, or name its folder with `--ref-base DIR`"))
                    }
                };
            }
            level = next;
        }
        Ok(None)
    }

    pub fn is_cut_short(&self) -> bool {
        self.count > MOST_FILES || self.size > LARGEST_SOURCE
    }

    /// The first file that could not be parsed, and so may have had the `$id`.
    pub fn unreadable(&self) -> Option<&Path> {
        self.unreadable.as_deref()
    }

    fn list(&mut self, folders: &Folders, folder: &Path) -> Result<Listing> {
        let mut listing = Listing::default();
        let mut names = if self.is_cut_short() { Vec::new() } else { folders.store.names(folder)? };
        names.retain(|name| !name.starts_with('.') && !SKIPPED.contains(&name.as_str()));
        names.sort();
        for path in names.iter().map(|name| folder.join(name)) {
            match folders.find(&path)? {
                _ if self.is_cut_short() => break,
                // A link to a folder is not followed, since it could lead in a circle.
                Found::Inside(real, Kind::Folder) if real == path => listing.folders.push(real),
                Found::Inside(real, Kind::File) if file::has_known_extension(&path) => {
                    for id in self.ids_in(folders, &real) {
                        listing.files_by_id.entry(id).or_default().push(real.clone());
                    }
                }
                _ => continue,
            }
            self.count += 1;
        }
        Ok(listing)
    }

    fn ids_in(&mut self, folders: &Folders, path: &Path) -> Vec<String> {
        let value = folders.store.read(path).and_then(|bytes| {
            self.size += bytes.len() as u64;
            file::parse(&bytes, path, &mut self.yaml_copies)
        });
        if value.is_err() {
            self.unreadable.get_or_insert_with(|| path.to_owned());
        }
        value.map(|value| declared_ids(&value)).unwrap_or_default()
    }
}

fn are_copies(folders: &Folders, first: &Path, other: &Path) -> bool {
    first == other || folders.store.read(first) == folders.store.read(other)
}

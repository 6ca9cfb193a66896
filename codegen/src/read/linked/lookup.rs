//! Which local file a `$ref` means. Nothing is ever fetched.

use std::path::{Path, PathBuf};

use fluent_uri::Uri;
use percent_encoding::percent_decode_str;

use super::folders::{Folders, Found};
use super::{Document, LinkedFile, MOST_FILES};
use crate::read::file::has_known_extension;
use crate::read::schema::{declared_ids, is_web_address};
use crate::read::store::Kind;
use crate::{Error, Result};

/// A `$ref` that leaves its file.
pub struct Reference<'r> {
    /// The file that has it, unless that is the source.
    pub file: Option<&'r LinkedFile>,
    /// What is written before the `#`.
    pub written: &'r str,
    /// That address, resolved against the `$id`s around it.
    pub uri: Option<&'r Uri<String>>,
    /// The address of its file's root.
    pub root: &'r Uri<String>,
    /// Whether an inner `$id` has changed the base from `root`.
    pub has_inner_base: bool,
}

/// A path at which the file may be, with and without its percent-encoding undone.
struct Candidate {
    decoded: PathBuf,
    literal: PathBuf,
}

impl Document<'_> {
    /// The file that `reference` leads to, or `None` if that is the source.
    pub fn file_of(&self, reference: &Reference) -> Result<Option<&LinkedFile>> {
        let Some((source, store)) = &self.origin else {
            return Err(Error::new(format!("`$ref` leads to another document: {}", reference.written))
                .help("read the source from its path, so that the files beside it can be found"));
        };
        let folders = match self.folders.get() {
            Some(folders) => folders,
            None => Folders::of(source, store.clone()).map(|folders| self.folders.get_or_init(|| folders))?,
        };
        let folder = reference.file.map_or(folders.own(), |file| file.path.parent());
        let paths = reference.paths(folder, folders);
        let mut by_path = None;
        for path in paths.iter().flat_map(spellings) {
            if let Found::Inside(path, Kind::File) = folders.find(&path)? {
                by_path = Some(self.load(folders, &path)?);
                break;
            }
        }
        // A path that is only worked out from an address gives way to a file that declares that address.
        let is_certain = |file: Option<&LinkedFile>| {
            let ids = || declared_ids(file.map_or(self.value, |file| &file.value));
            reference.is_plain_path()
                || reference.uri.is_some_and(|uri| ids().iter().any(|id| id == uri.as_str()))
        };
        if let Some(file) = by_path.filter(|file| is_certain(*file)) {
            return Ok(file);
        }
        let searched = [folders.ref_base.as_deref(), folder, folders.own()];
        for (folder, uri) in
            searched.into_iter().flatten().filter_map(|folder| Some((folder, reference.uri?)))
        {
            let found = self.index.borrow_mut().file_with_id(folders, folder, uri.as_str())?;
            if let Some(path) = found {
                return self.load(folders, &path);
            }
        }
        by_path.ok_or_else(|| self.missing(reference, &paths, folders))
    }

    /// The error for a reference that is at none of `paths`.
    fn missing(&self, reference: &Reference, paths: &[Candidate], folders: &Folders) -> Error {
        let written = reference.written;
        let is_inside = |path: &&PathBuf| !matches!(folders.find(path), Ok(Found::Outside));
        let (place, home) = (
            paths.iter().map(|path| &path.decoded).find(is_inside),
            folders.ref_base.as_deref().or(folders.own()),
        );
        let Some(home) = home else {
            return Error::new(format!(
                "`$ref` leads to another file, but the source has no folder: {written}"
            ))
            .help("name the folder that has the file with `--ref-base DIR`");
        };
        if place.is_none() && !paths.is_empty() {
            return Error::new(format!(
                "`$ref` leads outside the repository and the named folders, where nothing is read: {written}"
            ))
            .help("copy the file inside, or name a folder that contains it with `--ref-base DIR` or the key `ref-base`");
        }
        if folders.store.is_history(home) {
            return Error::new(format!("`$ref` leads to a file that is not in this commit: {written}"))
                .help("commit the files that the source refers to, or compare with a copy: `--against OLD`");
        }
        let by_id = format!("anywhere in {} if that is its `$id`", folders.shown(home));
        let help = match place.map(|path| folders.shown(path)) {
            Some(path) if is_relative(written) => format!(
                "put a copy at {path}, or name the folder that references lead from with `--ref-base DIR` or the key \
                 `ref-base`"
            ),
            Some(path) => format!("put a copy at {path}, or {by_id}"),
            None => format!("put a copy {by_id}"),
        };
        let mut message =
            format!("`$ref` leads to a file that is missing, and none is ever fetched: {written}");
        let index = self.index.borrow();
        if index.is_cut_short() {
            message += &format!(
                "\n    the search for that `$id` stopped at its limit of {MOST_FILES} files or 256 MiB"
            );
        }
        if let Some(unreadable) = index.unreadable().filter(|_| !is_relative(written)) {
            message +=
                &format!("\n    the search for that `$id` could not read {}", folders.shown(unreadable));
        }
        Error::new(message).help(help)
    }
}

impl Reference<'_> {
    fn is_plain_path(&self) -> bool {
        is_relative(self.written) && !self.has_inner_base
    }

    /// Where the file may be, most likely first. `folder` has the file that refers to it.
    fn paths(&self, folder: Option<&Path>, folders: &Folders) -> Vec<Candidate> {
        let (ref_base, written) =
            (folders.ref_base.as_deref(), self.written.split('?').next().unwrap_or_default());
        let mut paths = Vec::new();
        let mut add = |folder: Option<&Path>, path: &str| {
            let path = path.replace('\\', "/");
            let decoded = percent_decode_str(&path).decode_utf8_lossy();
            paths.extend(
                folder
                    .map(|folder| Candidate { decoded: folder.join(&*decoded), literal: folder.join(&path) }),
            );
        };
        let web_address = self.uri.filter(|uri| is_web_address(uri));
        if !self.is_plain_path()
            && let Some(path) = self.uri.and_then(|uri| path_from(self.root, uri))
            && (web_address.is_some() || self.has_inner_base)
        {
            add(folder, &path);
        }
        if is_relative(written) {
            add(ref_base, written);
            add(folder, written);
        } else if let Some(uri) =
            self.uri.filter(|_| web_address.is_none()).filter(|uri| uri.path().is_absolute())
        {
            add(ref_base, uri.path().as_str().trim_start_matches('/'));
            add(folder.or(ref_base), uri.path().as_str());
        }
        if let Some((uri, host)) = web_address.and_then(|uri| Some((uri, uri.authority()?.host()))) {
            let copy = format!("{host}{}", uri.path());
            add(ref_base, &copy);
            add(folders.own(), &copy);
        }
        paths
    }
}

/// Whether an address is a path from some folder, with no scheme and no leading slash.
fn is_relative(address: &str) -> bool {
    !address.starts_with('/') && !address.split(['/', '?']).next().is_some_and(|first| first.contains(':'))
}

/// The relative path from the document at `from` to the one at `to`, if they are on one host.
fn path_from(from: &Uri<String>, to: &Uri<String>) -> Option<String> {
    let [from_host, to_host] = [from, to].map(|uri| uri.authority().map(|authority| authority.as_str()));
    let (folder, _) = from.path().as_str().rsplit_once('/').filter(|_| from_host == to_host)?;
    let path = pathdiff::diff_paths(to.path().as_str(), format!("{folder}/"))?;
    path.to_str().map(str::to_owned)
}

/// The names that a file may have. Many addresses leave out the extension.
fn spellings(Candidate { decoded, literal }: &Candidate) -> Vec<PathBuf> {
    let mut paths = vec![decoded.clone()];
    paths.extend((literal != decoded).then(|| literal.clone()));
    if !has_known_extension(decoded) {
        paths.extend(["json", "yaml", "yml"].map(|extension| decoded.with_added_extension(extension)));
    }
    paths
}

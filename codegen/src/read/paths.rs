//! One spelling for each path, so that paths can be compared.

use std::path::{Component, Path, PathBuf};

/// The absolute path with no symbolic links or `..`, also where its end does not exist yet. On Windows it
/// has no `\\?\` prefix, which git and cargo do not take.
pub fn resolved(path: &Path) -> PathBuf {
    let path = std::path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.to_owned());
    let existing = path
        .ancestors()
        .find_map(|start| Some((dunce::canonicalize(start).ok()?, path.strip_prefix(start).ok()?)));
    existing.map_or_else(|| path.clone(), |(start, rest)| joined(start, rest))
}

/// Joins `path` to `folder`, and resolves each `..` without looking at the disk.
pub fn joined(mut folder: PathBuf, path: &Path) -> PathBuf {
    for part in path.components() {
        match part {
            Component::ParentDir => drop(folder.pop()),
            Component::CurDir => {}
            part => folder.push(part),
        }
    }
    folder
}

/// A relative path as git, configs and imports spell it on every platform.
pub fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

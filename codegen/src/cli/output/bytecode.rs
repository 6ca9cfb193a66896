//! The files that Python compiles a generated module to.

use std::fs;
use std::path::Path;

/// Removes the compiled forms of a module that was written or deleted. Python would trust them if the new text had the
/// same size and was written in the same second, and they would keep a left-over folder from being removed.
pub fn remove(module: &Path) {
    let Some(name) = module.file_name().and_then(|name| name.to_str()?.strip_suffix(".py")) else { return };
    let cache = module.with_file_name("__pycache__");
    if cache.is_symlink() {
        return;
    }
    // They are named like `v2.cpython-311.pyc`. A cache that cannot be cleared is no reason to fail.
    for entry in fs::read_dir(&cache).into_iter().flatten().flatten() {
        let found = entry.file_name().to_string_lossy().into_owned();
        if found.ends_with(".pyc") && found.split('.').next() == Some(name) {
            let _ = fs::remove_file(entry.path());
        }
    }
    let _ = fs::remove_dir(cache);
}

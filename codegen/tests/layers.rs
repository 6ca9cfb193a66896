//! The layers of `docs/architecture.md`: a folder uses only those below it.

use std::fs;
use std::path::Path;

use walkdir::WalkDir;

/// `judge` and `mock` stand side by side, so neither uses the other.
const LAYERS: [&[&str]; 6] = [&["contract"], &["values"], &["read"], &["emit"], &["judge", "mock"], &["cli"]];

#[test]
fn no_layer_uses_one_above_it() {
    let mut files = 0;
    for (level, layer) in
        LAYERS.iter().enumerate().flat_map(|(level, row)| row.iter().map(move |l| (level, l)))
    {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(layer);
        let entries = WalkDir::new(folder).into_iter().map(Result::unwrap);
        for entry in entries.filter(|entry| entry.file_type().is_file() && entry.file_name() != "tests.rs") {
            let text = fs::read_to_string(entry.path()).unwrap();
            let from_root = text.split("crate::").skip(1).map(|rest| match rest.strip_prefix('{') {
                Some(list) => list.split('}').next().unwrap(),
                None => rest.split(|c: char| !c.is_alphanumeric()).next().unwrap(),
            });
            for name in from_root.flat_map(|names| names.split(|c: char| !c.is_alphanumeric())) {
                let is_below = name == *layer || !LAYERS[level..].concat().contains(&name);
                assert!(is_below, "{} uses `{name}`", entry.path().display());
            }
            files += 1;
        }
    }
    assert!(files > 100);
}

//! The features of schemars that give a schema to the types of a crate's dependencies.

use crate::read::rust::Package;

/// A dependency, the series of its releases that schemars supports, and the feature for it.
const FEATURES: [(&str, &str, &str); 14] = [
    ("arrayvec", "0.7", "arrayvec07"),
    ("bigdecimal", "0.4", "bigdecimal04"),
    ("bytes", "1", "bytes1"),
    ("chrono", "0.4", "chrono04"),
    ("either", "1", "either1"),
    ("indexmap", "2", "indexmap2"),
    ("jiff", "0.2", "jiff02"),
    ("rust_decimal", "1", "rust_decimal1"),
    ("semver", "1", "semver1"),
    ("smallvec", "1", "smallvec1"),
    ("smol_str", "0.2", "smol_str02"),
    ("smol_str", "0.3", "smol_str03"),
    ("url", "2", "url2"),
    ("uuid", "1", "uuid1"),
];

pub fn for_dependencies(package: &Package) -> Vec<&'static str> {
    let needed = FEATURES.into_iter().filter(|(name, series, _)| depends_on(package, name, series));
    needed.map(|(.., feature)| feature).collect()
}

/// Whether the crate asks for a release of `name` in `series`, as `^0.4.38` is in `0.4`.
pub fn depends_on(package: &Package, name: &str, series: &str) -> bool {
    package.dependencies(name).any(|entry| {
        let rest = entry.versions.trim_start_matches(['^', '=', '~', '>']).strip_prefix(series);
        rest.is_some_and(|rest| !rest.starts_with(|c: char| c.is_ascii_digit()))
    })
}

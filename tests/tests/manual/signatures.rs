//! An `rs` block quotes public items, with a blank line between them. Unlike a `rust` block, it is not compiled.

use std::fs;

use walkdir::WalkDir;
use wiredrift_tests::repository;

use crate::guide::{all_pages, blocks};

const PUBLIC_SOURCE: [&str; 3] = ["rpc/src", "approvals/src", "codegen/src/api.rs"];

/// Rust without its layout, comments, attributes and `mut` on params. `;` becomes `{`, so that a signature
/// matches the start of its function.
fn normalize(code: &str) -> String {
    let lines =
        code.lines().filter_map(|line| line.split("//").next()).filter(|line| !line.trim().starts_with("#["));
    let dense: String = lines.flat_map(str::split_whitespace).collect();
    dense
        .replace(';', "{")
        .replace("(mut", "(")
        .replace(",mut", ",")
        .replace(",)", ")")
        .replace(",}", "}")
        .replace(",{", "{")
}

#[test]
fn every_quoted_rust_signature_is_in_the_source() {
    let entries =
        PUBLIC_SOURCE.iter().flat_map(|path| WalkDir::new(repository().join(path))).map(Result::unwrap);
    let files = entries.filter(|entry| entry.file_type().is_file());
    let source: String = files.map(|file| normalize(&fs::read_to_string(file.path()).unwrap())).collect();
    let mut items = 0;
    for (path, page) in all_pages() {
        for (_, range) in blocks(&page).into_iter().filter(|(language, _)| language == "rs") {
            for item in page[range].split("\n\n") {
                assert!(
                    source.contains(&normalize(item)),
                    "{} has an outdated item:\n{item}",
                    path.display()
                );
                items += 1;
            }
        }
    }
    assert!(items > 10);
}

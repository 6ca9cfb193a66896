//! The name that a source gets in a new config, and in the folders of its outputs.

use std::path::Path;

use heck::ToKebabCase;

use crate::contract::Contract;

/// Kinds of source that each stand for one protocol.
const WELL_KNOWN: [&str; 3] = ["ACP", "LSP", "MCP"];

/// Words that say what a file is, and not whose it is.
const GENERIC: [&str; 10] =
    ["bundle", "contract", "json", "openrpc", "protocol", "root", "schema", "schemas", "spec", "yaml"];

const MOST_WORDS: usize = 3;

/// An ASCII name in kebab case that starts with a letter, from the source's kind, its file name or its title.
pub fn of(source: &Path, contract: &Contract) -> String {
    let kind = WELL_KNOWN.into_iter().find(|kind| *kind == contract.source_kind.0);
    let file = source.file_stem().and_then(|stem| stem.to_str()).filter(|_| !source.is_dir());
    let candidates = kind.into_iter().chain(file).chain([contract.name.as_str()]);
    candidates.map(distinctive_words).find(|name| !name.is_empty()).unwrap_or("api".into())
}

/// `codex_app_server_protocol.schemas` gives `codex-app-server`, and `v1.2` gives nothing.
fn distinctive_words(text: &str) -> String {
    let is_version = |word: &str| word.trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit());
    let text = text.to_kebab_case();
    let words = text.split('-').take_while(|word| !is_version(word));
    let words = words.filter(|word| word.is_ascii() && !GENERIC.contains(word));
    words.take(MOST_WORDS).collect::<Vec<_>>().join("-")
}

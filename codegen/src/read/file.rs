//! From a path to JSON, which the file may spell as YAML.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::copies::Copies;
use super::formats::{RECORDING, foreign_format};
use super::{lines, yaml};
pub use crate::values::DEEPEST_JSON;
use crate::{Error, Result};

/// The size in bytes above which a source is refused.
pub const LARGEST_SOURCE: u64 = 256 << 20;

/// The file that `path` means. In a folder that is the contract file, or else the main bundle.
pub fn locate(path: &Path) -> Result<PathBuf> {
    let Ok(entries) = path.read_dir() else { return Ok(path.to_owned()) };
    let names: Vec<_> = entries.flatten().filter_map(|entry| entry.file_name().into_string().ok()).collect();
    main_file(&names).map(|name| path.join(name)).ok_or_else(|| {
        Error::new("this folder contains no contract file, `*.schemas.json`, `schema.json` or `schema.yaml`")
            .at(path.display())
            .help("name the file itself")
    })
}

/// The file that a folder means, given the names in it.
pub fn main_file(names: &[String]) -> Option<&String> {
    // Codex writes a second, partial bundle under a longer name.
    let shortest =
        |ending| names.iter().filter(|name| name.ends_with(ending)).min_by_key(|name| (name.len(), *name));
    ["contract.json", ".schemas.json", "schema.json", "schema.yaml", "schema.yml"]
        .into_iter()
        .find_map(shortest)
}

pub fn load(path: &Path) -> Result<Vec<u8>> {
    let unreadable = |cause| Error::new(format!("cannot read the source: {cause}")).help("check the path");
    let file = File::open(path).map_err(unreadable)?;
    let size = file.metadata().map_err(unreadable)?.len();
    check_size(size)?;
    // A pipe has no size beforehand.
    let mut bytes = Vec::with_capacity(size as usize + 1);
    file.take(LARGEST_SOURCE + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    Ok(bytes)
}

fn check_size(size: u64) -> Result<()> {
    if size > LARGEST_SOURCE {
        let message = format!("the source is larger than the limit of {} MiB", LARGEST_SOURCE >> 20);
        return Err(Error::new(message).help("split the protocol, or check that this is the right file"));
    }
    Ok(())
}

/// Whether the name says that the file is JSON or YAML.
pub fn has_known_extension(path: &Path) -> bool {
    is_named_yaml(path).is_some()
}

fn is_named_yaml(path: &Path) -> Option<bool> {
    match path.extension()?.to_ascii_lowercase().to_str()? {
        "json" => Some(false),
        "yaml" | "yml" => Some(true),
        _ => None,
    }
}

/// If the name of a file does not say which language it has, its first character does.
fn is_yaml(text: &str, path: &Path) -> bool {
    is_named_yaml(path)
        .unwrap_or_else(|| text.trim_start().starts_with(|first| !matches!(first, '{' | '[' | '/')))
}

/// Parses the bytes of the file at `path`. `yaml_copies` counts what YAML's aliases have copied so far.
pub fn parse(bytes: &[u8], path: &Path, yaml_copies: &mut Copies) -> Result<Value> {
    check_size(bytes.len() as u64)?;
    // Follows a byte-order mark, since PowerShell's `>` writes UTF-16.
    let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed {
        let line = text.split('\u{fffd}').next().unwrap_or_default().matches('\n').count() + 1;
        return Err(Error::new(format!("the source is not valid {}", encoding.name()))
            .at(format_args!("line {line}"))
            .help("save it as UTF-8"));
    }
    if is_yaml(&text, path) { yaml::parse(&text, yaml_copies) } else { json(&text) }
}

/// The line that a JSON pointer leads to, in a file that has been parsed.
pub fn line_of(pointer: &str, bytes: &[u8], path: &Path) -> Option<usize> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    if is_yaml(&text, path) { lines::in_yaml(&text, pointer) } else { lines::in_json(&text, pointer) }
}

pub fn empty_file() -> Error {
    Error::new("the file is empty").help("check the path, and the command that wrote the file")
}

fn json(text: &str) -> Result<Value> {
    serde_json::from_str(text).map_err(|cause| {
        if text.trim().is_empty() {
            return empty_file();
        }
        let first = serde_json::Deserializer::from_str(text).into_iter().next().and_then(Result::ok);
        if first.is_some_and(|first| foreign_format(&first) == Some(RECORDING)) {
            return Error::new(format!("this is {RECORDING}, which is not a source that wiredrift reads"))
                .help("give the protocol's schema; `wiredrift validate` checks a recording against it");
        }
        let place = format!("line {} column {}", cause.line(), cause.column());
        let is_cut_short = cause.is_eof();
        let cause = cause.to_string().replace(&format!(" at {place}"), "");
        let help = if cause.contains("recursion limit") {
            format!("JSON may nest {DEEPEST_JSON} levels deep; move inner schemas to `definitions`")
        } else if is_cut_short {
            "the file ends in the middle of its JSON; download or write it again".to_owned()
        } else {
            "fix the file at that line; JSON has no comments and no trailing commas".to_owned()
        };
        Error::new(format!("invalid JSON: {cause}")).at(place).help(help)
    })
}

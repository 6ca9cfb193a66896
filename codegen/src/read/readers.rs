//! The table of readers. It drives detection, the flag `--kind`, the config key `kind` and the help.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{acp, codex, contract_file, file, finish, mcp, openrpc, plain, schema, unions};
use crate::contract::{Contract, SourceKind};
use crate::{Error, Result};

pub struct Reader {
    /// Its name for `--kind`.
    pub kind: &'static str,
    /// What messages call it, with its article.
    pub name: &'static str,
    /// What a summary calls it.
    label: &'static str,
    recognises: fn(&Value) -> bool,
    read: fn(&Value) -> Result<Contract>,
}

/// Every reader of a file. The first that recognises a document reads it.
pub const READERS: &[Reader] = &[
    Reader {
        kind: "contract",
        name: "a contract file",
        label: "contract file",
        recognises: contract_file::recognises,
        read: contract_file::read,
    },
    Reader {
        kind: "openrpc",
        name: "an OpenRPC document",
        label: "OpenRPC",
        recognises: openrpc::recognises,
        read: openrpc::read,
    },
    Reader { kind: "acp", name: "an ACP schema", label: "ACP", recognises: acp::recognises, read: acp::read },
    Reader { kind: "mcp", name: "an MCP schema", label: "MCP", recognises: mcp::recognises, read: mcp::read },
    Reader {
        kind: "codex",
        name: "a Codex bundle",
        label: "Codex bundle",
        recognises: unions::recognises,
        read: codex::read,
    },
    Reader {
        kind: "plain",
        name: "a plain JSON Schema",
        label: "JSON Schema",
        recognises: schema::is_schema,
        read: plain::read,
    },
];

impl Reader {
    pub fn of_kind(kind: &str) -> Result<&'static Self> {
        READERS.iter().find(|reader| reader.kind == kind).ok_or_else(|| {
            let kinds: Vec<_> = READERS.iter().map(|reader| format!("`{}`", reader.kind)).collect();
            Error::new(format!("there is no kind of source `{kind}`"))
                .help(format!("use one of {}", kinds.join(", ")))
        })
    }

    /// The names of all readers, as a list in a sentence.
    pub fn all_names() -> String {
        crate::contract::words::either(READERS.iter().map(|reader| reader.name.to_owned()).collect())
    }
}

/// A file to read, or a folder that has a contract file or a bundle in it.
#[derive(Clone)]
pub struct Source {
    pub path: PathBuf,
    /// The reader that the user chose, if any. A contract file is always read as one.
    pub kind: Option<&'static Reader>,
}

impl Source {
    pub fn read(&self) -> Result<Contract> {
        let path = file::locate(&self.path)?;
        file::load(&path).and_then(|bytes| self.parse(&bytes)).map_err(|error| error.at(path.display()))
    }

    /// Reads it from bytes that came from elsewhere, such as an earlier commit.
    pub fn parse(&self, bytes: &[u8]) -> Result<Contract> {
        read_as(&file::parse(bytes)?, self.kind)
    }
}

pub fn from_path(path: &Path) -> Result<Contract> {
    Source { path: path.to_owned(), kind: None }.read()
}

/// Reads a source from the bytes of its file.
pub fn from_slice(bytes: &[u8]) -> Result<Contract> {
    from_value(&file::parse(bytes)?)
}

pub fn from_value(document: &Value) -> Result<Contract> {
    read_as(document, None)
}

fn read_as(document: &Value, chosen: Option<&Reader>) -> Result<Contract> {
    let detected = READERS.iter().find(|reader| (reader.recognises)(document)).ok_or_else(|| {
        Error::new("this JSON is neither a schema nor a protocol")
            .help(format!("give {}", Reader::all_names()))
    })?;
    let reader = chosen.filter(|_| !contract_file::recognises(document)).unwrap_or(detected);
    let contract = (reader.read)(document)?;
    if reader.kind != detected.kind && contract.methods.is_empty() && contract.root.is_none() {
        return Err(Error::new(format!("read as {}, this source has no methods", reader.name))
            .help(format!("it looks like {}: leave out `kind`", detected.name)));
    }
    finish::finish(Contract { source_kind: SourceKind(reader.label), ..contract }, document)
}

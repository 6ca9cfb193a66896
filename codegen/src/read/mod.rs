//! Readers: every kind of source into the one contract. A source's content says which kind it is.

mod acp;
mod codex;
pub(crate) mod contract_file;
mod file;
mod finish;
mod mcp;
mod openrpc;
mod plain;
mod renames;
mod schema;
mod unions;

use std::path::Path;

use serde_json::Value;

pub use file::LARGEST_SOURCE;
pub(crate) use file::{locate, main_file};

use crate::contract::Contract;
use crate::{Error, Result};

/// Reads the source at `path`: a file, or a folder that holds a contract file or a bundle.
pub fn from_path(path: &Path) -> Result<Contract> {
    let path = file::locate(path)?;
    file::load(&path).and_then(|bytes| from_slice(&bytes)).map_err(|error| error.at(path.display()))
}

/// Reads a source from the bytes of its file.
pub fn from_slice(bytes: &[u8]) -> Result<Contract> {
    from_value(&file::parse(bytes)?)
}

/// Reads a source that is already parsed.
pub fn from_value(document: &Value) -> Result<Contract> {
    let contract = if !schema::is_schema(document) {
        return Err(Error::new("this JSON is neither a schema nor a protocol").help(
            "give a contract file, a Codex bundle, an MCP, ACP or OpenRPC document, or a JSON Schema",
        ));
    } else if document.get("wiredrift").is_some() {
        contract_file::read(document)
    } else if document.get("openrpc").is_some() {
        openrpc::read(document)
    } else if acp::recognises(document) {
        acp::read(document)
    } else if !unions::recognises(document) {
        plain::read(document)
    } else if mcp::recognises(document) {
        mcp::read(document)
    } else {
        codex::read(document)
    };
    finish::finish(contract?)
}

//! The table of readers. It drives detection, the flag `--kind`, the config key `kind` and the help.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde_json::Value;

use super::copies::Copies;
use super::formats::foreign_format;
use super::linked::Document;
use super::paths::{joined, resolved};
use super::store::{Disk, Store};
use super::{acp, codex, contract_file, file, finish, first_release, lsp, mcp, openrpc, plain, unions};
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
    read: fn(&Document) -> Result<Contract>,
}

const CONTRACT_FILE: &str = "contract file";

/// Every reader of a file. The first that recognises a document reads it.
pub const READERS: &[Reader] = &[
    Reader {
        kind: "contract",
        name: "a contract file",
        label: CONTRACT_FILE,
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
    Reader {
        kind: "lsp",
        name: "an LSP meta model",
        label: "LSP",
        recognises: lsp::recognises,
        read: lsp::read,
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
        recognises: plain::recognises,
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
    /// The folder that relative `$ref`s lead from, before their own file's.
    pub ref_base: Option<PathBuf>,
}

impl Source {
    /// A source with no options.
    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), kind: None, ref_base: None }
    }

    /// Another version of this source, at `path`. If that is in a folder tree of the same layout, it has its own
    /// `ref_base` there, so that it is not read with this version's files.
    pub fn version_at(&self, path: &Path) -> Self {
        let folder = |source: &Path| Some(resolved(&file::locate(source).ok()?).parent()?.to_owned());
        let mirrored = |ref_base: &PathBuf| {
            let (own, other, ref_base) = (folder(&self.path)?, folder(path)?, resolved(ref_base));
            let shared = own.ancestors().find(|folder| ref_base.starts_with(folder))?;
            let mirrored = joined(other.clone(), &pathdiff::diff_paths(&ref_base, &own)?);
            (other.ends_with(own.strip_prefix(shared).ok()?) && mirrored.is_dir()).then_some(mirrored)
        };
        let ref_base = self.ref_base.as_ref().map(|ref_base| mirrored(ref_base).unwrap_or(ref_base.clone()));
        Self { path: path.to_owned(), kind: self.kind, ref_base }
    }

    pub fn read(&self) -> Result<Contract> {
        self.read_edited(|_| {})
    }

    /// Reads it again without the keywords that `old` could not hold, if that is a contract file of wiredrift 0.1. A
    /// pipe cannot be read twice, and gives `None` too.
    pub fn read_like(&self, old: &Contract) -> Result<Option<Contract>> {
        let is_needed = old.lacks_newer_facts && old.source_kind.0 == CONTRACT_FILE;
        let can_read_again = self.path.is_file() || self.path.is_dir();
        (is_needed && can_read_again)
            .then(|| self.read_edited(first_release::drop_ignored_keywords))
            .transpose()
    }

    fn read_edited(&self, edit: fn(&mut Value)) -> Result<Contract> {
        let path = file::locate(&self.path)?;
        let parsed =
            file::load(&path).and_then(|bytes| self.parse_edited(&bytes, &path, Rc::new(Disk), edit));
        parsed.map(|(contract, _)| contract).map_err(|error| error.at(path.display()))
    }

    /// Reads it from its `bytes` in another store, such as an earlier commit. Also gives the other files that it needs.
    pub fn parse(&self, bytes: &[u8], store: Rc<dyn Store>) -> Result<(Contract, Vec<PathBuf>)> {
        self.parse_edited(bytes, &self.path, store, |_| {})
    }

    fn parse_edited(
        &self,
        bytes: &[u8],
        path: &Path,
        store: Rc<dyn Store>,
        edit: fn(&mut Value),
    ) -> Result<(Contract, Vec<PathBuf>)> {
        let mut value = file::parse(bytes, path, &mut Copies::default())?;
        edit(&mut value);
        let document = Document::new(&value, Some((self, store)));
        let contract =
            read_as(&document, self.kind).map_err(|error| document.with_line(error, bytes, path))?;
        Ok((contract, document.into_linked_paths()))
    }
}

pub fn from_path(path: &Path) -> Result<Contract> {
    Source::at(path).read()
}

/// Reads a source from the bytes of its file.
pub fn from_slice(bytes: &[u8]) -> Result<Contract> {
    let no_path = Path::new("");
    let value = file::parse(bytes, no_path, &mut Copies::default())?;
    let document = Document::new(&value, None);
    read_as(&document, None).map_err(|error| document.with_line(error, bytes, no_path))
}

pub fn from_value(document: &Value) -> Result<Contract> {
    read_as(&Document::new(document, None), None)
}

fn read_as(document: &Document, chosen: Option<&Reader>) -> Result<Contract> {
    let detected = READERS.iter().find(|reader| (reader.recognises)(document));
    let reader = chosen.filter(|_| !contract_file::recognises(document)).or(detected);
    let reader = reader.ok_or_else(|| unrecognised(document))?;
    let mut contract = (reader.read)(document)?;
    document.name_linked_types(&mut contract);
    if contract.methods.is_empty() && contract.root.is_none() {
        let error = Error::new(format!("read as {}, this source has no methods", reader.name));
        match detected {
            None => return Err(error.help("leave out `kind`, or check that this is the right file")),
            Some(other) if other.kind != reader.kind => {
                return Err(error.help(format!("it looks like {}: leave out `kind`", other.name)));
            }
            // Our own files say which types are stored.
            _ if ["wiredrift", "x-generated", "x-standalone"]
                .iter()
                .any(|name| document.get(name).is_some()) => {}
            // A document may say that it has no methods yet. Its types are then all that there is to judge.
            _ if document["methods"].is_array() => {
                contract
                    .standalone
                    .extend(contract.types.keys().filter(|name| name.channel().is_none()).cloned());
            }
            _ => {
                return Err(
                    error.help("declare its methods, or use `--kind plain` to compare its definitions")
                );
            }
        }
    }
    if contract.lacks_newer_facts {
        mcp::tag_results(&mut contract);
    }
    finish::finish(Contract { source_kind: SourceKind(reader.label), ..contract }, document)
}

fn unrecognised(document: &Value) -> Error {
    let message = match foreign_format(document) {
        Some(format) => format!("this is {format}, which is not a source that wiredrift reads"),
        None => "this document is neither a schema nor a protocol, so not a source that wiredrift reads"
            .to_owned(),
    };
    Error::new(message)
        .help(format!("give {}; if it is a JSON Schema, use `--kind plain`", Reader::all_names()))
}

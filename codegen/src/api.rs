//! The public API. A [`Protocol`] can only be read from a source, so its contract always keeps the invariants.

use std::collections::BTreeMap;
use std::path::Path;

use crate::contract::Contract;
use crate::emit::outputs::{Emitter, Input, Output};
use crate::judge::breaking;
use crate::threads::with_deep_stack;
use crate::{Error, Finding, Options, Result, read};

/// One version of a protocol, or of a plain JSON Schema.
#[derive(Debug, Clone)]
pub struct Protocol(Contract);

/// An output in memory.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Generated {
    /// The text of an output that is one file.
    File(String),
    /// The text of each file, by its path from the output's folder, with `/` between the parts.
    Folder(BTreeMap<String, String>),
}

impl Protocol {
    /// Reads any file or folder that the command takes as a SOURCE.
    pub fn from_path(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        with_deep_stack(|| read::from_path(path)).map(Self)
    }

    /// Like [`from_path`](Self::from_path), for a source whose relative `$ref`s lead from the folder `ref_base`.
    pub fn from_path_with_ref_base(path: impl AsRef<Path>, ref_base: impl AsRef<Path>) -> Result<Self> {
        let (path, ref_base) = (path.as_ref(), ref_base.as_ref());
        with_deep_stack(|| read::Source { ref_base: Some(ref_base.into()), ..read::Source::at(path) }.read())
            .map(Self)
    }

    /// Reads a source from the bytes of its file, which cannot refer to other files.
    pub fn from_slice(bytes: &[u8]) -> Result<Self> {
        with_deep_stack(|| read::from_slice(bytes)).map(Self)
    }

    /// Keeps only the methods whose names `keep` picks, and the types that they use.
    #[must_use]
    pub fn with_methods(mut self, mut keep: impl FnMut(&str) -> bool) -> Self {
        self.0.retain_methods(|method| keep(&method.name));
        self
    }

    /// Leaves out what is experimental, as the command does by default.
    #[must_use]
    pub fn stable(mut self) -> Self {
        self.0.drop_experimental();
        self
    }

    /// Generates the output that has this name as a flag of `wiredrift generate`, such as `rust`.
    pub fn generate(&self, output: &str) -> Result<Generated> {
        let output = Output::named(output).ok_or_else(|| {
            Error::new(format!("there is no output `{output}`"))
                .help("`wiredrift generate --help` lists them")
        })?;
        let input = Input {
            contract: &self.0,
            #[cfg(feature = "cli")]
            table: None,
            imported: None,
            import_extension: Default::default(),
        };
        with_deep_stack(|| match output.emitter {
            Emitter::File(emit) => emit(&input).map(Generated::File),
            Emitter::Folder(_, emit) => emit(&input).map(Generated::Folder),
        })
    }

    /// Every way in which this version differs from `old` for a peer, most serious first.
    pub fn compare_with(&self, old: &Self, options: &Options) -> Vec<Finding> {
        breaking::compare(&old.0, &self.0, options)
    }
}

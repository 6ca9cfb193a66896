//! Any source is read or refused, and no file outside its folder is opened. What is read goes through every emitter.
//!
//! The input is the source in JSON or YAML, and then each other file after a line `=== PATH`.

#![no_main]

mod json_mutator;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use wiredrift::Result;
use wiredrift::internals::contract::Contract;
use wiredrift::internals::emit::outputs::{Emitter, Input, OUTPUTS};
use wiredrift::internals::read::store::{Kind, Store};
use wiredrift::internals::{emit, read};

const FOLDER: &str = "/project";

struct Memory(BTreeMap<PathBuf, Vec<u8>>);

impl Store for Memory {
    fn find(&self, path: &Path) -> Result<Option<(PathBuf, Kind)>> {
        assert!(path.starts_with(FOLDER) && path.iter().all(|step| step != ".."));
        let kind = if self.0.contains_key(path) { Kind::File } else { Kind::Folder };
        Ok(self.0.keys().any(|file| file.starts_with(path)).then(|| (path.to_owned(), kind)))
    }

    fn read(&self, file: &Path) -> Result<Vec<u8>> {
        Ok(self.0[file].clone())
    }

    fn names(&self, folder: &Path) -> Result<Vec<String>> {
        let name = |file: &PathBuf| Some(file.strip_prefix(folder).ok()?.iter().next()?.to_str()?.to_owned());
        let mut names: Vec<_> = self.0.keys().filter_map(name).collect();
        names.dedup();
        Ok(names)
    }

    fn repository(&self, _: &Path) -> Option<PathBuf> {
        None
    }
}

/// An emitter may refuse a contract. What it writes stays in its folder on any file system, and can be read again.
fn emit_all(contract: &Contract) {
    let input = Input { contract, table: None, imported: None, import_extension: Default::default() };
    for output in OUTPUTS.iter().filter(|output| !output.needs_crate) {
        let files = match output.emitter {
            Emitter::File(emit) => emit(&input).map(|text| [(output.key.to_owned(), text)].into()),
            Emitter::Folder(_, emit) => emit(&input),
        };
        let mut paths = BTreeSet::new();
        for (path, text) in files.unwrap_or_default() {
            assert!(path.split('/').all(|step| !matches!(step, "" | "." | "..")), "{path}");
            assert!(!path.contains(['\\', ':']) && paths.insert(path.to_lowercase()), "{path}");
            match output.key {
                "openrpc" => _ = read::from_slice(text.as_bytes()).unwrap(),
                "rust" => assert!(syn::parse_file(&text).is_ok(), "{text}"),
                _ => {}
            }
        }
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut parts = text.split("\n=== ");
    let (source, bytes) =
        (read::Source::at(Path::new(FOLDER).join("source")), parts.next().unwrap().as_bytes());
    let others = parts.filter_map(|part| part.split_once('\n')).filter(|(name, _)| !name.contains(".."));
    let others = others.map(|(name, text)| (Path::new(FOLDER).join(name), text.into()));
    let files = Memory(others.chain([(source.path.clone(), bytes.to_vec())]).collect());
    let Ok((contract, _)) = source.parse(bytes, Rc::new(files)) else { return };
    let again = read::from_slice(emit::schema::contract_file(&contract).as_bytes()).unwrap();
    assert!(contract.types.keys().eq(again.types.keys()));
    emit_all(&contract);
});

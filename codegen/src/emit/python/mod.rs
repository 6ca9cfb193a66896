//! A Python package: msgspec classes in a module for each namespace, and a class for each method's frames.
//!
//! This spells the nominal model in Python. How the types are read and written is up to the runtime in `_wire/`.

mod classes;
mod client;
mod ident;
mod imports;
mod index;
mod module;
mod package;
mod text;
mod unions;

use self::imports::Imports;
use self::package::Package;
use super::{Files, MARKER};
use crate::contract::Contract;

/// The file that tells type checkers to read the package's annotations.
pub const TYPED_MARKER: &str = "py.typed";

const RUNTIME: &[(&str, &str)] = runtime!("_wire/", ".py":
    "__init__" "classes" "codec" "errors" "integers" "objects" "readers" "unions" "untagged" "writing"
);

/// The files of a package, whose name is that of its folder.
pub fn files(contract: &Contract) -> Files {
    let contract = &*contract.for_code();
    let package = Package::new(contract);
    let mut files = module::files(&package);
    files.insert("__init__.py".into(), index::file(&package));
    files.insert(TYPED_MARKER.into(), format!("# {MARKER}\n"));
    files.extend(RUNTIME.iter().map(|&(path, source)| (path.to_owned(), text::file(source))));
    if contract.root.is_none() {
        files.extend(client::files(&package));
    }
    files
}

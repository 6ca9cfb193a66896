//! Finds the file that contains a module.

use std::path::{Path, PathBuf};

use syn::ext::IdentExt;
use syn::{ItemMod, Meta};

use super::conditions::{name, string};

/// Where the source of a module is.
#[derive(Clone)]
pub struct ModuleFile {
    pub file: PathBuf,
    /// Where the files of its own modules are.
    folder: PathBuf,
}

impl ModuleFile {
    pub fn root(file: &Path) -> Self {
        Self { file: file.to_owned(), folder: file.parent().unwrap_or(file).to_owned() }
    }

    /// A module that this one declares, unless its file is missing.
    pub fn child(&self, item: &ItemMod, attributes: &[Meta]) -> Option<Self> {
        let given_path = attributes.iter().find(|attribute| name(attribute) == "path").and_then(string);
        let name = item.ident.unraw().to_string();
        let folder = self.folder.join(&name);
        if item.content.is_some() {
            return Some(Self { file: self.file.clone(), folder });
        }
        let child = match given_path {
            Some(path) => Self::root(&self.file.with_file_name(path)),
            None => {
                let usual = [self.folder.join(format!("{name}.rs")), folder.join("mod.rs")];
                Self { file: usual.into_iter().find(|file| file.is_file())?, folder }
            }
        };
        (child.file != self.file).then_some(child)
    }
}

//! Finds the tables and the types in a library's source, and the paths by which an example can name them.

use std::fs;
use std::path::{Path, PathBuf};

use syn::{Attribute, Generics, Ident, Item, ItemMod, UseTree, Visibility};

use super::modules::ModuleFile;
use crate::{Error, Result};

/// What a library has.
#[derive(Default)]
pub struct Survey {
    pub tables: Vec<FoundTable>,
    /// The paths of its public types that derive all that an export needs.
    pub types: Vec<String>,
}

pub struct FoundTable {
    pub file: PathBuf,
    /// The public path of its module, if there is one.
    pub module: Option<String>,
    /// Whether it has `export;`.
    pub is_exported: bool,
}

struct SourceModule {
    source: ModuleFile,
    /// The public path under which all its public items are found.
    path: Option<String>,
    /// Its items that the parent module re-exports by name, each with its public path.
    reexported: Vec<(Ident, String)>,
}

impl Survey {
    /// Reads the library called `name` whose root is `file`.
    pub fn of(name: &str, file: &Path) -> Result<Self> {
        let mut survey = Self::default();
        survey.read(&SourceModule {
            source: ModuleFile::root(file),
            path: Some(name.to_owned()),
            reexported: Vec::new(),
        })?;
        Ok(survey)
    }

    fn read(&mut self, module: &SourceModule) -> Result<()> {
        let failed = |cause: String| Error::new(cause).at(module.source.file.display());
        let text = fs::read_to_string(&module.source.file)
            .map_err(|error| failed(format!("cannot read the file: {error}")))?;
        let parsed = syn::parse_file(&text).map_err(|error| {
            failed(format!("the file is not valid Rust: {error}")).help("run `cargo check`")
        })?;
        self.visit(&parsed.items, module)
    }

    fn visit(&mut self, items: &[Item], module: &SourceModule) -> Result<()> {
        for item in items {
            match item {
                Item::Struct(item) => {
                    self.add_type(&item.attrs, &item.vis, &item.ident, &item.generics, module)
                }
                Item::Enum(item) => {
                    self.add_type(&item.attrs, &item.vis, &item.ident, &item.generics, module)
                }
                Item::Macro(item)
                    if item.mac.path.segments.last().is_some_and(|last| last.ident == "protocol") =>
                {
                    let is_exported =
                        item.mac.tokens.clone().into_iter().any(|token| token.to_string() == "export");
                    self.tables.push(FoundTable {
                        file: module.source.file.clone(),
                        module: module.path.clone(),
                        is_exported,
                    });
                }
                Item::Mod(item) if !mentions(&item.attrs, "cfg", "test") => {
                    self.enter(item, items, module)?
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn add_type(
        &mut self,
        attrs: &[Attribute],
        vis: &Visibility,
        ident: &Ident,
        generics: &Generics,
        module: &SourceModule,
    ) {
        let derives =
            ["Serialize", "Deserialize", "JsonSchema"].iter().all(|name| mentions(attrs, "derive", name));
        let is_always_there = !attrs.iter().any(|attribute| attribute.path().is_ident("cfg"));
        if derives && is_always_there && is_public(vis) && generics.params.is_empty() {
            let reexported =
                module.reexported.iter().find(|(name, _)| name == ident).map(|(_, path)| path.clone());
            self.types.extend(module.path.as_ref().map(|path| format!("{path}::{ident}")).or(reexported));
        }
    }

    fn enter(&mut self, item: &ItemMod, neighbours: &[Item], outer: &SourceModule) -> Result<()> {
        let Some(source) = outer.source.child(item) else { return Ok(()) };
        let mut inner = SourceModule { source, path: None, reexported: Vec::new() };
        if let Some(around) = &outer.path {
            inner.path = is_public(&item.vis).then(|| format!("{around}::{}", item.ident));
            for neighbour in neighbours {
                if let Item::Use(import) = neighbour
                    && is_public(&import.vis)
                {
                    add_reexports(&import.tree, Some(&item.ident), around, &mut inner);
                }
            }
        }
        match &item.content {
            Some((_, items)) => self.visit(items, &inner),
            None => self.read(&inner),
        }
    }
}

/// Records what a `pub use` re-exports from the module `from`, which is `None` once the path has reached it.
fn add_reexports(tree: &UseTree, from: Option<&Ident>, around: &str, module: &mut SourceModule) {
    match (tree, from) {
        (UseTree::Group(group), _) => {
            group.items.iter().for_each(|tree| add_reexports(tree, from, around, module))
        }
        (UseTree::Path(step), Some(name)) if step.ident == *name => {
            add_reexports(&step.tree, None, around, module)
        }
        (UseTree::Path(step), Some(_)) if step.ident == "self" || step.ident == "crate" => {
            add_reexports(&step.tree, from, around, module)
        }
        (UseTree::Glob(_), None) => _ = module.path.get_or_insert_with(|| around.to_owned()),
        (UseTree::Name(name), None) => {
            module.reexported.push((name.ident.clone(), format!("{around}::{}", name.ident)))
        }
        _ => {}
    }
}

fn is_public(visibility: &Visibility) -> bool {
    matches!(visibility, Visibility::Public(_))
}

/// Whether an attribute called `name` has `word` among its arguments.
fn mentions(attributes: &[Attribute], name: &str, word: &str) -> bool {
    let lists = attributes.iter().filter_map(|attribute| attribute.meta.require_list().ok());
    lists
        .filter(|list| list.path.is_ident(name))
        .flat_map(|list| list.tokens.clone())
        .any(|token| token.to_string() == word)
}

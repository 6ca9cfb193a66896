//! Finds the declarations of structs and enums, by the paths that schemars knows them by.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_derive_internals::ast::Container;
use serde_derive_internals::{Ctxt, Derive};
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::{Attribute, Data, DeriveInput, Expr, ExprLit, Item, Lit, LitStr, Meta, Token};

use super::ModuleFile;

#[derive(Default)]
pub struct SourceIndex {
    /// By the name in the source, and by any that a `rename` gives.
    by_name: HashMap<String, Vec<SourceType>>,
    /// The files being read, outermost first.
    open_files: Vec<PathBuf>,
}

#[derive(Clone)]
pub(super) struct SourceType {
    /// Such as `app::v2`.
    pub module: String,
    /// Without the attributes that may be switched off.
    pub item: DeriveInput,
}

impl SourceType {
    /// As serde's derive sees it.
    pub fn parsed(&self) -> Option<Container<'_>> {
        let errors = Ctxt::new();
        let container = Container::from_ast(&errors, &self.item, Derive::Deserialize, &self.item.ident);
        errors.check().ok().and(container)
    }
}

impl SourceIndex {
    /// Adds the types of the crate `name`, whose root is `file`.
    pub fn add_crate(&mut self, name: &str, file: &Path) {
        self.read(&ModuleFile::root(file), name);
    }

    /// The type with this schemars id. Of two that `cfg` chooses between, neither is sure to be the one.
    pub(super) fn with_id(&self, id: &str) -> Option<&SourceType> {
        let (module, name) = id.split('<').next()?.rsplit_once("::")?;
        only(self.by_name.get(name)?.iter().filter(|found| found.module == module))
    }

    /// The type that `name` refers to in `module`: the one declared there, or else the only one of that name.
    pub(super) fn seen_from(&self, module: &str, name: &str) -> Option<&SourceType> {
        self.with_id(&format!("{module}::{name}")).or_else(|| only(self.by_name.get(name)?.iter()))
    }

    /// A file that cannot be read is one that `cfg` leaves out, or else cargo reports it.
    fn read(&mut self, source: &ModuleFile, module: &str) {
        let Ok(file) = source.file.canonicalize() else { return };
        let text = fs::read_to_string(&file).ok().filter(|text| may_matter(text));
        if let Some(parsed) = text.and_then(|text| syn::parse_file(&text).ok())
            && !self.open_files.contains(&file)
        {
            self.open_files.push(file);
            self.visit(parsed.items, source, module);
            self.open_files.pop();
        }
    }

    fn visit(&mut self, items: Vec<Item>, source: &ModuleFile, module: &str) {
        for item in items {
            match item {
                Item::Struct(item) => self.add(item.into(), module),
                Item::Enum(item) => self.add(item.into(), module),
                Item::Mod(item) => {
                    let Some(child) = source.child(&item) else { continue };
                    let module = format!("{module}::{}", item.ident.unraw());
                    match item.content {
                        Some((_, items)) => self.visit(items, &child, &module),
                        None => self.read(&child, &module),
                    }
                }
                Item::Macro(item) if item.mac.path.is_ident("include") => {
                    if let Ok(path) = item.mac.parse_body::<LitStr>() {
                        self.read(&source.included(&path.value()), module);
                    }
                }
                // A macro that takes whole items is there to add derives to them.
                Item::Macro(item) => {
                    if let Ok(body) = item.mac.parse_body::<syn::File>() {
                        self.visit(body.items, source, module);
                    }
                }
                _ => {}
            }
        }
    }

    fn add(&mut self, mut item: DeriveInput, module: &str) {
        apply_conditions(&mut item);
        let mut names = vec![item.ident.unraw().to_string()];
        let options =
            item.attrs.iter().filter(|a| a.path().is_ident("serde") || a.path().is_ident("schemars"));
        for option in options.flat_map(|attribute| arguments(&attribute.meta)) {
            if let Meta::NameValue(pair) = option
                && let Expr::Lit(ExprLit { lit: Lit::Str(name), .. }) = pair.value
                && pair.path.is_ident("rename")
                && !names.contains(&name.value())
            {
                names.push(name.value());
            }
        }
        let declaration = SourceType { module: module.to_owned(), item };
        names.into_iter().for_each(|name| self.by_name.entry(name).or_default().push(declaration.clone()));
    }
}

/// Whether a file can have serde's attributes, or lead to one that does. Most need not be parsed.
fn may_matter(text: &str) -> bool {
    let declares_module = |line: &str| line.contains("mod ") && line.contains(';');
    text.contains("serde(") || text.contains("include!") || text.lines().any(declares_module)
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

fn is_called(meta: &Meta, name: &str) -> bool {
    meta.path().segments.last().is_some_and(|last| last.ident == name)
}

fn arguments(meta: &Meta) -> Vec<Meta> {
    let parsed = meta
        .require_list()
        .and_then(|list| list.parse_args_with(Punctuated::<_, Token![,]>::parse_terminated));
    parsed.into_iter().flatten().collect()
}

/// The condition of a `cfg_attr`, and its attributes.
fn conditional(attribute: &Attribute) -> Option<(Meta, Vec<Meta>)> {
    let mut parts = attribute.path().is_ident("cfg_attr").then(|| arguments(&attribute.meta))?.into_iter();
    Some((parts.next()?, parts.collect()))
}

/// Unwraps each `cfg_attr` that must be active, because its condition also guards a derive that the export needs.
fn apply_conditions(item: &mut DeriveInput) {
    let is_needed = |meta: &Meta| {
        let mut derived = arguments(meta).into_iter().filter(|_| is_called(meta, "derive"));
        derived.any(|name| ["Serialize", "Deserialize", "JsonSchema"].iter().any(|n| is_called(&name, n)))
    };
    let conditionals = item.attrs.iter().filter_map(conditional);
    let met: Vec<_> =
        conditionals.filter(|(_, inner)| inner.iter().any(is_needed)).map(|(on, _)| on).collect();
    let apply = |attributes: &mut Vec<Attribute>| {
        for attribute in attributes.clone() {
            let inner = conditional(&attribute).filter(|(on, _)| met.contains(on)).map(|(_, inner)| inner);
            attributes
                .extend(inner.into_iter().flatten().map(|meta| Attribute { meta, ..attribute.clone() }));
        }
    };
    if met.is_empty() {
        return;
    }
    apply(&mut item.attrs);
    match &mut item.data {
        Data::Struct(data) => data.fields.iter_mut().for_each(|field| apply(&mut field.attrs)),
        Data::Enum(data) => data.variants.iter_mut().for_each(|variant| {
            apply(&mut variant.attrs);
            variant.fields.iter_mut().for_each(|field| apply(&mut field.attrs));
        }),
        Data::Union(_) => {}
    }
}

//! Spells types as annotations, and records what a module must import for them.

use std::collections::{BTreeMap, BTreeSet};

use super::Package;
use crate::contract::Width;
use crate::emit::nominal::{Item, ModuleId, Type};

/// The longest import that stays on one line.
const WIDEST_LINE: usize = 88;

pub struct Imports<'a> {
    pub package: &'a Package<'a>,
    /// The model's module that this is, if it is one.
    here: Option<ModuleId>,
    /// By module, the names that are imported from it.
    names: BTreeMap<String, BTreeSet<String>>,
    /// The model's modules that are imported.
    modules: BTreeSet<String>,
    hidden: BTreeSet<String>,
    needs_builtins: bool,
}

impl<'a> Imports<'a> {
    pub fn new(package: &'a Package<'a>) -> Self {
        let (names, modules, hidden) = Default::default();
        Self { package, here: None, names, modules, hidden, needs_builtins: false }
    }

    pub fn of_module(package: &'a Package<'a>, module: ModuleId) -> Self {
        Self { here: Some(module), ..Self::new(package) }
    }

    /// Sets the names that the current class binds. In its body, a field called `list` hides the builtin.
    pub fn hide(&mut self, names: impl IntoIterator<Item = impl Into<String>>) {
        self.hidden = names.into_iter().map(Into::into).collect();
    }

    pub fn name(&mut self, module: &str, name: &str) -> String {
        self.names.entry(module.to_owned()).or_default().insert(name.to_owned());
        name.to_owned()
    }

    /// Imports a name of the runtime.
    pub fn wire(&mut self, name: &str) -> String {
        self.name("._wire", name)
    }

    /// A name of the runtime as `_wire.name`, which no name from a source can hide.
    pub fn in_wire(&mut self, name: &str) -> String {
        format!("{}.{name}", self.name(".", "_wire"))
    }

    pub fn builtin(&mut self, name: &str) -> String {
        let is_hidden = self.hidden.contains(name);
        self.needs_builtins |= is_hidden;
        format!("{}{name}", if is_hidden { "_builtins." } else { "" })
    }

    /// The annotation for `ty`. It is also an expression that `decode` takes.
    pub fn annotation(&mut self, ty: &Type) -> String {
        self.annotation_with(ty, &mut Self::annotation)
    }

    /// The same, with `contents` to spell the items of a list or the values of a map.
    pub fn annotation_with(
        &mut self,
        ty: &Type,
        contents: &mut dyn FnMut(&mut Self, &Type) -> String,
    ) -> String {
        match ty {
            Type::Any => self.name("typing", "Any"),
            Type::Null => "None".to_owned(),
            Type::Boolean => self.builtin("bool"),
            Type::Integer(Width::Int128) => self.builtin("int"),
            Type::Integer(Width::Uint128) => self.in_wire("Natural"),
            Type::Integer(width) => self.in_wire(&width.to_string().replace("int", "Int").replace('u', "U")),
            Type::Float => self.builtin("float"),
            Type::Number => format!("{} | {}", self.builtin("int"), self.builtin("float")),
            Type::String => self.builtin("str"),
            Type::Item(id) | Type::Cycle(id) => self.item(&self.package.model.items[*id]),
            Type::List(items) => format!("{}[{}]", self.builtin("list"), contents(self, items)),
            Type::Map(values) => {
                format!("{}[{}, {}]", self.builtin("dict"), self.builtin("str"), contents(self, values))
            }
            Type::Nullable(inner) if self.package.is_null(inner) => "None".to_owned(),
            Type::Nullable(inner) => self.annotation_with(inner, contents) + " | None",
        }
    }

    fn item(&mut self, item: &Item) -> String {
        if self.here == Some(item.module) {
            return item.name.clone();
        }
        let module = &self.package.modules[item.module];
        if self.hidden.contains(module) {
            self.modules.insert(format!("{module} as _{module}_module"));
            return format!("_{module}_module.{}", item.name);
        }
        self.modules.insert(module.clone());
        format!("{module}.{}", item.name)
    }

    /// Takes the imports of the model's modules out of [`Self::lines`], for a module that needs them further down.
    pub fn take_modules(&mut self) -> Option<String> {
        let modules = std::mem::take(&mut self.modules);
        (!modules.is_empty()).then(|| format!("from . import {}", Vec::from_iter(modules).join(", ")))
    }

    /// The imports, in groups: `__future__`, absolute and relative.
    pub fn lines(&self) -> String {
        let mut names = self.names.clone();
        names.entry(".".to_owned()).or_default().extend(self.modules.iter().cloned());
        let builtins = if self.needs_builtins { "import builtins as _builtins\n" } else { "" };
        let mut groups = [String::new(), builtins.to_owned(), String::new()];
        for (module, names) in names.iter().filter(|(_, names)| !names.is_empty()) {
            let group = if module == "__future__" { 0 } else { 1 + usize::from(module.starts_with('.')) };
            groups[group] += &import(module, &Vec::from_iter(names.iter().cloned()));
        }
        Vec::from_iter(groups.into_iter().filter(|group| !group.is_empty())).join("\n")
    }
}

/// `from module import names`, on one line if they fit.
pub fn import(module: &str, names: &[String]) -> String {
    let line = format!("from {module} import {}\n", names.join(", "));
    if line.len() <= WIDEST_LINE {
        return line;
    }
    format!("from {module} import (\n    {},\n)\n", names.join(",\n    "))
}

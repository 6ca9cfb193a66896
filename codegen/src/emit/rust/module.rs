//! The files: the header and imports around the items of each module.

use super::write::{Bindings, RustWriter};
use super::{comments, fields, ident, table};
use crate::contract::{About, Contract};
use crate::emit::docs::code;
use crate::emit::nominal::{Docs, Model, Module, ModuleId, ROOT};
use crate::emit::{Files, MARKER};

/// Lints about things that the source decides.
const ALLOWED: &str = "\
// A program uses few of these types, and their names, sizes and docs are the source's.
#![allow(dead_code, deprecated, missing_docs)]
#![allow(clippy::doc_lazy_continuation)]
#![allow(clippy::doc_overindented_list_items)]
#![allow(clippy::enum_variant_names)]
#![allow(clippy::large_enum_variant)]
#![allow(clippy::module_inception)]
#![allow(clippy::type_complexity)]
#![allow(clippy::upper_case_acronyms)]
";

pub fn files(contract: &Contract, model: &Model) -> Files {
    let namespaces = model.modules.iter().filter_map(|module| module.namespace.as_deref());
    let nested = ident::modules(namespaces, !contract.errors().is_empty());
    let modules = ["mod".to_owned()].into_iter().chain(nested).collect();
    let bindings = &Bindings { model, modules, fields: fields::of_items(model) };
    let file = |(id, module): (ModuleId, &Module)| {
        let mut writer = RustWriter::new(bindings, id);
        if id == ROOT && contract.root.is_none() {
            table::write(&mut writer, contract);
        }
        module.items.iter().for_each(|&item| writer.item(item));
        let name = &bindings.modules[id];
        let head = match id {
            ROOT => root_head(contract, bindings),
            _ => format!("//! The types of the namespace `{name}`.\n"),
        };
        (format!("{name}.rs"), format!("// {MARKER}\n\n{head}{}", writer.finish()))
    };
    model.modules.iter().enumerate().map(file).collect()
}

fn root_head(contract: &Contract, bindings: &Bindings) -> String {
    let summary = match contract.name.as_str() {
        "" => "Generated bindings.".to_owned(),
        name => format!("Bindings for {}.", code(name)),
    };
    let about = About { docs: contract.docs.clone(), ..About::default() };
    let lines = comments::lines(&Docs { about, summary: Some(summary), unchecked: Vec::new() }, None);
    let mut head: String =
        lines.iter().map(|line| format!("//! {line}").trim_end().to_owned() + "\n").collect();
    head = head + "\n" + ALLOWED;
    // Separated by blank lines, since the editions of rustfmt would sort `v2` and `v10` differently.
    head.extend(bindings.modules[1..].iter().map(|module| format!("\npub mod {module};\n")));
    head
}

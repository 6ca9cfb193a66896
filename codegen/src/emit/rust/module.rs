//! The files: what stands around the items of each module.

use super::model::{Bindings, Docs, Module, ModuleId, ROOT};
use super::write::Writer;
use super::{docs, table};
use crate::contract::{About, Contract};
use crate::emit::{Files, MARKER};

/// What the source decides, and no change to the bindings could mend.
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

pub fn files(contract: &Contract, bindings: &Bindings) -> Files {
    let file = |(id, module): (ModuleId, &Module)| {
        let mut writer = Writer::new(bindings, id);
        if id == ROOT && contract.root.is_none() {
            table::write(&mut writer, contract);
        }
        module.items.iter().for_each(|&item| writer.item(&bindings.items[item]));
        let (name, head) = match id {
            ROOT => ("mod", root_head(contract, bindings)),
            _ => (module.name.as_str(), format!("//! The types of the namespace `{}`.\n", module.name)),
        };
        (format!("{name}.rs"), format!("// {MARKER}\n\n{head}{}", writer.finish()))
    };
    bindings.modules.iter().enumerate().map(file).collect()
}

fn root_head(contract: &Contract, bindings: &Bindings) -> String {
    let summary = match contract.name.as_str() {
        "" => "Generated bindings.".to_owned(),
        name => format!("Bindings for {}.", docs::code(name)),
    };
    let about = About { docs: contract.docs.clone(), ..About::default() };
    let lines = docs::lines(&Docs { about, summary: Some(summary), unchecked: Vec::new() }, None);
    let mut head: String =
        lines.iter().map(|line| format!("//! {line}").trim_end().to_owned() + "\n").collect();
    head = head + "\n" + ALLOWED;
    // Apart from each other, since the editions of rustfmt would sort `v2` and `v10` differently.
    head.extend(bindings.modules[1..].iter().map(|module| format!("\npub mod {};\n", module.name)));
    head
}

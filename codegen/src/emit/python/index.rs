//! `__init__.py`, which only exports. It does not import the client, so a program that only reads frames starts sooner.

use super::imports::import;
use super::{Package, ident, module, text};
use crate::contract::About;
use crate::emit::docs::code;
use crate::emit::nominal::{Docs, ROOT};

const FROM_RUNTIME: [&str; 9] = [
    "UNSET",
    "DecodeError",
    "Unknown",
    "UnknownMethod",
    "UnsetType",
    "convert",
    "decode",
    "encode",
    "to_json",
];

pub fn file(package: &Package) -> String {
    let Package { contract, model, modules, .. } = package;
    let summary = match contract.name.as_str() {
        "" => "Generated models.".to_owned(),
        name => format!("Models for {}.", code(name)),
    };
    let about = About { docs: contract.docs.clone(), ..About::default() };
    let docs = text::docstring(&Docs { about, summary: Some(summary), ..Docs::default() }, None, 0);
    let mut types = Vec::from_iter(model.modules[ROOT].items.iter().map(|&id| model.items[id].name.clone()));
    types.sort();
    let mut exports = vec![
        (String::new(), modules[1..].to_vec()),
        (ident::ROOT_MODULE.to_owned(), types),
        ("_wire".to_owned(), FROM_RUNTIME.map(str::to_owned).to_vec()),
    ];
    exports.extend(model.frame_unions.iter().map(|(&channel, &id)| {
        (modules[model.items[id].module].clone(), vec![channel.to_string(), module::decoder(channel)])
    }));
    let exports = exports.iter().filter(|(_, names)| !names.is_empty()).map(|(module, names)| {
        // Type checkers take `a as a` for an export.
        import(&format!(".{module}"), &Vec::from_iter(names.iter().map(|name| format!("{name} as {name}"))))
    });
    text::file(&format!("{docs}\n{}", String::from_iter(exports)))
}

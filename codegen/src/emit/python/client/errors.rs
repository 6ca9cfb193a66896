//! `errors.py`: what a client raises, with a class for each declared error.

use std::collections::BTreeMap;

use super::exports;
use crate::contract::{Contract, DeclaredError};
use crate::emit::docs::code;
use crate::emit::nominal::{self, Docs, Reserved, Type};
use crate::emit::python::text::{self, docstring, string};
use crate::emit::python::{Imports, Package, ident};

const FROM_RUNTIME: [&str; 10] = [
    "BacklogError",
    "CallTimeoutError",
    "ClientError",
    "ClosedError",
    "ErrorCode",
    "HttpError",
    "InvalidPayloadError",
    "ProtocolError",
    "RpcError",
    "SubscriptionError",
];

const BASE: &str = "DeclaredError";

/// The class of each declared error, by its name in the contract.
pub fn class_names(contract: &Contract) -> BTreeMap<&str, String> {
    let is_taken = |name: &str| (ident::RESERVED.types)(name) || FROM_RUNTIME.contains(&name) || name == BASE;
    let errors = contract.errors();
    let classes =
        nominal::variant_names(errors.keys().copied(), Reserved { types: is_taken, variants: is_taken });
    errors.into_keys().zip(classes).collect()
}

pub fn file(package: &Package) -> String {
    let mut imports = Imports::new(package);
    imports.hide(["code", "data", "declared_message", "message"]);
    let names = class_names(package.contract);
    let errors = package.contract.errors().into_iter();
    let classes = String::from_iter(errors.map(|(name, error)| class(&mut imports, &names[name], error)));
    let runtime = [("declared_errors", &[BASE][..]), ("errors", &FROM_RUNTIME)];
    let all = exports(&mut imports, &runtime, names.into_values());
    text::file(&format!(
        "\"\"\"What a client raises, and what a handler raises to refuse a request.\"\"\"\n\n\
         from __future__ import annotations\n\n{}\n{all}{classes}",
        imports.lines(),
    ))
}

fn class(imports: &mut Imports, name: &str, error: &DeclaredError) -> String {
    let summary = Some(format!("The error {}.", code(&error.name)));
    let docs = docstring(&Docs { about: error.about.clone(), summary, ..Docs::default() }, None, 1);
    let (code, message) = (error.code, string(&error.message));
    let mut class =
        format!("\n\nclass {name}({BASE}):\n{docs}\n    code = {code}\n    declared_message = {message}\n");
    if error.data.is_none() {
        return class;
    }
    let ty = imports.package.model.error_data.get(&error.name).unwrap_or(&Type::Any);
    let [class_var, any] = ["ClassVar", "Any"].map(|name| imports.name("typing", name));
    let data = imports.annotation(ty);
    class += &format!("    _data_type: {class_var}[{any}] = {data}\n");
    if *ty != Type::Any {
        let default = if matches!(ty, Type::Nullable(_) | Type::Null) { " = None" } else { "" };
        class += &format!(
            "    data: {data}\n\n    \
             def __init__(self, data: {data}{default}, message: str | None = None) -> None:\n        \
             super().__init__(data, message)\n"
        );
    }
    class
}

//! Prints the items that are whole in one place: classes, enums and plain aliases.

use super::package::Form;
use super::text::{docstring, literal, string};
use super::{Imports, Package, ident};
use crate::contract::Channel;
use crate::emit::docs::code;
use crate::emit::nominal::{Enum, Field, Item, ItemId, ROOT, Role, Struct, Type, Wire};

/// The definition of an item, unless it is one for [`unions`](super::unions).
pub fn definition(imports: &mut Imports, id: ItemId) -> Option<String> {
    let package = imports.package;
    let item = &package.model.items[id];
    Some(match package.form(id) {
        Form::Struct(record) => class(imports, id, record, struct_bases),
        Form::Record(record) => class(imports, id, record, record_bases),
        Form::Listed(choice) => listed(imports, item, choice),
        Form::Plain(types) => {
            let types = Vec::from_iter(types.into_iter().map(|ty| imports.annotation(ty))).join(" | ");
            let alias = imports.name("typing", "TypeAlias");
            format!("{}: {alias} = {types}\n{}", item.name, docstring(&item.docs, None, 0))
        }
        Form::Alias(_) | Form::Union(_) | Form::Recursive(_) => return None,
    })
}

/// Gives the base and the keywords of a class, from its item, its struct and the attributes of its fields.
type Bases = fn(&mut Imports, &Item, &Struct, &[String]) -> Vec<String>;

fn struct_bases(imports: &mut Imports, item: &Item, record: &Struct, _: &[String]) -> Vec<String> {
    let is_frame = imports.package.model.modules[item.module].channel.is_some()
        && record.constants.iter().any(|(name, _)| name == "method");
    let base = imports.in_wire(if is_frame { "Frame" } else { "Struct" });
    let tag = record
        .constants
        .iter()
        .map(|(name, value)| format!("tag_field={}, tag={}", string(name), literal(value)));
    [base, "kw_only=True".to_owned()].into_iter().chain(tag).collect()
}

fn record_bases(imports: &mut Imports, _: &Item, record: &Struct, attributes: &[String]) -> Vec<String> {
    let constants =
        record.constants.iter().map(|(name, value)| format!("{}: {}", string(name), literal(value)));
    let constants = Vec::from_iter(constants).join(", ");
    let rest = record.fields.iter().zip(attributes).find(|(field, _)| field.role == Role::Rest);
    let bases = [
        Some(imports.in_wire("Record")),
        record.key.as_ref().map(|key| format!("key={}", string(key))),
        (!constants.is_empty()).then(|| format!("constants={{{constants}}}")),
        record.is_array.then(|| "array=True".to_owned()),
        rest.map(|(_, attribute)| format!("rest={}", string(attribute))),
    ];
    bases.into_iter().flatten().collect()
}

fn class(imports: &mut Imports, id: ItemId, record: &Struct, bases: Bases) -> String {
    let item = &imports.package.model.items[id];
    let attributes = ident::of_struct(record);
    let (of_constants, of_fields) = attributes.split_at(record.constants.len());
    let bases = bases(imports, item, record, of_fields).join(", ");
    imports.hide(&attributes);
    let mut body = String::new();
    for ((_, value), attribute) in record.constants.iter().zip(of_constants) {
        let [class_var, exactly] = ["ClassVar", "Literal"].map(|name| imports.name("typing", name));
        let value = literal(value);
        body += &format!("    {attribute}: {class_var}[{exactly}[{value}]] = {value}\n");
    }
    body.extend(
        record.fields.iter().zip(of_fields).map(|(found, attribute)| field(imports, found, attribute)),
    );
    imports.hide([""; 0]);
    block(item, handler_docs(imports.package, id), &bases, &body)
}

/// For the frame of a server's request, what its handler returns.
fn handler_docs(package: &Package, id: ItemId) -> Option<String> {
    let model = &package.model;
    model.modules[model.items[id].module].channel.filter(|&channel| channel == Channel::ServerRequest)?;
    let result = model.payloads[model.frames.iter().position(|&frame| frame == id)?].result.as_ref()?;
    // Imports of its own, since a name in prose needs none. The package exports the types that have no namespace.
    let result = Imports::of_module(package, ROOT).annotation(result);
    Some(format!("Its handler returns {}.", code(&result)))
}

fn field(imports: &mut Imports, field: &Field, attribute: &str) -> String {
    let mut ty = imports.annotation(&field.ty);
    let (mut default, mut arguments, mut said) = (None, Vec::new(), None);
    match (field.role, &field.ty) {
        (Role::Required, _) => default = field.default.as_ref().map(literal),
        (Role::Optional, _) => {
            ty = format!("{ty} | {}", imports.wire("UnsetType"));
            default = Some(imports.wire("UNSET"));
            said = field.default.as_ref().map(|value| format!("Absent means {}.", code(&value.to_string())));
        }
        (Role::Rest, Type::Map(_)) => arguments.push(format!("default_factory={}", imports.builtin("dict"))),
        (Role::Rest, Type::List(_)) => arguments.push(format!("default_factory={}", imports.builtin("list"))),
        (Role::Rest, _) => {}
    }
    arguments.extend(
        field.name.iter().filter(|name| *name != attribute).map(|name| format!("name={}", string(name))),
    );
    if !arguments.is_empty() {
        arguments.extend(default.map(|default| format!("default={default}")));
        default = Some(format!("{}({})", imports.in_wire("field"), arguments.join(", ")));
    }
    let default = default.map(|default| format!(" = {default}")).unwrap_or_default();
    format!("    {attribute}: {ty}{default}\n{}", docstring(&field.docs, said, 1))
}

fn listed(imports: &mut Imports, item: &Item, choice: &Enum) -> String {
    let (mut base, mut body) = ("StringEnum", String::new());
    for variant in &choice.variants {
        match &variant.wire {
            Wire::Value(value) => {
                base = if value.is_string() { base } else { "IntegerEnum" };
                let (member, docs) = (ident::enum_member(&variant.name), docstring(&variant.docs, None, 1));
                body += &format!("    {member} = {}\n{docs}", literal(value));
            }
            Wire::Other => body += "\n    __allows_others__ = True\n",
            _ => {}
        }
    }
    block(item, None, &imports.in_wire(base), &body)
}

fn block(item: &Item, more_docs: Option<String>, bases: &str, body: &str) -> String {
    let docs = docstring(&item.docs, more_docs, 1);
    let between = match (docs.is_empty(), body.is_empty()) {
        (true, true) => "    pass\n",
        (false, false) => "\n",
        _ => "",
    };
    format!("class {}({bases}):\n{docs}{between}{body}", item.name)
}

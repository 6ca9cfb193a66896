//! The module of a namespace or of a channel's frames: the imports and the order of its items.

use heck::ToSnakeCase;

use super::package::{Form, Package};
use super::{Imports, classes, text, unions};
use crate::contract::Channel;
use crate::emit::Files;
use crate::emit::nominal::{Module, ModuleId};

pub fn files(package: &Package) -> Files {
    let items = &package.model.items;
    let names_another_module = |id: usize| match package.form(id) {
        Form::Alias(ty) => ty.innermost().is_some_and(|named| items[named].module != items[id].module),
        _ => false,
    };
    let imports_late = (0..items.len()).any(names_another_module);
    let file = |(id, name): (ModuleId, &String)| (format!("{name}.py"), file(package, id, imports_late));
    package.modules.iter().enumerate().map(file).collect()
}

/// The name of the function that reads a channel's frames.
pub fn decoder(channel: Channel) -> String {
    format!("decode{channel}").to_snake_case()
}

/// Modules may import each other, which is harmless while only annotations name the other's items. Where an alias does,
/// every module `imports_late`: only after it has defined its own classes and unions.
fn file(package: &Package, id: ModuleId, imports_late: bool) -> String {
    let module = &package.model.modules[id];
    let imports = &mut Imports::of_module(package, id);
    imports.name("__future__", "annotations");
    let (mut blocks, mut later) = (Vec::new(), Vec::new());
    for &item in &module.items {
        match classes::definition(imports, item) {
            Some(definition) => blocks.push(definition),
            None => later.push(item),
        }
    }
    let unions::Definitions { mut for_checkers, unions, aliases } = unions::definitions(imports, &later);
    let is_late = imports_late && module.channel.is_none();
    let late = is_late.then(|| imports.take_modules()).flatten().map(|line| format!("    {line}\n"));
    for_checkers.splice(..0, late.clone());
    if !for_checkers.is_empty() {
        let (condition, for_checkers) = (imports.name("typing", "TYPE_CHECKING"), for_checkers.join("\n"));
        let at_run_time =
            [unions, late.unwrap_or_default(), aliases].into_iter().filter(|part| !part.is_empty());
        let at_run_time = Vec::from_iter(at_run_time).join("\n");
        blocks.push(format!("if {condition}:\n{for_checkers}else:\n{at_run_time}"));
    }
    blocks.extend(module.channel.map(|channel| decoder_definition(imports, channel)));
    let blocks = String::from_iter(blocks.iter().flat_map(|block| ["\n\n", block]));
    text::file(&format!("\"\"\"{}\"\"\"\n\n{}{blocks}", summary(package, id, module), imports.lines()))
}

fn summary(package: &Package, id: ModuleId, module: &Module) -> String {
    match (&module.namespace, module.channel) {
        (Some(_), _) => format!("The types of the namespace `{}`.", package.modules[id]),
        (None, Some(channel)) => {
            let kind = if channel.is_request() { "request" } else { "notification" };
            format!("A class for each {kind} that the {} sends, as a whole frame.", channel.sender())
        }
        (None, None) => "The types that have no namespace. The package exports them.".to_owned(),
    }
}

fn decoder_definition(imports: &mut Imports, channel: Channel) -> String {
    let (name, text, decode) = (decoder(channel), imports.in_wire("Text"), imports.in_wire("decode"));
    format!(
        "def {name}(text: {text}) -> {channel}:\n    \
         \"\"\"Reads one frame. A method that is not known gives `UnknownMethod`. Raises `DecodeError`.\"\"\"\n    \
         frame: {channel} = {decode}(text, {channel})\n    \
         return frame\n"
    )
}

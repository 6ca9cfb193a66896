//! The names of an enum's values, as an object that is called like the type: `DiagnosticSeverity.Error`.

use super::syntax::{docs, drop_repeats, indented, key, literal};
use crate::contract::{Choice, Definition, Shape};

/// The declaration of that object, if the source names any value of the type.
pub fn declare(identifier: &str, definition: &Definition) -> Option<String> {
    let named = choices(&definition.shape).into_iter();
    let mut named = Vec::from_iter(named.flat_map(|c| c.about.value_names.iter().map(move |name| (name, c))));
    drop_repeats(&mut named, |(name, _)| *name);
    let member = |(name, choice): (&String, &Choice)| {
        format!("{}{}: {},", docs(&choice.about, None), key(name), literal(&choice.value))
    };
    let members = Vec::from_iter(named.into_iter().map(member));
    (!members.is_empty()).then(|| {
        let (docs, members) = (docs(&definition.about, None), indented(&members.join("\n")));
        format!("{docs}export const {identifier} = {{\n  {members}\n}} as const;\n")
    })
}

fn choices(shape: &Shape) -> Vec<&Choice> {
    match shape {
        Shape::Enum(choices) => choices.iter().collect(),
        Shape::Union(union) => union.variants.iter().flat_map(|variant| choices(&variant.shape)).collect(),
        _ => Vec::new(),
    }
}

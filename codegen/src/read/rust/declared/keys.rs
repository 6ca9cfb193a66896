//! The keys of a map that an enum limits. schemars lists them only if no variant has docs, and omits aliases.

use serde_derive_internals::ast::{Container, Data, Style, Variant};
use serde_derive_internals::attr::TagType;
use serde_json::{Map, Value};

use super::index::SourceType;
use crate::contract::Form;

/// Lists the names of `key` as the members of `map`, if it is an enum of names.
pub fn limit(map: &mut Value, key: &SourceType, form: Form) {
    let Some(Container { attrs, data: Data::Enum(variants), .. }) = key.parsed() else { return };
    // An experimental variant must not show in the stable outputs.
    let is_name = |variant: &Variant| {
        let has_wire = variant.original.attrs.iter().any(|attribute| attribute.path().is_ident("wire"));
        matches!(variant.style, Style::Unit) && !variant.attrs.untagged() && !has_wire
    };
    let is_converted = attrs.type_from().or(attrs.type_try_from()).or(attrs.type_into()).is_some();
    if is_converted || !matches!(attrs.tag(), TagType::External) || !variants.iter().all(is_name) {
        return;
    }
    let listed = map["properties"].as_object().and_then(|members| members.values().next());
    // The key was found by its name alone. schemars would have listed these variants, so it is another type.
    if listed.is_none() && variants.iter().all(|variant| variant.original.attrs.is_empty()) {
        return;
    }
    let Some(entry) = listed.or(map.get("additionalProperties")).cloned() else { return };

    let mut names = Vec::new();
    for Variant { attrs, .. } in &variants {
        match form {
            Form::Written if !attrs.skip_serializing() => names.push(attrs.name().serialize_name()),
            Form::Read if !attrs.skip_deserializing() => names.extend(attrs.aliases()),
            _ => {}
        }
    }
    let takes_any = form == Form::Read && variants.iter().any(|variant| variant.attrs.other());
    map["properties"] = Map::from_iter(names.iter().map(|name| (name.value.clone(), entry.clone()))).into();
    map["additionalProperties"] = if takes_any { entry } else { false.into() };
}

//! Prints the unions of a module, and the aliases that name other items. They come after its classes.
//!
//! Each has two definitions. A type checker gets `A | B`. msgspec cannot read most such unions, so at run time a union
//! is a class that knows how its variants look on the wire.

use std::collections::BTreeSet;

use super::Imports;
use super::package::{Form, Package, payloads};
use super::text::{docstring, literal, string};
use crate::emit::docs::code;
use crate::emit::nominal::{Enum, Item, ItemId, Type, Variant, Wire};

/// The longest list that stays on one line.
const WIDEST_LIST: usize = 60;

/// An alias that leads through more aliases is resolved late, like one that contains itself.
const MOST_EXPANSIONS: usize = 16;

/// The lines of the definitions, indented by one level.
#[derive(Default)]
pub struct Definitions {
    pub for_checkers: Vec<String>,
    /// These evaluate no other item.
    pub unions: String,
    /// These do, but no other alias.
    pub aliases: String,
}

pub fn definitions(imports: &mut Imports, ids: &[ItemId]) -> Definitions {
    let package = imports.package;
    let mut undefined = BTreeSet::from_iter(ids.iter().copied());
    let mut definitions = Definitions::default();
    for id in in_order(package, ids) {
        let item = &package.model.items[id];
        // Types can only lead back to themselves through a container, so only there is a name needed early.
        let mut spell = |imports: &mut Imports, ty: &Type| {
            imports.annotation_with(ty, &mut |imports, contents| {
                let quote =
                    if contents.innermost().is_some_and(|id| undefined.contains(&id)) { "\"" } else { "" };
                format!("{quote}{}{quote}", imports.annotation(contents))
            })
        };
        let (parts, more) = match package.form(id) {
            Form::Union(choice) => {
                let arguments = variants(imports, item, choice);
                definitions.unions += &union(imports, item, &arguments);
                (alternatives(imports, item, choice, &mut spell), docs_of_values(choice))
            }
            Form::Alias(ty) | Form::Recursive(ty) => {
                match without_aliases(package, &Type::Item(id), MOST_EXPANSIONS)
                    .filter(|ty| *ty != Type::Item(id))
                {
                    Some(expanded) => {
                        definitions.aliases +=
                            &format!("    {} = {}\n", item.name, imports.annotation(&expanded));
                    }
                    None => {
                        let arguments =
                            [format!("untagged=[{}]", imports.annotation(ty)), "unknown=None".to_owned()];
                        definitions.unions += &union(imports, item, &arguments);
                    }
                }
                (vec![spell(imports, ty)], None)
            }
            _ => continue,
        };
        let value = match parts.join(" | ") {
            line if line.len() <= WIDEST_LIST || parts.len() == 1 => line,
            _ => format!("(\n        {}\n    )", parts.join("\n        | ")),
        };
        let (alias, docs) = (imports.name("typing", "TypeAlias"), docstring(&item.docs, more, 1));
        definitions.for_checkers.push(format!("    {}: {alias} = {value}\n{docs}", item.name));
        undefined.remove(&id);
    }
    definitions
}

/// `ids`, each after those that it names outside a container.
fn in_order(package: &Package, ids: &[ItemId]) -> Vec<ItemId> {
    let mut unseen = BTreeSet::from_iter(ids.iter().copied());
    let (mut ordered, mut stack) = (Vec::new(), Vec::from_iter(ids.iter().rev().map(|&id| (id, false))));
    while let Some((id, is_ready)) = stack.pop() {
        if is_ready {
            ordered.push(id);
        } else if unseen.remove(&id) {
            stack.push((id, true));
            let named = match package.form(id) {
                Form::Union(choice) => payloads(choice).collect(),
                Form::Alias(ty) | Form::Recursive(ty) => vec![ty],
                _ => Vec::new(),
            };
            let non_null = |ty: &Type| if let Type::Nullable(inner) = ty { inner.item() } else { ty.item() };
            stack.extend(named.into_iter().rev().filter_map(non_null).map(|id| (id, false)));
        }
    }
    ordered
}

/// `ty`, with each alias that names another item replaced by its type. Aliases then need no order, even across modules.
fn without_aliases(package: &Package, ty: &Type, most: usize) -> Option<Type> {
    let expanded = |ty| without_aliases(package, ty, most);
    Some(match (ty, ty.item().map(|id| package.form(id))) {
        (Type::List(inner), _) => Type::List(expanded(inner)?.into()),
        (Type::Map(inner), _) => Type::Map(expanded(inner)?.into()),
        (Type::Nullable(inner), _) => expanded(inner)?.nullable(),
        (_, Some(Form::Alias(inner))) => without_aliases(package, inner, most.checked_sub(1)?)?,
        _ => ty.clone(),
    })
}

/// The distinct parts of `A | B`.
fn alternatives(
    imports: &mut Imports,
    item: &Item,
    choice: &Enum,
    spell: &mut dyn FnMut(&mut Imports, &Type) -> String,
) -> Vec<String> {
    let values = values(choice).join(", ");
    let mut parts = Vec::from_iter(
        (!values.is_empty()).then(|| format!("{}[{values}]", imports.name("typing", "Literal"))),
    );
    parts.extend(choice.has_other_strings.then(|| "str".to_owned()));
    for Variant { wire, payload, .. } in &choice.variants {
        let mut payload = payload.as_ref();
        if let Some(Type::Nullable(inner)) = payload {
            parts.push("None".to_owned());
            payload = Some(inner);
        }
        match (wire, payload) {
            (Wire::Unknown | Wire::Other, _) => parts.push(unknown_class(imports, item)),
            (_, Some(Type::Number)) => parts.extend(["int", "float"].map(str::to_owned)),
            (_, payload) => parts.extend(payload.map(|ty| spell(imports, ty))),
        }
    }
    let mut seen = BTreeSet::new();
    parts.retain(|part| seen.insert(part.clone()));
    parts
}

fn unknown_class(imports: &mut Imports, item: &Item) -> String {
    let is_of_frames = item.source.as_ref().is_some_and(|name| imports.package.contract.is_frame_union(name));
    imports.wire(if is_of_frames { "UnknownMethod" } else { "Unknown" })
}

fn values(choice: &Enum) -> Vec<String> {
    let value =
        |variant: &Variant| if let Wire::Value(value) = &variant.wire { Some(literal(value)) } else { None };
    choice.variants.iter().filter_map(value).collect()
}

/// A literal has no docstring, so its docs go with the union's.
fn docs_of_values(choice: &Enum) -> Option<String> {
    let lines =
        choice.variants.iter().filter_map(|variant| match (&variant.wire, &variant.docs.about.docs) {
            (Wire::Value(value), Some(docs)) => Some(format!("- {}: {docs}", code(&literal(value)))),
            _ => None,
        });
    lines.reduce(|all, line| format!("{all}\n{line}"))
}

/// The arguments of the runtime's `Variants`.
fn variants(imports: &mut Imports, item: &Item, choice: &Enum) -> Vec<String> {
    let (mut cases, mut members, mut untagged) = (Vec::new(), Vec::new(), Vec::new());
    let (mut unknown, mut allows_others) = ("None".to_owned(), false);
    for Variant { wire, payload, .. } in &choice.variants {
        let Some(ty) = payload else { continue };
        let mut entry = |name: &String| format!("{}: {}", string(name), imports.annotation(ty));
        match wire {
            Wire::Case(case) => cases.push(entry(case)),
            Wire::Holding(tags) => cases.extend(tags.iter().map(entry)),
            Wire::Member(member) => members.push(entry(member)),
            Wire::Untagged => untagged.push(imports.annotation(ty)),
            Wire::Unknown | Wire::Other => {
                untagged.extend(choice.has_other_strings.then(|| imports.annotation(&Type::String)));
                unknown = unknown_class(imports, item);
                allows_others = *wire == Wire::Other && !choice.has_other_strings;
            }
            Wire::Value(_) => {}
        }
    }
    let arguments = [
        choice.tag.as_ref().map(|tag| format!("tag={}", string(tag))),
        list("cases={", &cases, "}"),
        list("members={", &members, "}"),
        list("values=[", &values(choice), "]"),
        list("untagged=[", &untagged, "]"),
        choice.overlapping.then(|| "overlapping=True".to_owned()),
        (unknown != "Unknown").then(|| format!("unknown={unknown}")),
        allows_others.then(|| "allows_others=True".to_owned()),
    ];
    arguments.into_iter().flatten().collect()
}

fn list(open: &str, entries: &[String], close: &str) -> Option<String> {
    (!entries.is_empty()).then(|| match entries.join(", ") {
        line if line.len() <= WIDEST_LIST => format!("{open}{line}{close}"),
        _ => format!("{open}\n            {},\n        {close}", entries.join(",\n            ")),
    })
}

fn union(imports: &mut Imports, item: &Item, arguments: &[String]) -> String {
    let (name, union, variants) = (&item.name, imports.in_wire("union"), imports.in_wire("Variants"));
    let arguments = String::from_iter(arguments.iter().map(|argument| format!("        {argument},\n")));
    format!("    {name} = {union}(\"{name}\", lambda: {variants}(\n{arguments}    ))\n")
}

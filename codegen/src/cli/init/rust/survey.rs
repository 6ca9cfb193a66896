//! Finds the tables, traits and types in a library's source that an example can export.

use std::fs;
use std::path::{Path, PathBuf};

use heck::ToSnakeCase;
use proc_macro2::{TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Generics, Ident, Item, Meta, Token, Visibility};

use super::conditions::{Conditions, arguments, name, string};
use super::modules::ModuleFile;
use super::paths::{Modules, Named};
use crate::contract::{Channel, Side};
use crate::{Error, Result};

pub struct Found {
    pub kind: Kind,
    pub name: String,
    pub file: PathBuf,
    /// The public path of the type or, for a table or trait, of its export function. `None` if there is none.
    pub path: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// A struct or enum with `JsonSchema` and a serde derive.
    Type,
    /// An enum with `#[serde(tag = "method")]`, and the channel that its name tells.
    MethodEnum { channel: Option<Channel>, has_schema: bool },
    /// A `protocol!` table, and whether it has `export;`.
    Table { is_exported: bool },
    /// A jsonrpsee trait, and whether `#[wire]` is above its `#[rpc]`.
    Trait { is_marked: bool, is_generic: bool },
}

/// Reads the library called `name` whose root is `file`. Its items come in the order of the source.
pub fn survey(name: &str, file: &Path, conditions: &Conditions) -> Result<Vec<Found>> {
    let mut survey = Survey { conditions, modules: Modules::default(), found: Vec::new() };
    let root = survey.modules.add(0);
    survey.read(&ModuleFile::root(file), root)?;
    let mut paths = survey.modules.public_paths(name);
    let with_path = |(index, found)| Found { path: paths.remove(&Named::Item(index)), ..found };
    Ok(survey.found.into_iter().enumerate().map(with_path).collect())
}

struct Survey<'a> {
    conditions: &'a Conditions,
    modules: Modules,
    found: Vec<Found>,
}

impl Survey<'_> {
    fn read(&mut self, source: &ModuleFile, module: usize) -> Result<()> {
        let failed = |cause: String| Error::new(cause).at(source.file.display());
        let text = fs::read_to_string(&source.file)
            .map_err(|error| failed(format!("cannot read the file: {error}")))?;
        let parsed = syn::parse_file(&text).map_err(|error| {
            failed(format!("the file is not valid Rust: {error}")).help("run `cargo check`")
        })?;
        if self.conditions.attributes(&parsed.attrs).is_none() {
            return Ok(());
        }
        self.visit(&parsed.items, source, module)
    }

    fn visit(&mut self, items: &[Item], source: &ModuleFile, module: usize) -> Result<()> {
        for item in items {
            let Some(attributes) = self.conditions.attributes(attributes_of(item)) else { continue };
            let mut add = |kind: Option<Kind>, ident: &Ident, public_name: String, is_public| {
                let Some(kind) = kind else { return };
                self.modules.declare(module, public_name, Named::Item(self.found.len()), is_public);
                self.found.push(Found {
                    kind,
                    name: ident.to_string(),
                    file: source.file.clone(),
                    path: None,
                });
            };
            match item {
                Item::Struct(syn::ItemStruct { vis, ident, generics, .. })
                | Item::Enum(syn::ItemEnum { vis, ident, generics, .. }) => {
                    let kind = type_kind(&attributes, ident, matches!(item, Item::Enum(_)));
                    add(kind.filter(|_| !is_generic(generics)), ident, ident.to_string(), is_public(vis));
                }
                Item::Trait(item) => {
                    let position = |wanted| attributes.iter().position(|attribute| name(attribute) == wanted);
                    let kind = position("rpc").map(|rpc| Kind::Trait {
                        is_marked: position("wire").is_some_and(|wire| wire < rpc),
                        is_generic: is_generic(&item.generics),
                    });
                    add(
                        kind,
                        &item.ident,
                        format!("export_{}", item.ident.unraw().to_string().to_snake_case()),
                        true,
                    );
                }
                Item::Macro(item) => match (&item.ident, item.mac.path.segments.last()) {
                    (Some(defined), _) if items.iter().any(|item| invokes(item, defined)) => {
                        for (attributes, ident) in public_enums(item.mac.tokens.clone()) {
                            let kind = self
                                .conditions
                                .attributes(&attributes)
                                .and_then(|all| type_kind(&all, &ident, true));
                            add(kind.filter(|kind| *kind != Kind::Type), &ident, ident.to_string(), true);
                        }
                    }
                    (None, Some(last)) if last.ident == "protocol" => {
                        let is_exported =
                            item.mac.tokens.clone().into_iter().any(|token| token.to_string() == "export");
                        add(Some(Kind::Table { is_exported }), &last.ident, "export".into(), true);
                    }
                    _ => {}
                },
                Item::Use(item) if is_public(&item.vis) => self.modules.reexport(module, &item.tree, &[]),
                Item::Mod(item) => {
                    let Some(inner_source) = source.child(item, &attributes) else { continue };
                    let inner = self.modules.add(module);
                    self.modules.declare(
                        module,
                        item.ident.to_string(),
                        Named::Module(inner),
                        is_public(&item.vis),
                    );
                    match &item.content {
                        Some((_, items)) => self.visit(items, &inner_source, inner)?,
                        None => self.read(&inner_source, inner)?,
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }
}

fn attributes_of(item: &Item) -> &[Attribute] {
    match item {
        Item::Struct(item) => &item.attrs,
        Item::Enum(item) => &item.attrs,
        Item::Trait(item) => &item.attrs,
        Item::Macro(item) => &item.attrs,
        Item::Use(item) => &item.attrs,
        Item::Mod(item) => &item.attrs,
        _ => &[],
    }
}

fn type_kind(attributes: &[Meta], ident: &Ident, is_enum: bool) -> Option<Kind> {
    let listed =
        |wanted| attributes.iter().filter(move |attribute| name(attribute) == wanted).flat_map(arguments);
    let derives =
        |wanted: &str| listed("derive").any(|derive| name(&derive).trim_end_matches("_repr") == wanted);
    let has_schema = derives("JsonSchema");
    if is_enum
        && listed("serde").any(|item| name(&item) == "tag" && string(&item).as_deref() == Some("method"))
    {
        return Some(Kind::MethodEnum { channel: channel(&ident.to_string()), has_schema });
    }
    (has_schema && (derives("Serialize") || derives("Deserialize"))).then_some(Kind::Type)
}

/// The first side in the name sends, as in `ServerToClientRequest`, unless it follows `To`.
fn channel(name: &str) -> Option<Channel> {
    let name = name.to_snake_case();
    let words: Vec<_> = name.split('_').map(|word| word.trim_end_matches('s')).collect();
    let (at, side) = words.iter().enumerate().find_map(|(at, word)| match *word {
        "client" => Some((at, Side::Client)),
        "server" | "agent" => Some((at, Side::Server)),
        _ => None,
    })?;
    let is_request = words.iter().find_map(|word| match *word {
        "request" | "call" => Some(true),
        "notification" | "event" => Some(false),
        _ => None,
    })?;
    Some(Channel::new(if words[..at].last() == Some(&"to") { side.other() } else { side }, is_request))
}

fn invokes(item: &Item, defined: &Ident) -> bool {
    matches!(item, Item::Macro(item) if item.mac.path.is_ident(defined))
}

/// The attributes and name of each `pub enum` in the body of a `macro_rules!`.
fn public_enums(tokens: TokenStream) -> Vec<(Vec<Attribute>, Ident)> {
    let head = |input: ParseStream| {
        let attributes = input.call(Attribute::parse_outer)?;
        input.parse::<Token![pub]>()?;
        input.parse::<Token![enum]>()?;
        Ok::<_, syn::Error>((attributes, input.parse::<Ident>()?))
    };
    let scan = |input: ParseStream| {
        let mut found = Vec::new();
        while !input.is_empty() {
            if head(&input.fork()).is_ok() {
                found.push(head(input)?);
            } else if let TokenTree::Group(group) = input.parse()? {
                found.extend(public_enums(group.stream()));
            }
        }
        Ok(found)
    };
    scan.parse2(tokens).unwrap_or_default()
}

fn is_generic(generics: &Generics) -> bool {
    generics.lifetimes().count() < generics.params.len()
}

fn is_public(visibility: &Visibility) -> bool {
    matches!(visibility, Visibility::Public(_))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_tells_who_sends_what() {
        let names = [
            "ClientRequests",
            "ServerToClientCall",
            "ToServerEvent",
            "AgentNotification",
            "Request",
            "ClientMessage",
        ];
        let expected = [
            Channel::ClientRequest,
            Channel::ServerRequest,
            Channel::ClientNotification,
            Channel::ServerNotification,
        ];
        assert_eq!(names.map(channel)[..], [&expected.map(Some)[..], &[None, None]].concat());
    }
}

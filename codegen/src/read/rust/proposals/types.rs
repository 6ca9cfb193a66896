//! The structs and enums in a crate's source text, with their attributes. An attribute in `cfg_attr` counts as on.

use std::collections::{HashMap, HashSet};

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use super::tokens::{folded, is_punct, split_at_commas, string};
use crate::read::rust::names;

/// A type, a variant or a field.
#[derive(Debug, Default)]
pub struct Item {
    /// Empty for a field of a tuple.
    pub name: String,
    /// The variants of an enum, or the fields of a struct or variant.
    pub parts: Vec<Item>,
    /// The words in a field's type: `Option` and `Note` for `Option<app::Note>`.
    pub type_words: Vec<String>,
    pub is_enum: bool,
    /// The innermost module around a type.
    module: String,
    arguments: Vec<Argument>,
}

/// `rename = "a"` in `#[serde(rename = "a")]`.
#[derive(Debug)]
struct Argument {
    attribute: String,
    key: String,
    value: Option<String>,
}

impl Item {
    pub fn has(&self, attribute: &str, key: &str) -> bool {
        self.arguments.iter().any(|argument| argument.attribute == attribute && argument.key == key)
    }

    /// The string in `#[serde(key = "..")]`.
    pub fn serde(&self, key: &str) -> Option<&str> {
        self.arguments.iter().find(|a| a.attribute == "serde" && a.key == key)?.value.as_deref()
    }

    /// Whether `name` may be its name on the wire.
    pub fn is_called(&self, name: &str) -> bool {
        let mut renames = self.renames().peekable();
        match renames.peek() {
            Some(_) => renames.any(|own| own == name),
            None => folded(&self.name) == folded(name),
        }
    }

    fn renames(&self) -> impl Iterator<Item = &str> {
        let is_name = |argument: &&Argument| ["rename", "serialize", "deserialize"].contains(&&*argument.key);
        self.arguments.iter().filter(is_name).filter_map(|argument| argument.value.as_deref())
    }

    /// Whether serde puts the members of this field's type into the object around it.
    pub fn is_inlined(&self) -> bool {
        self.has("serde", "flatten") || self.name.is_empty()
    }

    /// The struct itself, or each variant of an enum.
    pub fn field_lists(&self) -> &[Self] {
        if self.is_enum { &self.parts } else { std::slice::from_ref(self) }
    }
}

/// Each type under its Rust name, and under any that an attribute gives it.
#[derive(Debug, Default)]
pub struct SourceTypes {
    all: Vec<Item>,
    by_name: HashMap<String, Vec<usize>>,
}

impl SourceTypes {
    /// Adds the types in `tokens`, which are in the module called `module`.
    pub fn read(&mut self, tokens: TokenStream, module: &str) {
        use TokenTree::{Group, Ident};
        let (tokens, mut start) = (Vec::from_iter(tokens), 0);
        for at in 0..tokens.len() {
            match &tokens[at..] {
                [Ident(word), Ident(name), rest @ ..] if word == "struct" || word == "enum" => {
                    let (name, is_enum) = (name.to_string(), word == "enum");
                    let (parts, arguments) = (parts(rest, is_enum), arguments(&tokens[start..at]));
                    self.add(Item {
                        name,
                        parts,
                        is_enum,
                        module: module.into(),
                        arguments,
                        ..Item::default()
                    });
                }
                [Group(group), ..] if group.delimiter() != Delimiter::Bracket => {
                    match &tokens[..at] {
                        [.., Ident(word), Ident(name)] if word == "mod" => {
                            self.read(group.stream(), &name.to_string());
                        }
                        _ => self.read(group.stream(), module),
                    }
                    if group.delimiter() == Delimiter::Brace {
                        start = at + 1;
                    }
                }
                [end, ..] if is_punct(end, ';') => start = at + 1,
                _ => {}
            }
        }
    }

    fn add(&mut self, item: Item) {
        for name in item.renames().chain([&*item.name]).collect::<HashSet<_>>() {
            self.by_name.entry(name.to_owned()).or_default().push(self.all.len());
        }
        self.all.push(item);
    }

    /// The types that may be the one with this schemars id, such as `app::v2::Note`.
    pub fn with_id(&self, id: &str) -> Vec<&Item> {
        let mut path = names::split(id).0.rsplit("::");
        let (name, module) = (path.next().unwrap_or(id), path.next());
        self.called(name, module.filter(|_| path.next().is_some()).unwrap_or_default())
    }

    /// The types that a field of `owner` may name.
    pub fn of_field<'a>(&'a self, owner: &Item, field: &Item) -> Vec<&'a Item> {
        field.type_words.last().map_or(Vec::new(), |name| self.called(name, &owner.module))
    }

    /// Those in `module`, if it has any of this name.
    fn called(&self, name: &str, module: &str) -> Vec<&Item> {
        let named = self.by_name.get(name).into_iter().flatten().map(|&index| &self.all[index]);
        let (near, far): (Vec<_>, Vec<_>) = named.partition(|item| item.module == module);
        if near.is_empty() { far } else { near }
    }

    /// The types with this id, and those whose members may be copied into their schema.
    pub fn with_inlined(&self, id: &str) -> Vec<&Item> {
        let (mut found, mut next) = (self.with_id(id), 0);
        while let Some(&item) = found.get(next) {
            next += 1;
            let fields = item.field_lists().iter().flat_map(|list| &list.parts);
            for inner in
                fields.filter(|field| field.is_inlined()).flat_map(|field| self.of_field(item, field))
            {
                if !found.iter().any(|known| std::ptr::eq(*known, inner)) {
                    found.push(inner);
                }
            }
        }
        found
    }

    /// The fields of all types.
    pub fn fields(&self) -> impl Iterator<Item = &Item> {
        self.all.iter().flat_map(Item::field_lists).flat_map(|list| &list.parts)
    }
}

/// The variants or fields in the tokens after the name of a type or variant.
fn parts(tokens: &[TokenTree], are_variants: bool) -> Vec<Item> {
    let body = tokens.iter().take_while(|token| !is_punct(token, ';')).find_map(|token| match token {
        TokenTree::Group(group) if group.delimiter() != Delimiter::Bracket => Some(group),
        _ => None,
    });
    let Some(body) = body else { return Vec::new() };
    let part = |tokens: &Vec<TokenTree>| {
        let is_word = |token: &TokenTree| matches!(token, TokenTree::Ident(word) if word != "pub");
        let (head, rest) = tokens.split_at(tokens.iter().position(is_word)?);
        let (name, rest) = match body.delimiter() {
            Delimiter::Brace => (rest[0].to_string(), &rest[1..]),
            _ => (String::new(), rest),
        };
        let mut item = Item { name, arguments: arguments(head), ..Item::default() };
        if are_variants {
            item.parts = parts(rest, false);
        } else {
            item.type_words = type_words(rest);
        }
        Some(item)
    };
    split_at_commas(body.stream()).iter().filter_map(part).collect()
}

/// Leaves out the modules of each path.
fn type_words(tokens: &[TokenTree]) -> Vec<String> {
    let is_module = |at: usize| tokens.get(at + 1).is_some_and(|next| is_punct(next, ':'));
    let words = tokens
        .iter()
        .enumerate()
        .filter(|(at, token)| matches!(token, TokenTree::Ident(_)) && !is_module(*at));
    words.map(|(_, word)| word.to_string()).collect()
}

/// What `serde(..)`, `schemars(..)` and `derive(..)` say in the tokens before an item.
fn arguments(tokens: &[TokenTree]) -> Vec<Argument> {
    fn collect(tokens: &[TokenTree], attribute: Option<&str>, found: &mut Vec<Argument>) {
        for (at, token) in tokens.iter().enumerate() {
            match (token, attribute) {
                (TokenTree::Group(group), _) => {
                    let name = tokens[..at].last().map(ToString::to_string);
                    let name = name.filter(|name| ["serde", "schemars", "derive"].contains(&name.as_str()));
                    collect(&Vec::from_iter(group.stream()), attribute.or(name.as_deref()), found);
                }
                (TokenTree::Ident(key), Some(attribute)) => {
                    let value =
                        tokens.get(at + 2).filter(|_| is_punct(&tokens[at + 1], '=')).and_then(string);
                    found.push(Argument { attribute: attribute.into(), key: key.to_string(), value });
                }
                _ => {}
            }
        }
    }
    let mut found = Vec::new();
    collect(tokens, None, &mut found);
    found
}

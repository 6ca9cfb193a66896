//! What a crate's source text suggests about the attributes that schemars drops.
//!
//! This only proposes: a trial on the real type confirms each. So it reads tokens, and needs to know nothing of
//! `cfg`, modules, imports or which type an attribute belongs to.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use heck::{ToKebabCase, ToLowerCamelCase, ToShoutyKebabCase, ToShoutySnakeCase, ToSnakeCase};
use proc_macro2::{Delimiter, TokenStream, TokenTree};

use crate::threads;

/// A file with none of these has nothing to propose.
const KEYWORDS: [&str; 6] = ["serde(", "serde (", "serde_as", "alias =", "alias=", "Option<Option<"];

#[derive(Debug, Default)]
pub struct Proposals {
    /// The value of each `alias = ".."`.
    pub aliases: BTreeSet<String>,
    /// The value of each `tag = ".."`.
    pub tags: BTreeSet<String>,
    /// The value of each `content = ".."`.
    pub contents: BTreeSet<String>,
    /// The types marked `transparent` that mention themselves, on which schemars never ends.
    pub recursive_transparent: BTreeSet<String>,
    /// The variants of the enums that have no content, and the strings in their attributes.
    variants: BTreeSet<String>,
    /// Whether any `Option` is flattened.
    pub has_flattened_option: bool,
    /// Fields that a function of the user's reads, as [`folded`] names.
    with_functions: BTreeSet<String>,
    /// Fields whose `Some(None)` no input can produce, though it is written as `null`.
    double_options: BTreeSet<String>,
    /// Whether a macro takes an alias or a tag as an argument.
    has_macro_arguments: bool,
    macros: BTreeSet<String>,
    /// The strings that are passed to each macro.
    arguments: BTreeMap<String, BTreeSet<String>>,
}

impl Proposals {
    /// Reads Rust files. One that cannot be read is not part of the build.
    pub fn of(files: &[PathBuf]) -> Self {
        let texts: Vec<_> =
            threads::map_many(files, |file| std::fs::read_to_string(file).unwrap_or_default());
        let mut proposals = Self::default();
        proposals.read(texts.iter().filter(|text| KEYWORDS.iter().any(|keyword| text.contains(keyword))));
        if proposals.has_macro_arguments {
            proposals.read(texts.iter());
            let passed = proposals.macros.iter().filter_map(|name| proposals.arguments.get(name)).flatten();
            proposals.aliases.extend(passed.clone().cloned());
            proposals.tags.extend(passed.cloned());
        }
        proposals
    }

    /// Whether the member of this name may be read by a function that hides errors.
    pub fn may_have_function(&self, member: &str) -> bool {
        self.with_functions.contains(&folded(member))
    }

    /// Whether the member of this name may be an `Option<Option<T>>` that no trial can set to `Some(None)`.
    pub fn may_be_double_option(&self, member: &str) -> bool {
        self.double_options.contains(&folded(member))
    }

    /// Every name that a key of a map may have, if its type is an enum.
    pub fn key_names(&self) -> BTreeSet<String> {
        let spellings = |name: &String| {
            let cases = [
                str::to_lowercase,
                str::to_uppercase,
                str::to_lower_camel_case,
                str::to_snake_case,
                str::to_shouty_snake_case,
                str::to_kebab_case,
                str::to_shouty_kebab_case,
                str::to_owned,
            ];
            cases.map(|case| case(name))
        };
        self.variants.iter().flat_map(spellings).chain(self.aliases.iter().cloned()).collect()
    }

    fn read<'t>(&mut self, texts: impl Iterator<Item = &'t String>) {
        for tokens in texts.filter_map(|text| text.trim_start_matches('\u{feff}').parse().ok()) {
            self.visit(tokens, None, &mut Attributes::default());
        }
    }

    /// `invoked` is the macro whose arguments these are. `seen` collects what the attributes so far have said.
    fn visit(&mut self, tokens: TokenStream, invoked: Option<&str>, seen: &mut Attributes) {
        use TokenTree::{Group, Ident, Literal, Punct};
        let tokens = Vec::from_iter(tokens);
        let is = |token: &TokenTree, sign| matches!(token, Punct(punct) if punct.as_char() == sign);
        for at in 0..tokens.len() {
            match &tokens[at..] {
                [Ident(key), sign, value, ..] if is(sign, '=') => {
                    match (key.to_string().as_str(), string(value)) {
                        ("alias", Some(name)) => _ = self.aliases.insert(name),
                        ("tag", Some(name)) => _ = self.tags.insert(name),
                        ("content", Some(name)) => _ = self.contents.insert(name),
                        ("alias" | "tag", None) => self.has_macro_arguments |= is(value, '$'),
                        ("rename" | "serialize" | "deserialize", Some(name)) => seen.names.push(name),
                        ("with" | "deserialize_with" | "as" | "deserialize_as", _) => {
                            seen.has_function = true
                        }
                        _ => {}
                    }
                }
                [Ident(word), Ident(name), rest @ ..] if word == "struct" => {
                    let body = rest.iter().find(|token| matches!(token, Group(_))).map(ToString::to_string);
                    let is_self = |word: &str| name == word || word == "Self";
                    if std::mem::take(seen).is_transparent
                        && body.is_some_and(|body| words(&body).any(is_self))
                    {
                        self.recursive_transparent.insert(name.to_string());
                    }
                }
                [Ident(word), _, Group(body), ..] if word == "enum" => {
                    self.variants.extend(unit_variants(body.stream()))
                }
                [Ident(word), _, Ident(name), ..] if word == "macro_rules" => {
                    _ = self.macros.insert(name.to_string())
                }
                [Ident(word), ..] if word == "flatten" => seen.is_flattened = true,
                [Ident(word), ..] if word == "transparent" => seen.is_transparent = true,
                [Ident(field), Punct(colon), ty @ ..]
                    if colon.as_char() == ':' && colon.spacing() == proc_macro2::Spacing::Alone =>
                {
                    let Attributes { names, has_function, is_flattened, .. } = std::mem::take(seen);
                    let names = names.into_iter().chain([field.to_string()]).map(|name| folded(&name));
                    let is_option = |token: &TokenTree| matches!(token, Ident(name) if name == "Option");
                    self.has_flattened_option |=
                        is_flattened && ty.iter().take_while(|token| !is(token, ',')).any(is_option);
                    if has_function {
                        self.with_functions.extend(names);
                    } else if matches!(ty, [outer, _, inner, ..] if is_option(outer) && is_option(inner)) {
                        self.double_options.extend(names);
                    }
                }
                [value @ Literal(_), ..] if let Some(invoked) = invoked => {
                    let name = string(value).filter(|name| !name.contains(char::is_whitespace));
                    self.arguments.entry(invoked.to_owned()).or_default().extend(name);
                }
                [Group(group), ..] => {
                    let name = match &tokens[..at] {
                        [.., Ident(name), bang] if is(bang, '!') => Some(name.to_string()),
                        _ => None,
                    };
                    let seen = if group.delimiter() == Delimiter::Brace {
                        &mut Attributes::default()
                    } else {
                        &mut *seen
                    };
                    self.visit(group.stream(), name.as_deref().or(invoked), seen);
                }
                _ => {}
            }
        }
    }
}

/// What the attributes before a field or type say.
#[derive(Default)]
struct Attributes {
    names: Vec<String>,
    has_function: bool,
    is_flattened: bool,
    is_transparent: bool,
}

fn string(token: &TokenTree) -> Option<String> {
    let TokenTree::Literal(literal) = token else { return None };
    if let syn::Lit::Str(text) = syn::Lit::new(literal.clone()) { Some(text.value()) } else { None }
}

fn unit_variants(body: TokenStream) -> Vec<String> {
    let mut names = Vec::new();
    for token in body {
        match token {
            TokenTree::Ident(name) => names.push(name.to_string()),
            TokenTree::Group(attribute) if attribute.delimiter() == Delimiter::Bracket => {
                let text = attribute.to_string();
                names.extend(
                    text.split('"').skip(1).step_by(2).filter(|_| text.contains("serde")).map(str::to_owned),
                );
            }
            TokenTree::Group(_) => return Vec::new(),
            _ => {}
        }
    }
    names
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_')
}

/// A name without what `rename_all` changes, so that a field and its member are equal.
fn folded(name: &str) -> String {
    name.trim_start_matches("r#")
        .chars()
        .filter(|c| !"_-".contains(*c))
        .flat_map(char::to_lowercase)
        .collect()
}

//! What a crate's source text suggests about the attributes that schemars drops.
//!
//! A trial on the real type confirms each proposal. Where none can, a proposal only makes the contract say less, or is
//! an error. So this reads tokens, and needs to know nothing of `cfg` or imports.

mod functions;
mod tokens;
mod types;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use heck::{ToKebabCase, ToLowerCamelCase, ToShoutyKebabCase, ToShoutySnakeCase, ToSnakeCase};
use proc_macro2::{Delimiter, TokenStream, TokenTree};

use self::functions::Functions;
use self::tokens::{folded, is_punct, string};
pub use self::types::{Item, SourceTypes};
use crate::threads;

/// A file with none of these has nothing to propose.
const KEYWORDS: [&str; 8] =
    ["serde(", "serde (", "serde_as", "alias =", "alias=", "Option<Option<", "JsonSchema,", "JsonSchema)"];

#[derive(Debug, Default)]
pub struct Proposals {
    pub types: SourceTypes,
    functions: Functions,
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
        let (mut proposals, mut unread) = (Self::default(), Vec::from_iter(files.iter().zip(&texts)));
        proposals.read(&mut unread, |text| KEYWORDS.iter().any(|keyword| text.contains(keyword)));
        let defaults = proposals.types.fields().filter_map(|field| field.serde("default"));
        let elsewhere = defaults
            .filter(|path| !proposals.functions.has(path))
            .filter_map(|path| path.rsplit("::").next());
        let elsewhere = BTreeSet::from_iter(
            elsewhere.filter(|name| !["default", "new"].contains(name)).map(|name| format!("fn {name}(")),
        );
        proposals.read(&mut unread, |text| elsewhere.iter().any(|start| text.contains(start)));
        if proposals.has_macro_arguments {
            proposals.read(&mut unread, |_| true);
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

    /// Whether a type's `Serialize` is not the one that serde derives.
    pub fn has_own_serializer(&self, item: &Item) -> bool {
        ["Serialize_repr", "SerializeDisplay"].iter().any(|name| item.has("derive", name))
            || (!item.has("derive", "Serialize") && self.functions.has(&format!("{}::serialize", item.name)))
    }

    /// The fields of the type with this schemars id whose default may follow the clock or the machine.
    pub fn varying_defaults(&self, id: &str) -> Vec<&Item> {
        let mut varying = Vec::new();
        for owner in self.types.with_inlined(id) {
            let of_owner =
                owner.serde("default").map_or_else(|| format!("{}::default", owner.name), str::to_owned);
            let of_type = |field: &Item| {
                field
                    .type_words
                    .first()
                    .is_some_and(|name| self.functions.varies(&format!("{name}::default"), None))
            };
            let varies = |field: &&Item| match field.serde("default") {
                Some(path) => {
                    self.functions.varies(&path.replace("Self::", &format!("{}::", owner.name)), None)
                }
                None if field.has("serde", "default") => of_type(field),
                None if !owner.has("serde", "default") => false,
                None if self.functions.has(&of_owner) => self.functions.varies(&of_owner, Some(&field.name)),
                None => of_type(field),
            };
            varying.extend(owner.field_lists().iter().flat_map(|list| &list.parts).filter(varies));
        }
        varying
    }

    /// Reads the files whose text `is_wanted`, and takes them out of `unread`.
    fn read(&mut self, unread: &mut Vec<(&PathBuf, &String)>, is_wanted: impl Fn(&str) -> bool) {
        for (file, text) in unread.extract_if(.., |(_, text)| is_wanted(text)) {
            let Ok(tokens) = text.trim_start_matches('\u{feff}').parse::<TokenStream>() else { continue };
            self.types.read(tokens.clone(), module_of(file));
            self.functions.read(tokens.clone(), None);
            self.visit(tokens, None, &mut Attributes::default());
        }
    }

    /// `invoked` is the macro whose arguments these are. `seen` collects what the attributes so far have said.
    fn visit(&mut self, tokens: TokenStream, invoked: Option<&str>, seen: &mut Attributes) {
        use TokenTree::{Group, Ident, Literal, Punct};
        let tokens = Vec::from_iter(tokens);
        for at in 0..tokens.len() {
            match &tokens[at..] {
                [Ident(key), sign, value, ..] if is_punct(sign, '=') => {
                    match (key.to_string().as_str(), string(value)) {
                        ("alias", Some(name)) => _ = self.aliases.insert(name),
                        ("tag", Some(name)) => _ = self.tags.insert(name),
                        ("content", Some(name)) => _ = self.contents.insert(name),
                        ("alias" | "tag", None) => self.has_macro_arguments |= is_punct(value, '$'),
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
                        is_flattened && ty.iter().take_while(|token| !is_punct(token, ',')).any(is_option);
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
                        [.., Ident(name), bang] if is_punct(bang, '!') => Some(name.to_string()),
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

/// The name of a file's module. Empty for the root of a crate.
fn module_of(file: &Path) -> &str {
    let path = if file.ends_with("mod.rs") { file.parent().unwrap_or(file) } else { file };
    path.file_stem().and_then(|name| name.to_str()).filter(|name| *name != "lib").unwrap_or_default()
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

//! The identifier and the file of each type.
//!
//! No type's identifier starts with a lowercase letter, and all else that a file declares or imports does. So a
//! type never clashes with a keyword, a guard or the runtime. Nor with a global, since the files name none.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use unicode_ident::{is_xid_continue, is_xid_start};

use super::exports::{ExportKind, Face, extra_exports};
use crate::contract::{Contract, Faces, TypeName};
use crate::emit::names::{Scope, ascii_identifier};

/// The files at the root that do not declare a type of the contract.
const RESERVED_STEMS: [&str; 6] = ["index", "examples", "methods", "client", "server", "node"];

/// The folders that are not a namespace.
const RESERVED_FOLDERS: [&str; 3] = ["runtime", "rpc", "node_modules"];

/// Where each type of a contract is, and what it is called.
pub struct Names<'a> {
    pub contract: &'a Contract,
    pub faces: Faces<'a>,
    pub labels: BTreeMap<&'a TypeName, &'a [String]>,
    types: HashMap<&'a TypeName, TypeFile<'a>>,
    /// For each namespace, what the root exports it as, and its folder.
    namespaces: BTreeMap<&'a str, (String, String)>,
    root_identifiers: HashSet<String>,
}

struct TypeFile<'a> {
    name: &'a TypeName,
    plain: Identifier,
    /// That of its loose face, if it has two.
    input: Option<Identifier>,
    stem: String,
}

struct Identifier {
    own: String,
    /// What it is imported as outside its namespace, where its own name could mean something else.
    alias: Option<String>,
}

impl TypeFile<'_> {
    fn identifiers(&self) -> impl Iterator<Item = &String> {
        [&self.plain].into_iter().chain(&self.input).map(|identifier| &identifier.own)
    }

    fn of(&self, export: ExportKind) -> &Identifier {
        self.input.as_ref().filter(|_| matches!(export, ExportKind::Input)).unwrap_or(&self.plain)
    }
}

impl<'a> Names<'a> {
    pub fn new(contract: &'a Contract) -> Self {
        let (all, faces) = (Vec::from_iter(contract.types.keys()), contract.faces());
        let mut types: HashMap<_, _> = all
            .chunk_by(|a, b| a.namespace == b.namespace)
            .flat_map(|names| type_files(names, &faces))
            .collect();
        let at_root = types.iter().filter(|(name, _)| name.namespace.is_none());
        let root_identifiers: HashSet<_> =
            at_root.flat_map(|(_, file)| file.identifiers().cloned()).collect();
        let namespaces = namespaces(contract, &root_identifiers);

        let mut name_counts: HashMap<String, usize> = HashMap::default();
        for identifier in types.values().flat_map(TypeFile::identifiers).cloned().chain(extra_exports()) {
            *name_counts.entry(identifier).or_default() += 1;
        }
        for (name, file) in &mut types {
            let namespace = name.namespace.as_deref().map_or("", |namespace| &namespaces[namespace].0);
            for Identifier { own, alias } in [&mut file.plain].into_iter().chain(&mut file.input) {
                *alias = (name_counts[own] > 1).then(|| format!("{own}${namespace}"));
            }
        }
        Self { contract, faces, labels: contract.param_labels(), types, namespaces, root_identifiers }
    }

    /// The contract's own copy of a name.
    pub fn key(&self, name: &TypeName) -> &'a TypeName {
        self.types[name].name
    }

    /// What a type's own file exports it as.
    pub fn exported(&self, name: &TypeName, export: ExportKind) -> String {
        export.of(&self.types[name].of(export).own)
    }

    /// The arguments that one face of a type needs after its name.
    pub fn type_arguments(&self, name: &TypeName, face: Face) -> String {
        let arguments = self.type_argument_list(name, face);
        if arguments.is_empty() { String::new() } else { format!("<{}>", arguments.join(", ")) }
    }

    /// The same as a list. For the face that a type is declared in, these are its parameters.
    pub fn type_argument_list(&self, name: &TypeName, face: Face) -> Vec<&'static str> {
        let has_floats = self.faces.of(name).is_some_and(|faces| faces.has_floats);
        let has_bigints = self.faces.bigints.holders.contains(name);
        face.nan().filter(|_| has_floats).into_iter().chain(face.number().filter(|_| has_bigints)).collect()
    }

    /// What a type is called in the file of the type `own`, or else in some other file at the root.
    pub fn seen_from(&self, own: Option<&TypeName>, name: &TypeName, export: ExportKind) -> String {
        let identifier = self.types[name].of(export);
        let is_neighbour = own.is_some_and(|own| own.namespace == name.namespace);
        export.of(identifier.alias.as_ref().filter(|_| !is_neighbour).unwrap_or(&identifier.own))
    }

    /// The folder of a type, unless it is at the root.
    pub fn folder(&self, name: &TypeName) -> Option<&str> {
        Some(&self.namespaces[name.namespace.as_deref()?].1)
    }

    /// The name of a type's file, without the extension.
    pub fn stem(&self, name: &TypeName) -> &str {
        &self.types[name].stem
    }

    /// The path of a type's file from the root, without the extension.
    pub fn path(&self, name: &TypeName) -> String {
        self.folder(name).into_iter().chain([self.stem(name)]).collect::<Vec<_>>().join("/")
    }

    /// The identifier and the folder of each namespace.
    pub fn namespaces(&self) -> impl Iterator<Item = &(String, String)> {
        self.namespaces.values()
    }

    /// Whether the output has `readJson` and `writeJson`. The client and the server use them for every frame.
    pub fn reads_exactly(&self) -> bool {
        self.contract.root.is_none() || !self.faces.bigints.holders.is_empty()
    }

    /// Whether a type at the root has this identifier.
    pub fn is_root_type(&self, identifier: &str) -> bool {
        self.root_identifiers.contains(identifier)
    }
}

/// Names the types of one namespace and their files. A name that is valid in TypeScript is never changed.
fn type_files<'a>(names: &[&'a TypeName], faces: &Faces) -> Vec<(&'a TypeName, TypeFile<'a>)> {
    let (usable, unusable): (Vec<&TypeName>, Vec<_>) = names.iter().partition(|name| is_usable(&name.name));
    let made = |name: &'a TypeName| match word(&name.name) {
        word if is_usable(&word) => (name, word),
        word => (name, format!("Type{word}")),
    };
    let mut identifiers = Scope::reserving(usable.iter().map(|name| name.name.as_str()))
        .claim_all(unusable.into_iter().map(made));
    identifiers.extend(usable.into_iter().map(|name| (name, name.name.clone())));

    let reserved = if names[0].namespace.is_none() { &RESERVED_STEMS[..] } else { &RESERVED_STEMS[..2] };
    let wanted = identifiers.iter().map(|(name, identifier)| (*name, ascii_identifier(identifier)));
    let stems = Scope::of_files(reserved.iter().copied()).claim_all(wanted).into_values();
    let taken: HashSet<_> = identifiers.values().cloned().collect();
    let file = |((name, own), stem): ((&'a TypeName, String), _)| {
        // It does not depend on which other types have two faces, so it stays as it is when one gains a default.
        let input = faces.of(name).map(|_| {
            let mut own = format!("{own}Input");
            while taken.contains(&own) {
                own.push('_');
            }
            Identifier { own, alias: None }
        });
        (name, TypeFile { name, plain: Identifier { own, alias: None }, input, stem })
    };
    identifiers.into_iter().zip(stems).map(file).collect()
}

fn namespaces<'a>(contract: &'a Contract, at_root: &HashSet<String>) -> BTreeMap<&'a str, (String, String)> {
    let wanted = contract
        .types
        .keys()
        .filter_map(|name| name.namespace.as_deref())
        .map(|name| (name, ascii_identifier(name)));
    let folders = Scope::of_files(RESERVED_FOLDERS).claim_all(wanted);
    let exports = at_root.iter().flat_map(|identifier| ExportKind::ALL.map(|export| export.of(identifier)));
    // The compiler takes any other keyword as the name of an export.
    let mut taken: HashSet<_> = exports.chain(extra_exports()).chain(["await".to_owned()]).collect();
    let name = |(namespace, folder): (_, String)| {
        let mut identifier = folder.clone();
        while !taken.insert(identifier.clone()) {
            identifier.push('_');
        }
        (namespace, (identifier, folder))
    };
    folders.into_iter().map(name).collect()
}

fn is_usable(name: &str) -> bool {
    name.starts_with(|c: char| c == '_' || (is_xid_start(c) && !c.is_ascii_lowercase()))
        && name.chars().all(is_in_word)
}

/// Beyond the basic plane, compilers disagree on what a letter is.
fn is_in_word(c: char) -> bool {
    is_xid_continue(c) && c.len_utf16() == 1 && (c == '_' || c.is_alphanumeric())
}

/// The letters and digits of `text`, with each run of them capitalised.
pub fn word(text: &str) -> String {
    let mut word = String::with_capacity(text.len());
    for run in text.split(|c| c == '_' || !is_in_word(c)) {
        let mut letters = run.chars();
        word.extend(letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters));
    }
    word
}

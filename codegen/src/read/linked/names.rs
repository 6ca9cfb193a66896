//! The names of types from other files. They are chosen when all are known, so the order of references does not count.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use heck::ToUpperCamelCase;
use serde_json::Value;

use super::{Document, LinkedFile};
use crate::contract::{Contract, Shape, TypeName};
use crate::read::schema::is_keyword;

pub struct LinkedType {
    /// Its name until every type is known.
    placeholder: TypeName,
    file: PathBuf,
    schema: *const Value,
}

/// A type that wants a name. Sorted by where it is.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Claim<'a> {
    file: &'a Path,
    is_inline: bool,
    pointer: Vec<String>,
    placeholder: &'a TypeName,
}

impl Document<'_> {
    /// The name that a schema of another file has until `name_linked_types`. Its final name follows from `wanted`,
    /// or from its place in the file if that is empty.
    pub fn placeholder(&self, file: &LinkedFile, schema: &Value, wanted: String) -> TypeName {
        let mut types = self.types.borrow_mut();
        let placeholder = TypeName { namespace: Some(format!("\0linked {}", types.len())), name: wanted };
        types.push(LinkedType { placeholder: placeholder.clone(), file: file.path.clone(), schema });
        placeholder
    }

    /// A type keeps the name that its file gives it. If the source or another file has that name too, the file's name
    /// goes in front. A type that only refers to another of the same name is that type.
    pub fn name_linked_types(&self, contract: &mut Contract) {
        let types = self.types.borrow();
        if types.is_empty() {
            return;
        }
        let (mut renames, mut aliases, mut contested) = (BTreeMap::new(), Vec::new(), Vec::new());
        for (name, mut claims) in self.claims(&types, contract) {
            let namesakes: BTreeSet<_> =
                claims.iter().map(|claim| claim.placeholder).chain([&name]).collect();
            let target = |alias| alias_target(contract, &namesakes, alias);
            let targets: BTreeMap<_, _> = namesakes.iter().map(|alias| (*alias, target(alias))).collect();
            claims.retain(|claim| targets[claim.placeholder] == *claim.placeholder);
            let owner = match &claims[..] {
                _ if contract.types.contains_key(&name) => Some(&targets[&name]),
                [first, rest @ ..] if rest.iter().all(|other| other.file == first.file) => {
                    Some(first.placeholder)
                }
                _ => None,
            };
            renames.extend(owner.map(|owner| (owner.clone(), name.clone())));
            let folders = common_folders(claims.iter().map(|claim| claim.file));
            for claim in claims.iter().filter(|claim| Some(claim.placeholder) != owner) {
                contested.push((claim.placeholder.clone(), qualified(&name.name, claim.file, &folders)));
            }
            let merged = targets.into_iter().filter(|(alias, target)| *alias != target);
            aliases.extend(merged.map(|(alias, target)| (alias.clone(), target)));
        }
        let mut taken: BTreeSet<_> = renames.values().chain(contract.types.keys()).cloned().collect();
        for (placeholder, wanted) in contested {
            let name = wanted.made_unique(|name| taken.contains(name));
            taken.insert(name.clone());
            renames.insert(placeholder, name);
        }
        for (alias, target) in aliases {
            if let Some((removed, kept)) = contract.types.remove(&alias).zip(contract.types.get_mut(&target))
            {
                kept.about = removed.about.or(&kept.about);
            }
            renames.insert(alias, renames[&target].clone());
        }
        renames.retain(|from, to| from != to);
        contract.rename(&renames);
    }

    /// The types that want each name.
    fn claims<'a>(&self, types: &'a [LinkedType], contract: &Contract) -> BTreeMap<TypeName, Vec<Claim<'a>>> {
        let mut by_file: BTreeMap<&Path, HashMap<_, _>> = BTreeMap::new();
        for linked in types.iter().filter(|linked| contract.types.contains_key(&linked.placeholder)) {
            by_file.entry(&linked.file).or_default().insert(linked.schema, &linked.placeholder);
        }
        let mut claims: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (file, placeholders) in by_file {
            let Some(linked) = self.files.get(file) else { continue };
            visit(&linked.value, &mut Vec::new(), &mut |schema, pointer| {
                let Some(&placeholder) = placeholders.get(&std::ptr::from_ref(schema)) else { return };
                let key = definition_key(pointer);
                let title = schema["title"].as_str();
                let names = [Some(placeholder.name.as_str()), key, title, pointer.last().map(String::as_str)];
                let name = names.into_iter().flatten().find(|name| !name.is_empty());
                let name = name.map_or_else(|| stem(file), str::to_owned);
                let is_inline = key.is_none() && !pointer.is_empty();
                let claim = Claim { file, is_inline, pointer: pointer.to_vec(), placeholder };
                claims.entry(TypeName::root(name)).or_default().push(claim);
            });
        }
        claims.values_mut().for_each(|claims| claims.sort());
        claims
    }
}

/// Calls `action` with each value in `value`, and the steps that lead to it.
fn visit(value: &Value, pointer: &mut Vec<String>, action: &mut impl FnMut(&Value, &[String])) {
    action(value, pointer);
    let items =
        value.as_array().into_iter().flatten().enumerate().map(|(index, item)| (index.to_string(), item));
    let members = value.as_object().into_iter().flatten().map(|(key, inner)| (key.clone(), inner));
    for (step, inner) in items.chain(members) {
        pointer.push(step);
        visit(inner, pointer, action);
        pointer.pop();
    }
}

/// The key of a schema in a list of definitions. A whole file may be such a list.
fn definition_key(pointer: &[String]) -> Option<&str> {
    match pointer {
        [key] if !is_keyword(key) => Some(key),
        [.., list, key] if ["definitions", "$defs", "schemas"].contains(&list.as_str()) => Some(key),
        _ => None,
    }
}

/// The last of the `namesakes` that `alias` leads to by bare references. In a cycle, each stays itself.
fn alias_target(contract: &Contract, namesakes: &BTreeSet<&TypeName>, alias: &TypeName) -> TypeName {
    let mut current = alias;
    for _ in namesakes {
        match contract.types.get(current).map(|definition| &definition.shape) {
            Some(Shape::Ref(next)) if namesakes.contains(next) => current = next,
            _ => return current.clone(),
        }
    }
    alias.clone()
}

/// For each stem, the deepest folder that contains all files with it. If there is only one, it is that file.
fn common_folders<'a>(files: impl Iterator<Item = &'a Path>) -> HashMap<String, &'a Path> {
    let mut folders = HashMap::default();
    for file in files {
        let common = folders.entry(stem(file)).or_insert(file);
        *common = common.ancestors().find(|folder| file.starts_with(folder)).unwrap_or(Path::new(""));
    }
    folders
}

/// `name` after the name of its file, and after as many folders as tell that file from others of its name.
fn qualified(name: &str, file: &Path, common_folders: &HashMap<String, &Path>) -> TypeName {
    let own_stem = stem(file);
    let common = common_folders[&own_stem];
    let folders = file.ancestors().skip(1).take_while(|folder| !common.starts_with(folder));
    let mut words: Vec<_> = folders
        .filter_map(Path::file_name)
        .map(|name| name.to_string_lossy().to_upper_camel_case())
        .collect();
    words.reverse();
    // A whole file is already named after itself.
    if own_stem != name || common == file {
        words.push(own_stem);
    }
    let mut letters = name.chars();
    words.push(letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect());
    TypeName::root(words.concat())
}

/// `UserProfile` for `user-profile.schema.json`.
fn stem(file: &Path) -> String {
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    Some(stem.trim_end_matches(".schema").to_upper_camel_case())
        .filter(|stem| !stem.is_empty())
        .unwrap_or("File".into())
}

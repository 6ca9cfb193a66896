//! Names for Rust types that depend only on the type: not on the order in which schemars met it, and not on the private
//! modules that contain it.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use heck::ToUpperCamelCase;

use crate::contract::TypeName;
use crate::{Error, Result};

/// What is known of a type, by its schemars id: a path such as `app::v2::Page<app::Item>`.
pub struct Candidate {
    /// Its name where that does not follow from the id.
    pub own_name: Option<String>,
    /// The namespace that `#[wire]` gives it.
    pub namespace: Option<String>,
}

/// The name of each type, by its id.
pub fn assign(candidates: &BTreeMap<String, Candidate>) -> Result<BTreeMap<String, TypeName>> {
    let plain = |(id, candidate): (&String, &Candidate)| {
        let namespace = match &candidate.namespace {
            Some(given) => Some(given.clone()).filter(|given| !given.is_empty()),
            None => namespace_of(id),
        };
        TypeName {
            namespace,
            name: candidate.own_name.clone().unwrap_or_else(|| last_segment(id).to_owned()),
        }
    };
    let mut by_path: Vec<_> = candidates.iter().map(|entry| (split(entry.0).0, plain(entry))).collect();
    by_path.retain(|(path, _)| path.contains("::"));
    by_path.sort_by_key(|(path, _)| std::cmp::Reverse(path.len()));

    let mut owners = BTreeMap::new();
    for (id, candidate) in candidates {
        let mut name = plain((id, candidate));
        if let (Some(arguments), None) = (split(id).1, &candidate.own_name) {
            name.name = format!("{}Of{}", name.name, spell(arguments, name.namespace.as_deref(), &by_path));
        }
        match owners.entry(name) {
            Entry::Vacant(place) => drop(place.insert(id)),
            Entry::Occupied(first) => return Err(clash(first.key(), first.get(), id)),
        }
    }
    Ok(owners.into_iter().map(|(name, id)| (id.clone(), name)).collect())
}

/// The name that schemars assigned, without the number that it adds to a taken name: `Item2` gives `Item`. `None` if
/// the name follows from the id.
pub fn own_name(id: &str, assigned: &str, is_assigned: impl Fn(&str) -> bool) -> Option<String> {
    let last = last_segment(id);
    let is_numbered =
        assigned.strip_prefix(last).is_some_and(|rest| rest.bytes().all(|b| b.is_ascii_digit()));
    if is_numbered || (split(id).1.is_some() && !last.contains('{')) {
        return None;
    }
    let mut stems = (assigned.trim_end_matches(|c: char| c.is_ascii_digit()).len()..assigned.len()).rev();
    let stem = stems.find(|&end| is_assigned(&assigned[..end]) && !id.contains(&assigned[end..]));
    Some(assigned[..stem.unwrap_or(assigned.len())].to_owned())
}

/// A name for a type that schemars gives none, from its Rust path.
pub fn of_rust_type(path: &str) -> TypeName {
    let namespace = namespace_of(path);
    let is_plain = path.chars().all(|c| c.is_alphanumeric() || "_:".contains(c));
    let name = if is_plain { last_segment(path).to_owned() } else { spell(path, None, &[]) };
    TypeName { namespace, name }
}

/// The nearest module around a type that is named like a version: `v2`, `v1beta`.
pub fn namespace_of(id: &str) -> Option<String> {
    let modules = split(id).0.split_once("::")?.1.rsplit("::").skip(1);
    let mut versions =
        modules.filter(|m| m.strip_prefix('v').is_some_and(|m| m.starts_with(char::is_numeric)));
    versions.next().map(str::to_owned)
}

/// The path, and the generic arguments if there are any.
pub fn split(id: &str) -> (&str, Option<&str>) {
    id.split_once('<').map_or((id, None), |(path, arguments)| (path, Some(arguments)))
}

fn last_segment(id: &str) -> &str {
    split(id).0.rsplit("::").next().unwrap_or(id)
}

/// Generic arguments as part of a name. schemars puts nothing between them, so known paths are found by text.
fn spell(arguments: &str, home: Option<&str>, known: &[(&str, TypeName)]) -> String {
    let mut text = arguments.replace('[', " List ");
    for (path, name) in known {
        if text.contains(path) {
            let namespace = name.namespace.as_deref().filter(|&namespace| Some(namespace) != home);
            text = text.replace(path, &format!(" {} {} ", namespace.unwrap_or_default(), name.name));
        }
    }
    let words = text.split(|c: char| !c.is_alphanumeric() && !"_:".contains(c));
    words.map(|word| last_segment(word).to_upper_camel_case()).collect()
}

fn clash(name: &TypeName, first: &str, second: &str) -> Error {
    Error::new(format!("two types are called `{name}`: `{first}` and `{second}`")).help(
        "give one a namespace with `#[wire(namespace = \"..\")]`, or a name with `#[schemars(rename = \"..\")]`",
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(ids: &[&str]) -> Vec<String> {
        let candidates = ids.iter().map(|id| (id.to_string(), Candidate { own_name: None, namespace: None }));
        let names = assign(&candidates.collect()).unwrap();
        ids.iter().map(|id| names[*id].to_string()).collect()
    }

    #[test]
    fn only_a_module_named_like_a_version_is_a_namespace() {
        let ids = ["app::values::A", "app::v2::item::B", "v8::C", "app::v1::v2beta::D", "app::v3"];
        assert_eq!(names(&ids), ["A", "v2/B", "C", "v2beta/D", "v3"]);
    }

    #[test]
    fn an_instance_is_named_after_its_arguments() {
        let ids = [
            "a::Page<a::v1::Item>",
            "a::Page<[string]>",
            "a::Pair<a::v1::Itema::Page<[string]>>",
            "a::v1::Item",
        ];
        assert_eq!(
            names(&ids),
            ["PageOfV1Item", "PageOfListString", "PairOfV1ItemPageListString", "v1/Item"]
        );
    }

    #[test]
    fn the_number_that_schemars_adds_is_no_part_of_a_name() {
        let is_assigned = |name: &str| ["Item", "Sha"].contains(&name);
        assert_eq!(own_name("a::Item", "Item2", is_assigned), None);
        assert_eq!(own_name("custom", "Item2", is_assigned).as_deref(), Some("Item"));
        assert_eq!(own_name("sha256", "Sha256", is_assigned).as_deref(), Some("Sha256"));
    }
}

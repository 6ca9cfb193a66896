//! Renames the few types whose names would clash in a schema's `definitions`.

use std::collections::{BTreeMap, BTreeSet};

use super::schema::is_keyword;
use crate::contract::{Channel, Contract, TypeName};

/// Renames a type that has the name of a union of frames without being one.
pub fn free_union_names(contract: &mut Contract) {
    let taken = Channel::ALL.map(Channel::type_name);
    rename(contract, |name| taken.contains(name).then(|| TypeName::root(format!("{name}Type"))));
}

/// A namespace appears in `definitions` next to the root's types, and validators treat it as a schema. So it cannot
/// share a name with a root type, and none of its types can be named like a keyword.
pub fn free_namespaces(contract: &mut Contract) {
    let has_unions = contract.root.is_none();
    rename(contract, |TypeName { namespace, name }| {
        let namespace = namespace.as_ref()?;
        let is_union = has_unions && Channel::ALL.iter().any(|channel| channel.to_string() == *namespace);
        (is_union || is_keyword(name)).then(|| TypeName {
            namespace: Some(if is_union { format!("{namespace}Types") } else { namespace.clone() }),
            name: if is_keyword(name) { heck::AsUpperCamelCase(name).to_string() } else { name.clone() },
        })
    });
    let namespaces = namespaces(contract);
    rename(contract, |name| namespaces.contains(name).then(|| TypeName::root(format!("{name}Type"))));
}

/// Each namespace, as the root type that it would clash with.
fn namespaces(contract: &Contract) -> BTreeSet<TypeName> {
    let mut names: Vec<_> = contract.types.keys().filter_map(|name| name.namespace.as_ref()).collect();
    names.dedup();
    names.into_iter().map(TypeName::root).collect()
}

/// Gives each type that `wanted` picks that name, or one like it that is free.
fn rename(contract: &mut Contract, wanted: impl Fn(&TypeName) -> Option<TypeName>) {
    let mut taken = namespaces(contract);
    let mut renames = BTreeMap::new();
    for (old, new) in contract.types.keys().filter_map(|name| Some((name, wanted(name)?))) {
        let new = new.made_unique(|name| contract.types.contains_key(name) || taken.contains(name));
        taken.insert(new.clone());
        renames.insert(old.clone(), new);
    }
    if !renames.is_empty() {
        contract.rename(&renames);
    }
}

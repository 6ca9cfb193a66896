//! Types that belong to no method: which of two versions are compared, and what it means if one is gone.

use std::collections::{BTreeMap, BTreeSet};

use super::confirm::method_pairs;
use super::rules::STORED_TYPE_REMOVED;
use crate::contract::{Contract, Shape, TypeName};
use crate::finding::{Finding, Version};

/// The stored types of both versions. Pairs the roots, and the others by name. A removed type and an added one are a
/// rename if no others have their shape, or if no others are left.
pub fn standalone_pairs<'a>(ours: &'a Contract, theirs: &'a Contract) -> Vec<(&'a TypeName, &'a TypeName)> {
    let roots = ours.root.as_ref().zip(theirs.root.as_ref());
    let is_root = |name: &&TypeName| roots.is_some_and(|(ours, theirs)| [ours, theirs].contains(name));
    let is_in_both = |name: &&TypeName| ours.types.contains_key(name) && theirs.types.contains_key(name);
    let shared = ours.standalone.union(&theirs.standalone).filter(is_in_both).filter(|name| !is_root(name));
    let mut pairs: Vec<_> = roots.into_iter().chain(shared.map(|name| (name, name))).collect();
    if roots.is_some() {
        return pairs;
    }
    let mut by_shape = BTreeMap::<_, [Vec<_>; 2]>::new();
    for (side, contract) in [ours, theirs].into_iter().enumerate() {
        for name in contract.standalone.iter().filter(|name| !is_in_both(name)) {
            by_shape.entry(format!("{:?}", contract.types[name].shape)).or_default()[side].push(name);
        }
    }
    let (mut only_ours, mut only_theirs) = (Vec::new(), Vec::new());
    for [ours, theirs] in by_shape.into_values() {
        if let ([ours], [theirs]) = (&ours[..], &theirs[..]) {
            pairs.push((ours, theirs));
        } else {
            only_ours.extend(ours);
            only_theirs.extend(theirs);
        }
    }
    if let ([ours], [theirs]) = (&only_ours[..], &only_theirs[..]) {
        pairs.push((ours, theirs));
    }
    pairs
}

/// The stored types of `old` that have nothing in `new` to be compared with.
fn unpaired<'a>(old: &'a Contract, new: &'a Contract) -> Vec<&'a TypeName> {
    let paired: BTreeSet<_> = standalone_pairs(old, new).into_iter().map(|(old, _)| old).collect();
    old.standalone.iter().filter(|name| !paired.contains(name)).collect()
}

/// How many stored types of `old` have nothing in `new` to be compared with.
pub fn unpaired_stored_types(old: &Contract, new: &Contract) -> usize {
    unpaired(old, new).len()
}

/// A finding for each stored Rust type that is gone, unless it was compared as a part of another message.
///
/// A schema with no root has every definition as a stored type, though nobody said that its values are kept.
pub fn removed(old: &Contract, new: &Contract) -> Vec<Finding> {
    let mut gone = if new.conventions.first_variant_wins { unpaired(old, new) } else { Vec::new() };
    if !gone.is_empty() {
        let payloads =
            method_pairs(old, new).flat_map(|(method, _)| method.shapes()).flat_map(Shape::references);
        let compared =
            old.reachable(payloads.chain(standalone_pairs(old, new).into_iter().map(|(old, _)| old)));
        gone.retain(|name| !compared.contains(name));
    }
    let finding = |name: &TypeName| {
        let message =
            format!("the stored type `{name}` is gone: a new reader may refuse what an old writer stored");
        Finding {
            type_name: Some(name.to_string()),
            writer: Some(Version::Old),
            help: Some(STORED_TYPE_REMOVED.fix.into()),
            ..Finding::new(STORED_TYPE_REMOVED.level, STORED_TYPE_REMOVED.id, message)
        }
    };
    gone.into_iter().map(finding).collect()
}

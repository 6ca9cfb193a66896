//! Which types of the old version only have another name in the new one.

use std::collections::{BTreeMap, BTreeSet};

use super::confirm::method_pairs;
use super::stored::standalone_pairs;
use crate::contract::{Contract, Definition, Form, Shape, TypeName};

/// For each type that is gone, the named type that now stands in all its places. One that stands nowhere pairs with
/// the only added type of the same shape.
pub fn renamed_types<'a>(old: &'a Contract, new: &'a Contract) -> BTreeMap<&'a TypeName, &'a TypeName> {
    let only_in =
        |a: &'a Contract, b: &'a Contract| a.types.iter().filter(|(name, _)| !b.types.contains_key(name));
    if only_in(old, new).next().is_none() {
        return BTreeMap::new();
    }
    let mut pending = Vec::new();
    for (before, after) in method_pairs(old, new) {
        pending.extend(before.params.as_ref().zip(after.params.as_ref()));
        pending.extend(before.result.as_ref().zip(after.result.as_ref()));
        pending.extend(before.subscription.iter().zip(&after.subscription).map(|(a, b)| (&a.item, &b.item)));
        for error in &before.errors {
            let same = after.errors.iter().find(|other| other.name == error.name);
            pending.extend(error.data.as_ref().zip(same.and_then(|other| other.data.as_ref())));
        }
    }
    let kept = old.types.iter().filter(|(name, _)| !old.is_frame_union(name));
    pending.extend(kept.filter_map(|(name, before)| Some((&before.shape, &new.types.get(name)?.shape))));

    // `None` is a place that has no named type now.
    let mut successors = BTreeMap::<_, BTreeSet<Option<&TypeName>>>::new();
    for (before, after) in standalone_pairs(old, new).into_iter().filter(|(before, after)| before != after) {
        successors.entry(before).or_default().insert(Some(after));
        pending.push((old.shape_of(before, Form::Published), new.shape_of(after, Form::Published)));
    }
    while let Some(pair) = pending.pop() {
        match pair {
            (Shape::Ref(gone), after) if !new.types.contains_key(gone) => {
                let name = after.type_name();
                if successors.entry(gone).or_default().insert(name) {
                    pending.push((old.shape_of(gone, Form::Published), new.resolve(after)));
                }
            }
            (before, after) => pending.extend(inner_pairs(before, after)),
        }
    }

    let added = Vec::from_iter(only_in(new, old));
    let successor = |(name, definition): (&'a TypeName, &'a Definition)| {
        let candidates: Vec<_> = match successors.get(name) {
            // Another type that the old version had too is a change of type.
            Some(names) => {
                names.iter().map(|name| name.filter(|name| !old.types.contains_key(name))).collect()
            }
            None => added
                .iter()
                .filter(|(_, added)| added.shape == definition.shape)
                .map(|(name, _)| Some(*name))
                .collect(),
        };
        if let [Some(only)] = candidates[..] { Some((name, only)) } else { None }
    };
    only_in(old, new).filter_map(successor).collect()
}

fn inner_pairs<'a>(before: &'a Shape, after: &'a Shape) -> Vec<(&'a Shape, &'a Shape)> {
    match (before, after) {
        (Shape::Object(before), Shape::Object(after)) => {
            let by_name: BTreeMap<_, _> =
                after.members.iter().map(|member| (&member.name, &member.shape)).collect();
            let members =
                before.members.iter().filter_map(|member| Some((&member.shape, *by_name.get(&member.name)?)));
            members.chain(before.rest.iter().zip(&after.rest)).collect()
        }
        (Shape::Array(before), Shape::Array(after)) => {
            before.prefix.iter().zip(&after.prefix).chain([(&before.items, &after.items)]).collect()
        }
        (Shape::Union(before), Shape::Union(after)) => {
            let by_tag: BTreeMap<_, _> =
                after.variants.iter().map(|variant| (&variant.tags, &variant.shape)).collect();
            let (tagged, untagged): (Vec<_>, Vec<_>) =
                before.non_null_variants().partition(|variant| !variant.tags.is_empty());
            let others: Vec<_> =
                after.non_null_variants().filter(|variant| variant.tags.is_empty()).collect();
            let by_position = untagged.iter().zip(&others).filter(|_| untagged.len() == others.len());
            let tagged =
                tagged.iter().filter_map(|variant| Some((&variant.shape, *by_tag.get(&variant.tags)?)));
            tagged.chain(by_position.map(|(a, b)| (&a.shape, &b.shape))).collect()
        }
        (Shape::All(before), Shape::All(after)) if before.len() == after.len() => {
            before.iter().zip(after).collect()
        }
        _ => Vec::new(),
    }
}

//! Finds the members that all variants of an enum have, so that they can be read without a `match`.

use foldhash::HashMap;

use super::model::{Body, Item, ItemId, Shared, Type, Wire};

/// Methods whose names start like this would hide a trait's, or mislead.
const AWKWARD_NAMES: [&str; 7] = ["clone", "from_", "into", "len", "new", "serialize", "to_"];

pub fn find(items: &mut [Item]) {
    let mut done = vec![false; items.len()];
    for id in 0..items.len() {
        find_in(items, id, &mut done);
    }
}

fn find_in(items: &mut [Item], id: ItemId, done: &mut [bool]) {
    let Body::Enum(choice) = &items[id].body else { return };
    if std::mem::replace(&mut done[id], true) {
        return;
    }
    let known = choice.variants.iter().filter(|variant| variant.is_known());
    let payloads = known.map(|variant| match (&variant.wire, &variant.payload) {
        (Wire::Member(_), _) => None,
        (_, Some(Type::Item(payload))) => Some(*payload),
        _ => None,
    });
    let Some(payloads) = payloads.collect::<Option<Vec<_>>>().filter(|payloads| payloads.len() > 1) else {
        return;
    };
    payloads.iter().for_each(|&payload| find_in(items, payload, done));
    let mut shared = members(&items[payloads[0]]);
    shared.retain(|member| !AWKWARD_NAMES.iter().any(|start| member.ident.starts_with(start)));
    for &payload in &payloads[1..] {
        let theirs = members(&items[payload]);
        let theirs: HashMap<_, _> = theirs.iter().map(|member| (&member.ident, member)).collect();
        shared.retain(|member| theirs.get(&member.ident) == Some(&member));
    }
    if let Body::Enum(choice) = &mut items[id].body {
        choice.shared = shared;
    }
}

fn members(item: &Item) -> Vec<Shared> {
    match &item.body {
        Body::Struct(record) => {
            let named = record.fields.iter().filter_map(|field| Some((field, field.name.clone()?)));
            named
                .map(|(field, name)| Shared { ident: field.ident.clone(), name, ty: field.ty.clone() })
                .collect()
        }
        Body::Enum(choice) => choice.shared.clone(),
        _ => Vec::new(),
    }
}

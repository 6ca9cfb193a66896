//! The example pairings of an OpenRPC method. They are only hints, so one that cannot be read is left out.

use foldhash::HashSet;

use super::schema::{Node, Schemas};
use crate::contract::ExampleCall;

pub fn read<'a>(schemas: &mut Schemas<'a>, root: Node<'a>, method: &Node<'a>) -> Vec<ExampleCall> {
    let pairings = method.one_or_many("examples");
    if pairings.is_empty() {
        return Vec::new();
    }
    let declared = method.get("params").and_then(|list| schemas.followed_if_there(list).ok()??.items().ok());
    let declared = declared.into_iter().flatten();
    let labels = Vec::from_iter(declared.map(|param| schemas.followed_if_there(param).ok()??.text("name")));
    let names: HashSet<_> = labels.iter().flatten().collect();
    // No other file is loaded for an example.
    let mut followed = |node: Node<'a>| {
        let Some(reference) = node.text("$ref") else { return Some(node) };
        let target = root.at(root.value.pointer(reference.strip_prefix('#')?)?);
        schemas.count_copy(node, target).ok().map(|()| target)
    };
    let call = |pairing: Node<'a>| {
        let pairing = followed(pairing)?;
        let param = |(position, example): (usize, Node<'a>)| {
            let example = followed(example)?;
            // An example's name is free text. Unless it is that of a param, its position counts.
            let named = example.text("name").filter(|name| names.contains(name));
            Some((named.or(*labels.get(position)?)?.to_owned(), example.get("value")?.value.clone()))
        };
        Some(ExampleCall {
            name: pairing.text("name").unwrap_or_default().to_owned(),
            params: pairing
                .one_or_many("params")
                .into_iter()
                .enumerate()
                .map(param)
                .collect::<Option<_>>()?,
            result: pairing
                .get("result")
                .and_then(|result| Some(followed(result)?.get("value")?.value.clone())),
        })
    };
    pairings.into_iter().filter_map(call).collect()
}

//! The example pairings of an OpenRPC method. They are only hints, so one that cannot be read is left out.

use super::schema::{Node, Schemas};
use crate::contract::ExampleCall;

pub fn read<'a>(schemas: &mut Schemas<'a>, root: Node<'a>, method: &Node<'a>) -> Vec<ExampleCall> {
    let pairings = method.one_or_many("examples");
    if pairings.is_empty() {
        return Vec::new();
    }
    let declared = schemas.followed_list(method, "params").unwrap_or_default();
    let labels = Vec::from_iter(declared.into_iter().map(|param| schemas.followed(param).ok()?.text("name")));
    // No other file is loaded for an example.
    let followed = |node: Node<'a>| match node.text("$ref") {
        Some(reference) => Some(root.at(root.value.pointer(reference.strip_prefix('#')?)?)),
        None => Some(node),
    };
    let call = |pairing: Node<'a>| {
        let pairing = followed(pairing)?;
        let param = |(position, example): (usize, Node<'a>)| {
            let example = followed(example)?;
            // An example's name is free text. Unless it is that of a param, its position counts.
            let named = example.text("name").filter(|name| labels.contains(&Some(name)));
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

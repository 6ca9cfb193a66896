//! What a tagged variant contains besides its tag.

use crate::contract::{Contract, Shape, Union, Variant};

/// How many variants and parts are looked at before giving the safe answer.
const MOST_LOOKS: usize = 256;

/// For a variant that is a named type plus a tag, that type. `#[serde(tag)]` writes a newtype variant so.
pub fn type_beside<'a>(contract: &Contract, shape: &'a Shape, tag: &str) -> Option<&'a Shape> {
    let Shape::All(parts) = shape else { return None };
    let [Shape::Object(own), named @ Shape::Ref(_)] = parts.as_slice() else { return None };
    let is_only_tag = own.members.iter().all(|member| member.name == tag) && own.patterns.is_empty();
    (is_only_tag && own.rest.is_none() && is_struct_without(contract, named, tag, &mut { MOST_LOOKS }))
        .then_some(named)
}

fn is_struct_without(contract: &Contract, shape: &Shape, tag: &str, looks: &mut usize) -> bool {
    let mut holds = |shape| takes_one(looks) && is_struct_without(contract, shape, tag, looks);
    match contract.resolve(shape) {
        Shape::Object(object) => object.member(tag).is_none(),
        Shape::Union(union) => union.variants.iter().all(|variant| holds(&variant.shape)),
        Shape::All(parts) => parts.iter().all(holds),
        _ => false,
    }
}

fn takes_one(looks: &mut usize) -> bool {
    *looks = looks.saturating_sub(1);
    *looks > 0
}

/// The variant's shape without the member `tag`.
pub fn without(contract: &Contract, shape: &Shape, tag: &str) -> Shape {
    match contract.merged(shape) {
        Shape::Object(mut object) => {
            object.members.retain(|member| member.name != tag);
            Shape::Object(object)
        }
        Shape::Union(union) => {
            let stripped = union.variants.into_iter().map(|variant| Variant {
                shape: without(contract, contract.resolve(&variant.shape), tag),
                ..variant
            });
            let tag = union.tag.filter(|inner| inner != tag);
            Shape::Union(Union { variants: stripped.collect(), tag, ..union })
        }
        Shape::All(parts) => Shape::All(parts.iter().map(|part| without(contract, part, tag)).collect()),
        shape => shape,
    }
}

//! What a tagged variant contains besides its tag.

use crate::contract::{Contract, Shape, Union, Variant};

/// How many variants and parts are visited before giving the safe answer, `false`.
const MOST_VISITS: usize = 256;

/// For a variant that is a named type plus a tag, that type. This is how `#[serde(tag)]` writes a newtype variant.
pub fn type_beside<'a>(contract: &Contract, shape: &'a Shape, tag: &str) -> Option<&'a Shape> {
    let Shape::All(parts) = shape else { return None };
    let [Shape::Object(own), named @ Shape::Ref(_)] = parts.as_slice() else { return None };
    let is_only_tag = own.members.iter().all(|member| member.name == tag) && own.patterns.is_empty();
    (is_only_tag && own.rest.is_none() && is_struct_without(contract, named, tag, &mut { MOST_VISITS }))
        .then_some(named)
}

fn is_struct_without(contract: &Contract, shape: &Shape, tag: &str, visits_left: &mut usize) -> bool {
    let mut is_struct =
        |shape| take_visit(visits_left) && is_struct_without(contract, shape, tag, visits_left);
    match contract.resolve(shape) {
        Shape::Object(object) => object.member(tag).is_none(),
        Shape::Union(union) => union.variants.iter().all(|variant| is_struct(&variant.shape)),
        Shape::All(parts) => parts.iter().all(is_struct),
        _ => false,
    }
}

fn take_visit(visits_left: &mut usize) -> bool {
    *visits_left = visits_left.saturating_sub(1);
    *visits_left > 0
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

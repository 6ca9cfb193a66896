//! Judges what was written back against what was read.

use serde_json::Value;
use wiredrift::internals::contract::{Contract, Form, Shape, same_value};

/// Holds that `written` has nothing that `read` lacks, and all of it that `shape` declares.
pub fn assert_nothing_lost(contract: &Contract, shape: &Shape, read: &Value, written: &Value, place: &str) {
    assert!(is_part_of(written, read), "{place}: {read} was changed to {written}");
    assert!(keeps(contract, shape, read, written), "{place}: {read} lost a member as {written}");
}

fn is_part_of(part: &Value, whole: &Value) -> bool {
    match (part, whole) {
        (Value::Object(part), Value::Object(whole)) => {
            part.iter().all(|(name, part)| whole.get(name).is_some_and(|whole| is_part_of(part, whole)))
        }
        (Value::Array(part), Value::Array(whole)) => {
            part.len() == whole.len() && part.iter().zip(whole).all(|(part, whole)| is_part_of(part, whole))
        }
        _ => same_value(part, whole),
    }
}

/// A member counts as declared if any variant that takes the value declares it.
fn keeps(contract: &Contract, shape: &Shape, read: &Value, written: &Value) -> bool {
    let keeps_all = |shape| keeps(contract, shape, read, written);
    match (contract.resolve(shape), read) {
        (Shape::Object(object), Value::Object(members)) => members.iter().all(|(name, read)| {
            let keeps_member =
                |shape| written.get(name).is_some_and(|kept| keeps(contract, shape, read, kept));
            object.shapes_for(name).into_iter().all(keeps_member)
        }),
        (Shape::Array(array), Value::Array(items)) => items
            .iter()
            .enumerate()
            .all(|(index, read)| keeps(contract, array.item(index), read, &written[index])),
        (Shape::Union(union), _) => {
            let variants = union.variants.iter().map(|variant| &variant.shape);
            variants.filter(|shape| contract.accepts(shape, Form::Published, read)).all(keeps_all)
        }
        (Shape::All(parts), _) => parts.iter().all(keeps_all),
        (Shape::Enum(_), _) => same_value(read, written),
        _ => true,
    }
}

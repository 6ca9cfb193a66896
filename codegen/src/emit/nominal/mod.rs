//! The nominal model: a contract as named structs and enums, for languages that have no structural types.
//!
//! Inline types get names, integers get widths, and what a type cannot enforce is listed in its docs. An emitter
//! only spells this in its language.

mod classes;
mod constraints;
mod cycles;
mod distinct;
mod enums;
mod frames;
mod intersections;
mod lowering;
mod model;
mod names;
mod payloads;
mod structs;
mod variant_names;

pub use self::distinct::distinct;
pub use self::lowering::Style;
pub use self::model::*;
pub use self::names::{Reserved, field_texts, snake, variants as variant_names};
use crate::contract::Contract;

/// The model of a contract, for a language that has these `reserved` names.
pub fn model(contract: &Contract, reserved: Reserved, style: Style) -> Model {
    let mut model = lowering::lower(contract, reserved, style);
    cycles::mark(&mut model.items);
    model
}

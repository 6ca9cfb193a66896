//! The nominal model: a contract as named structs and enums, for languages that have no structural types.
//!
//! Inline types get names, integers get widths, and what a type cannot enforce is listed in its docs. An emitter
//! only spells this in its language.

mod constraints;
mod cycles;
mod distinct;
mod enums;
mod intersections;
mod lowering;
mod model;
mod names;
mod payloads;
mod structs;
mod variant_names;

pub use self::distinct::distinct;
pub use self::model::*;
pub use self::names::{Reserved, spelled, starting_with_a_letter, variants as variant_names};
use crate::contract::Contract;

/// The model of a contract, for a language that has these `reserved` names.
pub fn model(contract: &Contract, reserved: Reserved) -> Model {
    let mut model = lowering::lower(contract, reserved);
    cycles::mark(&mut model.items);
    model
}

//! A change in a stored type also shows in each type that extends it with `allOf`. It is reported once, at the base.

use std::rc::Rc;

use foldhash::HashSet;

use super::blame::Cause;
use super::confirm::{Confirmed, Message};
use crate::contract::{Contract, Form, Shape};

/// Moves each cause in a stored type to the furthest base type that has the same one.
pub fn move_to_bases(confirmed: &mut [Confirmed], writing: &Contract) {
    let is_own = |found: &&Confirmed| matches!(&*found.subject, Message::Standalone(name) if found.cause.location.type_name.as_ref() == Some(name));
    let own: HashSet<Rc<Cause>> = confirmed.iter().filter(is_own).map(|found| found.cause.clone()).collect();
    let in_base = |cause: &Cause| {
        let name = cause.location.type_name.as_ref().filter(|name| writing.types.contains_key(name))?;
        let Shape::All(parts) = writing.shape_of(name, Form::Published) else { return None };
        parts.iter().find_map(|part| {
            let Shape::Ref(base) = part else { return None };
            let mut moved = cause.clone();
            moved.location.type_name = Some(base.clone());
            own.get(&moved).cloned()
        })
    };
    for found in confirmed.iter_mut().filter(|found| matches!(*found.subject, Message::Standalone(_))) {
        while let Some(cause) = in_base(&found.cause) {
            found.cause = cause;
        }
    }
}

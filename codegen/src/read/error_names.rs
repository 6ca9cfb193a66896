//! The names of declared errors.

use std::collections::{BTreeMap, BTreeSet};

use heck::ToUpperCamelCase;

use crate::contract::{DeclaredError, Method, free_number};

/// How many words of a message make a name.
const WORDS: usize = 8;

/// Names each error that has no name after its message, and numbers those that differ but share a name. A name that
/// the source gives is handed out first. An error that a method lists twice is kept once.
pub fn name_errors(methods: &mut [Method]) {
    let mut errors: Vec<_> = methods.iter_mut().flat_map(|method| &mut method.errors).collect();
    errors.sort_by_key(|error| error.name.is_empty());
    let mut taken = BTreeSet::new();
    let mut seen = BTreeMap::<_, Vec<(DeclaredError, String)>>::new();
    for error in errors {
        if error.name.is_empty() {
            error.name = name_from_message(error);
        }
        let similar = seen.entry((error.name.clone(), error.code)).or_default();
        if let Some((_, name)) = similar.iter().find(|(other, _)| other == error) {
            error.name = name.clone();
            continue;
        }
        let numbered = |number| format!("{}{number}", error.name);
        let name = match taken.contains(&error.name) {
            true => numbered(free_number(|number| taken.contains(&numbered(number)))),
            false => error.name.clone(),
        };
        taken.insert(name.clone());
        similar.push((error.clone(), name.clone()));
        error.name = name;
    }
    for method in methods {
        let mut listed = BTreeSet::new();
        method.errors.retain(|error| listed.insert(error.name.clone()));
    }
}

/// `Pet not found` gives `PetNotFound`. A message with no words gives `Error404`.
fn name_from_message(error: &DeclaredError) -> String {
    let words: Vec<_> = error.message.split_whitespace().take(WORDS).collect();
    let name = words.join(" ").replace(['\'', '’'], "").to_upper_camel_case();
    if name.is_empty() { format!("Error{}", error.code.unsigned_abs()) } else { name }
}

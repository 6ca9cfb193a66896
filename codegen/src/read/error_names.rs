//! The names of declared errors.

use std::collections::{BTreeMap, BTreeSet};

use heck::ToUpperCamelCase;

use crate::contract::{DeclaredError, Method, free_number};

/// How many words of a message make a name.
const WORDS: usize = 8;

/// An error, the name that the source gives it, and the name that it got.
struct Seen {
    unnamed: DeclaredError,
    given: String,
    name: String,
}

/// Names each error that has no name after its message, and numbers those that differ but share a name. A name that
/// the source gives is handed out first, and also goes to an unnamed copy of its error. An error that a method lists
/// twice is kept once.
pub fn name_errors(methods: &mut [Method]) {
    let mut errors: Vec<_> = methods.iter_mut().flat_map(|method| &mut method.errors).collect();
    errors.sort_by_key(|error| error.name.is_empty());
    let mut taken = BTreeSet::new();
    let mut seen = BTreeMap::<_, Vec<Seen>>::new();
    for error in errors {
        let given = std::mem::take(&mut error.name);
        let similar = seen.entry((error.code, error.message.clone())).or_default();
        let is_same = |seen: &&Seen| seen.unnamed == *error && (given.is_empty() || seen.given == given);
        if let Some(seen) = similar.iter().find(is_same) {
            error.name = seen.name.clone();
            continue;
        }
        let mut name = if given.is_empty() { name_from_message(error) } else { given.clone() };
        if taken.contains(&name) {
            name += &free_number(|number| taken.contains(&format!("{name}{number}"))).to_string();
        }
        taken.insert(name.clone());
        similar.push(Seen { unnamed: error.clone(), given, name: name.clone() });
        error.name = name;
    }
    for method in methods {
        let mut listed = BTreeSet::new();
        method.errors.retain(|error| listed.insert(error.name.clone()));
    }
}

/// `Pet not found. Try again.` gives `PetNotFound`. A message with no words gives `Error404`.
fn name_from_message(error: &DeclaredError) -> String {
    let sentence = error.message.split(". ").next().unwrap_or_default();
    let words: Vec<_> = sentence.split_whitespace().filter(|word| !word.contains('{')).take(WORDS).collect();
    let name = words.join(" ").replace(['\'', '’'], "").to_upper_camel_case();
    if name.is_empty() { format!("Error{}", error.code.unsigned_abs()) } else { name }
}

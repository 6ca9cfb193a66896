//! The names of declared errors.

use std::collections::BTreeSet;

use foldhash::HashMap;
use heck::ToUpperCamelCase;

use crate::contract::{DeclaredError, Method, free_number};

/// How many words of a message make a name.
const WORDS: usize = 8;

/// Names each error that has no name after its message, and numbers those that differ but share a name. A name that
/// the source gives is handed out first, and also goes to an unnamed copy of its error. An error that a method lists
/// twice is kept once.
pub fn name_errors(methods: &mut [Method]) {
    let mut errors: Vec<_> = methods.iter_mut().flat_map(|method| &mut method.errors).collect();
    errors.sort_by_key(|error| error.name.is_empty());
    let mut taken = BTreeSet::new();
    // By an error's `Debug` text, since shapes have no hash, and by the name that the source gives it or `""` for any.
    let mut names = HashMap::<_, String>::default();
    for error in errors {
        let given = std::mem::take(&mut error.name);
        let key = (format!("{error:?}"), given);
        if let Some(name) = names.get(&key) {
            error.name = name.clone();
            continue;
        }
        let (text, given) = key;
        let mut name = if given.is_empty() { name_from_message(error) } else { given.clone() };
        if taken.contains(&name) {
            name += &free_number(|number| taken.contains(&format!("{name}{number}"))).to_string();
        }
        taken.insert(name.clone());
        names.entry((text.clone(), String::new())).or_insert_with(|| name.clone());
        names.insert((text, given), name.clone());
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

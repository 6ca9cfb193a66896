//! Distinct identifiers that follow from the texts which they stand for, and not from their order.
//!
//! Where texts would share an identifier, none of them gets it. So when a release adds such a text, code that uses the
//! identifier stops compiling. It never starts to send the other text.

use std::borrow::Cow;

use foldhash::HashMap;

use super::names::sign_name;
use crate::emit::names::Scope;

/// An identifier for each text, in the style of `identifier`. Only equal texts are told apart by a number.
pub fn distinct(texts: &[&str], identifier: impl Fn(&str) -> String) -> Vec<String> {
    let mut names: Vec<_> = texts.iter().map(|text| identifier(text)).collect();
    for longer in [in_words, with_hash] {
        for index in clashing(texts, &names) {
            names[index] = identifier(&longer(texts[index]));
        }
    }
    let ranked = names.into_iter().enumerate().map(|(index, name)| ((texts[index], index), name));
    let mut named = Vec::from_iter(Scope::default().claim_all(ranked));
    named.sort_by_key(|((_, index), _)| *index);
    named.into_iter().map(|(_, name)| name).collect()
}

/// The positions of the texts whose name another text wants too.
fn clashing(texts: &[&str], names: &[String]) -> Vec<usize> {
    let mut wanting: HashMap<String, Vec<usize>> = HashMap::default();
    names
        .iter()
        .enumerate()
        .for_each(|(index, name)| wanting.entry(name.to_lowercase()).or_default().push(index));
    let is_clash = |group: &Vec<usize>| match group[..] {
        // Released bindings of Codex have `OpenaiForm` for `openai/form`, and `OpenaiForm2` for `openaiForm`.
        [a, b] if is_path_and_twin(texts[a], texts[b]) || is_path_and_twin(texts[b], texts[a]) => false,
        _ => group.iter().any(|index| texts[*index] != texts[group[0]]),
    };
    wanting.into_values().filter(is_clash).flatten().collect()
}

fn is_path_and_twin(path: &str, twin: &str) -> bool {
    path.split_once('/').is_some_and(|(first, last)| {
        twin.strip_prefix(first).is_some_and(|rest| !first.is_empty() && rest == super::names::pascal(last))
    })
}

/// The text with its signs or its case spelled out: `a-b` gives `a minus b`, and `AB` gives `AB upper`.
fn in_words(text: &str) -> String {
    let word = |c: char| sign_name(c).map_or(Cow::Owned(c.to_string()), |name| format!(" {name} ").into());
    let words: String = text.chars().map(word).collect();
    match (text.contains(char::is_lowercase), text.contains(char::is_uppercase)) {
        (false, true) if words == text || text.contains('_') => words + " upper",
        _ if words != text => words,
        (true, true) if text.starts_with(char::is_lowercase) => words + " camel",
        (true, true) => words + " pascal",
        _ => words + " lower",
    }
}

/// The start of the text, and a hash of all of it that is the same in every release.
fn with_hash(text: &str) -> String {
    let hash =
        text.bytes().fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    format!("{} x{hash:08x}", String::from_iter(text.chars().take(12)))
}

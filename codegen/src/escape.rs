//! Keeps text from a source or a peer from controlling the terminal, log or editor that shows it.

use std::borrow::Cow;

/// Whether `c` is a control character, a line or paragraph separator, or changes the direction of the text after it.
pub fn is_control(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Escapes those characters, except tabs. The escapes are JSON's, so one line of JSON keeps its meaning.
pub fn controls(text: &str) -> Cow<'_, str> {
    let needs_escape = |c| c != '\t' && is_control(c);
    if is_printable_ascii(text) || !text.contains(needs_escape) {
        return text.into();
    }
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if needs_escape(c) { escaped += &format!("\\u{:04x}", u32::from(c)) } else { escaped.push(c) }
    }
    escaped.into()
}

/// Also escapes `##[`, which starts a command of GitHub Actions anywhere in a line.
pub fn for_log(text: &str) -> Cow<'_, str> {
    let text = controls(text);
    if text.contains("##[") { text.replace("##[", "##\\u005b").into() } else { text }
}

/// It has no early exit, so that the compiler can vectorize it.
fn is_printable_ascii(text: &str) -> bool {
    text.bytes().fold(true, |is_printable, byte| is_printable & matches!(byte, b' '..=b'~'))
}

//! Doc comments. A source's Markdown keeps its look, but never becomes a doctest, a link to an item or HTML.

use crate::emit::docs;
use crate::emit::nominal::Docs;

/// Where a long line of prose is broken, not counting the `///` before it.
const WIDTH: usize = 92;

/// The lines of a doc comment. `more` is a paragraph of our own Markdown.
pub fn lines(docs: &Docs, more: Option<String>) -> Vec<String> {
    let mut lines = docs.about.docs.as_deref().map(from_source).unwrap_or_default();
    let summary = docs.summary.clone().filter(|_| lines.is_empty());
    let unchecked = docs.unchecked.join("; ");
    let unchecked = (!unchecked.is_empty()).then(|| format!("Not checked by the type: {unchecked}."));
    let experimental = docs.about.experimental.then(|| "Experimental: may change without notice.".to_owned());
    for paragraph in [summary, more, unchecked, experimental].into_iter().flatten() {
        lines.extend((!lines.is_empty()).then(String::new));
        wrap(&printable(&paragraph), &mut lines);
    }
    lines
}

fn from_source(markdown: &str) -> Vec<String> {
    let (mut output, mut fence) = (Vec::new(), None);
    // Without a language, rustdoc would run a block of code as a test.
    for line in docs::safe(&markdown.replace('\t', "    "), "text").lines().map(printable) {
        let content = line.trim_start_matches(|c: char| c.is_ascii_digit() || " -.".contains(c));
        match (&fence, content.strip_suffix("text").filter(|ticks| ticks.starts_with("```"))) {
            (Some(ticks), _) if line.trim_start() == *ticks => fence = None,
            (Some(_), _) => {}
            (None, Some(ticks)) if ticks.trim_matches('`').is_empty() => fence = Some(ticks.to_owned()),
            (None, _) => {
                wrap(&line, &mut output);
                continue;
            }
        }
        output.push(line);
    }
    output
}

/// Breaks only before a letter, where a new line can start no list, heading or block of code.
fn wrap(mut line: &str, output: &mut Vec<String>) {
    while line.len() > WIDTH && !line.trim_start().starts_with('|') {
        let is_break = |&at: &usize| line[at + 1..].starts_with(|c: char| c.is_ascii_alphabetic());
        let mut breaks =
            line.match_indices(' ').map(|(at, _)| at).filter(|&at| at > WIDTH / 2).filter(is_break);
        let Some(first) = breaks.next() else { break };
        let at = breaks.take_while(|&at| at <= WIDTH).last().unwrap_or(first);
        output.push(line[..at].trim_end().to_owned());
        line = &line[at + 1..];
    }
    output.push(line.to_owned());
}

/// Spells out the characters that rustc refuses in a comment, or that would end it.
pub fn printable(text: &str) -> String {
    if text.bytes().fold(true, |is_plain, byte| is_plain & matches!(byte, b' '..=b'~')) {
        return text.to_owned();
    }
    let mut output = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\0'..='\x1f'
            | '\x7f'..='\u{9f}'
            | '\u{ad}'
            | '\u{200b}'
            | '\u{2028}'..='\u{202e}'
            | '\u{2060}'..='\u{2069}' => {
                output.extend(c.escape_default());
            }
            c => output.push(c),
        }
    }
    output
}

//! Doc comments. A source's Markdown keeps its look, but never becomes a doctest, a link to an item or HTML.

use super::model::Docs;

/// Where a long line of prose is broken, not counting the `///` before it.
const WIDTH: usize = 92;

/// Under this much indentation nothing is a block of code.
const DEEPEST_INDENT: usize = 3;

/// The lines of a doc comment. `more` is a paragraph of our own Markdown.
pub fn lines(docs: &Docs, more: Option<String>) -> Vec<String> {
    let mut lines = docs.about.docs.as_deref().map(foreign).unwrap_or_default();
    let summary = docs.summary.clone().filter(|_| lines.is_empty());
    let unchecked = docs.unchecked.join("; ");
    let unchecked = (!unchecked.is_empty()).then(|| format!("Not checked by the type: {unchecked}."));
    let experimental = docs.about.experimental.then(|| "Experimental: may change without notice.".to_owned());
    for paragraph in [summary, more, unchecked, experimental].into_iter().flatten() {
        lines.extend((!lines.is_empty()).then(String::new));
        wrap(&paragraph, &mut lines);
    }
    lines
}

/// `text` as inline code.
pub fn code(text: &str) -> String {
    let text = printable(text);
    let ticks = "`".repeat(longest_backticks(&text) + 1);
    let padding = if text.is_empty() || ticks.len() > 1 { " " } else { "" };
    format!("{ticks}{padding}{text}{padding}{ticks}")
}

fn foreign(text: &str) -> Vec<String> {
    let mut output = Vec::new();
    let text = text.trim().replace('\t', "    ");
    let mut lines = text.lines().map(|line| printable(line.trim_end())).peekable();
    while let Some(line) = lines.next() {
        let starts_paragraph = output.last().is_none_or(String::is_empty);
        let trimmed = line.trim_start_matches(' ');
        if let Some(fence) = opening_fence(trimmed) {
            let closes = |line: &str| line.starts_with(fence) && line.trim_matches(['`', '~']).is_empty();
            let block = lines.by_ref().take_while(|line| !closes(line.trim_start()));
            verbatim(block.collect(), &mut output);
        } else if starts_paragraph && line.starts_with("    ") {
            let more = std::iter::from_fn(|| lines.next_if(|line| line.starts_with("    ")));
            verbatim([line.clone()].into_iter().chain(more).collect(), &mut output);
        } else {
            let indent = " ".repeat((line.len() - trimmed.len()).min(DEEPEST_INDENT));
            wrap(&(indent + &prose(trimmed)), &mut output);
        }
    }
    output
}

fn opening_fence(line: &str) -> Option<&str> {
    let mark = line.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let info = line.trim_start_matches(mark);
    Some(&line[..line.len() - info.len()]).filter(|fence| fence.len() >= 3 && !info.contains('`'))
}

fn verbatim(block: Vec<String>, output: &mut Vec<String>) {
    let longest = block.iter().map(|line| longest_backticks(line)).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    output.push(format!("{fence}text"));
    output.extend(block);
    output.push(fence);
}

fn longest_backticks(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

/// One line outside a block of code.
fn prose(mut rest: &str) -> String {
    let mut output = String::with_capacity(rest.len());
    while let Some(next) = rest.chars().next() {
        let mut length = next.len_utf8();
        match next {
            '`' if let Some(span) = code_span(rest) => {
                output.push_str(span);
                length = span.len();
            }
            '[' if let Some((label, address)) = link(rest) => {
                output.push_str(&format!("[{}]({address})", prose(label)));
                length = label.len() + address.len() + "[]()".len();
            }
            '<' if let Some(address) =
                address(&rest[1..]).filter(|a| rest[1 + a.len()..].starts_with('>')) =>
            {
                length = address.len() + "<>".len();
                output.push_str(&rest[..length]);
            }
            'h' if let Some(address) = address(rest) => {
                output.push_str(&format!("<{address}>"));
                length = address.len();
            }
            // Five spaces after a list's marker would start a block of code.
            ' ' if output.ends_with(' ') => {}
            '~' if !rest.starts_with("~~") => output.push(next),
            '`' | '[' | ']' | '<' | '~' | '\\' => output.extend(['\\', next]),
            _ => output.push(next),
        }
        rest = &rest[length..];
    }
    output
}

/// The inline code that `text` starts with.
fn code_span(text: &str) -> Option<&str> {
    if text.starts_with("```") {
        return None;
    }
    let inner = text.trim_start_matches('`');
    let ticks = &text[..text.len() - inner.len()];
    let length = inner.find('`')?;
    let is_closed = inner[length..].strip_prefix(ticks).is_some_and(|after| !after.starts_with('`'));
    is_closed.then(|| &text[..length + 2 * ticks.len()])
}

/// The label and the address of the link to the web that `text` starts with.
fn link(text: &str) -> Option<(&str, &str)> {
    let (label, rest) = text[1..].split_at(text[1..].find(['[', ']'])?);
    let rest = rest.strip_prefix("](")?;
    let address = address(rest)?;
    rest[address.len()..].starts_with(')').then_some((label, address))
}

/// The web address that `text` starts with.
fn address(text: &str) -> Option<&str> {
    if !text.starts_with("https://") && !text.starts_with("http://") {
        return None;
    }
    let end = text.find(|c: char| c.is_whitespace() || "<>()[]\"`\\|".contains(c)).unwrap_or(text.len());
    Some(text[..end].trim_end_matches(['.', ',', ';', ':', '!', '?', '\'', '*']))
}

/// Breaks only before a letter, where a new line can start no list, heading or block of code.
fn wrap(mut line: &str, output: &mut Vec<String>) {
    while line.len() > WIDTH && !line.starts_with(['#', '|']) {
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

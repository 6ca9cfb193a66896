//! String literals and docstrings. A source's text stays text in both.

use serde_json::Value;

use crate::emit::MARKER;
use crate::emit::nominal::Docs;

/// Where a long line of prose is broken, not counting its indentation.
const WIDTH: usize = 92;

/// A whole file. Formatters are told to leave it alone, or `check` would find it changed.
pub fn file(body: &str) -> String {
    format!("# {MARKER}\n# fmt: off\n# isort: skip_file\n{body}")
}

pub fn string(text: &str) -> String {
    format!("\"{}\"", escaped(text).replace('"', "\\\""))
}

/// The literal of null, a boolean, an integer or a string.
pub fn literal(value: &Value) -> String {
    match value {
        Value::Null => "None".to_owned(),
        Value::Bool(true) => "True".to_owned(),
        Value::Bool(false) => "False".to_owned(),
        Value::String(text) => string(text),
        value => value.to_string(),
    }
}

/// Indented lines, or nothing if there are no docs. `more` is text of our own that follows the source's.
pub fn docstring(docs: &Docs, more: Option<String>, depth: usize) -> String {
    let source = docs.about.docs.as_deref().map(str::trim).filter(|text| !text.is_empty());
    // A summary links to types as rustdoc does.
    let summary = || docs.summary.as_ref().map(|summary| summary.replace("[`", "`").replace("`]", "`"));
    let unchecked = docs.unchecked.join("; ");
    let paragraphs = [
        source.map(str::to_owned).or_else(summary),
        more,
        (!unchecked.is_empty()).then(|| format!("Not checked by the type: {unchecked}.")),
        docs.about.experimental.then(|| "Experimental: may change without notice.".to_owned()),
        docs.about.deprecated.then(|| "Deprecated.".to_owned()),
    ];
    let text = Vec::from_iter(paragraphs.into_iter().flatten()).join("\n\n");
    // doctest would run a line that starts with `>>>`.
    let text = text.replace('\t', "    ").replace(">>>", "> > >");
    let mut lines = Vec::new();
    text.lines().for_each(|line| wrap(line.trim_end(), &mut lines));
    let indent = "    ".repeat(depth);
    let lines = lines.iter().map(|line| escaped(line).replace("\"\"", "\"\\\""));
    let mut lines: Vec<_> = lines.collect();
    match &mut lines[..] {
        [] => String::new(),
        [only] if !only.ends_with('"') => format!("{indent}\"\"\"{only}\"\"\"\n"),
        [first, others @ ..] => {
            others.iter_mut().filter(|line| !line.is_empty()).for_each(|line| line.insert_str(0, &indent));
            first.insert_str(0, &format!("{indent}\"\"\""));
            format!("{}\n{indent}\"\"\"\n", lines.join("\n"))
        }
    }
}

/// Breaks prose at spaces. Indented code and tables keep their lines.
fn wrap<'a>(mut line: &'a str, output: &mut Vec<&'a str>) {
    while line.len() > WIDTH && !line.starts_with([' ', '|']) {
        let mut spaces = line.match_indices(' ').map(|(at, _)| at);
        let Some(first) = spaces.next() else { break };
        let at = spaces.take_while(|&at| at <= WIDTH).last().unwrap_or(first);
        output.push(line[..at].trim_end());
        line = line[at..].trim_start();
    }
    output.push(line);
}

/// Escapes backslashes, and the characters that end a line, are invisible or reorder the text around them.
fn escaped(text: &str) -> String {
    let mut output = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\\' => output.push_str("\\\\"),
            '\n' => output.push_str("\\n"),
            '\0'..='\x1f'
            | '\x7f'..='\u{9f}'
            | '\u{ad}'
            | '\u{61c}'
            | '\u{200b}'..='\u{200f}'
            | '\u{2028}'..='\u{202e}'
            | '\u{2060}'..='\u{2069}'
            | '\u{feff}' => output.push_str(&format!("\\u{:04x}", u32::from(c))),
            c => output.push(c),
        }
    }
    output
}

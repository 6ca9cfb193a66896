//! Findings and errors for people, laid out like rustc's.

use std::borrow::Cow;

use anstyle::{AnsiColor, Style};

use super::example::wrapped;
use super::{Entry, Table};
use crate::Error;
use crate::escape::for_log;
use crate::finding::{Affected, Finding, Level, Part};

/// The methods that are named for one finding. The JSON report has them all.
const MOST_AFFECTED: usize = 8;
/// The rows that are shown of a table, and the characters of a row's name.
const MOST_ROWS: usize = 20;
const NAME_WIDTH: usize = 60;

const BOLD: Style = Style::new().bold();
const GUTTER: Style = AnsiColor::Blue.on_default().bold();

/// A whole finding, with the blank line after it.
pub fn entry(entry: &Entry, has_colour: bool) -> String {
    let mut page = Page { text: line(entry, has_colour), has_colour };
    page.details(entry);
    page.text + "\n"
}

/// Whether a finding is a mere addition, of which a release has many. Its message says all there is to say.
pub fn is_one_line(Entry { finding, accepted, .. }: &Entry) -> bool {
    let has_details = finding.file.is_some() || finding.example.is_some() || finding.help.is_some();
    finding.level == Level::Note && !has_details && accepted.is_none()
}

/// Like `line`, for a brief report. A break's message names its place, and an error's does not.
pub fn brief_line(mut entry: Entry, has_colour: bool) -> String {
    if let Some(place) = place(&entry.finding).filter(|_| entry.finding.level == Level::Error) {
        entry.finding.message.insert_str(0, &(place + ": "));
    }
    line(&entry, has_colour)
}

pub fn line(entry: &Entry, has_colour: bool) -> String {
    let Finding { level, rule, message, .. } = &entry.finding;
    let mut page = Page { text: String::new(), has_colour };
    page.heading(*level, &format!("{level}[{rule}]"), message);
    page.text
}

/// All of a finding but its level and rule, with no colour.
pub fn body(entry: &Entry) -> String {
    let mut page = Page { text: String::new(), has_colour: false };
    page.paragraph(Style::new(), &entry.finding.message);
    page.details(entry);
    page.text
}

/// A heading and the tables under it, with the blank line after them.
pub fn summary(heading: &str, tables: &[Table], has_colour: bool) -> String {
    let mut page = Page { text: String::new(), has_colour };
    page.paragraph(BOLD, heading);
    let names = |table: &Table| {
        let names = table
            .rows
            .iter()
            .take(MOST_ROWS)
            .map(|(name, _)| for_log(&shortened(name, NAME_WIDTH)).into_owned());
        names.collect::<Vec<_>>()
    };
    let width = tables.iter().flat_map(names).map(|name| name.chars().count()).max().unwrap_or_default();
    for table in tables {
        let row = |name: &str, cells: Vec<String>| {
            let cells =
                cells.iter().zip(&table.columns).map(|(cell, column)| format!("  {cell:>0$}", column.len()));
            format!("{name:width$}{}", String::from_iter(cells))
        };
        page.quote(Style::new(), "");
        page.quote(BOLD, &row(table.title, table.columns.iter().map(|&column| column.into()).collect()));
        for (name, (_, numbers)) in names(table).iter().zip(&table.rows) {
            let cells =
                numbers.iter().map(|number| if *number == 0 { "-".into() } else { number.to_string() });
            page.quote(Style::new(), &row(name, cells.collect()));
        }
        if table.rows.len() > MOST_ROWS {
            page.quote(Style::new(), &format!("and {} more", table.rows.len() - MOST_ROWS));
        }
    }
    page.text + "\n"
}

/// At most `most` characters of `text`, and then `…`.
pub fn shortened(text: &str, most: usize) -> Cow<'_, str> {
    text.char_indices().nth(most).map_or(text.into(), |(end, _)| format!("{}…", &text[..end]).into())
}

/// What stopped a command.
pub fn error(error: &Error, has_colour: bool) -> String {
    let mut page = Page { text: String::new(), has_colour };
    page.heading(Level::Error, "error", &error.message);
    error.place.iter().for_each(|place| page.place(place));
    error.help.iter().for_each(|help| page.remark("help", help));
    page.text
}

/// Text being laid out. Each line starts with our own prefix, so that a source's text cannot start a CI command.
struct Page {
    text: String,
    has_colour: bool,
}

impl Page {
    fn put(&mut self, style: Style, text: &str) {
        match self.has_colour {
            true => self.text += &format!("{style}{}{style:#}", for_log(text)),
            false => self.text += &for_log(text),
        }
    }

    fn paragraph(&mut self, style: Style, text: &str) {
        let mut lines = text.lines();
        self.put(style, lines.next().unwrap_or_default());
        self.text.push('\n');
        lines.for_each(|line| self.quote(Style::new(), line));
    }

    fn heading(&mut self, level: Level, label: &str, message: &str) {
        let colour = match level {
            Level::Error | Level::Break => AnsiColor::Red,
            Level::Unknown | Level::Lossy | Level::Source => AnsiColor::Yellow,
            Level::Note => AnsiColor::Green,
        };
        self.put(colour.on_default().bold(), label);
        self.put(BOLD, ": ");
        self.paragraph(BOLD, message);
    }

    fn place(&mut self, place: &str) {
        self.put(GUTTER, "  --> ");
        self.paragraph(Style::new(), place);
    }

    fn quote(&mut self, style: Style, line: &str) {
        self.put(GUTTER, if line.is_empty() { "   |" } else { "   | " });
        self.put(style, line);
        self.text.push('\n');
    }

    fn remark(&mut self, label: &str, text: &str) {
        self.put(GUTTER, "   = ");
        self.put(BOLD, label);
        self.text += ": ";
        self.paragraph(Style::new(), text);
    }

    fn details(&mut self, entry: &Entry) {
        let finding = &entry.finding;
        let protocol = (!entry.protocol.is_empty() && finding.file.is_none()).then_some(&entry.protocol);
        match (protocol, place(finding)) {
            (Some(protocol), Some(place)) => self.place(&format!("{protocol}: {place}")),
            (protocol, place) => place.iter().chain(protocol).for_each(|place| self.place(place)),
        }
        for line in entry.diff.iter().flat_map(|diff| diff.lines()) {
            let style = match line.chars().next() {
                Some('+') => AnsiColor::Green.on_default(),
                Some('-') => AnsiColor::Red.on_default(),
                _ => Style::new(),
            };
            self.quote(style, line);
        }
        if let Some(example) = &finding.example {
            wrapped(example).lines().for_each(|line| self.quote(Style::new(), line));
        }
        if let Some(affects) = finding.affects.as_deref().filter(|affects| !affects.is_empty()) {
            self.remark("affects", &affected(affects, str::to_owned));
        }
        entry.accepted.iter().for_each(|reason| self.remark("accepted", reason));
        finding.help.iter().for_each(|help| self.remark("help", help));
    }
}

/// `log.jsonl:3, v2/Thread at /id`, as far as the finding says.
pub fn place(finding: &Finding) -> Option<String> {
    let file = finding.file.as_ref().map(|file| match finding.line {
        Some(line) => format!("{file}:{line}"),
        None => file.clone(),
    });
    let named: Vec<_> = file.into_iter().chain(finding.type_name.clone()).collect();
    let path = finding.path.iter().filter(|path| !path.is_empty()).cloned();
    let parts: Vec<_> = (!named.is_empty()).then(|| named.join(", ")).into_iter().chain(path).collect();
    (!parts.is_empty()).then(|| parts.join(" at "))
}

/// The first few methods, each as `spelled`.
pub fn affected(affects: &[Affected], spelled: fn(&str) -> String) -> String {
    let name = |affected: &Affected| match affected.part {
        Part::Method => format!("{} from the {}", spelled(&affected.method), affected.sender),
        part => format!("{} ({part})", spelled(&affected.method)),
    };
    let names = affects.iter().take(MOST_AFFECTED).map(name).collect::<Vec<_>>().join(", ");
    match affects.len().saturating_sub(MOST_AFFECTED) {
        0 => names,
        others => format!("{names} and {others} more"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_source_cannot_start_a_line() {
        let finding = Finding::new(Level::Break, "rule", "`a\n::error::b\rc` is gone");
        assert_eq!(entry(&finding.into(), false), "break[rule]: `a\n   | ::error::b\\u000dc` is gone\n\n");
    }
}

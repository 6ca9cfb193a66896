//! What a command prints, in each format, and the exit code that follows from it.
//!
//! Findings are written as they are added, so a report of any length takes the same memory. Only Markdown waits.

mod coverage;
mod example;
mod github;
mod markdown;
mod text;

use std::io::{self, BufWriter, Stdout, Write};
use std::process::ExitCode;

use serde::Serialize;
use serde_json::{Map, Value, json};

pub use self::coverage::{Coverage, Gap};
use self::markdown::Markdown;
pub use self::text::shortened;
use crate::escape::for_log;
use crate::finding::{Finding, Level};
use crate::{Error, Result};

/// The form of a report.
#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// For people
    #[default]
    Text,
    /// One object on standard output
    Json,
    /// Annotations for GitHub Actions
    Github,
    /// For a pull request comment, a job summary or release notes
    Markdown,
}

impl Format {
    /// Whether it is made for a place where anybody may read it.
    pub fn is_published(self) -> bool {
        matches!(self, Self::Github | Self::Markdown)
    }
}

/// Numbers of findings, by name.
pub struct Table {
    /// What the names are, such as "method".
    pub title: &'static str,
    pub columns: Vec<&'static str>,
    pub rows: Vec<(String, Vec<usize>)>,
    /// Whether the names come from a source, and are not the tool's own words.
    pub has_source_names: bool,
}

impl Table {
    fn drop_empty_columns(&mut self) {
        for column in (0..self.columns.len()).rev() {
            if self.rows.iter().all(|(_, numbers)| numbers[column] == 0) {
                self.columns.remove(column);
                self.rows.iter_mut().for_each(|(_, numbers)| _ = numbers.remove(column));
            }
        }
    }
}

/// A finding, with what only the command knows about it.
#[derive(Serialize)]
pub struct Entry {
    #[serde(flatten)]
    pub finding: Finding,
    /// The name in the config of the protocol that it is about.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub protocol: String,
    /// The start of a unified diff from the file as it is to the file as it should be.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
    /// The reason for which a break was accepted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub accepted: Option<String>,
    #[serde(skip)]
    pub fails: bool,
}

impl From<Finding> for Entry {
    fn from(finding: Finding) -> Self {
        let fails = finding.level < Level::Source;
        Self { finding, protocol: String::new(), diff: None, accepted: None, fails }
    }
}

pub struct Report {
    format: Format,
    has_colour: bool,
    out: BufWriter<Stdout>,
    /// The first error of writing, after which nothing more is tried.
    write_error: Option<io::Error>,
    markdown: Markdown,
    coverage: Vec<Coverage>,
    /// The members of the JSON report besides `findings` and `coverage`.
    data: Map<String, Value>,
    entries: usize,
    fails: bool,
    is_document: bool,
    is_in_list: bool,
    is_brief: bool,
}

impl Report {
    pub fn new(format: Format) -> Self {
        let has_colour = format == Format::Text && wants_colour(&io::stdout());
        let out = BufWriter::with_capacity(1 << 16, io::stdout());
        Self {
            format,
            has_colour,
            out,
            write_error: None,
            markdown: Markdown::default(),
            coverage: Vec::new(),
            data: Map::new(),
            entries: 0,
            fails: false,
            is_document: false,
            is_in_list: false,
            is_brief: false,
        }
    }

    /// From now on, a finding in text takes one line, and a note none.
    pub fn be_brief(&mut self) {
        self.is_brief = true;
    }

    pub fn add(&mut self, entry: impl Into<Entry>) {
        let entry = entry.into();
        self.fails |= entry.fails;
        let printed = match self.format {
            Format::Text if self.is_brief && entry.finding.level == Level::Note => String::new(),
            Format::Text if self.is_brief || text::is_one_line(&entry) => {
                self.is_in_list = true;
                text::brief_line(entry, self.has_colour)
            }
            Format::Text => self.end_list() + &text::entry(&entry, self.has_colour),
            Format::Github => github::annotation(&entry),
            Format::Markdown => {
                self.markdown.add(&entry);
                String::new()
            }
            Format::Json => {
                let opening = if self.entries == 0 { "{\"findings\": [" } else { "," };
                let json = serde_json::to_string(&entry).expect("a finding is JSON");
                format!("{opening}\n  {}", for_log(&json))
            }
        };
        self.print(&printed);
        self.entries += 1;
    }

    /// Prints one line for people, such as a summary. The JSON report leaves it out.
    pub fn say(&mut self, line: impl AsRef<str>) {
        match self.format {
            Format::Json => {}
            Format::Markdown => self.markdown.lines.push(line.as_ref().into()),
            Format::Text | Format::Github => {
                let gap = self.end_list();
                self.print(&format!("{gap}{}\n", for_log(line.as_ref())));
            }
        }
    }

    /// Leads the report with tables that sum up its findings. GitHub shows only the first ten annotations of a kind.
    pub fn summarize(&mut self, heading: &str, fails: bool, mut tables: Vec<Table>) {
        tables.iter_mut().for_each(Table::drop_empty_columns);
        let text = text::summary(heading, &tables, self.has_colour);
        match self.format {
            Format::Text => self.print(&text),
            Format::Github => {
                self.print(&github::remark(if fails { "error" } else { "warning" }, "summary", &text))
            }
            Format::Markdown => self.markdown.tables = tables,
            Format::Json => {}
        }
    }

    /// Says what was read and judged of one protocol.
    pub fn cover(&mut self, coverage: Coverage) {
        self.say(coverage.line());
        self.coverage.push(coverage);
    }

    /// Gives the verdict, after every finding. If that is a pass, it also counts all that was not judged.
    pub fn conclude(&mut self, mut verdict: String) {
        let not_judged = coverage::not_judged(&self.coverage);
        if !self.fails && !not_judged.is_empty() {
            verdict += &format!("; not covered: {}", not_judged.join(", "));
        }
        match self.format {
            Format::Markdown => self.markdown.verdict = Some(verdict),
            _ => self.say(verdict),
        }
    }

    /// Has GitHub show `text` as a warning. The other formats rely on the verdict to say the same.
    pub fn warn_on_github(&mut self, title: &str, text: &str) {
        if self.format == Format::Github {
            self.print(&github::remark("warning", title, &for_log(text)));
        }
    }

    /// Adds a member to the JSON report.
    pub fn set(&mut self, key: &str, value: Value) {
        self.data.insert(key.into(), value);
    }

    /// Prints the tool's own text as it is, in place of a report.
    pub fn document(&mut self, text: &str) {
        self.is_document = true;
        self.print(text);
    }

    /// Hands over what is printed so far, before a wait for input.
    pub fn flush(&mut self) {
        if self.write_error.is_none() {
            self.write_error = self.out.flush().err();
        }
    }

    /// Ends the report of a command that came to `outcome`.
    pub fn finish(mut self, outcome: Result<()>) -> ExitCode {
        // Whoever reads only the findings must not take a run that failed for a clean one.
        if let (Err(error), Format::Json | Format::Github | Format::Markdown) = (&outcome, self.format) {
            let place = error.place.as_ref().map(|place| format!("{place}: ")).unwrap_or_default();
            let finding = Finding::new(Level::Error, "could-not-run", place + &error.message);
            self.markdown.verdict = Some("could not run".into());
            self.add(Finding { help: error.help.clone(), ..finding });
        }
        let ending = match self.format {
            _ if self.is_document => String::new(),
            Format::Json => self.end_of_json(),
            Format::Markdown => std::mem::take(&mut self.markdown).finish(),
            Format::Text | Format::Github => String::new(),
        };
        self.print(&ending);
        self.flush();
        let delivered = match self.write_error {
            // A reader such as `head` has seen all that it wants.
            Some(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(Error::new(format!("cannot write the report: {error}")))
            }
            _ => Ok(()),
        };
        match outcome.and(delivered) {
            Ok(()) => ExitCode::from(u8::from(self.fails)),
            Err(error) => {
                let mut stderr = io::stderr();
                // There is nowhere left to report a failure to print this.
                let _ = stderr.write_all(text::error(&error, wants_colour(&io::stderr())).as_bytes());
                ExitCode::from(2)
            }
        }
    }

    fn end_of_json(&mut self) -> String {
        if !self.coverage.is_empty() {
            self.set("coverage", json!(self.coverage));
        }
        let members =
            self.data.iter().map(|(key, value)| format!(",\n\"{key}\": {}", for_log(&value.to_string())));
        format!(
            "{}{}}}\n",
            if self.entries == 0 { "{\"findings\": []" } else { "\n]" },
            String::from_iter(members)
        )
    }

    /// The blank line that is due after notes of one line each.
    fn end_list(&mut self) -> String {
        "\n".repeat(usize::from(std::mem::take(&mut self.is_in_list)))
    }

    fn print(&mut self, text: &str) {
        if self.write_error.is_none() {
            self.write_error = self.out.write_all(text.as_bytes()).err();
        }
    }
}

/// `1 file` or `2 files`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

fn wants_colour(stream: &impl anstream::stream::RawStream) -> bool {
    anstream::AutoStream::choice(stream) != anstream::ColorChoice::Never
}

//! The committed file of breaks that were made on purpose, each with its reason.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regress::Regex;
use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::explain::ACCEPTED_BREAK_STALE;
use crate::cli::output;
use crate::cli::report::Entry;
use crate::cli::text_file::TextFile;
use crate::finding::{Affected, Finding, Level, Version};
use crate::{Error, Result};

const VERSION: u32 = 1;
const HEADER: &str =
    "# Breaks that were made on purpose. `wiredrift breaking --accept REASON` adds to this file.\n";

/// The file, which need not exist yet.
pub struct AcceptedBreaks {
    path: PathBuf,
    text: String,
    entries: Vec<AcceptedEntry>,
}

struct AcceptedEntry {
    acceptance: Acceptance,
    line: u64,
    status: Status,
}

#[derive(PartialEq)]
enum Status {
    Unmatched,
    Matched,
    /// Its change is already in the baseline. It must not excuse the same break if that is made again.
    Retired,
}

#[derive(Deserialize)]
struct Versioned {
    version: Spanned<u32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct AcceptedFile {
    #[serde(rename = "version")]
    _version: u32,
    #[serde(default)]
    accepted: Vec<Spanned<Acceptance>>,
}

/// One accepted finding, identified by all its keys except `reason`.
#[derive(PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Acceptance {
    reason: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    protocol: String,
    rule: String,
    #[serde(rename = "type")]
    type_name: Option<String>,
    path: Option<String>,
    writer: Option<Version>,
    /// The finding's message up to its last `: `, after which it says who breaks.
    change: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    affects: Vec<String>,
}

impl Acceptance {
    fn new(Entry { finding, protocol, .. }: &Entry, reason: &str) -> Self {
        let name = |Affected { method, sender, part }: &Affected| format!("{sender} {method} {part}");
        Self {
            reason: reason.into(),
            protocol: protocol.clone(),
            rule: finding.rule.into(),
            type_name: finding.type_name.clone(),
            path: finding.path.clone(),
            writer: finding.writer,
            change: finding.message.rsplit_once(": ").map_or(&*finding.message, |(change, _)| change).into(),
            affects: finding.affects.iter().flatten().map(name).collect(),
        }
    }

    /// Whether `other` is the same break, and reaches no method that this one does not.
    fn covers(&self, other: &Self) -> bool {
        (&self.rule, &self.type_name, &self.path) == (&other.rule, &other.type_name, &other.path)
            && (&self.protocol, self.writer) == (&other.protocol, other.writer)
            && in_current_words(&self.change) == in_current_words(&other.change)
            && other.affects.iter().all(|method| self.affects.contains(method))
    }
}

impl AcceptedBreaks {
    pub fn read(path: &Path) -> Result<Self> {
        let file = if path.exists() {
            TextFile::read(path)?
        } else {
            TextFile::new(path.display().to_string(), format!("{HEADER}version = {VERSION}\n").into())?
        };
        Ok(Self { path: path.to_owned(), entries: parse(&file)?, text: file.into_text() })
    }

    /// Retires a protocol's entries that were already in `earlier`, this file as of the baseline's last change.
    pub fn retire(&mut self, protocol: &str, earlier: &TextFile) {
        // An old commit cannot be fixed, so a file that was invalid then retires nothing.
        for AcceptedEntry { acceptance, .. } in parse(earlier).unwrap_or_default() {
            let is_same_entry = |listed: &&mut AcceptedEntry| {
                listed.status != Status::Retired
                    && acceptance.protocol == protocol
                    && acceptance.covers(&listed.acceptance)
            };
            if let Some(listed) = self.entries.iter_mut().find(is_same_entry) {
                listed.status = Status::Retired;
            }
        }
    }

    /// Turns each failing finding that an entry covers into a note.
    pub fn excuse(&mut self, findings: &mut [Entry]) {
        for entry in findings.iter_mut().filter(|entry| entry.fails) {
            let found = Acceptance::new(entry, "");
            let mut live = self.entries.iter_mut().filter(|listed| listed.status != Status::Retired);
            if let Some(listed) = live.find(|listed| listed.acceptance.covers(&found)) {
                listed.status = Status::Matched;
                excuse(entry, &listed.acceptance.reason);
            }
        }
    }

    /// Adds every finding that still fails to the end of the file, and says how many there were.
    pub fn accept(&self, findings: &mut [Entry], reason: &str) -> Result<usize> {
        let mut added = Vec::new();
        for entry in findings.iter_mut().filter(|entry| entry.fails) {
            let keys = toml::to_string_pretty(&Acceptance::new(entry, reason)).expect("an entry is a table");
            added.push(format!("\n[[accepted]]\n{keys}"));
            excuse(entry, reason);
        }
        if !added.is_empty() {
            let line_end = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
            let text =
                format!("{}{line_end}{}", self.text.trim_end(), added.concat().replace('\n', line_end));
            parse(&TextFile::new(self.path.display().to_string(), text.clone().into())?)
                .map_err(|error| error.help("write each entry as a table `[[accepted]]`"))?;
            output::replace(&self.path, &text)?;
        }
        Ok(added.len())
    }

    /// A note for each entry that matched nothing.
    pub fn stale(&self) -> impl Iterator<Item = Entry> {
        self.entries.iter().filter(|listed| listed.status != Status::Matched).map(|listed| {
            let state = match listed.status {
                Status::Retired => "is part of the baseline now",
                _ => "no longer matches a finding",
            };
            let message = format!("the accepted `{}` {state}", listed.acceptance.rule);
            let finding = Finding {
                file: Some(self.path.display().to_string()),
                line: Some(listed.line),
                help: Some(ACCEPTED_BREAK_STALE.fix.into()),
                ..Finding::new(ACCEPTED_BREAK_STALE.level, ACCEPTED_BREAK_STALE.id, message)
            };
            Entry { protocol: listed.acceptance.protocol.clone(), ..finding.into() }
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

/// Migrates the `change` of an entry that an earlier release wrote, which worded constraints differently.
fn in_current_words(change: &str) -> String {
    const REWORDED: [(&str, &str); 10] = [
        (r"(an integer|a number) (?=[<>]|divisible)", "$1 that is "),
        (" >= ", " at least "),
        (" > ", " above "),
        (" <= ", " at most "),
        (" < ", " below "),
        (r" of (\d+) or more ", " of at least $1 "),
        (r" of 0 to (?=\d)", " of at most "),
        (r" of 0 (?=characters|items|members)", " of at most 0 "),
        (r" of (?=\d+ (characters|items|members))", " of exactly "),
        (" 1 (character|item|member)s", " 1 $1"),
    ];
    static PATTERNS: LazyLock<[Regex; 10]> =
        LazyLock::new(|| REWORDED.map(|(old, _)| Regex::new(old).expect("the patterns are valid")));
    PATTERNS.iter().zip(REWORDED).fold(change.to_owned(), |text, (old, (_, new))| old.replace_all(&text, new))
}

fn excuse(entry: &mut Entry, reason: &str) {
    entry.finding.level = Level::Note;
    entry.finding.help = None;
    entry.accepted = Some(reason.into());
    entry.fails = false;
}

fn parse(file: &TextFile) -> Result<Vec<AcceptedEntry>> {
    let Versioned { version } = file.parse()?;
    if *version.get_ref() != VERSION {
        return Err(Error::new(format!(
            "the file has version {version}, and this wiredrift reads version {VERSION}"
        ))
        .at(file.place(version.span()))
        .help("upgrade wiredrift"));
    }
    let listed = file.parse::<AcceptedFile>()?.accepted.into_iter().map(|entry| {
        if entry.get_ref().reason.trim().is_empty() {
            return Err(Error::new("an accepted break has an empty `reason`")
                .at(file.place(entry.span()))
                .help("say why the break is safe to make"));
        }
        Ok(AcceptedEntry {
            line: file.line(entry.span()),
            acceptance: entry.into_inner(),
            status: Status::Unmatched,
        })
    });
    listed.collect()
}

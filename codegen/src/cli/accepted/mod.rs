//! The committed file of findings that were accepted, each with its reason. Each command has its own entries in it.

mod acceptance;

use std::cell::LazyCell;
use std::ops::Range;
use std::path::{Path, PathBuf};

use clap::ValueHint;
use serde::Deserialize;
use toml::Spanned;

use self::acceptance::Acceptance;
pub use self::acceptance::Command;
use crate::cli::output;
use crate::cli::report::{Entry, count};
use crate::cli::text_file::{TextFile, with_line_ends_of};
use crate::finding::{Finding, Level};
use crate::judge::breaking::Rule;
use crate::{Error, Result};

/// Version 2 added the keys `command` and `fingerprint`. A file stays at version 1 until it needs one.
const VERSION: u32 = 2;
const HEADER: &str =
    "# Breaks that were made on purpose. `wiredrift breaking --accept REASON` adds to this file.\n";

/// An entry in the file of accepted breaks excuses nothing.
pub const ACCEPTED_BREAK_STALE: &Rule = &Rule {
    id: "accepted-break-stale",
    level: Level::Note,
    meaning: "An accepted break matches no finding: its change was merged, undone or altered.",
    fix: "delete the entry, unless you also compare with an older release",
};

/// The flags of a command whose findings can be accepted.
#[derive(clap::Args)]
pub struct AcceptFlags {
    /// Add every finding that fails to the file of accepted breaks, with this reason
    #[arg(long, value_name = "REASON")]
    accept: Option<String>,

    /// The file of accepted breaks [default: wiredrift-accepted.toml beside the config]
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    accepted: Option<PathBuf>,
}

/// One command's view of the file, which need not exist yet.
pub struct AcceptedBreaks {
    command: Command,
    /// The reason with which to accept what still fails.
    reason: Option<String>,
    path: PathBuf,
    text: String,
    /// Where the number of the version is in `text`.
    version: Range<usize>,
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
    /// A finding differs from it only in its fingerprint.
    Outdated,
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

impl AcceptFlags {
    /// Reads the file that the flags name, or else the `configured` one, if there is either.
    pub fn open(&self, command: Command, configured: Option<&Path>) -> Result<Option<AcceptedBreaks>> {
        if self.accept.as_ref().is_some_and(|reason| reason.trim().is_empty()) {
            return Err(Error::new("`--accept` needs a reason").help("say why the break is safe to make"));
        }
        let path = match self.accepted.as_deref().or(configured) {
            Some(path) => path.to_owned(),
            None if self.accept.is_none() => return Ok(None),
            None => {
                return Err(Error::new("with no config, `--accept` has no file to write to")
                    .help("name one with `--accepted FILE`"));
            }
        };
        let file = if path.exists() {
            TextFile::read(&path)?
        } else {
            TextFile::new(path.display().to_string(), format!("{HEADER}version = 1\n").into())?
        };
        let (mut entries, version) = (parse(&file)?, file.parse::<Versioned>()?.version.span());
        entries.retain(|listed| listed.acceptance.command == command);
        let (reason, text) = (self.accept.clone(), file.into_text());
        Ok(Some(AcceptedBreaks { command, reason, path, text, version, entries }))
    }
}

impl AcceptedBreaks {
    /// Retires a protocol's entries that were already in `earlier`, this file as of the baseline's last change.
    pub fn retire(&mut self, protocol: &str, earlier: &TextFile) {
        // An old commit cannot be fixed, so a file that was invalid then retires nothing.
        for AcceptedEntry { acceptance, .. } in parse(earlier).unwrap_or_default() {
            let is_same_entry = |listed: &&mut AcceptedEntry| {
                listed.status != Status::Retired
                    && acceptance.protocol == protocol
                    && acceptance.covers(&listed.acceptance)
                    && acceptance.fingerprint == listed.acceptance.fingerprint
            };
            if let Some(listed) = self.entries.iter_mut().find(is_same_entry) {
                listed.status = Status::Retired;
            }
        }
    }

    /// Turns each failing finding that an entry covers into a note, and with `--accept` adds the others to the file.
    /// Adds a note for each entry that matched nothing. Returns a line that says what `--accept` did.
    pub fn apply(
        mut self,
        findings: &mut Vec<Entry>,
        fingerprint: impl Fn(&Entry) -> Option<String>,
    ) -> Result<Option<String>> {
        let mut added = Vec::new();
        for entry in findings.iter_mut().filter(|entry| entry.fails) {
            let (found, fingerprint) =
                (Acceptance::new(self.command, entry), LazyCell::new(|| fingerprint(entry)));
            let reason = self.reason_for(&found, || Option::clone(&fingerprint)).or_else(|| {
                let reason = self.reason.clone()?;
                added.push(Acceptance {
                    reason: reason.clone(),
                    fingerprint: Option::clone(&fingerprint),
                    ..found
                });
                Some(reason)
            });
            if reason.is_some() {
                (entry.finding.level, entry.finding.help) = (Level::Note, None);
                (entry.accepted, entry.fails) = (reason, false);
            }
        }
        findings.extend(self.stale());
        if !added.is_empty() {
            self.append(&added)?;
        }
        Ok(self.reason.map(|_| format!("added {} to {}", count(added.len(), "finding"), self.path.display())))
    }

    fn reason_for(&mut self, found: &Acceptance, fingerprint: impl Fn() -> Option<String>) -> Option<String> {
        let live = self.entries.iter_mut().filter(|listed| listed.status != Status::Retired);
        for listed in live.filter(|listed| listed.acceptance.covers(found)) {
            if listed.acceptance.fingerprint.is_none() || listed.acceptance.fingerprint == fingerprint() {
                listed.status = Status::Matched;
                return Some(listed.acceptance.reason.clone());
            } else if listed.status == Status::Unmatched {
                listed.status = Status::Outdated;
            }
        }
        None
    }

    fn append(&mut self, added: &[Acceptance]) -> Result<()> {
        if added.iter().any(|entry| entry.fingerprint.is_some() || !entry.command.is_default()) {
            self.text.replace_range(self.version.clone(), &VERSION.to_string());
        }
        let table = |entry| {
            format!("\n[[accepted]]\n{}", toml::to_string_pretty(entry).expect("an entry is a table"))
        };
        let tables = String::from_iter(added.iter().map(table));
        let text = with_line_ends_of(&self.text, &format!("{}\n{tables}", self.text.trim_end()));
        parse(&TextFile::new(self.path.display().to_string(), text.clone().into())?)
            .map_err(|error| error.help("write each entry as a table `[[accepted]]`"))?;
        output::replace(&self.path, &text)
    }

    /// A note for each entry that matched nothing.
    fn stale(&self) -> impl Iterator<Item = Entry> {
        self.entries.iter().filter(|listed| listed.status != Status::Matched).map(|listed| {
            let state = match listed.status {
                Status::Retired => "is part of the baseline now",
                Status::Outdated => "was written for another change at the same location",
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

fn parse(file: &TextFile) -> Result<Vec<AcceptedEntry>> {
    let Versioned { version } = file.parse()?;
    if !(1..=VERSION).contains(version.get_ref()) {
        return Err(Error::new(format!(
            "the file has version {version}, and this wiredrift reads up to {VERSION}"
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

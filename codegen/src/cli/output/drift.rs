//! A difference between the disk and the plan, as a finding of `check`.

use std::time::Duration;

use similar::{DiffTag, TextDiff};

use super::{Change, State};
use crate::cli::report::{self, Entry, count};
use crate::finding::{Finding, Level};

/// The lines of a diff that are shown for a changed file, and for a whole file that comes or goes.
const CHANGED_LINES: usize = 14;
const WHOLE_FILE_LINES: usize = 5;
/// The characters that are shown of each line.
const LINE_WIDTH: usize = 160;
/// After this long the diff settles for one that is not the smallest.
const DIFF_TIME: Duration = Duration::from_millis(100);

impl Change<'_> {
    /// The finding, with the start of its diff.
    pub fn entry(&self) -> Entry {
        let (rule, message) = match self.state {
            State::Missing => ("file-missing", "this generated file is missing".into()),
            State::Changed => ("file-changed", "this generated file is out of date".into()),
            State::LeftOver => ("file-left-over", "this file is no longer generated".into()),
            State::Blocked(what) => {
                ("file-in-the-way", format!("{what} that wiredrift did not write is in the way"))
            }
        };
        let mut finding = Finding::new(Level::Error, rule, message);
        finding.file = Some(self.shown.display().to_string());
        if let State::Blocked(_) = self.state {
            finding.help = Some("move or delete it, or send the output somewhere else".into());
            if self.found.is_empty() {
                return finding.into();
            }
        }

        let diff = TextDiff::configure().timeout(DIFF_TIME).diff_lines(self.found.as_str(), self.wanted);
        let is_whole_file = matches!(self.state, State::Missing | State::LeftOver);
        let first_change = diff.ops().iter().find(|op| op.tag() != DiffTag::Equal).filter(|_| !is_whole_file);
        finding.line = first_change.map(|op| op.old_range().start as u64 + 1);
        let text = diff.unified_diff().context_radius(1).to_string();
        let diff = shortened(&text, if is_whole_file { WHOLE_FILE_LINES } else { CHANGED_LINES });
        Entry { diff: Some(diff), ..finding.into() }
    }
}

fn shortened(diff: &str, most_lines: usize) -> String {
    let cut = |line| format!("{}\n", report::shortened(line, LINE_WIDTH));
    let mut lines = diff.lines();
    let shown: String = lines.by_ref().take(most_lines).map(cut).collect();
    match lines.count() {
        0 => shown,
        others => format!("{shown}… and {}\n", count(others, "more line")),
    }
}

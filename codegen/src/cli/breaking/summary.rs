//! The findings of `breaking` in brief: who breaks, which methods, and how many of each level.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use crate::cli::config::ProtocolConfig;
use crate::cli::report::{Entry, Table, count};
use crate::contract::Side;
use crate::finding::{Affected, Finding, Level, Version};

/// Whose old release a finding harms.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Harmed {
    Peer(Side),
    StoredData,
    Importers,
    Unknown,
}

/// `2 breaks, 1 note`.
pub fn counts(entries: &[Entry]) -> String {
    let of_level =
        |level| entries.iter().filter(|e| e.finding.level == level && e.accepted.is_none()).count();
    let counts = [
        (of_level(Level::Break), "break"),
        (of_level(Level::Unknown), "undecided change"),
        (of_level(Level::Lossy), "lossy change"),
        (of_level(Level::Source), "source change"),
        (entries.iter().filter(|entry| entry.accepted.is_some()).count(), "accepted break"),
        (of_level(Level::Note), "note"),
    ];
    let counts: Vec<_> = counts.into_iter().filter(|(n, _)| *n > 0).map(|(n, noun)| count(n, noun)).collect();
    if counts.is_empty() { "no findings".into() } else { counts.join(", ") }
}

/// The findings other than notes, counted by who breaks and by method. One can harm both sides.
pub fn tables(entries: &[Entry], protocols: &[ProtocolConfig]) -> Vec<Table> {
    let mut by_harmed: BTreeMap<_, (usize, BTreeSet<_>)> = BTreeMap::new();
    let mut by_method: BTreeMap<_, [usize; 2]> = BTreeMap::new();
    for Entry { finding, protocol, .. } in entries.iter().filter(|entry| entry.finding.level != Level::Note) {
        let own = protocols.iter().find(|own| own.name == *protocol);
        let protected = own.map(|own| own.breaking_options().protect).unwrap_or_default();
        let reached = finding.affects.iter().flatten();
        let reached: BTreeSet<_> =
            reached.map(|a| (old_peer(finding, a, &protected), (protocol, &a.method))).collect();
        let mut harmed = BTreeSet::from_iter(reached.iter().map(|(side, _)| Harmed::Peer(*side)));
        if harmed.is_empty() {
            harmed.insert(match finding.level {
                Level::Source => Harmed::Importers,
                _ if finding.writer.is_some() => Harmed::StoredData,
                _ => Harmed::Unknown,
            });
        }
        harmed.into_iter().for_each(|harmed| by_harmed.entry(harmed).or_default().0 += 1);
        for (side, method) in reached {
            by_harmed.entry(Harmed::Peer(side)).or_default().1.insert(method);
            by_method.entry(method).or_default()[side as usize] += 1;
        }
    }

    let harmed = by_harmed
        .into_iter()
        .map(|(harmed, (findings, methods))| (harmed.words().into(), vec![findings, methods.len()]));
    let name = |(protocol, method): (&String, &String)| {
        if protocols.len() > 1 { format!("{protocol}: {method}") } else { method.clone() }
    };
    let mut methods: Vec<_> =
        by_method.into_iter().map(|(method, numbers)| (name(method), numbers.to_vec())).collect();
    methods.sort_by_key(|(_, numbers)| Reverse(numbers.iter().sum::<usize>()));
    let tables = [
        Table {
            title: "who breaks",
            columns: vec!["findings", "methods"],
            rows: harmed.collect(),
            has_source_names: false,
        },
        Table {
            title: "method",
            columns: vec!["old clients", "old servers"],
            rows: methods,
            has_source_names: true,
        },
    ];
    tables.into_iter().filter(|table| !table.rows.is_empty()).collect()
}

/// The side that runs the old version when this part of a method fails.
fn old_peer(finding: &Finding, affected: &Affected, protected: &[Side]) -> Side {
    let writes = affected.written_by();
    let side = if finding.writer == Some(Version::New) { writes.other() } else { writes };
    // If that side is not protected, the finding is about what the other side no longer gets.
    if protected.contains(&side) { side } else { side.other() }
}

impl Harmed {
    fn words(self) -> &'static str {
        match self {
            Self::Peer(Side::Client) => "old clients, with a new server",
            Self::Peer(Side::Server) => "old servers, with a new client",
            Self::StoredData => "readers of stored values",
            Self::Importers => "code that imports the types",
            Self::Unknown => "not known",
        }
    }
}

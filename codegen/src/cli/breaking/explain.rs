//! `--explain`, and the rules that are about the workflow and not about a contract.

use crate::cli::accepted::ACCEPTED_BREAK_STALE;
use crate::cli::report::{Format, Report};
use crate::contract::words::did_you_mean;
use crate::finding::{Finding, Level};
use crate::judge::breaking::Rule;
use crate::{Error, Result};

/// The baseline's config has a protocol that today's has not.
pub const PROTOCOL_REMOVED: &Rule = &Rule {
    id: "protocol-removed",
    level: Level::Unknown,
    meaning: "The baseline's config has a protocol that the new config lacks, so nothing says what became of it.",
    fix: "keep its name or its contract file's path for one change, or accept its removal with a reason",
};

/// The baseline has no contract for one of several protocols.
pub const PROTOCOL_ADDED: &Rule = &Rule {
    id: "protocol-added",
    level: Level::Note,
    meaning: "The baseline has neither the source nor the contract file of this protocol.",
    fix: "commit its source or contract file, and later changes are compared with that",
};

/// Describes the rule `wanted`, or else lists them all.
pub fn run(wanted: Option<&str>, format: Format, report: &mut Report) -> Result<()> {
    let all = Rule::ALL.iter().copied().chain([PROTOCOL_REMOVED, PROTOCOL_ADDED, ACCEPTED_BREAK_STALE]);
    let rules: Vec<_> = all.clone().filter(|rule| wanted.is_none_or(|id| id == rule.id)).collect();
    if let (Some(id), []) = (wanted, rules.as_slice()) {
        let help = did_you_mean(id, all.map(|rule| rule.id));
        return Err(Error::new(format!("there is no rule `{id}`"))
            .help(help.unwrap_or("`wiredrift breaking --explain` lists them".into())));
    }
    for Rule { id, level, meaning, fix } in rules {
        match (format, wanted) {
            (Format::Json | Format::Markdown, _) => {
                report.add(Finding { help: Some((*fix).into()), ..Finding::new(Level::Note, id, *meaning) });
            }
            (_, None) => report.say(format!("{id:<26}{level}")),
            (_, Some(_)) => report
                .document(&format!("{id}: {level}, {}\n\n{meaning}\n\nWhat to do: {fix}.\n", effect(*level))),
        }
    }
    Ok(())
}

fn effect(level: Level) -> &'static str {
    match level {
        Level::Note => "which never fails",
        Level::Source => "which fails only with `breaking.fail-on-source`",
        _ => "which fails unless it is accepted",
    }
}

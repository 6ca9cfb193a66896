//! The checker: its verdicts, the causes that it names, and its limits.

mod causes;
#[cfg(feature = "corpus")]
mod corpus;
#[cfg(feature = "corpus")]
mod corpus_releases;
mod declared;
mod generated;
mod limits;
mod methods;
mod openrpc;
mod properties;
mod schemas;
mod variants;

use serde_json::Value;
use wiredrift::Finding;
use wiredrift::internals::judge::breaking::{self, Options};
use wiredrift::internals::read;

fn compare(old: &Value, new: &Value) -> Vec<Finding> {
    breaking::compare(&read::from_value(old).unwrap(), &read::from_value(new).unwrap(), &Options::default())
}

/// Each finding as `rule type/path writer`.
fn outline(findings: &[Finding]) -> Vec<String> {
    let line = |finding: &Finding| {
        let place = [&finding.type_name, &finding.path].map(|part| part.clone().unwrap_or_default()).concat();
        let writer = finding.writer.map(|writer| writer.to_string()).unwrap_or_default();
        format!("{} {place} {writer}", finding.rule).split_whitespace().collect::<Vec<_>>().join(" ")
    };
    findings.iter().map(line).collect()
}

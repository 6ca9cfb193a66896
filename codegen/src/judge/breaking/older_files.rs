//! Comparing with a contract file that was written before trials, so that an upgrade alone fails nothing.

use std::borrow::Cow;

use super::{Options, compare};
use crate::contract::Contract;
use crate::finding::{Finding, Level};

/// `contract` without what its Rust types enforce, unless both versions can say that.
pub fn comparable<'c>(contract: &'c Contract, other: &Contract) -> Cow<'c, Contract> {
    let mut contract = Cow::Borrowed(contract);
    if (contract.lacks_newer_facts || other.lacks_newer_facts) && contract.has_enforced() {
        contract.to_mut().drop_enforced();
    }
    contract
}

/// Removes the findings that may only show what trials have added, such as an alias in a dependency. A real change
/// also shows in `declared`, the new contract as schemars alone gives it.
pub fn drop_due_to_trials(
    findings: &mut Vec<Finding>,
    old: &Contract,
    declared: &Contract,
    options: &Options,
) {
    if findings.iter().all(|finding| finding.level == Level::Note) {
        return;
    }
    let without_trials = compare(old, declared, options);
    findings.retain(|finding| {
        let is_like = |other: &Finding| {
            (&other.type_name, other.writer) == (&finding.type_name, finding.writer)
                && (other.rule == finding.rule || (other.path == finding.path && other.level != Level::Note))
        };
        finding.level == Level::Note || without_trials.iter().any(is_like)
    });
}

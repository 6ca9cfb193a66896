//! Whether a change breaks old clients or servers, and the message that shows it.
//!
//! `values::search` decides, exactly, whether one version can write what the other refuses. `blame` walks both
//! versions side by side to say where and why. `confirm` lists the messages, `verdict` keeps only what a whole
//! message confirms, and `report` makes one finding of each cause. `generated` adds causes for
//! peers that run generated code, and `tolerant` excuses those that a reader takes after all.

mod advice;
mod bigints;
mod blame;
mod confirm;
mod errors;
mod examples;
mod fingerprint;
mod generated;
mod inherited;
mod nested;
mod older_files;
mod positions;
mod renames;
mod report;
mod rules;
mod stored;
mod subscriptions;
mod tolerant;
mod verdict;
mod views;

pub use fingerprint::fingerprint;
pub use older_files::drop_due_to_trials;
pub use rules::Rule;
pub use stored::unpaired_stored_types;

use self::report::CauseKind;
use self::views::Views;
use crate::contract::{Contract, Side};
use crate::finding::{Finding, Version};
use crate::threads;

/// Which peers a change must stay compatible with, and how they read.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Options {
    /// The sides whose old version must keep working.
    pub protect: Vec<Side>,
    /// The sides that read with generated code, which delivers values, variants and members that it does not know.
    pub lenient: Vec<Side>,
    /// The languages that clients are generated in, by name. Such a client writes and reads all that is published.
    pub generated_clients: Vec<&'static str>,
    /// The side to give advice to, if the protocol is somebody else's.
    pub consumer: Option<Side>,
}

impl Default for Options {
    fn default() -> Self {
        let protect = vec![Side::Client, Side::Server];
        Self { protect, lenient: Vec::new(), generated_clients: Vec::new(), consumer: None }
    }
}

/// Every way in which `new` differs from `old` for a peer, most serious first.
pub fn compare(old: &Contract, new: &Contract, options: &Options) -> Vec<Finding> {
    let (old, new) = (&*older_files::comparable(old, new), &*older_files::comparable(new, old));
    let (old, new) = (&*old.with_params_as_read(false), &*new.with_params_as_read(false));
    let judged = |writer, ours: &Views, theirs: &Views| {
        let (writing, reading) = (&*ours.contract, &*theirs.contract);
        let mut refused = confirm::judge(writer, ours, theirs);
        let mut from_clients = Vec::new();
        if !options.generated_clients.is_empty() {
            refused.append(&mut generated::to_clients(writer, ours, theirs, &refused));
            from_clients = generated::from_clients(writer, ours, theirs, &refused);
        }
        let mut tolerated = tolerant::take_tolerated(&mut refused, ours, reading, &options.lenient);
        let mut dropped = tolerant::take_dropped(&mut refused, ours, reading, options);
        // An old reader that drops a new value loses nothing that it had.
        let is_new_choice = |found: &mut confirm::Confirmed| {
            [rules::ENUM_VALUE_ADDED, rules::VARIANT_ADDED].contains(&found.cause.rule)
        };
        tolerated.extend(dropped.extract_if(.., is_new_choice));
        let [mut refused, tolerated] =
            [refused, tolerated].map(|causes| positions::drop_repeats(causes, writing, reading));
        refused.append(&mut positions::moved(writer, writing, reading));
        inherited::move_to_bases(&mut refused, writing);
        [
            (refused, CauseKind::Plain),
            (from_clients, CauseKind::Generated),
            (tolerated, CauseKind::Tolerated),
            (dropped, CauseKind::Dropped),
        ]
        .into_iter()
        .flat_map(|(causes, kind)| report::of_causes(causes, kind, writing, options))
        .collect::<Vec<_>>()
    };
    threads::with_deep_stack(|| {
        let (before, after) = threads::both(|| Views::new(old), || Views::new(new));
        let of_messages = || {
            threads::both(|| judged(Version::Old, &before, &after), || judged(Version::New, &after, &before))
        };
        let ((old_writes, new_writes), of_lists) =
            threads::both(of_messages, || changes_to_lists(old, new, options));
        report::in_order(old_writes.into_iter().chain(new_writes).collect(), of_lists)
    })
}

/// The findings that need no search: on which methods, types, errors and subscriptions there are.
fn changes_to_lists(old: &Contract, new: &Contract, options: &Options) -> Vec<Finding> {
    let mut findings = report::of_lists(old, new, options);
    findings.append(&mut stored::removed(old, new));
    findings.append(&mut errors::of_lists(old, new));
    findings.append(&mut subscriptions::changes(old, new, options));
    findings.append(&mut bigints::changes(old, new));
    findings
}

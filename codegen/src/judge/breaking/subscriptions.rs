//! The notification and the unsubscribe request of each subscription. Its items are judged with the other messages.

use super::confirm::method_pairs;
use super::{Options, rules};
use crate::contract::{Channel, Contract, Side};
use crate::finding::{Affected, Finding, Part, Version};

/// The findings on the subscriptions of the methods that both versions have.
pub fn changes(old: &Contract, new: &Contract, options: &Options) -> Vec<Finding> {
    let rule = rules::SUBSCRIPTION_CHANGED;
    let are_compared = !old.lacks_newer_facts && !new.lacks_newer_facts;
    let mut findings = Vec::new();
    for (before, after) in method_pairs(old, new).filter(|_| are_compared) {
        let Some(was) = &before.subscription else { continue };
        // Reports a change once, for the first protected side whose old version it breaks.
        let mut report = |change: String, broken: &[Side], consequence: &str| {
            let (writer, client, server) = match broken.iter().find(|side| options.protect.contains(side)) {
                Some(Side::Client) => (Version::Old, "an old", "a new"),
                Some(Side::Server) => (Version::New, "a new", "an old"),
                None => return,
            };
            let method = before.name.clone();
            let message = format!(
                "the subscription `{method}` {change}: {client} client {consequence} {server} server"
            );
            let help = options
                .consumer
                .map_or(rule.fix, |_| "generate your code from the version that the other side runs");
            findings.push(Finding {
                writer: Some(writer),
                affects: Some(vec![Affected { method, sender: Side::Client, part: Part::Method }]),
                help: Some(help.to_owned()),
                ..Finding::new(rule.level, rule.id, message)
            });
        };
        let (both, no_items) = ([Side::Client, Side::Server], "gets no items from");
        let Some(now) = &after.subscription else {
            report("is now a plain request".into(), &[Side::Client], no_items);
            continue;
        };
        if now.notification != was.notification {
            let change = format!("now sends its items in `{}`, not `{}`", now.notification, was.notification);
            report(change, &both, no_items);
        }
        if now.unsubscribe != was.unsubscribe {
            let change = format!("is now ended by `{}`, not `{}`", now.unsubscribe, was.unsubscribe);
            let sides = [(Side::Client, new, &was.unsubscribe), (Side::Server, old, &now.unsubscribe)];
            let broken = sides.into_iter().filter(|(_, server, request)| !may_be_alias(server, request));
            report(change, &Vec::from_iter(broken.map(|(side, ..)| side)), "cannot end it on");
        }
    }
    findings
}

/// Whether the contract has this request, and it is not what ends another subscription.
fn may_be_alias(contract: &Contract, request: &str) -> bool {
    let mut subscriptions = contract.methods.iter().filter_map(|method| method.subscription.as_ref());
    contract.method(Channel::ClientRequest, request).is_some()
        && subscriptions.all(|s| s.unsubscribe != request)
}

//! Peers that run generated code, which writes and reads more than the types behind the contract do.

use foldhash::HashSet;

use super::confirm::{Confirmed, Message, refusals};
use super::views::Views;
use crate::contract::{Form, Side};
use crate::finding::Version;

/// What only an old generated client can break, besides the `known` causes.
///
/// Its types are the published ones, so it may leave out a member that Rust always writes, or use an alias.
/// A new client that starts to do so is like one that calls a new method, and is no break.
pub fn from_clients(writer: Version, ours: &Views, theirs: &Views, known: &[Confirmed]) -> Vec<Confirmed> {
    if writer == Version::New || !ours.has_two_forms() {
        return Vec::new();
    }
    other_causes(refusals(writer, ours, [Form::Published, Form::Read], theirs), Side::Client, known)
}

/// What only a generated client refuses, besides the `known` causes. It also reads the members that Rust only writes.
pub fn to_clients(writer: Version, ours: &Views, theirs: &Views, known: &[Confirmed]) -> Vec<Confirmed> {
    if !theirs.has_two_forms() {
        return Vec::new();
    }
    let published = theirs.contract.in_form(Form::Published);
    other_causes(
        refusals(writer, ours, [Form::Written, Form::Read], &Views::new(&published)),
        Side::Server,
        known,
    )
}

/// Those of `found` that are in a message from `sender`, and not at the place of a `known` cause.
fn other_causes(mut found: Vec<Confirmed>, sender: Side, known: &[Confirmed]) -> Vec<Confirmed> {
    let known: HashSet<_> =
        known.iter().filter(|f| f.may_refuse()).map(|f| (&f.subject, &f.cause.location)).collect();
    found.retain(|found| {
        matches!(&*found.subject, Message::Method(affected, _) if affected.written_by() == sender)
            && !known.contains(&(&found.subject, &found.cause.location))
    });
    found
}

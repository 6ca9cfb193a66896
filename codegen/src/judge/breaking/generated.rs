//! Peers that run generated code, which writes more than the types behind the contract do.

use foldhash::HashSet;

use super::confirm::{Confirmed, Message, refusals};
use super::views::Views;
use crate::contract::{Form, Side};
use crate::finding::Version;

/// What only an old TypeScript client can break, besides the `known` causes.
///
/// Its types are the published ones, so it may leave out a member that Rust always writes, or use an alias.
/// A new client that starts to do so is like one that calls a new method, and is no break.
pub fn from_typescript(writer: Version, ours: &Views, theirs: &Views, known: &[Confirmed]) -> Vec<Confirmed> {
    if writer == Version::New || !ours.has_two_forms() {
        return Vec::new();
    }
    let known: HashSet<_> =
        known.iter().filter(|found| found.may_refuse()).map(|f| (&f.subject, &f.cause.location)).collect();
    let mut confirmed = refusals(writer, ours, [Form::Published, Form::Read], theirs);
    confirmed.retain(|found| {
        matches!(&*found.subject, Message::Method(affected, _) if affected.written_by() == Side::Client)
            && !known.contains(&(&found.subject, &found.cause.location))
    });
    confirmed
}

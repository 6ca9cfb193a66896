//! The section `conventions` of the table, which has the fields of a `wiredrift_rpc::conventions::Conventions`.

use super::write::{RustWriter, literal};
use crate::contract::{Conventions, StreamableHttp};

/// Writes the section, unless the peer has nothing to follow.
pub fn write(writer: &mut RustWriter, conventions: &Conventions) {
    let mut lines = Vec::new();
    for (side, rule) in &conventions.cancellation {
        let except: Vec<_> = rule.except.iter().map(|method| literal(method)).collect();
        let revokes =
            rule.revokes.as_ref().map_or("None".into(), |method| format!("Some({})", literal(method)));
        lines.extend([
            format!("{side}_cancellation: Some(Cancellation {{"),
            format!("    method: {},", literal(&rule.method)),
            format!("    member: {},", literal(&rule.member)),
            format!("    needs_reply: {},", rule.needs_reply),
            format!("    is_manual: {},", rule.is_manual),
            format!("    except: &[{}],", except.join(", ")),
            format!("    revokes: {revokes},"),
            "}),".into(),
        ]);
    }
    lines.extend(conventions.ping.as_ref().map(|method| format!("ping: Some({}),", literal(method))));
    lines.extend(conventions.no_batches.then(|| "no_batches: true,".into()));
    match &conventions.streamable_http {
        Some(StreamableHttp::Sessions) => {
            lines.push("streamable_http: Some(StreamableHttp::Sessions),".into())
        }
        Some(StreamableHttp::Stateless { names }) => {
            lines.push("streamable_http: Some(StreamableHttp::Stateless { names: &[".into());
            lines.extend(
                names
                    .iter()
                    .map(|(method, member)| format!("    ({}, {}),", literal(method), literal(member))),
            );
            lines.push("] }),".into());
        }
        None => {}
    }
    if !lines.is_empty() {
        writer.line(0, "");
        writer.line(1, "conventions {");
        lines.iter().for_each(|line| writer.line(2, line));
        writer.line(1, "}");
    }
}

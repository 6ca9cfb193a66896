//! What the runtime must know of a protocol: the classes of the server's frames, and the conventions.

use std::collections::BTreeSet;

use super::tuple;
use crate::contract::{Cancellation, Channel, StreamableHttp};
use crate::emit::nominal::Type;
use crate::emit::python::Imports;
use crate::emit::python::text::string;

pub const NAME: &str = "_PROTOCOL";

pub fn definition(imports: &mut Imports) -> String {
    let contract = imports.package.contract;
    let conventions = &contract.conventions;
    let mut arguments = vec![
        format!("server_requests={}", frame_classes(imports, Channel::ServerRequest)),
        format!("server_notifications={}", frame_classes(imports, Channel::ServerNotification)),
    ];
    let framing = conventions.framing;
    arguments.extend((!framing.is_lines()).then(|| format!("framing={}", serde_json::json!(framing))));
    for (side, rule) in &conventions.cancellation {
        arguments.push(format!("{side}_cancellation={}", cancellation(imports, rule)));
    }
    arguments.extend(conventions.ping.as_ref().map(|method| format!("ping={}", string(method))));
    arguments
        .extend(conventions.tasks.as_ref().map(|tasks| format!("task_member={}", string(&tasks.member))));
    let subscriptions = contract.methods.iter().filter_map(|method| method.subscription.as_ref());
    let carriers = BTreeSet::from_iter(subscriptions.map(|subscription| string(&subscription.notification)));
    arguments
        .extend((!carriers.is_empty()).then(|| format!("subscription_notifications={}", tuple(carriers))));
    match &conventions.streamable_http {
        None => {}
        Some(StreamableHttp::Sessions) => arguments.push("http=\"sessions\"".to_owned()),
        Some(StreamableHttp::Stateless { names }) => {
            let names = names.iter().map(|(method, member)| (method.as_str(), string(member)));
            arguments.extend(["http=\"stateless\"".to_owned(), format!("mirrored_names={}", dict(names))]);
        }
    }
    let protocol = imports.name("._rpc.protocol", "Protocol");
    format!("{NAME} = {protocol}(\n    {},\n)\n", arguments.join(",\n    "))
}

fn frame_classes(imports: &mut Imports, channel: Channel) -> String {
    let package = imports.package;
    let frames = package.contract.methods.iter().zip(&package.model.frames);
    let frames = frames.filter(|(method, _)| method.channel == channel);
    dict(frames.map(|(method, &frame)| (method.name.as_str(), imports.annotation(&Type::Item(frame)))))
}

fn cancellation(imports: &mut Imports, rule: &Cancellation) -> String {
    let never = || tuple(rule.except.iter().map(|method| string(method)));
    let arguments = [
        Some(string(&rule.method)),
        Some(string(&rule.member)),
        rule.needs_reply.then(|| "needs_reply=True".to_owned()),
        rule.is_manual.then(|| "is_manual=True".to_owned()),
        (!rule.except.is_empty()).then(|| format!("never={}", never())),
        rule.revokes.as_ref().map(|method| format!("revokes={}", string(method))),
    ];
    let arguments = Vec::from_iter(arguments.into_iter().flatten()).join(", ");
    format!("{}({arguments})", imports.name("._rpc.protocol", "Cancellation"))
}

fn dict<'a>(entries: impl Iterator<Item = (&'a str, String)>) -> String {
    let entries =
        String::from_iter(entries.map(|(key, value)| format!("        {}: {value},\n", string(key))));
    if entries.is_empty() { "{}".to_owned() } else { format!("{{\n{entries}    }}") }
}

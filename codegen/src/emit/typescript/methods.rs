//! `methods.ts`: for each channel, a map from a method to its params, result, item and errors.

use super::exports::{Face, map_name};
use super::module::TsModule;
use super::names::Names;
use super::syntax::{docs, indented, string};
use crate::contract::{About, Channel, DeclaredError, Method, Shape, Side};

pub fn file(names: &Names) -> String {
    let mut module = TsModule::new(names, None);
    let maps = Channel::ALL.map(|channel| module.method_map(channel));
    module.finish(&maps.join("\n"))
}

impl TsModule<'_> {
    fn method_map(&mut self, channel: Channel) -> String {
        let entries = self.contract.methods_of(channel).map(|method| indented(&self.method_entry(method)));
        let entries: String = entries.collect();
        let (kind, parts) =
            if channel.is_request() { ("request", "params and result") } else { ("notification", "params") };
        let (sender, name) = (channel.sender(), map_name(channel));
        // Linters refuse an empty interface.
        let declaration = match entries.is_empty() {
            true => format!("type {name} = {{ [method in never]: never }};"),
            false => format!("interface {name} {{{entries}\n}}"),
        };
        format!(
            "/** The {parts} of each {kind} that the {sender} sends, by method. */\nexport {declaration}\n"
        )
    }

    fn method_entry(&mut self, method: &Method) -> String {
        let (of_params, of_result) = match method.channel.sender() {
            Side::Client => (Face::Sent, Face::Received),
            Side::Server => (Face::Received, Face::Sent),
        };
        let params = match &method.params {
            Some(shape) if method.params_required => format!("params: {}", self.type_as(of_params, shape)),
            Some(shape) => format!("params?: {}", self.type_as(of_params, shape)),
            None => "params?: undefined".into(),
        };
        let result = match &method.result {
            _ if !method.channel.is_request() => String::new(),
            shape => format!("; result: {}", self.type_as(of_result, shape.as_ref().unwrap_or(&Shape::Any))),
        };
        let item =
            method.subscription.as_ref().map(|s| format!("; item: {}", self.type_as(of_result, &s.item)));
        let task = self.contract.conventions.tasks.as_ref().zip(self.contract.task_result(method));
        let task = task.map(|(tasks, shape)| {
            let (member, result) = (string(&tasks.member), self.type_as(of_result, &shape));
            format!("; task: {{ params: {{ {member}: object }}; result: {result} }}")
        });
        let result = result + &task.unwrap_or_default();
        let errors: String =
            method.errors.iter().map(|error| indented(&self.error_entry(error, of_result))).collect();
        let errors = if errors.is_empty() { errors } else { format!("; errors: {{{errors}\n}}") };
        let (docs, name, item) = (docs(&method.about, None), string(&method.name), item.unwrap_or_default());
        format!("\n{docs}{name}: {{ {params}{result}{item}{errors} }};")
    }

    fn error_entry(&mut self, error: &DeclaredError, face: Face) -> String {
        let data = self.type_as(face, error.checked_data().unwrap_or(&Shape::Any));
        let about =
            About { docs: error.about.docs.clone().or(Some(error.message.clone())), ..error.about.clone() };
        format!("\n{}{}: {{ code: {}; data: {data} }};", docs(&about, None), string(&error.name), error.code)
    }
}

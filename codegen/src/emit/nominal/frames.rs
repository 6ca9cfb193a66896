//! A struct for each method's whole frames, and a union of those for each channel, in a module of their own.

use super::lowering::{Current, Lowering, Site};
use super::model::{
    Body, Docs, Enum, Field, ItemId, Model, Module, Payloads, Role, Struct, Type, Variant, Wire,
};
use super::names;
use crate::contract::{Channel, Method, Shape};
use crate::emit::docs::code;
use crate::emit::names::Scope;

impl Lowering<'_> {
    pub(super) fn add_frames(&mut self, model: &mut Model) {
        let contract = self.contract;
        model.frames = vec![0; contract.methods.len()];
        for channel in Channel::ALL.into_iter().filter(|_| contract.root.is_none()) {
            self.current = Current::default();
            self.current.module = self.modules.len();
            self.modules.push(Module { channel: Some(channel), ..Module::default() });
            self.scopes.push(Scope::default());
            let union = self.add(&Site { name: channel.to_string(), ..Site::default() });
            let definition = contract.types.get(&channel.type_name());
            self.items[union].docs.about = definition.map(|found| found.about.clone()).unwrap_or_default();
            self.items[union].source = Some(channel.type_name());

            let methods = contract.methods.iter().enumerate().filter(|(_, method)| method.channel == channel);
            let methods: Vec<_> = methods.collect();
            let names = names::variants(methods.iter().map(|(_, method)| &*method.name), self.reserved);
            let mut variants = Vec::new();
            for ((index, method), name) in methods.iter().zip(names) {
                let kind = if channel.is_request() { "request" } else { "notification" };
                let site = Site::named(name.clone(), format!("The {kind} {}.", code(&method.name)));
                model.frames[*index] = self.add(&site);
                let docs = Docs { about: method.about.clone(), ..Docs::default() };
                let wire = Wire::Holding(vec![method.name.clone()]);
                variants.push(Variant { name, wire, payload: Some(Type::Item(model.frames[*index])), docs });
            }
            let id = channel.is_request().then(|| self.id_field(channel));
            let envelope = self.envelope_fields(channel, model.envelopes.get(&channel).and_then(Type::item));
            for (index, method) in methods {
                let params = params_field(method, &model.payloads[index]);
                let fields = id.iter().cloned().chain([params]).chain(envelope.iter().cloned()).collect();
                let constants = vec![("method".to_owned(), method.name.as_str().into())];
                self.items[model.frames[index]].body =
                    Body::Struct(Struct { constants, fields, ..Struct::default() });
            }
            let (name, docs) = (names::UNKNOWN.to_owned(), Docs::default());
            variants.push(Variant { name, wire: Wire::Unknown, payload: Some(Type::Any), docs });
            self.items[union].body = Body::Enum(Enum {
                tag: Some("method".into()),
                overlapping: false,
                has_other_strings: false,
                variants,
            });
            model.frame_unions.insert(channel, union);
        }
    }

    fn id_field(&mut self, channel: Channel) -> Field {
        let declared = self.contract.envelope(channel).iter().find(|member| member.name == "id");
        let site = Site::named("RequestId".to_owned(), "The id of a request.".to_owned());
        let ty = self.lower(declared.map_or(&Shape::Any, |member| &member.shape), &site, &mut Vec::new());
        Field::new(Some("id"), ty, Role::Required)
    }

    /// The members that the source adds to JSON-RPC's, and `jsonrpc`, which is kept as it came.
    fn envelope_fields(&self, channel: Channel, envelope: Option<ItemId>) -> Vec<Field> {
        let mut fields = match envelope.map(|id| &self.items[id].body) {
            Some(Body::Struct(record)) => record.fields.clone(),
            _ => Vec::new(),
        };
        let mut version = Field::new(Some("jsonrpc"), Type::String, Role::Optional);
        if self.contract.envelope(channel).iter().any(|member| member.name == "jsonrpc" && member.required) {
            (version.role, version.default) = (Role::Required, Some("2.0".into()));
        }
        fields.push(version);
        fields
    }
}

fn params_field(method: &Method, payloads: &Payloads) -> Field {
    let role = if method.params_required { Role::Required } else { Role::Optional };
    let field = Field::new(Some("params"), payloads.params.clone().unwrap_or(Type::Any), role);
    // Params that must be `null` need not be given.
    Field { default: (role == Role::Required && payloads.params.is_none()).then_some(().into()), ..field }
}

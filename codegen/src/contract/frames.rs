//! The shapes of whole frames, which follow from the methods and the envelopes.

use super::{
    About, Channel, Contract, Definition, Member, Method, Number, Shape, Text, Union, Variant, Width,
};

impl Channel {
    /// The default envelope: `jsonrpc`, and an `id` for requests.
    pub(crate) fn plain_envelope(self, jsonrpc_required: bool) -> Vec<Member> {
        let id = Shape::any_of([Shape::from(Text::default()), Number::of_width(Width::Int64).into()]);
        let mut members = vec![Member::new("jsonrpc", Shape::constant("2.0"), jsonrpc_required)];
        members.extend(self.is_request().then(|| Member::new("id", id, true)));
        members
    }
}

impl Contract {
    /// The members of a channel's frames besides `method` and `params`.
    pub fn envelope(&self, channel: Channel) -> &[Member] {
        self.conventions.envelopes.get(&channel).map_or(&[], Vec::as_slice)
    }

    /// The shape of a whole frame of one method.
    pub fn frame(&self, method: &Method) -> Shape {
        Shape::object(self.envelope(method.channel).iter().cloned().chain(own_members(method)))
    }

    /// Sorts the methods and rebuilds the four unions of frames. Call it after any change to the methods.
    pub(crate) fn build_frame_unions(&mut self) {
        if self.root.is_some() {
            return;
        }
        self.methods.sort_by(|a, b| (a.channel, &a.name).cmp(&(b.channel, &b.name)));
        for channel in Channel::ALL {
            let variant = |method: &Method| Variant {
                title: None,
                shape: Shape::object(own_members(method)),
                tags: vec![method.name.clone()],
                about: method.about.clone(),
            };
            let variants: Vec<_> = self.methods_of(channel).map(variant).collect();
            let envelope = self.envelope(channel);
            let union =
                |variants| Shape::Union(Union { variants, exclusive: false, tag: Some("method".into()) });
            let shape = match (variants.is_empty(), envelope.is_empty()) {
                (true, _) => Shape::Never,
                (false, true) => union(variants),
                (false, false) => Shape::All(vec![Shape::object(envelope.to_vec()), union(variants)]),
            };
            let kind = if channel.is_request() { "request" } else { "notification" };
            let docs = Some(format!("A {kind} that the {} sends, as a whole frame.", channel.sender()));
            let about = About { docs, ..About::default() };
            self.types.insert(channel.type_name(), Definition { shape, forms: None, about });
        }
    }
}

impl Shape {
    pub fn reply(result: Self) -> Self {
        reply_with(Member::new("result", result, true), true)
    }

    /// A whole reply with an error. `id` is optional, since MCP omits it if the request could not be parsed.
    pub fn error_reply() -> Self {
        Self::error_reply_with(Self::Any, false)
    }

    /// The same, with a shape for its `data`.
    pub fn error_reply_with(data: Self, is_required: bool) -> Self {
        let error = Self::object([
            Member::new("code", Number { integer: true, ..Number::default() }.into(), true),
            Member::new("message", Text::default().into(), true),
            Member::new("data", data, is_required),
        ]);
        reply_with(Member::new("error", error, true), false)
    }
}

fn reply_with(outcome: Member, is_result: bool) -> Shape {
    let id = Shape::any_of([Shape::from(Text::default()), Number::default().into(), Shape::Null]);
    // Some peers write the member that they do not use as `null`.
    let unused = Member::new(if is_result { "error" } else { "result" }, Shape::Null, false);
    let version = Member::new("jsonrpc", Shape::constant("2.0"), false);
    Shape::object([version, Member::new("id", id, is_result), outcome, unused])
}

fn own_members(method: &Method) -> impl Iterator<Item = Member> {
    let params = method.params.clone().map(|shape| Member::new("params", shape, method.params_required));
    [Member::new("method", Shape::constant(method.name.as_str()), true)].into_iter().chain(params)
}

//! Narrowing a contract to what a user wants of it.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::{Channel, Contract, Form, Method, Shape, Subscription, TypeName};
use crate::{Error, Result};

impl Contract {
    /// Keeps the methods that `keep` picks and those that their subscriptions need, and only the types that they or
    /// the standalone types reach.
    pub fn retain_methods(&mut self, mut keep: impl FnMut(&Method) -> bool) {
        let mut kept = BTreeSet::new();
        for method in self.methods.iter().filter(|method| keep(method)) {
            let needed = method.subscription.iter().flat_map(Subscription::methods);
            let own = (method.channel, method.name.as_str());
            kept.extend(needed.chain([own]).map(|(channel, name)| (channel, name.to_owned())));
        }
        self.methods.retain(|method| kept.contains(&(method.channel, method.name.clone())));
        self.build_frame_unions();
        let used = self.used_types();
        self.types.retain(|name, _| used.contains(name));
    }

    /// Drops experimental methods, members, variants and values, and the types that only they reach.
    pub fn drop_experimental(&mut self) {
        if !self.has_experimental() {
            return;
        }
        let used_before = self.used_types();
        for method in self.methods.extract_if(.., |method| method.about.experimental) {
            let cancellation = &mut self.conventions.cancellation;
            cancellation
                .retain(|side, known| *side != method.channel.sender() || known.method != method.name);
        }
        for index in 0..self.methods.len() {
            self.methods[index].errors.retain(|error| !error.about.experimental);
            if self.missing_for_subscription(&self.methods[index]).is_some() {
                self.methods[index].subscription = None;
            }
        }
        self.standalone.retain(|name| self.types.get(name).is_some_and(|t| !t.about.experimental));
        for shape in self.types.values_mut().flat_map(|definition| definition.shapes_mut()) {
            shape.edit(&mut |shape| match shape {
                Shape::Object(object) => object.members.retain(|member| !member.about.experimental),
                Shape::Enum(choices) => {
                    choices.retain(|choice| !choice.about.experimental);
                    if choices.is_empty() {
                        *shape = Shape::Never;
                    }
                }
                Shape::Union(union) => {
                    union.variants.retain(|v| !v.about.experimental && v.shape != Shape::Never);
                    if union.variants.is_empty() {
                        *shape = Shape::Never;
                    }
                }
                _ => {}
            });
        }
        self.build_frame_unions();

        // A definition that no method used in the first place is kept, with the types that it refers to, unless
        // it is experimental itself.
        let used = self.used_types();
        let is_spare = |name| !used_before.contains(name) && !self.types[name].about.experimental;
        let kept = self.types.keys().filter(|name| used.contains(name) || is_spare(*name));
        let kept: BTreeSet<_> = self.reachable(kept).into_iter().cloned().collect();
        self.types.retain(|name, _| kept.contains(name));
    }

    /// This contract with one form in place of each published shape. What a Rust type enforces becomes ordinary
    /// constraints.
    pub fn in_form(&self, form: Form) -> Cow<'_, Self> {
        let mut contract = Cow::Borrowed(self);
        if self.distinct_forms().len() > 1 {
            for definition in contract.to_mut().types.values_mut() {
                if let Some(forms) = definition.forms.take().filter(|_| form != Form::Published) {
                    definition.shape = if form == Form::Read { forms.read } else { forms.written };
                    definition.shape.apply_enforced();
                }
            }
        }
        contract
    }

    /// Names the result of the requests called `method`, for a source that does not.
    pub fn set_result(&mut self, method: &str, type_name: &str) -> Result<()> {
        let result = self.type_named(type_name).cloned().ok_or_else(|| {
            Error::new(format!("the source has no type `{type_name}`"))
                .help("write the name with its namespace, such as `v2/ThreadStartResponse`")
        })?;
        let mut requests =
            self.methods.iter_mut().filter(|m| m.name == method && m.channel.is_request()).peekable();
        if requests.peek().is_none() {
            return Err(
                Error::new(format!("the source has no request `{method}`")).help("check its spelling")
            );
        }
        requests.for_each(|request| request.result = Some(Shape::Ref(result.clone())));
        Ok(())
    }

    /// A method that the subscription of `method` needs and the contract lacks.
    pub(crate) fn missing_for_subscription<'m>(&self, method: &'m Method) -> Option<(Channel, &'m str)> {
        let mut needed = method.subscription.iter().flat_map(Subscription::methods);
        needed.find(|(channel, name)| self.method(*channel, name).is_none())
    }

    fn has_experimental(&self) -> bool {
        let mut found = self.methods.iter().any(|method| {
            method.about.experimental || method.errors.iter().any(|error| error.about.experimental)
        });
        for definition in self.types.values() {
            found |= definition.about.experimental;
            definition.shapes().for_each(|form| {
                form.walk(&mut |shape| {
                    found |= match shape {
                        Shape::Object(object) => {
                            object.members.iter().any(|member| member.about.experimental)
                        }
                        Shape::Enum(choices) => choices.iter().any(|choice| choice.about.experimental),
                        Shape::Union(union) => {
                            union.variants.iter().any(|variant| variant.about.experimental)
                        }
                        _ => false,
                    }
                })
            });
        }
        found
    }

    /// The types that a method, the root or a standalone type reaches.
    pub(crate) fn used_types(&self) -> BTreeSet<TypeName> {
        let tasks: Vec<_> = self.methods.iter().filter_map(|method| self.task_result(method)).collect();
        let payloads = self.methods.iter().flat_map(Method::shapes).chain(&tasks).flat_map(Shape::references);
        let envelopes =
            self.conventions.envelopes.values().flatten().flat_map(|member| member.shape.references());
        let unions = self.types.keys().filter(|name| self.is_frame_union(name));
        let roots = payloads.chain(envelopes).chain(unions).chain(&self.standalone).chain(&self.root);
        self.reachable(roots).into_iter().cloned().collect()
    }
}

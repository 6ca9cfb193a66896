//! Params by position, and what a server that takes params in either form accepts.

use std::borrow::Cow;

use heck::{ToLowerCamelCase, ToSnakeCase};

use super::{Array, Contract, Form, Forms, Member, Method, Shape};

impl Shape {
    /// A list of these params, of which the optional ones at the end may be left out.
    pub fn by_position(params: &[Member]) -> Self {
        Self::from(Array { items: Self::Never, ..listed(params) })
    }
}

fn listed(params: &[Member]) -> Array {
    Array {
        prefix: params.iter().map(|param| param.shape.clone()).collect(),
        min_items: params.iter().rposition(|param| param.required).map_or(0, |last| last as u64 + 1),
        ..Array::default()
    }
}

impl Contract {
    /// This contract with all the params that its server takes in their read form, and also as `published` if that is
    /// asked for. See [`Conventions::params_in_either_form`](super::Conventions::params_in_either_form).
    pub fn with_params_as_read(&self, published: bool) -> Cow<'_, Self> {
        let mut contract = Cow::Borrowed(self);
        for method in self.methods.iter().filter(|_| self.conventions.params_in_either_form) {
            let Some(Shape::Ref(name)) = method.params.as_ref().filter(|_| method.channel.is_request())
            else {
                continue;
            };
            let widened =
                |form| params_of(method, self.shape_of(name, form)).map(|params| in_either_form(&params));
            let (Some(read), Some(definition)) = (widened(Form::Read), contract.to_mut().types.get_mut(name))
            else {
                continue;
            };
            definition.forms =
                Some(Box::new(Forms { written: self.shape_of(name, Form::Written).clone(), read }));
            if let Some(shape) = widened(Form::Published).filter(|_| published) {
                definition.shape = shape;
            }
        }
        contract
    }
}

fn params_of(method: &Method, shape: &Shape) -> Option<Vec<Member>> {
    match shape {
        Shape::Object(object) => Some(object.members.clone()),
        Shape::Union(union) => {
            union.variants.iter().rev().find_map(|variant| params_of(method, &variant.shape))
        }
        Shape::Array(array) if !method.positions.is_empty() => {
            let param = |(index, (name, shape)): (usize, (&String, &Shape))| {
                // An `Option` before a required param is optional by name.
                let is_required = index as u64 + 1 == array.min_items
                    || ((index as u64) < array.min_items && shape.non_null().is_none());
                Member::new(name, shape.clone(), is_required)
            };
            Some(method.positions.iter().zip(&array.prefix).enumerate().map(param).collect())
        }
        _ => None,
    }
}

fn in_either_form(params: &[Member]) -> Shape {
    let (mut members, mut conditions) = (Vec::new(), Vec::new());
    for param in params {
        let mut names = vec![param.name.clone()];
        for spelling in [param.name.to_snake_case(), param.name.to_lower_camel_case()] {
            if !names.contains(&spelling) && params.iter().all(|other| other.name != spelling) {
                names.push(spelling);
            }
        }
        let is_alone = names.len() == 1;
        let present = |name: &String| Shape::object([Member::new(name, Shape::Any, true)]);
        conditions.extend((param.required && !is_alone).then(|| Shape::any_of(names.iter().map(present))));
        members.extend(names.into_iter().map(|name| Member {
            name,
            required: param.required && is_alone,
            ..param.clone()
        }));
    }
    let by_name = match Shape::object(members) {
        object if conditions.is_empty() => object,
        object => Shape::All([object].into_iter().chain(conditions).collect()),
    };
    Shape::any_of([Shape::from(listed(params)), by_name])
}

//! Params by position: their labels, their types, and what a server that takes params in either form accepts.

use std::borrow::Cow;
use std::collections::BTreeMap;

use heck::{ToLowerCamelCase, ToSnakeCase, ToUpperCamelCase};
use serde::Deserialize;

use super::{Array, Contract, Form, Forms, Member, Method, Shape, TypeName, Variant};

/// One of the two forms of params, in OpenRPC's words.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ParamForm {
    ByName,
    ByPosition,
}

impl ParamForm {
    fn of(variant: &Variant) -> Self {
        if matches!(variant.shape, Shape::Array(_)) { Self::ByPosition } else { Self::ByName }
    }
}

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
    /// The labels of each type that has params by position.
    pub fn param_labels(&self) -> BTreeMap<&TypeName, &[String]> {
        let labelled = self.methods.iter().filter(|method| !method.positions.is_empty());
        labelled
            .filter_map(|method| Some((method.params.as_ref()?.type_name()?, &method.positions[..])))
            .collect()
    }

    /// Whether a client may send the params of `method` by position or by name.
    pub fn has_either_param_form(&self, method: &Method) -> bool {
        let Some(Shape::Union(union)) = method.params.as_ref().map(|params| self.resolve(params)) else {
            return false;
        };
        let has = |form| union.variants.iter().any(|variant| ParamForm::of(variant) == form);
        !method.positions.is_empty() && has(ParamForm::ByPosition) && has(ParamForm::ByName)
    }

    /// Keeps only `form` of the params that may have either.
    pub fn keep_param_form(&mut self, form: ParamForm) {
        let is_kept = |variant: &&Variant| ParamForm::of(variant) == form;
        for name in Vec::from_iter(self.param_labels().into_keys().cloned()) {
            for shape in self.types.get_mut(&name).into_iter().flat_map(|definition| definition.shapes_mut())
            {
                if let Shape::Union(union) = shape
                    && let [kept] = Vec::from_iter(union.variants.iter().filter(is_kept))[..]
                {
                    *shape = kept.shape.clone();
                }
            }
        }
        for method in &mut self.methods {
            let definition =
                method.params.as_ref().and_then(Shape::type_name).and_then(|name| self.types.get(name));
            if definition.is_some_and(|definition| matches!(definition.shape, Shape::Object(_))) {
                method.positions.clear();
            }
        }
    }

    /// Gives each param by position a type of its own, named after its method and label, if it declares members, items
    /// or values. Otherwise code could name that type only by its position, and would have it once for each form.
    pub(super) fn with_param_types(&self) -> Cow<'_, Self> {
        let mut contract = Cow::Borrowed(self);
        for (name, labels) in self.param_labels() {
            let Some(definition) = self.types.get(name).filter(|definition| definition.forms.is_none())
            else {
                continue;
            };
            let mut shape = definition.shape.clone();
            let mut made = BTreeMap::new();
            let mut hoist = |label: &String, param: &mut Shape| {
                if declares_parts(param) {
                    let own = made.entry(label.clone()).or_insert_with(|| {
                        let stem = name.name.strip_suffix("Params").unwrap_or(&name.name);
                        let own = TypeName {
                            name: format!("{stem}{}", label.to_upper_camel_case()),
                            ..name.clone()
                        };
                        let own = own
                            .made_unique(|own| contract.types.contains_key(own) || own.channel().is_some());
                        contract.to_mut().types.insert(own.clone(), param.clone().into());
                        own
                    });
                    if contract.types[own].shape == *param {
                        *param = Shape::Ref(own.clone());
                    }
                }
            };
            let mut in_form = |shape: &mut Shape| match shape {
                Shape::Array(array) => {
                    labels.iter().zip(&mut array.prefix).for_each(|(label, param)| hoist(label, param))
                }
                Shape::Object(object) => {
                    object.members.iter_mut().for_each(|param| hoist(&param.name, &mut param.shape))
                }
                _ => {}
            };
            match &mut shape {
                Shape::Union(union) => {
                    union.variants.iter_mut().for_each(|variant| in_form(&mut variant.shape))
                }
                shape => in_form(shape),
            }
            if shape != definition.shape {
                contract.to_mut().types.entry(name.clone()).and_modify(|definition| definition.shape = shape);
            }
        }
        contract
    }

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

fn declares_parts(shape: &Shape) -> bool {
    let mut found = false;
    shape.walk(&mut |shape| {
        found |= match shape {
            Shape::Object(object) => !object.members.is_empty(),
            Shape::Array(array) => !array.prefix.is_empty(),
            Shape::Enum(choices) => choices.len() > 1,
            _ => false,
        }
    });
    found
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

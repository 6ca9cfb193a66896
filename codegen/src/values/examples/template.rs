//! An example together with what it leaves out, so that a fixture can be completed around any override.

use foldhash::HashMap;
use serde_json::Value;

use super::maker::Maker;
use super::value::{Content, Example};
use super::words::Hint;
use crate::contract::{Array, Json, Object, Shape, TypeName, Union};

#[derive(Debug, Clone, PartialEq)]
pub enum Template {
    Value(Value),
    /// The example of a type.
    Type(TypeName),
    /// A value that the source gives for a member of this type, in place of the type's own example.
    Instead(Box<Template>, TypeName),
    /// A member that tells variants apart, with the values that it may have. The example has the first.
    Tag(Vec<Value>),
    /// A member, item or entry that the example lacks. If it can be an object or array, it has a template.
    Absent(Option<Box<Template>>),
    /// The last one also stands for all later items.
    Array(Vec<Template>),
    Object(Vec<(String, Template)>),
    /// An object that has entries besides its named members.
    Map {
        members: Vec<(String, Template)>,
        /// Those of the example.
        entries: Vec<(String, Template)>,
        /// For any other entry.
        entry: Box<Template>,
    },
    /// The example has the first.
    Variants(Vec<Template>),
}

impl Maker<'_> {
    pub fn type_template(&mut self, name: &TypeName) -> Option<Template> {
        let (example, shape) = (self.decided.get(name)?.clone(), self.begin(name));
        Some(self.template(shape, &example, Hint::of_type(&name.name)))
    }

    /// The template of `shape` that gives `example` when nothing is overridden.
    fn template(&mut self, shape: &Shape, example: &Example, hint: Hint) -> Template {
        let template = self.spend(1).and_then(|()| match (shape, &*example.content) {
            (Shape::Ref(name), _) if example.of.as_deref() == Some(name) => {
                Some(Template::Type(name.clone()))
            }
            (Shape::Ref(name), _) if self.can_nest(shape) && self.decided.contains_key(name) => {
                Some(Template::Instead(literal(example).into(), name.clone()))
            }
            (Shape::Array(array), Content::Array(items)) => Some(self.array_template(array, items, hint)),
            (Shape::Object(object), Content::Object(members)) => {
                Some(self.object_template(object, members, hint))
            }
            (Shape::Union(union), _) => self.union_template(union, example, hint),
            (Shape::All(_), _) => {
                self.with_merged(shape, |maker, merged| Some(maker.template(merged, example, hint)))
            }
            _ => None,
        });
        template.unwrap_or_else(|| literal(example))
    }

    /// The template of a shape that the example does not show, unless an override would replace all of it.
    fn spare(&mut self, shape: &Shape, hint: Hint) -> Option<Template> {
        let example = if self.can_nest(shape) { self.make(shape, hint)? } else { return None };
        Some(self.template(shape, &example, hint))
    }

    fn absent(&mut self, shape: &Shape, hint: Hint) -> Template {
        Template::Absent(self.spare(shape, hint).map(Box::new))
    }

    /// Whether it may describe an object or an array. A union inside a named union is taken to.
    fn can_nest(&self, shape: &Shape) -> bool {
        let is_scalar = |shape: &Shape| {
            use Shape::{All, Array, Object, Union};
            !matches!(self.contract.resolve(shape), All(_) | Array(_) | Object(_) | Union(_))
        };
        match (shape, self.contract.resolve(shape)) {
            (Shape::Union(union), _) => union.variants.iter().any(|variant| self.can_nest(&variant.shape)),
            (_, Shape::Union(union)) => !union.variants.iter().all(|variant| is_scalar(&variant.shape)),
            _ => !is_scalar(shape),
        }
    }

    fn array_template(&mut self, array: &Array, items: &[Example], hint: Hint) -> Template {
        let hint = hint.of_item(0);
        let positions = array.prefix.len() + usize::from(self.can_nest(&array.items));
        let item = |index| match items.get(index) {
            Some(item) => self.template(array.item(index), item, hint),
            None => self.absent(array.item(index), hint),
        };
        Template::Array((0..items.len().max(positions)).map(item).collect())
    }

    fn object_template(&mut self, object: &Object, shown: &[(String, Example)], hint: Hint) -> Template {
        let mut unclaimed: HashMap<_, _> = shown.iter().map(|(name, value)| (name, value)).collect();
        let mut members = Vec::with_capacity(object.members.len());
        for member in &object.members {
            let hint = hint.of_member(&member.name);
            let template = match (unclaimed.remove(&member.name), &member.shape) {
                (Some(value), Shape::Enum(choices)) if member.required && value.is_scalar() => {
                    let own = value.to_value();
                    let others =
                        choices.iter().map(|choice| choice.value.clone()).filter(|other| *other != own);
                    Template::Tag([own.clone()].into_iter().chain(others).collect())
                }
                (Some(value), shape) => self.template(shape, value, hint),
                (None, shape) => self.absent(shape, hint),
            };
            members.push((member.name.clone(), template));
        }
        let hint = hint.of_member("value");
        let entries = shown.iter().filter(|(name, _)| unclaimed.contains_key(name)).map(|(name, value)| {
            let shape = object.shapes_for(name).first().copied().unwrap_or(&Shape::Any);
            (name.clone(), self.template(shape, value, hint))
        });
        let entries = Vec::from_iter(entries);
        let shape = object.patterns.first().map(|(_, shape)| shape).or(object.rest.as_ref());
        match shape.and_then(|shape| self.spare(shape, hint)) {
            None if entries.is_empty() => Template::Object(members),
            entry => {
                Template::Map { members, entries, entry: entry.unwrap_or(Template::Absent(None)).into() }
            }
        }
    }

    fn union_template(&mut self, union: &Union, example: &Example, hint: Hint) -> Option<Template> {
        let is_its_type =
            |shape: &Shape| matches!(shape, Shape::Ref(name) if example.of.as_deref() == Some(name));
        let shapes = || union.variants.iter().map(|variant| &variant.shape);
        let shown =
            shapes().position(is_its_type).or_else(|| shapes().position(|s| self.fits(s, example)))?;
        let own = &union.variants[shown];
        let mut variants = vec![self.template(&own.shape, example, hint.of_variant(own))];
        for (_, other) in union.variants.iter().enumerate().filter(|(position, _)| *position != shown) {
            variants.extend(self.spare(&other.shape, hint.of_variant(other)));
        }
        if variants.len() == 1 { variants.pop() } else { Some(Template::Variants(variants)) }
    }
}

fn literal(example: &Example) -> Template {
    let part = |part: &Example| {
        part.of.as_ref().map_or_else(|| literal(part), |name| Template::Type((**name).clone()))
    };
    match &*example.content {
        Content::Scalar(value) => Template::Value(value.clone()),
        Content::Array(items) => Template::Array(items.iter().map(part).collect()),
        Content::Object(_) => Template::Object(
            Json::members(&example).map(|(name, value)| (name.to_owned(), part(value))).collect(),
        ),
    }
}

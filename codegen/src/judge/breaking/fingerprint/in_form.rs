//! The shapes of one version, and the text that a fingerprint hashes for each. That text must never change.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::contract::{About, Array, Contract, Form, Object, Shape, TypeName, name_of_step};
use crate::emit::schema::SchemaWriter;
use crate::read::reference_step;

/// One form of one version.
#[derive(Clone, Copy)]
pub struct InForm<'c>(pub &'c Contract, pub Form);

impl<'c> InForm<'c> {
    pub fn open(self, name: &TypeName) -> &'c Shape {
        self.0.shape_of(name, self.1)
    }

    /// The alternatives at a path inside `shapes`. `None` if a negation or an overlap there makes other parts matter too.
    pub fn shapes_at(self, mut shapes: Vec<&'c Shape>, path: &str) -> Option<Vec<&'c Shape>> {
        for step in path.split('/').skip(1).map(name_of_step) {
            let inner = |shape: &'c Shape| match (shape, step.parse()) {
                (Shape::Array(array), Ok(index)) => vec![array.item(index)],
                (Shape::Array(array), _) if step == "*" => vec![&array.items],
                (Shape::Object(object), _) if step == "*" => object.entry_shapes().collect(),
                (Shape::Object(object), _) => object.shapes_for(&step),
                _ => Vec::new(),
            };
            shapes = self.alternatives(shapes, true)?.into_iter().flat_map(inner).collect();
        }
        self.alternatives(shapes, false)
    }

    /// Opens references and unions, and `with_parts` also intersections.
    fn alternatives(self, mut pending: Vec<&'c Shape>, with_parts: bool) -> Option<Vec<&'c Shape>> {
        let (mut found, mut seen) = (Vec::new(), BTreeSet::new());
        while let Some(shape) = pending.pop() {
            match shape {
                Shape::Ref(name) => pending.extend(seen.insert(name).then(|| self.open(name))),
                Shape::Union(union) if !union.exclusive => {
                    pending.extend(union.variants.iter().map(|v| &v.shape))
                }
                Shape::All(parts) if with_parts => pending.extend(parts),
                Shape::Union(_) | Shape::All(_) | Shape::Not(_) | Shape::Opaque(_) => return None,
                shape => found.push(shape),
            }
        }
        Some(found)
    }

    pub fn described(self, shape: &Shape, is_outline: bool) -> String {
        if is_outline { self.whole(&outline(shape)) } else { self.whole(shape) }
    }

    /// A shape and every type that it reaches, as text.
    fn whole(self, shape: &Shape) -> String {
        let (mut types, mut pending) = (BTreeMap::new(), vec![shape]);
        while let Some(shape) = pending.pop() {
            for name in self.references(shape) {
                types.entry(name.to_string()).or_insert_with(|| {
                    pending.push(self.open(name));
                    schema(self.open(name))
                });
            }
        }
        json!([schema(shape), types]).to_string()
    }

    /// The types that a shape names. A keyword that is not understood keeps its references as text, so those are
    /// matched by their last step.
    fn references<'s>(self, shape: &'s Shape) -> BTreeSet<&'s TypeName>
    where
        'c: 's,
    {
        let mut names = shape.references();
        shape.walk(&mut |shape| {
            if let Shape::Opaque(opaque) = shape {
                let text = opaque.value.to_string();
                let is_dynamic =
                    ["\"$dynamicRef\"", "\"$recursiveRef\""].iter().any(|key| text.contains(key));
                let is_named =
                    |name: &&TypeName| text.contains(&format!("/{}\"", reference_step(&name.name)));
                names.extend(self.0.types.keys().filter(|name| is_dynamic || is_named(name)));
            }
        });
        names
    }
}

/// A shape without the members, items, variants, parts or type that are compared on their own.
fn outline(shape: &Shape) -> Shape {
    match shape {
        Shape::Object(object) => Object { members: Vec::new(), ..Object::clone(object) }.into(),
        Shape::Array(array) => {
            let elided = |item: &Shape| if *item == Shape::Never { Shape::Never } else { Shape::Any };
            Array {
                prefix: array.prefix.iter().map(elided).collect(),
                items: elided(&array.items),
                ..Array::clone(array)
            }
            .into()
        }
        Shape::Ref(_) | Shape::Union(_) | Shape::All(_) => Shape::Any,
        shape => shape.clone(),
    }
}

/// The JSON Schema of a shape, without docs, and with names and values in order.
fn schema(shape: &Shape) -> Value {
    let mut shape = shape.clone();
    shape.drop_fill_facts();
    shape.edit(&mut |shape| match shape {
        Shape::Object(object) => {
            object.members.sort_by(|a, b| a.name.cmp(&b.name));
            object.members.iter_mut().for_each(|member| (member.about, member.default) = Default::default());
        }
        Shape::Enum(choices) => {
            choices.sort_by_cached_key(|choice| choice.value.to_string());
            choices.iter_mut().for_each(|choice| choice.about = About::default());
        }
        Shape::Union(union) => {
            union.variants.iter_mut().for_each(|v| (v.about, v.title) = Default::default())
        }
        Shape::Number(number) => number.bigint = Default::default(),
        Shape::Opaque(opaque) => remove_docs(&mut opaque.value),
        _ => {}
    });
    let mut schema = SchemaWriter(&TypeName::to_string).schema(&shape);
    schema.sort_all_objects();
    schema
}

fn remove_docs(schema: &mut Value) {
    match schema {
        Value::Array(schemas) => schemas.iter_mut().for_each(remove_docs),
        Value::Object(keywords) => keywords.retain(|keyword, value| match (keyword.as_str(), value) {
            ("description" | "title" | "$comment", Value::String(_)) | ("examples", Value::Array(_)) => false,
            ("const" | "enum", _) => true,
            (_, inner) => {
                remove_docs(inner);
                true
            }
        }),
        _ => {}
    }
}

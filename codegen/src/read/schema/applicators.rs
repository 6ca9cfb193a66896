//! The keywords that apply further schemas to the same value. Conditions become unions.

use serde_json::Value;

use super::{Node, Schemas, Types, opaque};
use crate::Result;
use crate::contract::{Array, Member, Shape, TypeName, Variant};

impl<'a> Schemas<'a> {
    /// The shapes that a value of `schema` must have besides its own.
    pub(super) fn applied(&mut self, schema: &Node<'a>, known: Types) -> Result<Vec<Shape>> {
        let mut parts = Vec::new();
        for keyword in schema.value.as_object().into_iter().flat_map(|keywords| keywords.keys()) {
            match keyword.as_str() {
                "$ref" => parts.push(self.reference(schema)?),
                "allOf" | "extends" => {
                    let listed =
                        if keyword == "allOf" { schema.list(keyword)? } else { schema.one_or_many(keyword) };
                    for part in listed {
                        parts.push(self.shape_within(&part, known)?);
                    }
                }
                "disallow" => {
                    for part in schema.one_or_many(keyword) {
                        let disallowed = match part.value {
                            Value::String(_) => Shape::any_of(Types::named(&part)?.others(Types::NONE)),
                            _ => self.shape_within(&part, known)?,
                        };
                        parts.push(disallowed.negated());
                    }
                }
                "anyOf" => parts.push(Shape::any_of(self.variants(schema, "anyOf", known)?)),
                "oneOf" => parts.push(Shape::one_of(self.variants(schema, "oneOf", known)?)),
                "not" => parts.push(self.shape_within(&schema.need("not")?, known)?.negated()),
                "if" => parts.push(self.conditional(schema, known)?),
                "contains" if known.has(Types::ARRAY) => parts.push(self.contains(schema)?),
                "x-opaque" => {
                    parts.extend(
                        schema.entries(keyword)?.iter().map(|(keyword, kept)| opaque(keyword, kept.value)),
                    );
                }
                "dependencies" | "dependentRequired" | "dependentSchemas" => {
                    parts.extend(self.dependencies(schema, keyword, known)?)
                }
                "unevaluatedProperties" if known.has(Types::OBJECT) => {
                    parts.push(self.unevaluated_members(schema, known)?);
                }
                "unevaluatedItems" if known.has(Types::ARRAY) => {
                    parts.push(self.unevaluated_items(schema, known)?)
                }
                "$dynamicRef" | "$recursiveRef" => parts.push(opaque(keyword, schema.value)),
                _ => {}
            }
        }
        Ok(parts)
    }

    fn variants(&mut self, schema: &Node<'a>, keyword: &str, known: Types) -> Result<Vec<Variant>> {
        let variant = |inner: Node<'a>| {
            Ok(Variant {
                title: inner.text("title").map(str::to_owned),
                about: inner.about_values(),
                ..Variant::from(self.shape_within(&inner, known)?)
            })
        };
        schema.list(keyword)?.into_iter().map(variant).collect()
    }

    fn conditional(&mut self, schema: &Node<'a>, known: Types) -> Result<Shape> {
        if !schema.has("then") && !schema.has("else") {
            return Ok(Shape::Any);
        }
        let condition = self.shared_shape(&schema.need("if")?, known)?;
        let mut branch =
            |keyword| schema.get(keyword).map_or(Ok(Shape::Any), |inner| self.shape_within(&inner, known));
        Ok(Shape::any_of([condition.clone().and(branch("then")?), condition.negated().and(branch("else")?)]))
    }

    /// The shape of a schema that is needed more than once. One with such schemas inside gets a name, since
    /// copies would double at each level.
    pub(super) fn shared_shape(&mut self, schema: &Node<'a>, known: Types) -> Result<Shape> {
        fn repeats(value: &Value) -> bool {
            match value {
                Value::Array(items) => items.iter().any(repeats),
                Value::Object(members) => members
                    .iter()
                    .any(|(key, inner)| key == "if" || key == "unevaluatedProperties" || repeats(inner)),
                _ => false,
            }
        }
        if repeats(schema.value) {
            return Ok(Shape::Ref(self.define(TypeName::root("Condition"), *schema)));
        }
        self.shape_within(schema, known)
    }

    fn contains(&mut self, schema: &Node<'a>) -> Result<Shape> {
        if schema.has("maxContains") {
            return Ok(opaque("maxContains", schema.value));
        }
        Ok(match schema.count("minContains")? {
            Some(0) => Shape::Any,
            None | Some(1) => {
                let items = self.shape(&schema.need("contains")?)?.negated();
                Shape::from(Array { items, ..Array::default() }).negated()
            }
            Some(_) => opaque("minContains", schema.value),
        })
    }

    /// For each entry: either that member is absent, or the value meets the entry's condition.
    fn dependencies(&mut self, schema: &Node<'a>, keyword: &str, known: Types) -> Result<Vec<Shape>> {
        let present = |name: &str| Member::new(name, Shape::Any, true);
        let mut parts = Vec::new();
        for (name, needed) in schema.entries(keyword)? {
            let needed = match needed.value.as_array() {
                Some(names) => {
                    let members = names
                        .iter()
                        .map(|name| needed.at(name).string().map(|n| Shape::object([present(n)])));
                    Shape::all_of(members.collect::<Result<_>>()?)
                }
                None => self.shape_within(&needed, known & Types::OBJECT)?,
            };
            let absent = Shape::object([Member::new(name, Shape::Never, false)]);
            let cases = [absent, Shape::object([present(name)]).and(needed)];
            parts.push(Shape::any_of(cases.into_iter().chain(known.others(Types::OBJECT))));
        }
        Ok(parts)
    }
}

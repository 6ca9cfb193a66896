//! The keywords for objects and arrays.

use foldhash::HashSet;

use super::{Node, Schemas};
use crate::Result;
use crate::contract::{Array, Member, Object, Shape, TypeName};

impl<'a> Schemas<'a> {
    pub(super) fn object(&mut self, schema: &Node<'a>) -> Result<Object> {
        // Draft-03 has a flag in the member's own schema instead of a list. Starknet has one name with no list.
        let required = match schema.get("required") {
            Some(flag) if flag.value.is_boolean() => Vec::new(),
            Some(name) if name.value.is_string() => vec![name],
            _ => schema.list("required")?,
        };
        let required = required.iter().map(Node::string).collect::<Result<Vec<_>>>()?;
        let mut undeclared: HashSet<_> = required.iter().copied().collect();
        let mut object = Object {
            rest: self.optional(schema.get("additionalProperties"))?,
            keys: self.optional(schema.get("propertyNames"))?.unwrap_or_default(),
            min_members: schema.count("minProperties")?.unwrap_or(0),
            max_members: schema.count("maxProperties")?,
            ..Object::default()
        };
        for (source, inner) in schema.entries("patternProperties")? {
            object.patterns.push((inner.pattern(source)?, self.shape(&inner)?));
        }
        let properties = schema.entries("properties")?;
        object.members.reserve_exact(properties.len());
        for (name, inner) in properties {
            object.members.push(self.member(
                name,
                &inner,
                undeclared.remove(name) || inner.flag("required"),
            )?);
        }
        // Each required member that has no schema of its own gets a copy of this one.
        if !undeclared.is_empty()
            && let Some(rest) = object.rest.as_mut().filter(|rest| !rest.is_small())
        {
            *rest = Shape::Ref(self.define(TypeName::root("Entry"), schema.need("additionalProperties")?));
        }
        for name in required.into_iter().filter(|name| undeclared.remove(name)) {
            // Listing the member must not exempt it from `additionalProperties`.
            let is_matched = object.patterns.iter().any(|(pattern, _)| pattern.test(name) != Some(false));
            let shape = object.rest.clone().filter(|_| !is_matched).unwrap_or_default();
            object.members.push(Member::new(name, shape, true));
        }
        Ok(object)
    }

    /// The member whose value `schema` describes.
    pub fn member(&mut self, name: &str, schema: &Node<'a>, required: bool) -> Result<Member> {
        Ok(Member {
            default: schema.get("default").map(|default| default.value.clone()),
            when_absent: schema
                .get("x-absent")
                .and_then(|fact| serde::Deserialize::deserialize(fact.value).ok()),
            drops_null: schema.flag("x-drops-null"),
            on_error: schema.text("x-on-error").and_then(|name| name.parse().ok()),
            group: schema.get("x-group").and_then(|group| serde::Deserialize::deserialize(group.value).ok()),
            about: schema.about_values(),
            ..Member::new(name, self.shape(schema)?, required)
        })
    }

    pub(super) fn array(&mut self, schema: &Node<'a>) -> Result<Array> {
        let (prefix, rest) = match schema.get("items") {
            Some(items) if items.value.is_array() => (schema.list("items")?, schema.get("additionalItems")),
            None if schema.has("prefixItems") => (schema.list("prefixItems")?, schema.get("additionalItems")),
            items => (schema.list("prefixItems")?, items),
        };
        Ok(Array {
            prefix: prefix.iter().map(|item| self.shape(item)).collect::<Result<_>>()?,
            items: self.optional(rest)?.unwrap_or_default(),
            min_items: schema.count("minItems")?.unwrap_or(0),
            max_items: schema.count("maxItems")?,
            unique: schema.flag("uniqueItems"),
            defaults: schema
                .get("x-last-items")
                .and_then(|items| items.value.as_array().cloned())
                .unwrap_or_default(),
        })
    }

    /// The shape of a schema that may be absent.
    pub fn optional(&mut self, schema: Option<Node<'a>>) -> Result<Option<Shape>> {
        schema.map(|schema| self.shape(&schema)).transpose()
    }
}

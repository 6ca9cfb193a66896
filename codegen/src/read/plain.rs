//! A plain JSON Schema: no methods, and one root type or else a bag of definitions.

use serde_json::Value;

use super::formats::foreign_format;
use super::linked::Document;
use super::schema::{Dialect, Node, Schemas};
use crate::Result;
use crate::contract::{Contract, Form, Shape, TypeName, pointer_step};

/// The keywords that constrain a value.
const CONSTRAINTS: &str = "$dynamicRef $recursiveRef $ref additionalItems additionalProperties allOf anyOf const \
    contains dependencies dependentRequired dependentSchemas disallow divisibleBy else enum exclusiveMaximum \
    exclusiveMinimum extends if items maxContains maxItems maxLength maxProperties maximum minContains minItems \
    minLength minProperties minimum multipleOf not oneOf pattern patternProperties prefixItems properties \
    propertyNames required then type unevaluatedItems unevaluatedProperties uniqueItems";

/// The keywords that do not, but for those that start with `$` or `x-`.
const ANNOTATIONS: &str = "contentEncoding contentMediaType contentSchema default definitions deprecated \
    description example examples format id nullable readOnly title writeOnly";

/// What protocol documents call their lists of methods.
const METHOD_LISTS: &str = "endpoints messages methods notifications operations paths requests services";

/// Whether the document is a schema. JSON Schema ignores unknown keywords, so by its rules any object is one, and
/// every change to it would be compatible.
pub fn recognises(document: &Value) -> bool {
    let Some(members) = document.as_object() else { return document.is_boolean() };
    let lists = |words: &str, name: &str| words.split(' ').any(|word| word == name);
    let has = |words: &str| members.keys().any(|name| lists(words, name));
    let names_a_draft = document["$schema"].as_str().is_some_and(|uri| uri.contains("json-schema.org"));
    let is_annotation = |(name, value): (&String, &Value)| {
        name.starts_with('$')
            || name.starts_with("x-")
            || lists(ANNOTATIONS, name)
            || (names_a_draft && !value.is_object() && !value.is_array())
    };
    foreign_format(document).is_none()
        && (has(CONSTRAINTS)
            || (has("definitions $defs") && !has(METHOD_LISTS))
            || members.iter().all(is_annotation))
}

pub fn read(document: &Document) -> Result<Contract> {
    let root = Node::root(document);
    let title = root.text("title").filter(|title| !title.is_empty());
    let mut schemas = Schemas::new(document, Dialect::of(document));
    // A root that says nothing leaves the definitions as all that there is to judge.
    let says_nothing = |(keyword, value): (&String, &Value)| match keyword.as_str() {
        "type" => value == "object",
        "additionalProperties" => value == true,
        keyword => CONSTRAINTS.split(' ').all(|constraint| constraint != keyword),
    };
    let is_bag = document.as_object().is_some_and(|members| members.iter().all(says_nothing));
    if is_bag {
        schemas.define_all("/components/schemas");
        containers_in(document, "").iter().for_each(|pointer| schemas.define_all(pointer));
    }
    let definitions: Vec<_> = schemas.defined().cloned().collect();
    let mut name = schemas.define(TypeName::root(title.unwrap_or("Root")), root);
    let mut contract = schemas.into_contract(|_| false)?;

    // A bundle's root only points at the definition of the same name.
    if let Some(Shape::Ref(target)) = contract.types.get(&name).map(|definition| definition.shape.clone())
        && title == Some(&target.name)
        && !contract.reachable([&target]).contains(&name)
        && contract.types.values().all(|other| !other.shape.references().contains(&name))
    {
        contract.types.remove(&name);
        name = target;
    }
    if is_bag || [Shape::Any, Shape::object([])].contains(contract.shape_of(&name, Form::Published)) {
        contract.standalone.extend(definitions);
    }
    contract.standalone.insert(name.clone());
    Ok(Contract { name: name.name.clone(), root: Some(name), ..contract })
}

/// The pointer of each list of definitions in the schema at `pointer`, and in those definitions.
fn containers_in(schema: &Value, pointer: &str) -> Vec<String> {
    let mut found = Vec::new();
    for keyword in ["definitions", "$defs"] {
        let Some(definitions) = schema[keyword].as_object() else { continue };
        let container = format!("{pointer}/{keyword}");
        let inner = definitions
            .iter()
            .flat_map(|(name, inner)| containers_in(inner, &format!("{container}/{}", pointer_step(name))));
        found.extend([container.clone()].into_iter().chain(inner));
    }
    found
}

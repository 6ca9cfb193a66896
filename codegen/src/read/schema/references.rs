//! Definitions and `$ref`: which name a schema has, and where a reference leads.

use std::collections::VecDeque;

use fluent_uri::{Uri, UriRef};
use foldhash::{HashMap, HashSet};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::Value;

use super::{Dialect, Node, Schemas, is_schema};
use crate::Result;
use crate::contract::{Shape, TypeName, pointer_step};

/// Keywords whose value can be an object. A group of definitions that has one is a schema, not a namespace.
const KEYWORDS_WITH_OBJECTS: &str = "$defs additionalItems additionalProperties const contains default \
    definitions dependencies dependentRequired dependentSchemas deprecated disallow else extends if items not nullable \
    patternProperties properties propertyNames readOnly then unevaluatedItems unevaluatedProperties \
    uniqueItems writeOnly";

/// The other keywords that validators know, but for those that start with `$`.
const OTHER_KEYWORDS: &str = "allOf anyOf contentEncoding contentMediaType description enum examples \
    exclusiveMaximum exclusiveMinimum format maxItems maxLength maxProperties maximum minItems minLength \
    minProperties minimum multipleOf oneOf pattern required title type";

/// The base of a document that gives itself no address.
const NO_ADDRESS: &str = "wiredrift:///";

#[derive(Default)]
pub struct DefinitionNames<'a> {
    by_schema: HashMap<*const Value, TypeName>,
    taken: HashSet<TypeName>,
    unread: VecDeque<(TypeName, Node<'a>)>,
    addresses: Option<Addresses<'a>>,
}

impl<'a> DefinitionNames<'a> {
    pub fn next_unread(&mut self) -> Option<(TypeName, Node<'a>)> {
        self.unread.pop_front()
    }
}

/// What `$id` and `$anchor` declare.
#[derive(Default)]
struct Addresses<'a> {
    targets: HashMap<String, &'a Value>,
    /// The base URI of each `$ref` that is inside a schema with an `$id`.
    bases: HashMap<*const Value, Uri<String>>,
}

impl<'a> Schemas<'a> {
    /// Names each schema in the object at `pointer`, and each in a namespace there.
    pub fn define_all(&mut self, pointer: &str) {
        let root = Node::root(self.document);
        for (name, schema) in self.document.pointer(pointer).and_then(Value::as_object).into_iter().flatten()
        {
            let Some(members) = as_namespace(schema) else {
                self.define(TypeName::root(name), root.at(schema));
                continue;
            };
            self.names.taken.insert(TypeName::root(name));
            for (inner, schema) in members {
                self.define(TypeName { namespace: Some(name.clone()), name: inner.clone() }, root.at(schema));
            }
        }
    }

    /// The name of `schema`. If it has none yet, it gets `wanted`, with a number added if that is taken.
    pub fn define(&mut self, wanted: TypeName, schema: Node<'a>) -> TypeName {
        let DefinitionNames { by_schema, taken, unread, .. } = &mut self.names;
        let name = by_schema.entry(schema.identity()).or_insert_with(|| {
            let name = wanted.made_unique(|name| taken.contains(name));
            taken.insert(name.clone());
            unread.push_back((name.clone(), schema));
            name
        });
        name.clone()
    }

    /// The names that have been given so far.
    pub fn defined(&self) -> impl Iterator<Item = &TypeName> {
        self.names.by_schema.values()
    }

    /// Whether the document defines a type of this name.
    pub fn defines(&self, name: &TypeName) -> bool {
        self.names.taken.contains(name)
    }

    /// The name of a schema that has one.
    pub fn name_of(&self, schema: &Node<'a>) -> Option<&TypeName> {
        self.names.by_schema.get(&schema.identity())
    }

    pub(super) fn reference(&mut self, schema: &Node<'a>) -> Result<Shape> {
        let written = schema.need("$ref")?.string()?;
        let Some(target) = self.target(schema)? else {
            // Finding a JSON pointer takes a search, so only the first few dangling references are listed.
            if self.dangling.len() < 20
                && !self.dangling.iter().any(|known| known.starts_with(&format!("{written} ")))
            {
                self.dangling.insert(format!("{written} (first at {})", schema.pointer()));
            }
            return Ok(Shape::Never);
        };
        if let Some(name) = self.name_of(&target) {
            return Ok(Shape::Ref(name.clone()));
        }
        let last_step = written.rsplit(['/', '#']).next().filter(|step| !step.is_empty());
        let wanted = target.text("title").or(last_step).unwrap_or("Root");
        Ok(Shape::Ref(self.define(TypeName::root(wanted), target)))
    }

    /// `node` itself or, if it is a `$ref`, what that leads to.
    pub fn followed(&mut self, node: Node<'a>) -> Result<Node<'a>> {
        let Some(written) = node.text("$ref") else { return Ok(node) };
        self.target(&node)?.ok_or_else(|| {
            node.error(format!("dangling `$ref`, which leads to nothing: {written}"))
                .help("add what it names")
        })
    }

    /// Where the `$ref` in `schema` leads, if anywhere.
    pub(super) fn target(&mut self, schema: &Node<'a>) -> Result<Option<Node<'a>>> {
        let written = schema.need("$ref")?.string()?;
        let (document, dialect) = (self.document, self.dialect);
        let addresses = self.names.addresses.get_or_insert_with(|| Addresses::of(document, dialect));
        let (address, fragment) = written.split_once('#').unwrap_or((written, ""));
        let base = addresses.bases.get(&schema.identity());
        let absolute = join(base, address).filter(|_| base.is_some() || !address.is_empty());
        let absolute = absolute.as_ref().map_or(NO_ADDRESS, Uri::as_str);
        let resource =
            addresses.targets.get(absolute).filter(|_| address.is_empty() || absolute != NO_ADDRESS);
        let Some(resource) = resource else {
            return Err(schema
                .error(format!("`$ref` leads to another document, and none is ever fetched: {written}"))
                .help("copy that schema into `definitions` and refer to it there"));
        };
        let fragment = percent_decode_str(fragment).decode_utf8_lossy();
        let found = if fragment.is_empty() || fragment.starts_with('/') {
            resource.pointer(&fragment)
        } else {
            addresses.targets.get(&format!("{absolute}#{fragment}")).copied()
        };
        Ok(found.map(|value| schema.at(value)))
    }
}

impl<'a> Addresses<'a> {
    fn of(document: &'a Value, dialect: Dialect) -> Self {
        let mut addresses = Self::default();
        addresses.targets.insert(NO_ADDRESS.to_owned(), document);
        addresses.collect(Node::root(document), None, dialect);
        addresses
    }

    fn collect(&mut self, schema: Node<'a>, outer: Option<&Uri<String>>, dialect: Dialect) {
        if let Value::Array(items) = schema.value {
            items.iter().for_each(|item| self.collect(schema.at(item), outer, dialect));
        }
        let Value::Object(keywords) = schema.value else { return };
        let has_address = keywords.keys().any(|key| matches!(&**key, "$id" | "$anchor" | "$dynamicAnchor"));
        let text = |keyword| if has_address { schema.text(keyword) } else { None };
        let id = text("$id").filter(|_| dialect == Dialect::Draft2020 || !schema.has("$ref"));
        let (address, anchor) = id.map_or(("", ""), |id| id.split_once('#').unwrap_or((id, "")));
        let own =
            Some(address).filter(|address| !address.is_empty()).and_then(|address| join(outer, address));
        self.targets.extend(own.as_ref().map(|uri| (uri.to_string(), schema.value)));
        let base = own.as_ref().or(outer);
        let anchors = [Some(anchor).filter(|name| !name.is_empty()), text("$anchor"), text("$dynamicAnchor")];
        for anchor in anchors.into_iter().flatten() {
            self.targets.insert(format!("{}#{anchor}", base.map_or(NO_ADDRESS, Uri::as_str)), schema.value);
        }
        if let Some(base) = base.filter(|_| schema.has("$ref")) {
            self.bases.insert(schema.identity(), base.clone());
        }
        for (keyword, value) in keywords {
            match (keyword.as_str(), value) {
                ("const" | "default" | "enum" | "examples", _) => {}
                ("properties" | "definitions" | "$defs", Value::Object(named)) => {
                    named.values().for_each(|inner| self.collect(schema.at(inner), base, dialect));
                }
                _ => self.collect(schema.at(value), base, dialect),
            }
        }
    }
}

const NOT_IN_FRAGMENTS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'_').remove(b'-').remove(b'.').remove(b'~').remove(b'$');

/// `name` as one step of the JSON pointer in a `$ref`.
pub fn reference_step(name: &str) -> String {
    utf8_percent_encode(&pointer_step(name), NOT_IN_FRAGMENTS).to_string()
}

fn join(base: Option<&Uri<String>>, address: &str) -> Option<Uri<String>> {
    let base = base.map_or(Uri::parse(NO_ADDRESS).ok()?, Uri::borrow);
    Some(UriRef::parse(address).ok()?.resolve_against(&base).ok()?.normalize())
}

/// Whether a schema gives this name a meaning.
pub fn is_keyword(name: &str) -> bool {
    name.starts_with('$') || can_hold_an_object(name) || lists(OTHER_KEYWORDS, name)
}

fn can_hold_an_object(keyword: &str) -> bool {
    keyword.starts_with("x-") || lists(KEYWORDS_WITH_OBJECTS, keyword)
}

fn lists(keywords: &str, name: &str) -> bool {
    !name.starts_with(char::is_uppercase) && keywords.split(' ').any(|keyword| keyword == name)
}

fn as_namespace(group: &Value) -> Option<&serde_json::Map<String, Value>> {
    let members = group.as_object().filter(|members| !members.is_empty())?;
    (members.values().all(is_schema) && !members.keys().any(|name| can_hold_an_object(name)))
        .then_some(members)
}

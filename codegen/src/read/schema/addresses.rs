//! What `$id` and `$anchor` declare in one file.

use fluent_uri::{Uri, UriRef};
use foldhash::HashMap;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::Value;

use super::{Dialect, Node};
use crate::values::locations::value_at;

/// The base of a document that gives itself no address.
const NO_ADDRESS: &str = "wiredrift:///";

/// What people write in paths, though a URI may not have it.
const NOT_IN_URIS: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'<')
    .add(b'>')
    .add(b'\\')
    .add(b'^')
    .add(b'`')
    .add(b'{')
    .add(b'|')
    .add(b'}');

pub struct Addresses<'a> {
    /// The address of the file's root.
    pub root: Uri<String>,
    resources: HashMap<String, &'a Value>,
    /// Each anchor, by the resource that it is in and its name.
    anchors: HashMap<(*const Value, &'a str), &'a Value>,
    /// The innermost resource around each `$ref`, where that is not the root.
    scopes: HashMap<*const Value, (Uri<String>, &'a Value)>,
    document: &'a Value,
    dialect: Dialect,
    /// Whether `id` is what later drafts call `$id`.
    is_draft_4: bool,
}

impl<'a> Addresses<'a> {
    pub fn of(document: &'a Value, dialect: Dialect) -> Self {
        let draft = document["$schema"].as_str().unwrap_or_default();
        let is_draft_4 =
            ["/draft-03", "/draft-04", "json-schema.org/schema"].iter().any(|old| draft.contains(old));
        let (resources, anchors, scopes) = Default::default();
        let root = Uri::parse(NO_ADDRESS.to_owned()).expect("it is a URI");
        let mut addresses =
            Self { root: root.clone(), resources, anchors, scopes, document, dialect, is_draft_4 };
        addresses.collect(Node::root(document), &root, document);
        addresses
    }

    /// The base URI of the `$ref` in `schema`, and the schema that has that address.
    pub fn scope(&self, schema: &Node) -> (&Uri<String>, &'a Value) {
        self.scopes.get(&schema.identity()).map_or((&self.root, self.document), |(uri, value)| (uri, value))
    }

    /// The schema that has this `$id`.
    pub fn resource(&self, uri: &Uri<String>) -> Option<&'a Value> {
        self.resources.get(uri.as_str()).copied()
    }

    /// What a decoded fragment names in `resource`.
    pub fn fragment(&self, resource: &'a Value, fragment: &str) -> Option<&'a Value> {
        if fragment.is_empty() || fragment.starts_with('/') {
            return value_at(resource, fragment);
        }
        let anchored = self.anchors.get(&(std::ptr::from_ref(resource), fragment)).copied();
        // An anchor has no slash, so `#definitions/A` is a pointer that lacks its first one.
        anchored.or_else(|| resource.pointer(&format!("/{fragment}")).filter(|_| fragment.contains('/')))
    }

    fn collect(&mut self, schema: Node<'a>, outer: &Uri<String>, outer_resource: &'a Value) {
        if let Value::Array(items) = schema.value {
            items.iter().for_each(|item| self.collect(schema.at(item), outer, outer_resource));
        }
        let Value::Object(keywords) = schema.value else { return };
        let is_root = std::ptr::eq(schema.value, self.document);
        let has_address =
            keywords.keys().any(|key| matches!(&**key, "$id" | "id" | "$anchor" | "$dynamicAnchor"));
        let text = |keyword| if has_address { schema.text(keyword) } else { None };
        // In later drafts `id` still counts where it cannot change what another reference means.
        let id = text("$id").or(text("id").filter(|id| self.is_draft_4 || is_root || id.starts_with('#')));
        let id = id.filter(|_| is_root || self.dialect == Dialect::Draft2020 || !schema.has("$ref"));
        let (address, anchor) = id.map_or(("", ""), |id| id.split_once('#').unwrap_or((id, "")));
        let own =
            Some(address).filter(|address| !address.is_empty()).and_then(|address| join(outer, address));
        // A subschema often repeats the address of the document, with a pointer to itself.
        let own = own.filter(|own| own != outer);
        let (base, resource) = own.as_ref().map_or((outer, outer_resource), |own| (own, schema.value));
        if let Some(own) = &own {
            self.resources.insert(own.to_string(), schema.value);
            if is_root {
                self.root = own.clone();
            }
        }
        let anchors = [Some(anchor).filter(|name| !name.is_empty()), text("$anchor"), text("$dynamicAnchor")];
        for anchor in anchors.into_iter().flatten() {
            self.anchors.insert((resource, anchor), schema.value);
        }
        if !std::ptr::eq(resource, self.document) && schema.has("$ref") {
            self.scopes.insert(schema.identity(), (base.clone(), resource));
        }
        for (keyword, value) in keywords {
            match (keyword.as_str(), value) {
                ("const" | "default" | "enum" | "examples", _) => {}
                ("properties" | "definitions" | "$defs", Value::Object(named)) => {
                    named.values().for_each(|inner| self.collect(schema.at(inner), base, resource));
                }
                _ => self.collect(schema.at(value), base, resource),
            }
        }
    }
}

/// Every address that a document or one of its schemas has.
pub fn declared_ids(document: &Value) -> Vec<String> {
    Addresses::of(document, Dialect::of(document)).resources.into_keys().collect()
}

/// Whether an address means the same in every file, unlike one that is made of relative paths alone.
pub fn is_global(uri: &Uri<String>) -> bool {
    !uri.as_str().starts_with(NO_ADDRESS)
}

pub fn is_web_address(uri: &Uri<String>) -> bool {
    uri.authority().is_some_and(|authority| !authority.host().is_empty())
}

pub fn join(base: &Uri<String>, address: &str) -> Option<Uri<String>> {
    let address = utf8_percent_encode(address, NOT_IN_URIS).to_string();
    Some(UriRef::parse(address.as_str()).ok()?.resolve_against(base).ok()?.normalize())
}

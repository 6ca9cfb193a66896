//! A JSON value that knows its document, so that errors can say where it is.

use std::ptr;

use serde_json::Value;

use crate::contract::{About, Pattern, pointer_step};
use crate::read::linked::LinkedFile;
use crate::{Error, Result};

/// In bytes. The time to compile a pattern grows with the square of its length.
const LONGEST_PATTERN: usize = 32 << 10;

/// Whether `value` has the form of a schema.
pub fn is_schema(value: &Value) -> bool {
    value.is_object() || value.is_boolean()
}

#[derive(Debug, Clone, Copy)]
pub struct Node<'a> {
    pub(super) document: &'a Value,
    /// The file that it is in, unless that is the source.
    pub(super) file: Option<&'a LinkedFile>,
    pub value: &'a Value,
}

impl<'a> Node<'a> {
    pub fn root(document: &'a Value) -> Self {
        Self { document, file: None, value: document }
    }

    pub(super) fn root_of(file: &'a LinkedFile) -> Self {
        Self { file: Some(file), ..Self::root(&file.value) }
    }

    pub fn at(&self, value: &'a Value) -> Self {
        Self { value, ..*self }
    }

    /// The node's address, which distinguishes it from an equal node elsewhere.
    pub fn identity(&self) -> *const Value {
        self.value
    }

    /// A member of this object.
    pub fn get(&self, name: &str) -> Option<Self> {
        let members = self.value.as_object()?;
        // A schema has few keywords, so comparing them all is quicker than hashing one.
        let found = match members.len() {
            ..=12 => members.iter().find(|(key, _)| *key == name).map(|(_, value)| value),
            _ => members.get(name),
        };
        found.map(|value| self.at(value))
    }

    /// A member that must be there.
    pub fn need(&self, name: &str) -> Result<Self> {
        self.get(name).ok_or_else(|| self.malformed(&format!("an object with `{name}`")))
    }

    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    /// A member that is a string.
    pub fn text(&self, name: &str) -> Option<&'a str> {
        self.get(name)?.value.as_str()
    }

    /// Whether a member is `true`.
    pub fn flag(&self, name: &str) -> bool {
        self.get(name).is_some_and(|node| node.value == true)
    }

    /// Whether this schema allows `null` besides what its other keywords allow, as OpenAPI and Swagger say it.
    pub fn is_nullable(&self) -> bool {
        self.flag("nullable") || self.flag("x-nullable")
    }

    /// A member that is a list, or else one item on its own; none if it is absent.
    pub fn one_or_many(&self, name: &str) -> Vec<Self> {
        let Some(member) = self.get(name) else { return Vec::new() };
        let items = member.value.as_array().map_or(std::slice::from_ref(member.value), Vec::as_slice);
        items.iter().map(|item| self.at(item)).collect()
    }

    /// This value, which must be a string.
    pub fn string(&self) -> Result<&'a str> {
        self.value.as_str().ok_or_else(|| self.malformed("a string"))
    }

    /// The one string that this schema allows, by `const` or by an `enum` of one.
    pub fn only_string(&self) -> Option<&'a str> {
        self.text("const").or_else(|| match self.get("enum")?.value.as_array()?.as_slice() {
            [only] => only.as_str(),
            _ => None,
        })
    }

    /// The schema of one of this schema's `properties`.
    pub fn property(&self, name: &str) -> Option<Self> {
        self.get("properties")?.get(name)
    }

    pub fn requires(&self, name: &str) -> bool {
        self.one_or_many("required").iter().any(|required| required.value == name)
    }

    /// One of this document's definitions.
    pub fn definition(&self, name: &str) -> Option<Self> {
        ["definitions", "$defs"].iter().find_map(|container| self.get(container)?.get(name))
    }

    /// The items of the list `name`; none if it is absent.
    pub fn list(&self, name: &str) -> Result<Vec<Self>> {
        self.get(name).map_or(Ok(Vec::new()), |list| list.items())
    }

    /// The items of this value, which must be a list.
    pub fn items(&self) -> Result<Vec<Self>> {
        let items = self.value.as_array().ok_or_else(|| self.malformed("a list"))?;
        Ok(items.iter().map(|item| self.at(item)).collect())
    }

    /// The entries of the object `name`; none if it is absent.
    pub fn entries(&self, name: &str) -> Result<Vec<(&'a str, Self)>> {
        let Some(object) = self.get(name) else { return Ok(Vec::new()) };
        let members = object.value.as_object().ok_or_else(|| object.malformed("an object"))?;
        Ok(members.iter().map(|(key, value)| (key.as_str(), self.at(value))).collect())
    }

    /// A member that counts something.
    pub fn count(&self, name: &str) -> Result<Option<u64>> {
        let count = |node: Self| {
            let whole = node.value.as_f64().filter(|n| *n >= 0.0 && n.fract() == 0.0).map(|n| n as u64);
            node.value.as_u64().or(whole).ok_or_else(|| node.malformed("a whole number, 0 or more"))
        };
        self.get(name).map(count).transpose()
    }

    /// A regular expression. One that is too long is an error at this node.
    pub fn pattern(&self, source: &str) -> Result<Pattern> {
        if source.len() > LONGEST_PATTERN {
            let message = format!("the pattern is longer than the limit of {} KiB", LONGEST_PATTERN >> 10);
            return Err(self.error(message).help("list the strings in an `enum`, or split the pattern"));
        }
        Ok(Pattern::or_unchecked(source))
    }

    /// The docs and status of this schema or method.
    pub fn about(&self) -> About {
        About {
            docs: self
                .text("description")
                .filter(|docs| !docs.is_empty())
                .map(|docs| docs.replace("\r\n", "\n")),
            deprecated: self.flag("deprecated"),
            experimental: self.flag("x-experimental") || self.flag("experimental"),
            written_as: self.text("x-written-as").map(str::to_owned),
            value_names: Vec::from_iter(
                self.one_or_many("x-value-names")
                    .iter()
                    .filter_map(|name| Some(name.value.as_str()?.to_owned())),
            ),
            examples: Vec::new(),
        }
    }

    /// The same for a schema, with its examples. A list that has none takes that of its items.
    pub fn about_values(&self) -> About {
        // OpenAPI has one `example`.
        let own = |schema: &Self| schema.one_or_many("examples").into_iter().chain(schema.get("example"));
        let mut examples = Vec::from_iter(own(self).map(|example| example.value.clone()));
        if examples.is_empty() {
            let item = self.get("items").and_then(|items| own(&items).next());
            examples.extend(item.map(|item| Value::Array(vec![item.value.clone()])));
        }
        About { examples, ..self.about() }
    }

    pub fn error(&self, message: impl Into<String>) -> Error {
        Error::new(message).at(self.pointer())
    }

    /// The error for a value that is not the `expected` kind.
    pub fn malformed(&self, expected: &str) -> Error {
        let found: String = self.value.to_string().chars().take(60).collect();
        self.error(format!("expected {expected}, found `{found}`")).help("fix the source at that location")
    }

    /// This node's JSON pointer, after the name of its file unless that is the source. It is found by a search, since
    /// only errors need it.
    pub fn pointer(&self) -> String {
        fn find(from: &Value, target: &Value) -> Option<String> {
            match from {
                _ if ptr::eq(from, target) => Some(String::new()),
                Value::Array(items) => items
                    .iter()
                    .enumerate()
                    .find_map(|(index, item)| find(item, target).map(|rest| format!("/{index}{rest}"))),
                Value::Object(members) => members.iter().find_map(|(key, value)| {
                    find(value, target).map(|rest| format!("/{}{rest}", pointer_step(key)))
                }),
                _ => None,
            }
        }
        format!(
            "{}#{}",
            self.file.map_or("", |file| &file.name),
            find(self.document, self.value).unwrap_or_default()
        )
    }
}

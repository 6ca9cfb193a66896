//! Definitions and `$ref`: which name a schema has, and where a reference leads.

use std::collections::VecDeque;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::Value;

use super::addresses::{Addresses, is_global, join};
use super::{Node, Schemas, is_schema};
use crate::Result;
use crate::contract::{Shape, TypeName, pointer_step};
use crate::read::copies::Extent;
use crate::read::linked::Reference;

/// Keywords whose value can be an object. A group of definitions that has one is a schema, not a namespace.
const KEYWORDS_WITH_OBJECTS: &str = "$defs additionalItems additionalProperties const contains default \
    definitions dependencies dependentRequired dependentSchemas deprecated disallow else extends if items not nullable \
    patternProperties properties propertyNames readOnly then unevaluatedItems unevaluatedProperties \
    uniqueItems writeOnly";

/// The other keywords that validators know, but for those that start with `$`.
const OTHER_KEYWORDS: &str = "allOf anyOf contentEncoding contentMediaType description enum examples \
    exclusiveMaximum exclusiveMinimum format maxItems maxLength maxProperties maximum minItems minLength \
    minProperties minimum multipleOf oneOf pattern required title type";

/// How many references in a row may lead to a method, a param or an error.
const LONGEST_CHAIN: usize = 128;

const MOST_DANGLING: usize = 20;

#[derive(Default)]
pub struct DefinitionNames<'a> {
    by_schema: HashMap<*const Value, TypeName>,
    taken: HashSet<TypeName>,
    /// The taken names that belong to a namespace, and so to no type.
    namespaces: HashSet<TypeName>,
    unread: VecDeque<(TypeName, Node<'a>)>,
    /// What each file declares, by its root.
    addresses: HashMap<*const Value, Rc<Addresses<'a>>>,
    /// Where each address leads that leaves its file, by the schema that it is resolved against.
    resources: HashMap<(*const Value, &'a str), Node<'a>>,
}

impl<'a> DefinitionNames<'a> {
    pub fn next_unread(&mut self) -> Option<(TypeName, Node<'a>)> {
        self.unread.pop_front()
    }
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
            if self.names.taken.insert(TypeName::root(name)) {
                self.names.namespaces.insert(TypeName::root(name));
            }
            for (inner, schema) in members {
                self.define(TypeName { namespace: Some(name.clone()), name: inner.clone() }, root.at(schema));
            }
        }
    }

    /// The name of `schema`. If it has none yet, it gets `wanted`, with a number added if that is taken.
    pub fn define(&mut self, wanted: TypeName, schema: Node<'a>) -> TypeName {
        let DefinitionNames { by_schema, taken, unread, .. } = &mut self.names;
        let name = by_schema.entry(schema.identity()).or_insert_with(|| {
            let name = match schema.file {
                Some(file) => self.document.placeholder(file, schema.value, wanted.name),
                None => wanted.made_unique(|name| taken.contains(name)),
            };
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
        self.names.taken.contains(name) && !self.names.namespaces.contains(name)
    }

    /// The name of a schema that has one.
    pub fn name_of(&self, schema: &Node<'a>) -> Option<&TypeName> {
        self.names.by_schema.get(&schema.identity())
    }

    pub(super) fn reference(&mut self, schema: &Node<'a>) -> Result<Shape> {
        let written = written_reference(schema)?;
        let Some(target) = self.target(schema)? else {
            // Finding a JSON pointer takes a search, so only the first few dangling references are listed.
            if self.dangling.len() < MOST_DANGLING && self.dangling.iter().all(|(known, _)| *known != written)
            {
                self.dangling.push((written, schema.pointer()));
            }
            return Ok(Shape::Never);
        };
        if let Some(name) = self.name_of(&target) {
            return Ok(Shape::Ref(name.clone()));
        }
        let last_step = written.rsplit(['/', '#']).next().filter(|step| !step.is_empty());
        let wanted = target.text("title").or(last_step).unwrap_or("Root");
        // A type of another file is named after its place there, however the reference spells it.
        let wanted = if target.file.is_some() { "" } else { wanted };
        Ok(Shape::Ref(self.define(TypeName::root(wanted), target)))
    }

    /// `node` itself or, if it is a `$ref`, what that leads to.
    pub fn followed(&mut self, node: Node<'a>) -> Result<Node<'a>> {
        let target = self.end_of_chain(node)?.ok_or_else(|| {
            let written = node.text("$ref").unwrap_or_default();
            node.error(format!("dangling `$ref`, which leads to nothing: {written}"))
                .help("add what it names")
        })?;
        self.count_copy(node, target)?;
        Ok(target)
    }

    /// Counts `target` as copied if a reference has led to it before. Only schemas can be shared by name.
    pub fn count_copy(&mut self, reference: Node<'a>, target: Node<'a>) -> Result<()> {
        if reference.identity() == target.identity() || self.used.insert(target.identity()) {
            return Ok(());
        }
        let counted = self.copies.add(Extent::of(target.value).size, "references to params and errors");
        counted.map_err(|error| error.at(reference.pointer()))
    }

    /// Like `followed`, but the only error is a file that the user could add or mend.
    pub fn followed_if_there(&mut self, node: Node<'a>) -> Result<Option<Node<'a>>> {
        self.end_of_chain(node)
            .or_else(|error| if self.document.is_in_memory() { Ok(None) } else { Err(error) })
    }

    fn end_of_chain(&mut self, mut node: Node<'a>) -> Result<Option<Node<'a>>> {
        for step in 0..LONGEST_CHAIN {
            // A schema that adds members to what it refers to is more than a step on the way.
            if node.text("$ref").is_none() || (step > 0 && node.has("properties")) {
                return Ok(Some(node));
            }
            let Some(next) = self.target(&node)? else { break };
            node = next;
        }
        Ok(None)
    }

    /// The items of the list `name`, which may itself be a `$ref`.
    pub fn followed_list(&mut self, holder: &Node<'a>, name: &str) -> Result<Vec<Node<'a>>> {
        holder.get(name).map_or(Ok(Vec::new()), |list| self.followed(list)?.items())
    }

    /// Where the `$ref` in `schema` leads, if anywhere.
    pub(super) fn target(&mut self, schema: &Node<'a>) -> Result<Option<Node<'a>>> {
        let written = written_reference(schema)?;
        let (address, fragment) = written.split_once('#').unwrap_or((written, ""));
        let fragment = percent_decode_str(fragment).decode_utf8_lossy();
        if !address.is_empty() {
            let resource = self.resource(schema, address)?;
            return Ok(self
                .addresses(&resource)
                .fragment(resource.value, &fragment)
                .map(|value| resource.at(value)));
        }
        let addresses = self.addresses(schema);
        // Many schemas give their definitions an `$id`, and still mean the whole file by `#/definitions/…`.
        let mut scopes = [addresses.scope(schema).1, schema.document].into_iter();
        Ok(scopes.find_map(|resource| addresses.fragment(resource, &fragment)).map(|value| schema.at(value)))
    }

    /// The schema or file that `address` means in the `$ref` of `schema`.
    fn resource(&mut self, schema: &Node<'a>, address: &'a str) -> Result<Node<'a>> {
        let own = self.addresses(schema);
        let (base, scope) = own.scope(schema);
        if let Some(known) = self.names.resources.get(&(std::ptr::from_ref(scope), address)) {
            return Ok(*known);
        }
        let (uri, source) = (join(base, address), Node::root(self.document));
        let mut declared_in = |file: Node<'a>| Some(file.at(self.addresses(&file).resource(uri.as_ref()?)?));
        let is_global = uri.as_ref().is_some_and(is_global);
        // With no global base, `../a.json` and `a.json` give the same address, though they are two files.
        let here =
            declared_in(*schema).filter(|_| is_global || !address.starts_with("../") || *base != own.root);
        let resource = match here.or_else(|| declared_in(source).filter(|_| is_global)) {
            Some(resource) => resource,
            None => {
                let reference = Reference {
                    file: schema.file,
                    written: address,
                    uri: uri.as_ref(),
                    root: &own.root,
                    has_inner_base: *base != own.root,
                };
                let file = self.document.file_of(&reference).map_err(|error| error.at(schema.pointer()))?;
                let root = file.map_or(source, Node::root_of);
                let declared = uri.as_ref().and_then(|uri| self.addresses(&root).resource(uri));
                declared.map_or(root, |value| root.at(value))
            }
        };
        self.names.resources.insert((scope, address), resource);
        Ok(resource)
    }

    /// What the file that has `node` declares.
    fn addresses(&mut self, node: &Node<'a>) -> Rc<Addresses<'a>> {
        let dialect = self.dialect_of(node);
        let entry = self.names.addresses.entry(node.document);
        entry.or_insert_with(|| Rc::new(Addresses::of(node.document, dialect))).clone()
    }
}

fn written_reference<'a>(schema: &Node<'a>) -> Result<&'a str> {
    let reference = schema.need("$ref")?;
    reference.string().map_err(|error| match reference.value {
        Value::Null => error.help("in YAML, put the reference in quotes, since `#` starts a comment"),
        _ => error,
    })
}

const NOT_IN_FRAGMENTS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'_').remove(b'-').remove(b'.').remove(b'~').remove(b'$');

/// `name` as one step of the JSON pointer in a `$ref`.
pub fn reference_step(name: &str) -> String {
    utf8_percent_encode(&pointer_step(name), NOT_IN_FRAGMENTS).to_string()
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

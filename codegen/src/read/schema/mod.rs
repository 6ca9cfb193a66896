//! JSON Schema, draft-07 and 2020-12, into shapes. Every reader goes through here.

mod addresses;
mod applicators;
mod containers;
mod node;
mod references;
mod scalars;
mod types;
mod unevaluated;

use foldhash::{HashMap, HashSet};
use serde_json::Value;

pub use addresses::{declared_ids, is_web_address};
pub use node::{Node, is_schema};
use references::DefinitionNames;
pub use references::{is_keyword, reference_step};
use types::Types;

use super::copies::Copies;
use super::linked::Document;
use crate::contract::{BigintMarker, Contract, Definition, Opaque, Shape, TypeName};
use crate::{Error, Result};

/// Whether keywords beside `$ref` apply. Every other keyword means the same in all drafts: one of a neighbouring draft,
/// or OpenAPI's `nullable`, is taken as its author meant it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// They are ignored.
    Draft7,
    /// They apply.
    Draft2020,
}

impl Dialect {
    /// The draft that `document` names. With none named, no keyword is ignored.
    pub fn of(document: &Value) -> Self {
        let is_old = document["$schema"].as_str().is_some_and(|uri| uri.contains("/draft-0"));
        if is_old { Self::Draft7 } else { Self::Draft2020 }
    }
}

/// Reads the schemas of one source, and collects the types that they name.
pub struct Schemas<'a> {
    document: &'a Document<'a>,
    /// The dialect of the source. Every other file has its own.
    dialect: Dialect,
    names: DefinitionNames<'a>,
    /// The first few references that lead to nothing, each with its JSON pointer.
    dangling: Vec<(&'a str, String)>,
    /// The methods, params and errors that a reference has led to. Each further one copies them.
    used: HashSet<*const Value>,
    copies: Copies,
    /// The types that each schema implies, to each depth, since wide unions of unions ask again and again.
    implied: HashMap<(*const Value, u8), Types>,
    bigints: BigintMarker,
}

impl<'a> Schemas<'a> {
    /// Takes everything in the document's `definitions` and `$defs` as a named type.
    pub fn new(document: &'a Document<'a>, dialect: Dialect) -> Self {
        let (names, dangling, used, copies, implied, bigints) = Default::default();
        let mut schemas = Self { document, dialect, names, dangling, used, copies, implied, bigints };
        for container in ["/definitions", "/$defs"] {
            schemas.define_all(container);
        }
        schemas
    }

    pub fn shape(&mut self, schema: &Node<'a>) -> Result<Shape> {
        self.shape_within(schema, Types::ALL)
    }

    /// A contract with every named type except those that `skip` picks, and no methods yet.
    pub fn into_contract(mut self, skip: impl Fn(&TypeName) -> bool) -> Result<Contract> {
        let (mut contract, is_ours) = (Contract::default(), self.document.get("wiredrift").is_some());
        while let Some((name, schema)) = self.names.next_unread() {
            if !skip(&name) {
                let read = self.shape(&schema.get("x-reads").unwrap_or(schema))?;
                let mut about = schema.about_values();
                // Only a member keeps its default. That of a type is as good as an example.
                about.examples.extend(schema.get("default").map(|default| default.value.clone()));
                let definition = match schema.get("x-writes") {
                    Some(written) => Definition::with_forms(self.shape(&written)?, read, about),
                    None if is_ours && read.has_enforced() => {
                        Definition::with_forms(read.clone(), read, about)
                    }
                    None => Definition { shape: read, forms: None, about },
                };
                contract.types.insert(name, definition);
            }
        }
        if let Some((_, first)) = self.dangling.first() {
            let list = self
                .dangling
                .iter()
                .map(|(written, pointer)| format!("\n    {written} (first at {pointer})"));
            return Err(Error::new(format!(
                "dangling `$ref`, which leads to nothing:{}",
                String::from_iter(list)
            ))
            .at(first)
            .help("add the missing definitions, or use a release of the schema that has them"));
        }
        self.bigints.finish(&mut contract);
        Ok(contract)
    }

    fn dialect_of(&self, schema: &Node) -> Dialect {
        schema.file.map_or(self.dialect, |file| Dialect::of(&file.value))
    }

    /// The shape of `schema`, for values that are already known to be of the `known` types.
    fn shape_within(&mut self, schema: &Node<'a>, known: Types) -> Result<Shape> {
        let mut shape = self.shape_by_keywords(schema, known)?;
        if schema.flag("x-bigint") {
            self.bigints.mark(&mut shape);
        }
        Ok(match shape {
            shape if shape != Shape::Any && schema.is_nullable() => Shape::any_of([shape, Shape::Null]),
            shape => shape,
        })
    }

    fn shape_by_keywords(&mut self, schema: &Node<'a>, known: Types) -> Result<Shape> {
        match schema.value {
            Value::Bool(true) => return Ok(Shape::Any),
            Value::Bool(false) => return Ok(Shape::Never),
            Value::Object(_) => {}
            _ => return Err(schema.malformed("a schema: an object, `true` or `false`")),
        }
        if schema.has("$ref") && self.dialect_of(schema) == Dialect::Draft7 {
            return self.reference(schema);
        }
        let declared = Types::declared(schema)?;
        let known = known & declared.unwrap_or(Types::ALL);
        let own = self.own_shape(schema, declared.is_some(), known)?;
        let mut parts = self.applied(schema, known)?;
        let shape = if parts.is_empty() {
            own
        } else {
            parts.insert(0, own);
            Shape::all_of(parts)
        };
        Ok(match scalars::listed_values(schema)? {
            Some(values) => values.and(shape),
            None => shape,
        })
    }
}

fn opaque(keyword: &str, value: &Value) -> Shape {
    Shape::Opaque(Box::new(Opaque { keyword: keyword.to_owned(), value: value.clone() }))
}

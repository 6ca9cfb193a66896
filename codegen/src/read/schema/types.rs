//! The `type` keyword, and the shape that a schema's own keywords give each type.

use std::ops::{BitAnd, BitOr};

use super::{Node, Schemas, scalars};
use crate::Result;
use crate::contract::{Array, Number, Object, Shape, Text};

/// How many references and variants deep to look for the types that a schema implies.
const DEEPEST_LOOK: u8 = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Types(u8);

impl Types {
    pub const NONE: Self = Self(0);
    pub const OBJECT: Self = Self(1);
    pub const ARRAY: Self = Self(2);
    const STRING: Self = Self(4);
    const INTEGER: Self = Self(8);
    const FRACTION: Self = Self(16);
    const BOOLEAN: Self = Self(32);
    const NULL: Self = Self(64);
    pub const ALL: Self = Self(127);

    /// What `type` says, if it is there.
    pub fn declared(schema: &Node) -> Result<Option<Self>> {
        let add = |types, name: &Node| Ok(types | Self::named(name)?);
        match schema.get("type") {
            Some(name) if !name.value.is_array() => Self::named(&name).map(Some),
            Some(_) => schema.list("type")?.iter().try_fold(Self::NONE, add).map(Some),
            None => Ok(None),
        }
    }

    pub fn named(name: &Node) -> Result<Self> {
        match name.value.as_str() {
            Some("object") => Ok(Self::OBJECT),
            Some("array") => Ok(Self::ARRAY),
            Some("string") => Ok(Self::STRING),
            Some("integer") => Ok(Self::INTEGER),
            Some("number") => Ok(Self::INTEGER | Self::FRACTION),
            Some("boolean") => Ok(Self::BOOLEAN),
            Some("null") => Ok(Self::NULL),
            // What `type: [string, null]` gives in YAML.
            None if name.value.is_null() => Ok(Self::NULL),
            _ => Err(name.malformed("object, array, string, integer, number, boolean or null")),
        }
    }

    pub fn has(self, other: Self) -> bool {
        self & other != Self::NONE
    }

    /// Every value of these types but `except`.
    pub fn others(self, except: Self) -> Vec<Shape> {
        Self(self.0 & !except.0).shapes(
            Object::default(),
            Array::default(),
            Text::default(),
            Number::default(),
        )
    }

    fn shapes(self, object: Object, array: Array, text: Text, number: Number) -> Vec<Shape> {
        let integer = !self.has(Self::FRACTION);
        let shapes = [
            self.has(Self::OBJECT).then(|| object.into()),
            self.has(Self::ARRAY).then(|| array.into()),
            self.has(Self::STRING).then(|| text.into()),
            self.has(Self::INTEGER).then(|| Number { integer, ..number }.into()),
            self.has(Self::BOOLEAN).then_some(Shape::Boolean),
            self.has(Self::NULL).then_some(Shape::Null),
        ];
        shapes.into_iter().flatten().collect()
    }
}

impl BitAnd for Types {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for Types {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl<'a> Schemas<'a> {
    /// What `type` and the keywords for single types say. Types that the variants or parts of `schema` rule
    /// out are left out, so that members beside a union need no `"type": "object"` to come out as a struct.
    pub(super) fn own_shape(&mut self, schema: &Node<'a>, is_typed: bool, known: Types) -> Result<Shape> {
        let object = if known.has(Types::OBJECT) { self.object(schema)? } else { Object::default() };
        let array = if known.has(Types::ARRAY) { self.array(schema)? } else { Array::default() };
        let text = if known.has(Types::STRING) { scalars::text(schema)? } else { Text::default() };
        let number = if known.has(Types::INTEGER) { scalars::number(schema)? } else { Number::default() };
        let is_bare = object == Object::default()
            && array == Array::default()
            && number == Number::default()
            && (text.min_length, text.max_length, text.patterns.len()) == (0, None, 0);
        if is_bare && !is_typed {
            return Ok(Shape::Any);
        }
        let implied = self.implied_types(schema, DEEPEST_LOOK)?;
        if is_bare && implied != Types::ALL && implied & known == implied {
            return Ok(Shape::Any);
        }
        let mut shapes = (known & implied).shapes(object, array, text, number);
        Ok(if shapes.len() == 1 { shapes.remove(0) } else { Shape::any_of(shapes) })
    }

    /// The types that `$ref`, `allOf`, `anyOf` and `oneOf` leave possible.
    fn implied_types(&mut self, schema: &Node<'a>, depth: u8) -> Result<Types> {
        let mut types = Types::ALL;
        let target = if schema.has("$ref") { self.target(schema)? } else { None };
        for part in schema.list("allOf")?.into_iter().chain(target) {
            types = types & self.possible_types(&part, depth)?;
        }
        for keyword in ["anyOf", "oneOf"].into_iter().filter(|keyword| schema.has(keyword)) {
            let mut variants = Types::NONE;
            for variant in schema.list(keyword)? {
                variants = variants | self.possible_types(&variant, depth)?;
            }
            types = types & variants;
        }
        Ok(types)
    }

    fn possible_types(&mut self, schema: &Node<'a>, depth: u8) -> Result<Types> {
        let null = if schema.is_nullable() { Types::NULL } else { Types::NONE };
        let types = match Types::declared(schema)? {
            _ if depth == 0 => Ok(Types::ALL),
            // Whether keywords beside a reference count depends on the draft.
            _ if schema.has("$ref") => {
                self.target(schema)?.map_or(Ok(Types::ALL), |t| self.possible_types(&t, depth - 1))
            }
            Some(types) => Ok(types),
            None => {
                let key = (schema.identity(), depth);
                if !self.implied.contains_key(&key) {
                    let types = self.implied_types(schema, depth - 1)?;
                    self.implied.insert(key, types);
                }
                Ok(self.implied[&key])
            }
        };
        Ok(types? | null)
    }
}

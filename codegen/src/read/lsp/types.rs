//! The type expressions of a meta model, as shapes.

use super::definitions::{Definitions, Kind, LONGEST_CHAIN};
use super::{about, required_list};
use crate::Result;
use crate::contract::number::normalized;
use crate::contract::{About, Array, Bound, Number, Object, Shape, Text, TypeName, Variant, Width};
use crate::read::schema::Node;

const KINDS: &str = "`base`, `reference`, `array`, `map`, `and`, `or`, `tuple`, `literal`, `stringLiteral`, \
                     `integerLiteral` or `booleanLiteral`";

const BASE_TYPES: &str =
    "`URI`, `DocumentUri`, `integer`, `uinteger`, `decimal`, `RegExp`, `string`, `boolean` or `null`";

impl Definitions<'_> {
    pub fn shape(&self, ty: &Node) -> Result<Shape> {
        let kind = ty.need("kind")?;
        let literal = |fits: fn(&serde_json::Value) -> bool, expected| {
            let value = ty.need("value")?;
            Some(normalized(value.value))
                .filter(fits)
                .map(Shape::constant)
                .ok_or_else(|| value.malformed(expected))
        };
        Ok(match kind.string()? {
            "base" => base(&ty.need("name")?)?,
            "reference" => {
                self.target(ty)?;
                Shape::Ref(TypeName::root(ty.need("name")?.string()?))
            }
            "array" => Array { items: self.shape(&ty.need("element")?)?, ..Array::default() }.into(),
            "map" => {
                let (keys, values) = (self.keys(&ty.need("key")?)?, self.shape(&ty.need("value")?)?);
                Object { keys, rest: Some(values), ..Object::default() }.into()
            }
            "and" => Shape::all_of(self.shapes(&required_list(ty, "items")?)?),
            "or" => {
                let variants = required_list(ty, "items")?.into_iter().map(|item| self.variant(&item));
                Shape::any_of(variants.collect::<Result<Vec<_>>>()?)
            }
            "tuple" => self.tuple(&required_list(ty, "items")?)?,
            "literal" => Shape::object(self.properties(&ty.need("value")?)?),
            "stringLiteral" => literal(|value| value.is_string(), "a string")?,
            "integerLiteral" => literal(|value| value.is_i64(), "an integer")?,
            "booleanLiteral" => literal(|value| value.is_boolean(), "`true` or `false`")?,
            _ => return Err(kind.malformed(KINDS)),
        })
    }

    fn shapes(&self, types: &[Node]) -> Result<Vec<Shape>> {
        types.iter().map(|ty| self.shape(ty)).collect()
    }

    pub fn tuple(&self, items: &[Node]) -> Result<Shape> {
        let (prefix, min_items) = (self.shapes(items)?, items.len() as u64);
        Ok(Array { prefix, items: Shape::Never, min_items, ..Array::default() }.into())
    }

    /// A variant is proposed if its type is. A list is named after its items, since a union can have two.
    fn variant(&self, ty: &Node) -> Result<Variant> {
        let (shape, item) = (self.shape(ty)?, ty.get("element").unwrap_or(*ty));
        let about = match (ty.text("kind"), item.text("kind")) {
            (Some("literal"), _) => about(&ty.need("value")?)?,
            (_, Some("reference")) => {
                About { experimental: self.target(&item)?.1.flag("proposed"), ..About::default() }
            }
            _ => About::default(),
        };
        let title = match &shape {
            Shape::Array(array) if let Shape::Ref(item) = &array.items => Some(format!("{}Array", item.name)),
            _ => None,
        };
        Ok(Variant { title, about, ..shape.into() })
    }

    /// The names that a map's members may have.
    fn keys(&self, key: &Node) -> Result<Shape> {
        self.shape(key)?;
        let mut resolved = self.behind_aliases(*key);
        if resolved.text("kind") == Some("reference")
            && let (Kind::Enumeration, entry) = self.target(&resolved)?
        {
            resolved = entry.need("type")?;
            if resolved.text("name") == Some("string") {
                return self.shape(key);
            }
        }
        let pattern = match (resolved.text("kind"), resolved.text("name")) {
            (Some("base"), Some("string" | "URI" | "DocumentUri")) => return Ok(Shape::Any),
            (Some("base"), Some("integer")) => "^(0|-?[1-9][0-9]*)$",
            (Some("base"), Some("uinteger")) => "^(0|[1-9][0-9]*)$",
            _ => return Err(key.malformed("a type of strings or integers")),
        };
        Ok(Text { patterns: vec![key.pattern(pattern)?], ..Text::default() }.into())
    }

    /// Whether the alias `name` spells out every JSON value, as `LSPAny` does.
    pub fn is_any_json(&self, name: &str, ty: &Node) -> bool {
        let items: Vec<_> =
            ty.list("items").into_iter().flatten().map(|item| self.behind_aliases(item)).collect();
        let is = |ty: Option<Node>, kind, name| {
            ty.is_some_and(|ty| ty.text("kind") == Some(kind) && ty.text("name") == Some(name))
        };
        let holds_itself = |item: &Node, member| is(item.get(member), "reference", name);
        ty.text("kind") == Some("or")
            && ["string", "decimal", "boolean", "null"]
                .iter()
                .all(|base| items.iter().any(|item| is(Some(*item), "base", base)))
            && items.iter().any(|item| holds_itself(item, "element"))
            && items.iter().any(|item| holds_itself(item, "value") && is(item.get("key"), "base", "string"))
    }

    fn behind_aliases<'s>(&'s self, ty: Node<'s>) -> Node<'s> {
        let aliased = |ty: &Node| match self.0.get(ty.text("name")?) {
            Some((Kind::Alias, entry)) if ty.text("kind") == Some("reference") => entry.get("type"),
            _ => None,
        };
        std::iter::successors(Some(ty), aliased).take(LONGEST_CHAIN).last().unwrap_or(ty)
    }
}

fn base(name: &Node) -> Result<Shape> {
    let text = |format: &str| Text { format: Some(format.to_owned()), ..Text::default() }.into();
    Ok(match name.string()? {
        "string" => Text::default().into(),
        "URI" | "DocumentUri" => text("uri"),
        "RegExp" => text("regex"),
        "integer" => Number::of_width(Width::Int32).into(),
        // The specification ends this range at 2^31 - 1 too.
        "uinteger" => {
            let maximum = Some(Bound { value: i32::MAX.into(), exclusive: false });
            Number { maximum, ..Number::of_width(Width::Uint32) }.into()
        }
        "decimal" => Number::of_width(Width::Double).into(),
        "boolean" => Shape::Boolean,
        "null" => Shape::Null,
        _ => return Err(name.malformed(BASE_TYPES)),
    })
}

//! A shape is a set of JSON values.

use serde_json::Value;

use super::{About, Absent, Group, Number, OnError, Pattern, Syntax, TypeName};

/// A set of JSON values. `Number`, `String`, `Array` and `Object` contain only values of that JSON type.
///
/// Readers build shapes with [`Shape::any_of`], [`Shape::one_of`] and [`Shape::and`], which keep them small.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Shape {
    /// Every value.
    #[default]
    Any,
    /// No value.
    Never,
    /// `null`. A nullable type is a union with this variant; see [`Shape::non_null`].
    Null,
    Boolean,
    Number(Box<Number>),
    String(Box<Text>),
    /// The listed values, none of them `null`. A constant is an enum of one.
    Enum(Vec<Choice>),
    Array(Box<Array>),
    Object(Box<Object>),
    /// A named type, which always exists in the contract.
    Ref(TypeName),
    /// The values of any variant.
    Union(Union),
    /// The values that are in every part. Members beside a union are `[Object, Union]`;
    /// [`Contract::merged`](super::Contract::merged) folds the parts together.
    All(Vec<Shape>),
    /// The values that are not in the shape.
    Not(Box<Shape>),
    /// A constraint that the model cannot represent. Nothing may treat it as met.
    Opaque(Box<Opaque>),
}

/// Constraints on a string. Lengths count code points.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Text {
    pub min_length: u64,
    pub max_length: Option<u64>,
    /// Patterns that must each match somewhere in the string.
    pub patterns: Vec<Pattern>,
    /// A hint such as `uuid`. It constrains nothing.
    pub format: Option<String>,
    /// The kinds of string that a Rust type really reads or writes; empty for any. See `enforced.rs`.
    pub syntaxes: Vec<&'static Syntax>,
    /// The lengths and characters that a Rust type's own check lets through. See `enforced.rs`.
    pub enforced: Option<Box<Self>>,
}

impl Text {
    /// Whether every string meets the constraints.
    pub fn is_unconstrained(&self) -> bool {
        self.min_length == 0 && self.max_length.is_none() && self.patterns.is_empty()
    }

    /// Whether `text` meets the constraints. The error is a pattern that could not decide that.
    pub fn test(&self, text: &str) -> Result<bool, &Pattern> {
        let is_bounded = self.min_length > 0 || self.max_length.is_some();
        if is_bounded && !is_count_within(text.chars().count(), self.min_length, self.max_length) {
            return Ok(false);
        }
        let mut verdict = Ok(true);
        for pattern in &self.patterns {
            match pattern.test(text) {
                Some(true) => {}
                Some(false) => return Ok(false),
                None => verdict = Err(pattern),
            }
        }
        verdict
    }
}

/// Whether a length or size is in an inclusive range.
pub fn is_count_within(count: usize, least: u64, most: Option<u64>) -> bool {
    (least..=most.unwrap_or(u64::MAX)).contains(&(count as u64))
}

#[derive(Debug, Clone, PartialEq)]
pub struct Choice {
    /// The value on the wire; most often a string.
    pub value: Value,
    pub about: About,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Array {
    /// The shapes of the first items, by position. `min_items` says how many must be there.
    pub prefix: Vec<Shape>,
    /// The shape of the items after the prefix.
    pub items: Shape,
    pub min_items: u64,
    pub max_items: Option<u64>,
    /// Whether no two items may be equal.
    pub unique: bool,
    /// What a Rust tuple has for the last items of `prefix` if they are absent. See `faces/`.
    pub defaults: Vec<Value>,
}

impl Array {
    pub fn item(&self, index: usize) -> &Shape {
        self.prefix.get(index).unwrap_or(&self.items)
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Object {
    /// The named members, in the source's order.
    pub members: Vec<Member>,
    /// The shape of each member, named or not, whose name matches.
    pub patterns: Vec<(Pattern, Shape)>,
    /// The shape of all other members. `None` is a struct that ignores them and writes none,
    /// `Some(Never)` one that denies them, and anything else a map.
    pub rest: Option<Shape>,
    /// The shape of every member's name.
    pub keys: Shape,
    pub min_members: u64,
    pub max_members: Option<u64>,
}

impl Object {
    pub fn member(&self, name: &str) -> Option<&Member> {
        self.members.iter().find(|member| member.name == name)
    }

    /// Whether it gives a shape to no members but the named ones.
    pub fn is_struct(&self) -> bool {
        self.patterns.is_empty() && matches!(self.rest, None | Some(Shape::Never))
    }

    /// The shapes that it gives to members by pattern, and then `rest`.
    pub fn entry_shapes(&self) -> impl Iterator<Item = &Shape> {
        self.patterns.iter().map(|(_, shape)| shape).chain(&self.rest)
    }

    pub(super) fn entry_shapes_mut(&mut self) -> impl Iterator<Item = &mut Shape> {
        self.patterns.iter_mut().map(|(_, shape)| shape).chain(&mut self.rest)
    }

    /// Every shape that the value of a member called `name` must have.
    pub fn shapes_for(&self, name: &str) -> Vec<&Shape> {
        let named = self.member(name).map(|member| &member.shape);
        let mut shapes = self.unnamed_shapes(name, named.is_some());
        shapes.splice(..0, named);
        shapes
    }

    /// The shapes for a member called `name` that come from a pattern, or from `rest`. A pattern that cannot
    /// decide gives none, and rules out `rest`.
    pub(crate) fn unnamed_shapes(&self, name: &str, is_named: bool) -> Vec<&Shape> {
        let (mut shapes, mut is_rest) = (Vec::new(), !is_named);
        for (pattern, shape) in &self.patterns {
            let verdict = pattern.test(name);
            shapes.extend((verdict == Some(true)).then_some(shape));
            is_rest &= verdict == Some(false);
        }
        shapes.extend(self.rest.as_ref().filter(|_| is_rest));
        shapes
    }
}

/// A named member of an object.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Member {
    pub name: String,
    /// The shape of its value. An optional member of shape `Never` must be absent.
    pub shape: Shape,
    pub required: bool,
    /// What a reader assumes when it is absent. The source may give one that does not fit `shape`.
    pub default: Option<Value>,
    /// What a Rust type has when it is absent, where `default` does not say. See `faces/`.
    pub when_absent: Option<Absent>,
    /// Whether a Rust type that reads `null` here then leaves the member out. See `faces/`.
    pub drops_null: bool,
    /// What a Rust type does with a wrong value, if it does not fail. See `enforced.rs`.
    pub on_error: Option<OnError>,
    /// The flattened `Option` of a Rust type that it belongs to.
    pub group: Option<Box<Group>>,
    pub about: About,
}

impl Member {
    pub fn new(name: impl Into<String>, shape: Shape, required: bool) -> Self {
        Self { name: name.into(), shape, required, ..Self::default() }
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Union {
    /// The variants, in the source's order.
    pub variants: Vec<Variant>,
    /// Whether a value that fits two variants is refused. False wherever the variants plainly cannot overlap.
    pub exclusive: bool,
    /// The member that tells the variants apart. It is an index and adds no constraint: a value can fit only
    /// the one variant that lists its tag, or a variant with no tags.
    pub tag: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Variant {
    /// The source's name for it.
    pub title: Option<String>,
    /// Its whole shape, with the tag member.
    pub shape: Shape,
    /// The values of the union's tag that lead here. Empty for a fallback, which may be of any JSON type.
    pub tags: Vec<String>,
    pub about: About,
}

impl From<Shape> for Variant {
    fn from(shape: Shape) -> Self {
        Self { shape, ..Self::default() }
    }
}

/// A keyword that is kept but not understood.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Opaque {
    /// The keyword, such as `$dynamicRef`.
    pub keyword: String,
    /// The whole schema that contains it, since its meaning can depend on the other keywords there.
    pub value: Value,
}

macro_rules! boxed_shapes {
    ($($constraints:ident => $variant:ident),*) => {$(
        impl From<$constraints> for Shape {
            fn from(constraints: $constraints) -> Self {
                Self::$variant(Box::new(constraints))
            }
        }
    )*};
}

boxed_shapes!(Object => Object, Array => Array, Text => String, Number => Number);

impl Shape {
    pub fn constant(value: impl Into<Value>) -> Self {
        match value.into() {
            Value::Null => Self::Null,
            value => Self::Enum(vec![Choice { value, about: About::default() }]),
        }
    }

    /// An object with these members, which ignores others.
    pub fn object(members: impl IntoIterator<Item = Member>) -> Self {
        Object { members: members.into_iter().collect(), ..Object::default() }.into()
    }

    /// The type that it refers to, if it is a reference.
    pub fn type_name(&self) -> Option<&TypeName> {
        if let Self::Ref(name) = self { Some(name) } else { None }
    }

    /// Whether a payload of this shape needs no name of its own: it is a named type, perhaps nullable, `null` or anything.
    pub fn is_named(&self) -> bool {
        let is_plain = |shape: &Self| matches!(shape, Self::Ref(_) | Self::Null | Self::Any);
        is_plain(self) || self.non_null().is_some_and(|shape| is_plain(&shape))
    }

    /// For a union with a `Null` variant, the same without it.
    pub fn non_null(&self) -> Option<Shape> {
        let Self::Union(union) = self else { return None };
        let mut variants: Vec<_> = union.non_null_variants().cloned().collect();
        if union.exclusive || variants.len() == union.variants.len() {
            return None;
        }
        Some(match variants.len() {
            1 if union.tag.is_none() => variants.remove(0).shape,
            _ => Self::Union(Union { variants, exclusive: false, tag: union.tag.clone() }),
        })
    }
}

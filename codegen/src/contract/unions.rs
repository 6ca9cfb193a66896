//! The kinds of union: how a reader tells the variants apart, and which variant takes unknown values.
//!
//! Emitters and judges ask here, so that they agree on what a union is.

use std::borrow::Cow;
use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use serde_json::Value;

use super::listed::Listed;
use super::{Choice, Contract, Form, Member, Shape, TypeName, Union, Variant};

/// How a reader picks the variant of a union.
#[derive(Debug, PartialEq)]
pub enum UnionKind {
    /// One variant or `null`: an `Option`.
    Nullable,
    /// By the value of this member, as with `#[serde(tag = "..")]`. Each variant lists its own values.
    Tagged(String),
    /// This member narrows the choice, but some variants share a value. The list has the values of each variant.
    SharedTag(String, Vec<Vec<String>>),
    /// By the name of an object's only member: serde's default, external tagging. The list has that name for each
    /// variant, and `None` for one that is a plain value.
    Keyed(Vec<Option<String>>),
    /// By trying each variant.
    Untagged,
}

/// Which of a struct's constant members identify it among the variants of a union. Any other value in such a member is
/// an error. The remaining constant members count as enums, which a later release may extend.
#[derive(Clone, Default, PartialEq)]
pub enum Discriminators {
    /// The struct is not a variant.
    #[default]
    None,
    /// It is a variant of unions with this tag.
    Tag(String),
    /// It is an untagged variant.
    All,
}

impl Contract {
    /// The kind of `union`. `is_flattened` says that it shares its object with other members.
    pub fn union_kind(&self, union: &Union, is_flattened: bool) -> UnionKind {
        if union.variants.len() > 1 && union.non_null_variants().count() == 1 {
            return UnionKind::Nullable;
        }
        // In `"none" | {"custom": "x"}`, `custom` names the variant, though it has only one value.
        let mut tagged = union.variants.iter().filter(|variant| !variant.tags.is_empty());
        let has_tags =
            tagged.next().is_some_and(|first| first.shape.key().is_none() || tagged.next().is_some());
        if let Some(tag) = union.tag.clone().filter(|_| has_tags) {
            return UnionKind::Tagged(tag);
        }
        let shapes: Vec<_> = union.variants.iter().map(|variant| self.opened(&variant.shape)).collect();
        self.shared_tag(&shapes).or_else(|| keyed(&shapes, is_flattened)).unwrap_or(UnionKind::Untagged)
    }

    /// The member that sorts the variants into the most groups, if any sorts them at all.
    fn shared_tag(&self, shapes: &[Cow<Shape>]) -> Option<UnionKind> {
        let mut candidates: BTreeMap<&str, Vec<(usize, Vec<&str>)>> = BTreeMap::new();
        for (index, shape) in shapes.iter().enumerate() {
            let Shape::Object(object) = &**shape else { continue };
            for member in object.members.iter().filter(|member| member.required) {
                if let Shape::Enum(choices) = self.resolve(&member.shape)
                    && let Some(tags) = choices.iter().map(|choice| choice.value.as_str()).collect()
                {
                    candidates.entry(&member.name).or_default().push((index, tags));
                }
            }
        }
        let groups =
            |found: &[(usize, Vec<&str>)]| found.iter().map(|(_, t)| t).collect::<HashSet<_>>().len();
        let best = candidates.into_iter().max_by_key(|(_, found)| groups(found));
        let (member, found) = best.filter(|(_, found)| groups(found) > 1)?;
        let mut tags = vec![Vec::new(); shapes.len()];
        for (index, own) in found {
            tags[index] = own.into_iter().map(str::to_owned).collect();
        }
        Some(UnionKind::SharedTag(member.into(), tags))
    }

    /// Whether `variant` accepts the values that the other variants do not list: any string or integer in addition to
    /// listed ones, any string as the tag, or, as the last variant, any object.
    pub fn is_catch_all(&self, union: &Union, variant: &Variant) -> bool {
        let lists = |is_kind: fn(&Value) -> bool| {
            union.variants.iter().any(|other| {
                matches!(&other.shape, Shape::Enum(choices) if choices.iter().any(|c| is_kind(&c.value)))
            })
        };
        let is_last = matches!(&union.variants[..], [_, .., last] if std::ptr::eq(last, variant));
        let is_any_tag = |member: &Member| {
            member.required && matches!(self.opened(&member.shape).without_conditions(), Shape::String(_))
        };
        variant.tags.is_empty()
            && match self.opened(&variant.shape).without_conditions() {
                Shape::Any => is_last,
                Shape::String(_) => lists(Value::is_string),
                Shape::Number(number) => number.integer && lists(Value::is_number),
                Shape::Object(object) => {
                    (is_last && object.rest == Some(Shape::Any))
                        || union.tag.as_ref().and_then(|tag| object.member(tag)).is_some_and(is_any_tag)
                }
                _ => false,
            }
    }

    /// Those of `values` that no object in `shape` can have as its member `tag`. With no `tag`, that is all of them
    /// if `shape` contains no object, and else none.
    pub fn refused_tags<'t>(&self, shape: &Shape, tag: Option<&str>, values: &[&'t str]) -> Vec<&'t str> {
        let as_json: Vec<_> = values.iter().map(|value| Value::from(*value)).collect();
        let possible = Listed::new(Some(self), &Vec::from_iter(&as_json)).may_tag(shape, tag);
        values.iter().zip(possible).filter(|(_, is_possible)| !is_possible).map(|(value, _)| *value).collect()
    }

    /// The tags that lead to a variant whose tag may also be absent. The union's index lists none for it.
    pub fn optional_tags(&self, variant: &Variant, tag: &str) -> Vec<String> {
        match self.resolve(&variant.shape) {
            Shape::Object(object)
                if let Some(member) = object.member(tag).filter(|member| !member.required)
                    && let Shape::Enum(choices) = self.resolve(&member.shape) =>
            {
                choices.iter().filter_map(|choice| choice.value.as_str().map(str::to_owned)).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The tag of `union`, if `variant` is a struct that does not have that member, or a union of such.
    pub fn missing_tag<'u>(&self, union: &'u Union, variant: &Variant) -> Option<&'u str> {
        let tag = union.tag.as_deref().filter(|_| variant.tags.is_empty())?;
        let lacks = |shape: &Shape| matches!(shape, Shape::Object(object) if object.is_struct() && !object.members.is_empty() && object.member(tag).is_none());
        let is_missing = match &*self.opened(&variant.shape) {
            Shape::Union(inner) => inner.variants.iter().all(|variant| lacks(&self.opened(&variant.shape))),
            shape => lacks(shape),
        };
        (is_missing && matches!(self.union_kind(union, false), UnionKind::Tagged(_))).then_some(tag)
    }

    /// The discriminators of each named type that is a variant of some union.
    pub fn discriminators(&self) -> HashMap<&TypeName, Discriminators> {
        let mut found = HashMap::default();
        for (_, definition) in self.types.iter().filter(|(name, _)| !self.is_frame_union(name)) {
            definition.shape.walk(&mut |shape| {
                let Shape::Union(union) = shape else { return };
                if union.non_null_variants().count() < 2 {
                    return;
                }
                for variant in &union.variants {
                    let here = match &union.tag {
                        Some(tag) if !variant.tags.is_empty() => Discriminators::Tag(tag.clone()),
                        _ => Discriminators::All,
                    };
                    let mut shape = &variant.shape;
                    while let Shape::Ref(name) = shape {
                        let known = found.entry(name).or_insert_with(|| here.clone());
                        if *known != here {
                            *known = Discriminators::All;
                        }
                        shape = self.shape_of(name, Form::Published);
                    }
                }
            });
        }
        found
    }

    /// The value of a required member that can have only one, if that is a literal.
    pub fn constant<'a>(&'a self, member: &'a Member) -> Option<&'a Value> {
        match self.resolve(&member.shape) {
            Shape::Enum(choices) if member.required && choices.len() == 1 => {
                choices[0].is_literal().then_some(&choices[0].value)
            }
            _ => None,
        }
    }

    /// The shape behind references, with the parts of an intersection merged.
    pub fn opened<'a>(&'a self, shape: &'a Shape) -> Cow<'a, Shape> {
        match self.resolve(shape) {
            shape @ Shape::All(_) => Cow::Owned(self.merged(shape)),
            shape => Cow::Borrowed(shape),
        }
    }
}

fn keyed(shapes: &[Cow<Shape>], is_flattened: bool) -> Option<UnionKind> {
    let key = |shape: &Cow<Shape>| match &**shape {
        Shape::Null | Shape::Enum(_) | Shape::String(_) => Some(None),
        // In a flattened union, a member with no shape is an alias of a required member, not a variant.
        shape if is_flattened => {
            shape.only_member().filter(|m| m.shape != Shape::Any).map(|m| Some(m.name.clone()))
        }
        shape => shape.key().map(|member| Some(member.name.clone())),
    };
    let keys: Vec<_> = shapes.iter().map(key).collect::<Option<_>>()?;
    keys.iter().any(Option::is_some).then_some(UnionKind::Keyed(keys))
}

impl Discriminators {
    /// Whether the constant member with this name is a discriminator.
    pub fn include(&self, member: &str) -> bool {
        *self == Self::All || matches!(self, Self::Tag(tag) if tag == member)
    }
}

impl Union {
    pub fn non_null_variants(&self) -> impl Iterator<Item = &Variant> + Clone {
        self.variants.iter().filter(|variant| variant.shape != Shape::Null)
    }
}

impl Choice {
    /// Whether it is a string, a boolean or an integer, which can name a variant.
    pub fn is_literal(&self) -> bool {
        self.value.is_string() || self.value.is_boolean() || self.value.is_i64() || self.value.is_u64()
    }
}

impl Shape {
    /// The member of a struct that has exactly one, which is required.
    pub fn only_member(&self) -> Option<&Member> {
        let Self::Object(object) = self else { return None };
        let [only] = object.members.as_slice() else { return None };
        (only.required && object.is_struct()).then_some(only)
    }

    /// Like `only_member`, but only if the struct denies other members, as an externally tagged variant does.
    pub fn key(&self) -> Option<&Member> {
        self.only_member().filter(|_| matches!(self, Self::Object(object) if object.rest.is_some()))
    }

    /// The first part of an intersection whose other parts are all `not`. Any other shape is returned as it is.
    pub fn without_conditions(&self) -> &Self {
        match self {
            Self::All(parts) if parts.iter().skip(1).all(|part| matches!(part, Self::Not(_))) => {
                parts.first().unwrap_or(self)
            }
            shape => shape,
        }
    }
}

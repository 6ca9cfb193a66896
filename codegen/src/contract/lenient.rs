//! What a lenient reader accepts: generated code, which delivers the values, variants and members that it does not
//! know. Every generated reader delivers all that this accepts. Where they differ, or where they may take a value for
//! another variant, this is strict.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    Choice, Contract, Discriminators, Form, Member, Number, Object, Shape, Text, TypeName, Union, UnionKind,
    Variant, is_past_safe_integers,
};

/// Untagged variants are compared in pairs. A union with more of them stays strict.
const MOST_UNTAGGED_VARIANTS: usize = 64;

impl Contract {
    /// The published form, which readers are generated from, as a lenient reader takes it.
    pub fn lenient(&self) -> Self {
        let strict = self.in_form(Form::Published);
        let discriminators = strict.discriminators();
        let mut lenient = Self::clone(&strict);
        let mut opener = Opener { contract: &strict, copies: BTreeMap::new(), uncopied: Vec::new() };
        for (name, definition) in &mut lenient.types {
            let constants = discriminators.get(name).unwrap_or(&Discriminators::None);
            let closed = strict.closed_enums(&definition.shape, |m| {
                constants.include(&m.name) && strict.constant(m).is_some()
            });
            opener.open(&mut definition.shape);
            definition.shape = std::mem::take(&mut definition.shape).and(closed);
        }
        while let Some((name, copy)) = opener.uncopied.pop() {
            lenient.types.insert(copy, opener.strict(strict.shape_of(&name, Form::Published)).into());
        }
        lenient
    }

    /// A shape that keeps the enums of the chosen members of a struct as they are.
    fn closed_enums(&self, shape: &Shape, is_chosen: impl Fn(&Member) -> bool) -> Shape {
        let opened = self.opened(shape);
        let Shape::Object(object) = opened.without_conditions() else { return Shape::Any };
        let closed = object.members.iter().filter(|member| is_chosen(member)).filter_map(|member| {
            let values = self.resolve(&member.shape);
            matches!(values, Shape::Enum(_)).then(|| Member::new(&member.name, values.clone(), true))
        });
        let closed: Vec<_> = closed.collect();
        if closed.is_empty() { Shape::Any } else { Shape::object(closed) }
    }

    /// The objects that a reader takes to be meant as `variant`, and refuses if they are not valid as one: those with its
    /// required members and its constants.
    fn claimed_by(&self, variant: &Shape) -> Shape {
        match self.opened(variant).without_conditions() {
            Shape::Object(object) => {
                // A variant of one member is picked by that member's name alone.
                let claim = |member: &Member| {
                    let constant = self.constant(member).filter(|_| variant.only_member().is_none());
                    Member::new(&member.name, constant.cloned().map_or(Shape::Any, Shape::constant), true)
                };
                Shape::object(object.members.iter().filter(|member| member.required).map(claim))
            }
            Shape::Union(_) | Shape::All(_) => Shape::object([]),
            _ => Shape::Never,
        }
    }

    /// Whether a valid value of `variant` may look as if it were meant as `other`.
    fn is_confusable(&self, variant: &Shape, other: &Shape) -> bool {
        let (own, theirs) = (self.opened(variant), self.opened(other));
        match (own.without_conditions(), theirs.without_conditions(), self.claimed_by(other)) {
            (Shape::Union(_) | Shape::All(_), ..) => true,
            (Shape::Array(_), other, _) => matches!(other, Shape::Array(_) | Shape::Union(_) | Shape::All(_)),
            (Shape::Object(own), _, Shape::Object(claimed)) => claimed.members.iter().all(|claim| {
                own.member(&claim.name).map_or(!own.is_struct(), |member| {
                    self.constant(member).zip(self.constant(claim)).is_none_or(|(a, b)| a == b)
                })
            }),
            _ => false,
        }
    }

    fn is_scalar(&self, shape: &Shape) -> bool {
        let is_scalar = |shape: &Shape| {
            matches!(
                shape,
                Shape::Null | Shape::Boolean | Shape::Number(_) | Shape::String(_) | Shape::Enum(_)
            )
        };
        is_scalar(self.opened(shape).without_conditions())
    }
}

struct Opener<'a> {
    contract: &'a Contract,
    /// The name of the strict copy of each type that needs one.
    copies: BTreeMap<TypeName, TypeName>,
    uncopied: Vec<(TypeName, TypeName)>,
}

impl Opener<'_> {
    /// `shape`, with references to strict copies of its types.
    fn strict(&mut self, shape: &Shape) -> Shape {
        let mut shape = shape.clone();
        shape.edit(&mut |shape| {
            let Shape::Ref(name) = shape else { return };
            let copy = self.copies.entry(name.clone()).or_insert_with(|| {
                let copy = TypeName { name: format!("{} (strict)", name.name), ..name.clone() };
                let copy = copy.made_unique(|name| self.contract.types.contains_key(name));
                self.uncopied.push((name.clone(), copy.clone()));
                copy
            });
            *name = copy.clone();
        });
        shape
    }

    /// Widens `shape` to accept unknown values.
    fn open(&mut self, shape: &mut Shape) {
        match shape {
            Shape::Enum(choices) if choices.iter().all(Choice::is_literal) => {
                return *shape = open_enum(choices);
            }
            Shape::Union(union) => return self.open_union(union),
            Shape::Object(object) => allow_unknown_members(object),
            Shape::Not(_) => return *shape = self.strict(shape),
            Shape::All(parts) if parts.iter().any(|part| self.has_untagged_variant(part)) => {
                // Rust bindings move the other parts into each variant, and TypeScript checks each part.
                let mut merged = self.contract.merged(shape);
                match &mut merged {
                    Shape::Union(union) => self.open_union(union),
                    _ => return *shape = self.strict(shape),
                }
                shape.edit_children(&mut |inner| self.open(inner));
                return *shape = Shape::All(vec![std::mem::take(shape), merged]);
            }
            _ => {}
        }
        shape.edit_children(&mut |inner| self.open(inner));
    }

    fn has_untagged_variant(&self, shape: &Shape) -> bool {
        let Shape::Union(union) = self.contract.resolve(shape) else { return false };
        let is_tagged = matches!(self.contract.union_kind(union, false), UnionKind::Tagged(_));
        union.variants.iter().any(|v| (!is_tagged || v.tags.is_empty()) && !self.contract.is_scalar(&v.shape))
    }

    fn open_union(&mut self, union: &mut Union) {
        let kind = self.contract.union_kind(union, false);
        let keys = match &kind {
            UnionKind::Keyed(keys) => keys.iter().flatten().cloned().collect(),
            _ => Vec::new(),
        };
        // Rust bindings pick a named type, or one of several with the same key, by trying each.
        let inline_keys = union.variants.iter().filter_map(|variant| Some(&variant.shape.key()?.name));
        let goes_by_key = !keys.is_empty() && BTreeSet::from_iter(inline_keys).len() == keys.len();
        let unknown = match &kind {
            UnionKind::Tagged(tag) => {
                let optional: Vec<_> =
                    union.variants.iter().flat_map(|v| self.contract.optional_tags(v, tag)).collect();
                self.unknown_tag(union, tag, union.variants.iter().flat_map(|v| &v.tags).chain(&optional))
            }
            UnionKind::SharedTag(tag, tags) => self.unknown_tag(union, tag, tags.iter().flatten()),
            _ if goes_by_key => {
                Object { keys: other_than(&keys), min_members: 1, max_members: Some(1), ..Object::default() }
                    .into()
            }
            _ => Shape::Never,
        };
        // A broken variant must not pass as another one, so what selects a variant stays closed.
        let limit = |(index, variant): (usize, &Variant)| match &kind {
            UnionKind::Nullable => Some(Shape::Any),
            UnionKind::Tagged(tag) if !variant.tags.is_empty() => Some(with_tag(tag, listed(&variant.tags))),
            UnionKind::Keyed(own) if own[index].is_none() => Some(listed(&keys).negated()),
            _ if goes_by_key || self.contract.is_scalar(&variant.shape) => Some(Shape::Any),
            UnionKind::Tagged(_) => None,
            UnionKind::SharedTag(_, tags) if tags[index].is_empty() => None,
            _ => self.untagged_limit(union, variant),
        };
        let limits: Vec<_> = union.variants.iter().enumerate().map(limit).collect();
        for (variant, limit) in union.variants.iter_mut().zip(limits) {
            variant.shape = match limit {
                Some(limit) => {
                    self.open(&mut variant.shape);
                    std::mem::take(&mut variant.shape).and(limit)
                }
                None => self.strict(&variant.shape),
            };
        }
        union.exclusive = false;
        union.variants.extend((unknown != Shape::Never).then(|| unknown.into()));
    }

    /// What keeps an untagged variant from being taken for another once it is open. `None` if nothing does.
    fn untagged_limit(&self, union: &Union, variant: &Variant) -> Option<Shape> {
        let contract = self.contract;
        let others =
            union.variants.iter().filter(|other| !std::ptr::eq(*other, variant)).map(|other| &other.shape);
        if union.variants.len() > MOST_UNTAGGED_VARIANTS
            || others.clone().any(|other| contract.is_confusable(&variant.shape, other))
        {
            return None;
        }
        let claimed = Shape::any_of(others.map(|other| contract.claimed_by(other)));
        Some(contract.closed_enums(&variant.shape, |member| member.required).and(claimed.negated()))
    }

    /// The objects with an unknown tag that a lenient reader accepts. Rust bindings first try each variant that the tag
    /// does not rule out, and fail if the object is meant as that variant but has an invalid member.
    fn unknown_tag<'t>(
        &mut self,
        union: &Union,
        tag: &str,
        known: impl Iterator<Item = &'t String>,
    ) -> Shape {
        let contract = self.contract;
        let (mut unknown, mut is_ruled_out) =
            (with_tag(tag, other_than(&Vec::from_iter(known.cloned()))), false);
        for variant in &union.variants {
            let opened = contract.opened(&variant.shape);
            let valid = match opened.without_conditions() {
                _ if !variant.tags.is_empty() && union.tag.as_deref() == Some(tag) => None,
                Shape::Object(object)
                    if object
                        .member(tag)
                        .is_some_and(|tag| contract.constant(tag).is_some_and(|tag| tag.is_string())) =>
                {
                    None
                }
                Shape::Object(object) => {
                    let is_text = |member: &Member| match contract.opened(&member.shape).without_conditions()
                    {
                        Shape::Enum(choices) => choices.iter().all(|choice| choice.value.is_string()),
                        shape => matches!(shape, Shape::String(_)),
                    };
                    let mut object = Object::clone(object);
                    object
                        .members
                        .iter_mut()
                        .filter(|m| m.name == tag && is_text(m))
                        .for_each(|m| m.shape = Shape::Any);
                    allow_unknown_members(&mut object);
                    Some(self.strict(&object.into()))
                }
                _ => Some(Shape::Never),
            };
            match valid {
                Some(valid) => {
                    unknown =
                        unknown.and(Shape::any_of([contract.claimed_by(&variant.shape).negated(), valid]))
                }
                None => is_ruled_out = true,
            }
        }
        if is_ruled_out { unknown } else { Shape::Never }
    }
}

/// Beside patterns, Rust bindings read every other member as one that matches.
fn allow_unknown_members(object: &mut Object) {
    if object.is_struct() {
        object.rest = None;
    }
}

/// The listed values, and any other string or integer if there is one among them. TypeScript refuses an
/// integer that it would round.
fn open_enum(choices: &[Choice]) -> Shape {
    let has = |is_kind: fn(&serde_json::Value) -> bool| choices.iter().any(|choice| is_kind(&choice.value));
    let strings = has(|value| value.is_string()).then(|| Text::default().into());
    let integers = has(|value| value.is_number()).then(|| Number::safe_integers().into());
    let is_safe =
        |value: &serde_json::Value| value.is_i64() && !value.as_number().is_some_and(is_past_safe_integers);
    let others = choices.iter().filter(|choice| !choice.value.is_string() && !is_safe(&choice.value));
    Shape::any_of(strings.into_iter().chain(integers).chain(others.map(|c| Shape::constant(c.value.clone()))))
}

fn with_tag(tag: &str, values: Shape) -> Shape {
    Shape::object([Member::new(tag, values, true)])
}

fn listed(texts: &[String]) -> Shape {
    let choice = |text: &String| Choice { value: text.as_str().into(), about: Default::default() };
    Shape::Enum(texts.iter().map(choice).collect())
}

fn other_than(texts: &[String]) -> Shape {
    Shape::All(vec![Text::default().into(), listed(texts).negated()])
}

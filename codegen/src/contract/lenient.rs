//! What a lenient reader accepts: generated code, which delivers the values, variants and members that it does not
//! know. Where the generated readers differ from each other, this follows the stricter one.

use super::{Choice, Contract, Discriminators, Form, Member, Object, Shape, Text, Union, UnionKind, Variant};

impl Contract {
    /// The read form, as a lenient reader takes it.
    pub fn lenient(&self) -> Self {
        let strict = self.in_form(Form::Read);
        let discriminators = strict.discriminators();
        let mut lenient = Self::clone(&strict);
        for (name, definition) in &mut lenient.types {
            let constants = discriminators.get(name).unwrap_or(&Discriminators::None);
            let closed = strict.closed_enums(&definition.shape, |m| {
                constants.include(&m.name) && strict.constant(m).is_some()
            });
            strict.open(&mut definition.shape);
            definition.shape = std::mem::take(&mut definition.shape).and(closed);
        }
        lenient
    }

    /// Widens `shape` to accept unknown values. `self` is the strict contract.
    fn open(&self, shape: &mut Shape) {
        match shape {
            Shape::Enum(choices) if choices.iter().all(|choice| choice.value.is_string()) => {
                *shape = Text::default().into();
            }
            Shape::Union(union) => return self.open_union(union),
            Shape::Object(object) if object.rest == Some(Shape::Never) => object.rest = None,
            Shape::Not(_) => return,
            _ => {}
        }
        shape.edit_children(&mut |inner| self.open(inner));
    }

    fn open_union(&self, union: &mut Union) {
        let kind = self.union_kind(union, false);
        // Rust bindings pick a named type by trying it, not by its key.
        let is_named = |variant: &Variant| {
            matches!(variant.shape, Shape::Ref(_)) && self.resolve(&variant.shape).key().is_some()
        };
        let keys = match &kind {
            UnionKind::Keyed(keys) if !union.variants.iter().any(is_named) => {
                keys.iter().flatten().cloned().collect()
            }
            _ => Vec::new(),
        };
        let unknown = match &kind {
            UnionKind::Tagged(tag) => {
                let optional: Vec<_> =
                    union.variants.iter().flat_map(|v| self.optional_tags(v, tag)).collect();
                self.unknown_tag(union, tag, union.variants.iter().flat_map(|v| &v.tags).chain(&optional))
            }
            UnionKind::SharedTag(tag, tags) => self.unknown_tag(union, tag, tags.iter().flatten()),
            _ if keys.is_empty() => Shape::Never,
            _ => {
                Object { keys: other_than(&keys), min_members: 1, max_members: Some(1), ..Object::default() }
                    .into()
            }
        };
        for variant in &mut union.variants {
            // A broken variant must not pass as another one, so the enums that select a variant stay closed.
            let closed = match (&kind, self.resolve(&variant.shape)) {
                (UnionKind::Tagged(tag), _) if !variant.tags.is_empty() => {
                    with_tag(tag, listed(&variant.tags))
                }
                (UnionKind::Tagged(_) | UnionKind::Nullable, _) => Shape::Any,
                (_, Shape::Enum(_) | Shape::String(_)) if !keys.is_empty() => listed(&keys).negated(),
                _ if !keys.is_empty() => Shape::Any,
                _ => self.closed_enums(&variant.shape, |member| member.required),
            };
            self.open(&mut variant.shape);
            variant.shape = std::mem::take(&mut variant.shape).and(closed);
        }
        union.exclusive = false;
        union.variants.extend((unknown != Shape::Never).then(|| unknown.into()));
    }

    /// The objects with an unknown tag that a lenient reader accepts. Rust bindings first try each variant that the tag
    /// does not rule out, and fail if one of that variant's members is present but invalid.
    fn unknown_tag<'t>(&self, union: &Union, tag: &str, known: impl Iterator<Item = &'t String>) -> Shape {
        let (mut unknown, mut is_ruled_out) =
            (with_tag(tag, other_than(&Vec::from_iter(known.cloned()))), false);
        for variant in &union.variants {
            match &*self.opened(&variant.shape) {
                _ if !variant.tags.is_empty() => is_ruled_out = true,
                Shape::Object(object)
                    if object.member(tag).is_some_and(|tag| self.constant(tag).is_some()) =>
                {
                    is_ruled_out = true
                }
                shape if let Shape::Object(object) = shape.without_conditions() => {
                    let members = object.members.iter().filter(|member| member.name != tag);
                    unknown =
                        unknown.and(Shape::object(members.map(|m| Member { required: false, ..m.clone() })));
                }
                _ => {}
            }
        }
        if is_ruled_out { unknown } else { Shape::Never }
    }

    /// A shape that keeps the enums of the chosen members of a struct as they are.
    fn closed_enums(&self, shape: &Shape, is_chosen: impl Fn(&Member) -> bool) -> Shape {
        let Shape::Object(object) = &*self.opened(shape) else { return Shape::Any };
        let closed = object.members.iter().filter(|member| is_chosen(member)).filter_map(|member| {
            let values = self.resolve(&member.shape);
            matches!(values, Shape::Enum(_)).then(|| Member::new(&member.name, values.clone(), true))
        });
        let closed: Vec<_> = closed.collect();
        if closed.is_empty() { Shape::Any } else { Shape::object(closed) }
    }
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

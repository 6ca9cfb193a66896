//! Unions and intersections of shapes, simplified where that does not change which values they accept.

use foldhash::{HashMap, HashSet};
use serde_json::Value;

use super::listed::Listed;
use super::{About, Array, Choice, Member, Object, Shape, Text, Union, Variant, fingerprint, same_value};

/// More parts than this are joined by halves, since each join goes through all that was joined before.
pub(super) const MOST_PARTS_IN_A_ROW: usize = 16;

impl Shape {
    pub fn any_of(variants: impl IntoIterator<Item = impl Into<Variant>>) -> Self {
        let mut flat = Vec::new();
        for variant in variants.into_iter().map(Into::into) {
            match variant.shape {
                Self::Union(inner) if !inner.exclusive && !variant.about.experimental => {
                    flat.extend(inner.variants);
                }
                Self::Null if flat.iter().any(|v: &Variant| v.shape == Self::Null) => {}
                _ => flat.push(variant),
            }
        }
        Self::union(flat, false)
    }

    /// The values of exactly one of the variants.
    pub fn one_of(variants: impl IntoIterator<Item = impl Into<Variant>>) -> Self {
        Self::union(variants.into_iter().map(Into::into).collect(), true)
    }

    fn union(mut variants: Vec<Variant>, exclusive: bool) -> Self {
        variants.retain(|variant| variant.shape != Self::Never);
        gather_enums(&mut variants, exclusive);
        match variants.as_slice() {
            [] => Self::Never,
            // An enum of one struct variant is still an enum.
            [only] if !matches!(only.shape, Self::Object(_) | Self::All(_)) && !only.about.experimental => {
                variants.remove(0).shape
            }
            _ => Self::Union(Union { exclusive: exclusive && variants.len() > 1, variants, tag: None }),
        }
    }

    /// The values that are not in this shape.
    pub fn negated(self) -> Self {
        match self {
            Self::Any => Self::Never,
            Self::Never => Self::Any,
            shape => Self::Not(Box::new(shape)),
        }
    }

    pub fn all_of(mut parts: Vec<Self>) -> Self {
        if parts.len() <= MOST_PARTS_IN_A_ROW {
            return parts.into_iter().fold(Self::Any, Self::and);
        }
        let later = parts.split_off(parts.len() / 2);
        Self::all_of(parts).and(Self::all_of(later))
    }

    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Any, shape) | (shape, Self::Any) => shape,
            // The usual enum, `"type": "string"` beside a list of strings.
            (Self::Enum(choices), Self::String(text))
                if choices.iter().all(|c| c.value.as_str().is_some_and(|s| text.test(s) == Ok(true))) =>
            {
                Self::Enum(choices)
            }
            (Self::Never, _) | (_, Self::Never) => Self::Never,
            (Self::Ref(a), Self::Ref(b)) if a == b => Self::Ref(a),
            (Self::Null, Self::Null) => Self::Null,
            (Self::Boolean, Self::Boolean) => Self::Boolean,
            (Self::Number(a), Self::Number(b)) => a.and(*b).into(),
            (Self::String(a), Self::String(b)) => both_texts(*a, *b).into(),
            (Self::Array(a), Self::Array(b)) => both_arrays(*a, *b),
            (Self::Object(a), Self::Object(b)) => both_objects(*a, *b),
            (Self::Enum(choices), other) | (other, Self::Enum(choices))
                if let Some(are_kept) = other.contains_each(&choices) =>
            {
                let choices = choices.into_iter().zip(are_kept).filter(|(_, is_kept)| *is_kept);
                let choices: Vec<_> = choices.map(|(choice, _)| choice).collect();
                if choices.is_empty() { Self::Never } else { Self::Enum(choices) }
            }
            (a, b) if a.is_one_json_type() && b.is_one_json_type() => Self::Never,
            (Self::Union(union), other) | (other, Self::Union(union)) if union.narrows_by(&other) => {
                union.each_and(|shape| shape.and(other.clone()))
            }
            (a, b) => {
                let mut parts = a.into_parts();
                b.into_parts().into_iter().for_each(|part| add_part(&mut parts, part));
                if parts.contains(&Self::Never) { Self::Never } else { Self::All(parts) }
            }
        }
    }

    /// The parts of an intersection, or else the shape alone.
    pub fn into_parts(self) -> Vec<Self> {
        match self {
            Self::All(parts) => parts,
            shape => vec![shape],
        }
    }

    pub(super) fn is_one_json_type(&self) -> bool {
        use Shape::{Array, Boolean, Null, Number, Object, String};
        matches!(self, Null | Boolean | Number(_) | String(_) | Array(_) | Object(_))
    }

    fn contains_each(&self, choices: &[Choice]) -> Option<Vec<bool>> {
        Listed::new(None, &Vec::from_iter(choices.iter().map(|choice| &choice.value))).contained_in(self)
    }
}

impl Union {
    /// Whether this union has one variant per JSON type, as `"type": [..]` gives, so that `other` can be merged into it
    /// without being copied into several variants.
    fn narrows_by(&self, other: &Shape) -> bool {
        let by_type = |union: &Self| {
            let mut seen = HashSet::default();
            let plain = |shape: &Shape| shape.is_one_json_type() || matches!(shape, Shape::Enum(_));
            union.variants.iter().all(|v| plain(&v.shape) && seen.insert(std::mem::discriminant(&v.shape)))
        };
        let is_lone_struct = self.variants.len() == 1 && matches!(other, Shape::Object(_));
        by_type(self)
            && !is_lone_struct
            && match other {
                Shape::Union(other) => !other.exclusive && by_type(other),
                other => other.is_one_json_type() || matches!(other, Shape::Enum(_)),
            }
    }

    pub(super) fn each_and(self, mut narrow: impl FnMut(Shape) -> Shape) -> Shape {
        let narrowed = self.variants.into_iter().map(|v| Variant { shape: narrow(v.shape), ..v });
        let mut variants: Vec<_> = narrowed.filter(|variant| variant.shape != Shape::Never).collect();
        match variants.len() {
            0 => Shape::Never,
            1 if self.tag.is_none() => match variants.remove(0).shape {
                Shape::Union(mut inner) if inner.variants.len() == 1 => inner.variants.remove(0).shape,
                shape => shape,
            },
            _ => Shape::Union(Self { variants, ..self }),
        }
    }
}

/// Adds a part to an intersection. Objects merge into one, which is kept at the front.
fn add_part(parts: &mut Vec<Shape>, part: Shape) {
    match (parts.first_mut(), part) {
        (Some(Shape::Object(first)), Shape::Object(next)) => {
            let merged = both_objects(std::mem::take(first), *next).into_parts();
            parts.splice(..1, merged);
        }
        (_, part @ Shape::Object(_)) => parts.insert(0, part),
        (_, part) => parts.push(part),
    }
}

/// Makes one enum of all the enums among the variants, and moves a variant's docs to its value.
fn gather_enums(variants: &mut Vec<Variant>, exclusive: bool) {
    let is_enum = |variant: &Variant| matches!(variant.shape, Shape::Enum(_));
    let Some(first) = variants.iter().position(is_enum) else { return };
    let mut gathered: Vec<Choice> = Vec::new();
    let hasher = foldhash::quality::RandomState::default();
    let mut seen: HashMap<u64, Vec<&Value>> = HashMap::default();
    for variant in variants.iter() {
        let Shape::Enum(choices) = &variant.shape else { continue };
        let mut shared = About { examples: Vec::new(), ..variant.about.clone() };
        if choices.len() != 1 {
            (shared.docs, shared.value_names) = Default::default();
        }
        for choice in choices {
            let alike = seen.entry(fingerprint(&choice.value, &hasher)).or_default();
            if !alike.iter().any(|known| same_value(known, &choice.value)) {
                alike.push(&choice.value);
                gathered
                    .push(Choice { value: choice.value.clone(), about: choice.about.clone().or(&shared) });
            } else if exclusive {
                return;
            }
        }
    }
    variants.retain(|variant| !is_enum(variant));
    variants.insert(first, Shape::Enum(gathered).into());
}

fn least(a: Option<u64>, b: Option<u64>) -> Option<u64> {
    a.into_iter().chain(b).min()
}

pub(super) fn both_texts(mut a: Text, b: Text) -> Text {
    a.patterns.extend(b.patterns);
    a.patterns.dedup();
    Text {
        min_length: a.min_length.max(b.min_length),
        max_length: least(a.max_length, b.max_length),
        patterns: a.patterns,
        format: a.format.or(b.format),
        syntaxes: if a.syntaxes.is_empty() { b.syntaxes } else { a.syntaxes },
        enforced: a.enforced.or(b.enforced),
    }
}

fn both_arrays(a: Array, b: Array) -> Shape {
    let copies_much =
        |from: &Array, to: &Array| from.prefix.len() < to.prefix.len() && !from.items.is_small();
    if copies_much(&a, &b) || copies_much(&b, &a) {
        return Shape::All(vec![a.into(), b.into()]);
    }
    let positions = 0..a.prefix.len().max(b.prefix.len());
    Shape::from(Array {
        prefix: positions.map(|index| a.item(index).clone().and(b.item(index).clone())).collect(),
        items: a.items.and(b.items),
        min_items: a.min_items.max(b.min_items),
        max_items: least(a.max_items, b.max_items),
        unique: a.unique || b.unique,
        defaults: Vec::new(),
    })
}

fn both_objects(mut a: Object, mut b: Object) -> Shape {
    // `additionalProperties` would change its meaning if the other object's patterns were added to it.
    let stay_apart = |from: &Object, to: &Object| {
        let mut unnamed = from.entry_shapes();
        let is_undecided =
            |member: &Member| from.patterns.iter().any(|(p, _)| p.test(&member.name).is_none());
        (from.rest.is_some() && !to.patterns.is_empty())
            || (from.rest.is_some() && !from.patterns.is_empty() && to.members.iter().any(is_undecided))
            || (!to.members.is_empty() && !unnamed.all(Shape::is_small))
    };
    if stay_apart(&a, &b) || stay_apart(&b, &a) {
        return Shape::All(vec![a.into(), b.into()]);
    }
    let narrowed = |shape: Shape, name: &str, by: &Object, is_named: bool| {
        by.unnamed_shapes(name, is_named).into_iter().cloned().fold(shape, Shape::and)
    };
    let positions: HashMap<_, _> = b.members.iter().zip(0..).map(|(m, index)| (&m.name, index)).collect();
    let positions_in_b: Vec<Option<usize>> =
        a.members.iter().map(|m| positions.get(&m.name).copied()).collect();
    let mut others: Vec<_> = b.members.drain(..).map(Some).collect();
    let mut members = std::mem::take(&mut a.members);
    for (member, position_in_b) in members.iter_mut().zip(positions_in_b) {
        let mut shape = std::mem::take(&mut member.shape);
        if let Some(other) = position_in_b.and_then(|index| others[index].take()) {
            shape = shape.and(other.shape);
            member.required |= other.required;
            member.default = member.default.take().or(other.default);
            member.about = std::mem::take(&mut member.about).or(&other.about);
        }
        member.shape = narrowed(shape, &member.name, &b, position_in_b.is_some());
    }
    let added = others.into_iter().flatten();
    members.extend(added.map(|m| Member { shape: narrowed(m.shape, &m.name, &a, false), ..m }));
    if members.iter().any(|member| member.required && member.shape == Shape::Never) {
        return Shape::Never;
    }
    a.patterns.append(&mut b.patterns);
    Shape::from(Object {
        members,
        patterns: a.patterns,
        rest: a.rest.into_iter().chain(b.rest).reduce(Shape::and),
        keys: a.keys.and(b.keys),
        min_members: a.min_members.max(b.min_members),
        max_members: least(a.max_members, b.max_members),
    })
}

//! Unions and intersections of shapes, simplified where that changes no value's verdict.

use std::collections::HashSet;

use super::matcher::same_value;
use super::{About, Array, Choice, Contract, Form, Member, Object, Shape, Text, Union, Variant};

/// Folding parts together stops here, since each union among them multiplies the variants.
const MOST_MERGED_VARIANTS: usize = 1024;
/// And here, since parts that share parts double the work at each level.
const MOST_MERGES: usize = 4 * MOST_MERGED_VARIANTS;

impl Shape {
    /// The values of any of the variants.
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

    /// The values that are in both shapes.
    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Any, shape) | (shape, Self::Any) => shape,
            (Self::Never, _) | (_, Self::Never) => Self::Never,
            (Self::Ref(a), Self::Ref(b)) if a == b => Self::Ref(a),
            (Self::Null, Self::Null) => Self::Null,
            (Self::Boolean, Self::Boolean) => Self::Boolean,
            (Self::Number(a), Self::Number(b)) => a.and(*b).into(),
            (Self::String(a), Self::String(b)) => both_texts(*a, *b).into(),
            (Self::Array(a), Self::Array(b)) => both_arrays(*a, &b).into(),
            (Self::Object(a), Self::Object(b)) => both_objects(*a, *b),
            (Self::Enum(choices), other) | (other, Self::Enum(choices)) if other.is_self_contained() => {
                let fits = |choice: &Choice| Contract::default().accepts(&other, Form::Read, &choice.value);
                let choices: Vec<_> = choices.into_iter().filter(fits).collect();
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

    fn into_parts(self) -> Vec<Self> {
        match self {
            Self::All(parts) => parts,
            shape => vec![shape],
        }
    }

    fn is_one_json_type(&self) -> bool {
        use Shape::{Array, Boolean, Null, Number, Object, String};
        matches!(self, Null | Boolean | Number(_) | String(_) | Array(_) | Object(_))
    }

    fn is_self_contained(&self) -> bool {
        let mut contained = true;
        self.walk(&mut |shape| contained &= !matches!(shape, Self::Ref(_) | Self::Opaque(_)));
        contained
    }
}

impl Union {
    /// Whether this is one variant for each JSON type, as a list in `type` gives, so that `other` folds into
    /// it without being copied into several variants.
    fn narrows_by(&self, other: &Shape) -> bool {
        let by_type = |union: &Self| {
            let mut seen = HashSet::new();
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

    fn each_and(self, mut narrow: impl FnMut(Shape) -> Shape) -> Shape {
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

impl Contract {
    /// The same values with the parts of an `All` folded together: references among them are opened, objects
    /// merged, and members beside a union moved into each variant. What cannot be folded stays in an `All`,
    /// with the folded part first. Any other shape comes back as it is.
    pub fn merged(&self, shape: &Shape) -> Shape {
        self.merged_within(shape, &mut { MOST_MERGES })
    }

    fn merged_within(&self, shape: &Shape, merges_left: &mut usize) -> Shape {
        let Shape::All(parts) = shape else { return shape.clone() };
        let (mut folded, mut left) = (Shape::Any, Vec::new());
        for part in parts {
            if *merges_left == 0 {
                left.push(part.clone());
                continue;
            }
            *merges_left -= 1;
            for part in self.merged_within(self.resolve(part), merges_left).into_parts() {
                match part {
                    Shape::Not(_) | Shape::Opaque(_) | Shape::Ref(_) => left.push(part),
                    _ if variant_count(&folded) * variant_count(&part) > MOST_MERGED_VARIANTS => {
                        left.push(part)
                    }
                    _ => folded = self.fold(folded, part, merges_left),
                }
            }
        }
        if left.is_empty() {
            folded
        } else {
            Shape::All(folded.into_parts().into_iter().chain(left).collect())
        }
    }

    fn fold(&self, a: Shape, b: Shape, merges_left: &mut usize) -> Shape {
        let mut merged = |a: Shape, b: Shape| self.merged_within(&Shape::All(vec![a, b]), merges_left);
        match (a, b) {
            (Shape::Any, shape) | (shape, Shape::Any) => shape,
            (Shape::Union(union), b) => union.each_and(|variant| merged(variant, b.clone())),
            (a, Shape::Union(union)) => union.each_and(|variant| merged(a.clone(), variant)),
            (a, b) => a.and(b),
        }
    }
}

fn variant_count(shape: &Shape) -> usize {
    match shape {
        Shape::Union(union) => union.variants.iter().map(|variant| variant_count(&variant.shape)).sum(),
        _ => 1,
    }
}

/// Objects merge into the first object among the parts, which stands first.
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
    let mut strings = HashSet::new();
    for variant in variants.iter() {
        let Shape::Enum(choices) = &variant.shape else { continue };
        let docs = variant.about.docs.clone().filter(|_| choices.len() == 1);
        let shared = About { docs, ..variant.about };
        for choice in choices {
            let is_new = match choice.value.as_str() {
                Some(text) => strings.insert(text),
                None => !gathered.iter().any(|known| same_value(&known.value, &choice.value)),
            };
            if is_new {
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

fn both_texts(mut a: Text, b: Text) -> Text {
    a.patterns.extend(b.patterns);
    a.patterns.dedup();
    Text {
        min_length: a.min_length.max(b.min_length),
        max_length: least(a.max_length, b.max_length),
        patterns: a.patterns,
        format: a.format.or(b.format),
    }
}

fn both_arrays(a: Array, b: &Array) -> Array {
    let positions = 0..a.prefix.len().max(b.prefix.len());
    Array {
        prefix: positions.map(|index| a.item(index).clone().and(b.item(index).clone())).collect(),
        items: a.items.and(b.items.clone()),
        min_items: a.min_items.max(b.min_items),
        max_items: least(a.max_items, b.max_items),
        unique: a.unique || b.unique,
    }
}

fn both_objects(mut a: Object, mut b: Object) -> Shape {
    // "All other members" would change its meaning if patterns came to stand beside it.
    if (a.rest.is_some() && !b.patterns.is_empty()) || (b.rest.is_some() && !a.patterns.is_empty()) {
        return Shape::All(vec![a.into(), b.into()]);
    }
    let narrowed = |member: Member, by: &Object| {
        let shape = by.shapes_for(&member.name).into_iter().cloned().fold(member.shape, Shape::and);
        Member { shape, ..member }
    };
    let added: Vec<_> =
        b.members.iter().filter(|m| a.member(&m.name).is_none()).map(|m| narrowed(m.clone(), &a)).collect();
    let mut members: Vec<_> = a.members.drain(..).map(|member| narrowed(member, &b)).collect();
    for member in &mut members {
        if let Some(twin) = b.member(&member.name) {
            member.required |= twin.required;
            member.default = member.default.take().or_else(|| twin.default.clone());
            member.about = std::mem::take(&mut member.about).or(&twin.about);
        }
    }
    members.extend(added);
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

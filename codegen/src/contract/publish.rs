//! The published shape of a type that writes and reads differently: the narrowest shape that accepts both what the type
//! writes and what it reads.
//!
//! The plain union of the two forms would be exact, but would make every struct with an `Option` a union of two
//! objects. So the forms are joined member by member, unless each requires a member that the other lacks.

use std::borrow::Cow;

use super::{About, Array, Channel, Contract, Definition, Forms, Member, Object, Shape, Variant};

impl Definition {
    pub fn with_forms(written: Shape, mut read: Shape, about: About) -> Self {
        if written == read && !read.has_enforced() {
            read.drop_fill_facts();
            return Self { shape: read, forms: None, about };
        }
        let [declared_written, declared_read] = [&written, &read].map(|form| {
            let mut form = Cow::Borrowed(form);
            if form.has_enforced() {
                form.to_mut().drop_enforced();
            }
            form
        });
        let mut shape = join(&declared_written, &declared_read);
        shape.drop_fill_facts();
        Self { shape, forms: Some(Box::new(Forms { written, read })), about }
    }
}

impl Contract {
    /// Gives every type two forms, also where they are equal, so that each can be changed alone.
    pub fn split_forms(&mut self) {
        let unions = Channel::ALL.map(Channel::type_name);
        for (_, Definition { shape, forms, .. }) in
            self.types.iter_mut().filter(|(name, _)| !unions.contains(name))
        {
            forms.get_or_insert_with(|| Box::new(Forms { written: shape.clone(), read: shape.clone() }));
        }
    }
}

/// A shape that contains the values of both.
pub(super) fn join(written: &Shape, read: &Shape) -> Shape {
    let joined = match (written, read) {
        _ if written == read => Some(read.clone()),
        (Shape::Any, _) | (_, Shape::Any) => Some(Shape::Any),
        (Shape::Union(_), _) | (_, Shape::Union(_)) => {
            Some(join_variants(&variants(written), &variants(read)))
        }
        (Shape::All(_), _) | (_, Shape::All(_)) => join_parts(parts(written), parts(read)),
        (Shape::Object(written), Shape::Object(read)) => join_objects(written, read),
        (Shape::Array(written), Shape::Array(read)) => join_arrays(written, read),
        _ => None,
    };
    joined.unwrap_or_else(|| Shape::any_of([written.clone(), read.clone()]))
}

fn variants(shape: &Shape) -> Vec<Variant> {
    match shape {
        Shape::Union(union) => union.variants.clone(),
        shape => vec![shape.clone().into()],
    }
}

fn parts(shape: &Shape) -> &[Shape] {
    match shape {
        Shape::All(parts) => parts,
        shape => std::slice::from_ref(shape),
    }
}

/// Joins each variant with its counterpart in the other form, and keeps those that have none.
fn join_variants(written: &[Variant], read: &[Variant]) -> Shape {
    let mut unpaired: Vec<_> = read.iter().collect();
    let mut joined = Vec::new();
    for variant in written {
        let counterpart = unpaired
            .iter()
            .position(|other| other.title == variant.title && are_same_variant(&variant.shape, &other.shape));
        joined.push(match counterpart.map(|index| unpaired.remove(index)) {
            Some(counterpart) => {
                Variant { shape: join(&variant.shape, &counterpart.shape), ..counterpart.clone() }
            }
            None => variant.clone(),
        });
    }
    Shape::any_of(joined.into_iter().chain(unpaired.into_iter().cloned()))
}

/// Whether two shapes look like the two forms of one variant. After a wrong guess the join is still a superset.
fn are_same_variant(written: &Shape, read: &Shape) -> bool {
    match (parts(written).first(), parts(read).first()) {
        (Some(Shape::Object(written)), Some(Shape::Object(read))) => {
            !have_conflicting_members(written, read) && !differ_in_tag(written, read)
        }
        (Some(Shape::Array(_)), Some(Shape::Array(_))) | (Some(Shape::Union(_)), Some(Shape::Union(_))) => {
            true
        }
        _ => written == read,
    }
}

/// Whether each requires a member that the other lacks, as after a rename in one direction.
fn have_conflicting_members(a: &Object, b: &Object) -> bool {
    let needs_more =
        |a: &Object, b: &Object| a.members.iter().any(|m| m.required && b.member(&m.name).is_none());
    needs_more(a, b) && needs_more(b, a)
}

fn differ_in_tag(written: &Object, read: &Object) -> bool {
    written.members.iter().any(|member| match (&member.shape, read.member(&member.name).map(|m| &m.shape)) {
        (Shape::Enum(tags), Some(Shape::Enum(others))) => {
            !tags.iter().any(|tag| others.iter().any(|o| o.value == tag.value))
        }
        (Shape::Enum(_), Some(Shape::String(_) | Shape::All(_))) => true,
        _ => false,
    })
}

/// Joins two intersections part by part. The read form's conditions on aliases stay if the writer meets them.
fn join_parts(written: &[Shape], read: &[Shape]) -> Option<Shape> {
    let (conditions, read): (Vec<_>, Vec<_>) = read.iter().partition(|part| is_about_presence(part));
    if written.len() != read.len() {
        return None;
    }
    let is_met = |condition: &&Shape| matches!(written.first(), Some(Shape::Object(members)) if always_meets(members, condition));
    let met = conditions.into_iter().filter(is_met).cloned();
    let joined: Vec<_> =
        written.iter().zip(read).map(|(written, read)| join(written, read)).chain(met).collect();
    joined.into_iter().reduce(Shape::and)
}

/// Whether a shape only constrains which members are present.
fn is_about_presence(shape: &Shape) -> bool {
    match shape {
        Shape::Not(inner) => required_names(inner).is_some(),
        Shape::Union(union) => union.variants.iter().all(|variant| required_names(&variant.shape).is_some()),
        _ => false,
    }
}

/// The members of an object that requires them and says nothing else.
pub(super) fn required_names(shape: &Shape) -> Option<&[Member]> {
    let Shape::Object(object) = shape else { return None };
    let is_bare = |member: &Member| member.required && member.shape == Shape::Any;
    (object.rest.is_none() && object.members.iter().all(is_bare)).then_some(&object.members)
}

fn always_meets(written: &Object, condition: &Shape) -> bool {
    let has_all = |shape, is_there: fn(&Member) -> bool| {
        required_names(shape)
            .is_some_and(|names| names.iter().all(|m| written.member(&m.name).is_some_and(is_there)))
    };
    match condition {
        Shape::Not(together) => !has_all(together, |_| true),
        Shape::Union(union) => {
            union.variants.iter().any(|variant| has_all(&variant.shape, |member| member.required))
        }
        _ => false,
    }
}

fn join_objects(written: &Object, read: &Object) -> Option<Shape> {
    let same_patterns = written.patterns.iter().map(|(p, _)| p).eq(read.patterns.iter().map(|(p, _)| p));
    if have_conflicting_members(written, read) || !same_patterns {
        return None;
    }
    let alone = |member: &Member, other: &Object| {
        // An alias is refused beside its member, so it is no map entry where that member is always written.
        let own_name = member.about.written_as.as_ref().and_then(|name| other.member(name));
        let may_be_entry = own_name.is_none_or(|own| !own.required);
        let as_map_entry = other
            .shapes_for(&member.name)
            .into_iter()
            .filter(|shape| may_be_entry && **shape != Shape::Never);
        let shape =
            as_map_entry.filter(|shape| **shape != Shape::Any).fold(member.shape.clone(), |a, b| join(&a, b));
        Member { shape, required: false, ..member.clone() }
    };
    let both = written.members.iter().map(|member| match read.member(&member.name) {
        Some(counterpart) => Member {
            shape: join(&member.shape, &counterpart.shape),
            required: member.required && counterpart.required,
            ..counterpart.clone()
        },
        None => alone(member, read),
    });
    let only_read = read.members.iter().filter(|member| written.member(&member.name).is_none());
    let patterns = written.patterns.iter().zip(&read.patterns);
    Some(Shape::from(Object {
        members: both.chain(only_read.map(|member| alone(member, written))).collect(),
        patterns: patterns
            .map(|((pattern, written), (_, read))| (pattern.clone(), join(written, read)))
            .collect(),
        rest: match (&written.rest, &read.rest) {
            (Some(written), Some(read)) => Some(join(written, read)),
            (Some(rest), None) | (None, Some(rest)) => {
                Some(rest.clone()).filter(|rest| *rest != Shape::Never)
            }
            (None, None) => None,
        },
        keys: join(&written.keys, &read.keys),
        min_members: written.min_members.min(read.min_members),
        max_members: greatest(written.max_members, read.max_members),
    }))
}

fn join_arrays(written: &Array, read: &Array) -> Option<Shape> {
    (written.prefix.len() == read.prefix.len()).then(|| {
        Shape::from(Array {
            prefix: written
                .prefix
                .iter()
                .zip(&read.prefix)
                .map(|(written, read)| join(written, read))
                .collect(),
            items: join(&written.items, &read.items),
            min_items: written.min_items.min(read.min_items),
            max_items: greatest(written.max_items, read.max_items),
            unique: written.unique && read.unique,
            defaults: Vec::new(),
        })
    })
}

/// The larger of two upper limits, where `None` is unlimited.
fn greatest(a: Option<u64>, b: Option<u64>) -> Option<u64> {
    Some(a?.max(b?))
}

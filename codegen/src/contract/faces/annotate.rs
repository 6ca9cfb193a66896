//! Copies defaults, aliases and skipped nulls from the serialized and deserialized forms onto the published shape.
//!
//! Each part of the published shape is matched with its counterparts in the two forms, by the names that are written.

use serde_json::Value;

use super::{Absent, NOT_FINITE};
use crate::contract::{
    Array, Choice, Contract, Definition, Form, Member, Object, Shape, Union, Variant, Width,
};

impl Contract {
    pub(super) fn annotated(&self, definition: &Definition) -> Shape {
        let mut shape = definition.shape.clone();
        if let Some(forms) = definition.forms.as_ref().filter(|forms| forms.written != forms.read) {
            self.annotate(&mut shape, &[&forms.written], &[&forms.read]);
        }
        shape
    }

    fn annotate(&self, shape: &mut Shape, written: &[&Shape], read: &[&Shape]) {
        match shape {
            Shape::Union(union) => self.annotate_union(union, written, read),
            Shape::All(parts) => parts.iter_mut().for_each(|part| self.annotate(part, written, read)),
            Shape::Enum(choices) => {
                let (written, read) = (choices_in(written), choices_in(read));
                let renamed = read.iter().filter(|choice| choice.about.written_as.is_some());
                for renamed in renamed.filter(|renamed| written.iter().all(|own| own.value != renamed.value))
                {
                    let same = choices.iter_mut().filter(|choice| choice.value == renamed.value);
                    same.for_each(|choice| choice.about.written_as.clone_from(&renamed.about.written_as));
                }
            }
            Shape::Array(array) => self.annotate_array(array, written, read),
            Shape::Object(object) => self.annotate_object(object, written, read),
            _ => {}
        }
    }

    fn annotate_union(&self, union: &mut Union, written: &[&Shape], read: &[&Shape]) {
        let is_float = |shape: &Shape| matches!(shape, Shape::Number(n) if matches!(n.width, Some(Width::Float | Width::Double)));
        let is_null_a_float = opened(read).into_iter().any(is_float)
            && !read.iter().any(|shape| self.accepts(shape, Form::Read, &Value::Null));
        for variant in &mut union.variants {
            let [own_written, own_read] = [written, read].map(|form| {
                let titled = form.iter().flat_map(|shape| variants_in(shape));
                Vec::from_iter(titled.filter(|other| other.title.is_some() && other.title == variant.title))
            });
            if own_written.is_empty() && own_read.is_empty() {
                self.annotate(&mut variant.shape, written, read);
            } else {
                let same = own_read.iter().find(|own| own.about.docs == variant.about.docs);
                variant.about.written_as = same.and_then(|own| own.about.written_as.clone());
                let [written, read] =
                    [own_written, own_read].map(|own| Vec::from_iter(own.into_iter().map(|own| &own.shape)));
                self.annotate(&mut variant.shape, &written, &read);
            }
            if variant.shape == Shape::Null && is_null_a_float {
                variant.title = Some(NOT_FINITE.into());
            }
        }
    }

    fn annotate_array(&self, array: &mut Array, written: &[&Shape], read: &[&Shape]) {
        let [written, read] = [written, read].map(|form| {
            let arrays = opened(form).into_iter().filter_map(|shape| match shape {
                Shape::Array(other) if other.prefix.len() == array.prefix.len() => Some(&**other),
                _ => None,
            });
            Vec::from_iter(arrays)
        });
        let length = array.prefix.len();
        for (index, item) in array.prefix.iter_mut().chain([&mut array.items]).enumerate() {
            let [written, read] =
                [&written, &read].map(|own| Vec::from_iter(own.iter().map(|a| a.item(index))));
            self.annotate(item, &written, &read);
        }
        if let [read] = read[..]
            && let Some(start) = length.checked_sub(read.defaults.len())
            && array.prefix[start..]
                .iter()
                .zip(&read.defaults)
                .all(|(s, v)| self.accepts(s, Form::Published, v))
        {
            array.defaults.clone_from(&read.defaults);
        }
    }

    fn annotate_object(&self, object: &mut Object, written: &[&Shape], read: &[&Shape]) {
        let read = counterpart(object, read);
        let written = counterpart(read.unwrap_or(object), written);
        let has_written_form = written.is_some();
        for member in &mut object.members {
            let is_written = written.is_some_and(|written| written.member(&member.name).is_some());
            let own = read.and_then(|read| read.member(&member.name)).filter(|_| !is_written);
            member.about.written_as = own.and_then(|own| own.about.written_as.clone());
            let name = member.written_name();
            // An alias does not have the member's default.
            let names = read.iter().flat_map(|read| &read.members).filter(|own| own.written_name() == name);
            let read = names.min_by_key(|own| own.name != name);
            let written = written.and_then(|written| written.member(name));
            let [written_shapes, read_shapes] =
                [written, read].map(|own| Vec::from_iter(own.map(|own| &own.shape)));
            self.annotate(&mut member.shape, &written_shapes, &read_shapes);
            let Some(written) = written else {
                // The content of a unit variant, beside an adjacent tag.
                member.drops_null = has_written_form && !member.required && member.shape == Shape::Null;
                continue;
            };
            let absent =
                self.when_absent(written, read).filter(|v| self.accepts(&member.shape, Form::Published, v));
            member.when_absent = absent.map(Absent::Value);
            member.drops_null = !written.required
                && member.shape.has_plain_null()
                && read.is_some_and(|read| read.drops_null || !written.shape.has_plain_null());
        }
        let [written, read] = [written, read].map(|own| Vec::from_iter(own.into_iter().flat_map(entries)));
        object.entry_shapes_mut().for_each(|shape| self.annotate(shape, &written, &read));
    }

    /// The value of a member that is absent, if it has one and that is known.
    fn when_absent(&self, written: &Member, read: Option<&Member>) -> Option<Value> {
        let Some(read) = read else {
            return written
                .default
                .clone()
                .or_else(|| self.constant(written).cloned())
                .filter(|_| written.required);
        };
        let is_option = || written.required && self.accepts(&read.shape, Form::Read, &Value::Null);
        match &read.when_absent {
            // The whole of a flattened `Option` may be absent.
            _ if read.group.is_some() => None,
            Some(Absent::Unknown) => None,
            Some(Absent::Value(value)) => Some(value.clone()),
            None => read.default.clone().or_else(|| is_option().then_some(Value::Null)),
        }
    }
}

impl Member {
    pub(in crate::contract) fn written_name(&self) -> &str {
        self.about.written_as.as_ref().unwrap_or(&self.name)
    }

    fn is_named_like(&self, other: &Self) -> bool {
        self.name == other.name || self.written_name() == other.written_name()
    }
}

/// The object of a form that has the same tag as `object`, and the most members in common with it.
fn counterpart<'a>(object: &Object, form: &[&'a Shape]) -> Option<&'a Object> {
    let scored = opened(form).into_iter().filter_map(|shape| {
        let Shape::Object(other) = shape else { return None };
        let (mut shared, mut equal) = (0, 0);
        for member in &object.members {
            let Some(theirs) = other.members.iter().find(|theirs| theirs.is_named_like(member)) else {
                continue;
            };
            if !may_share_value(&member.shape, &theirs.shape) {
                return None;
            }
            // A condition on aliases names members too, but gives them no shape.
            shared += usize::from(theirs.shape != Shape::Any || member.shape == Shape::Any);
            equal += usize::from(member.shape == theirs.shape);
        }
        let is_related = shared > 0 || (!object.is_struct() && !other.is_struct());
        is_related.then_some(((shared, equal, std::cmp::Reverse(other.members.len())), &**other))
    });
    scored.rev().max_by_key(|(score, _)| *score).map(|(_, other)| other)
}

/// Whether two members of one name may be the same, as far as tags tell.
fn may_share_value(a: &Shape, b: &Shape) -> bool {
    let written =
        |choice: &Choice| choice.about.written_as.as_deref().map_or(choice.value.clone(), Value::from);
    match (a, b) {
        (Shape::Enum(a), Shape::Enum(b)) => {
            a.iter().any(|a| b.iter().any(|b| a.value == b.value || written(a) == written(b)))
        }
        (Shape::Enum(_), Shape::String(_) | Shape::All(_))
        | (Shape::String(_) | Shape::All(_), Shape::Enum(_)) => false,
        _ => true,
    }
}

/// The variants and parts of the shapes.
fn opened<'a>(shapes: &[&'a Shape]) -> Vec<&'a Shape> {
    let (mut found, mut pending) = (Vec::new(), Vec::from_iter(shapes.iter().rev().copied()));
    while let Some(shape) = pending.pop() {
        match shape {
            Shape::Union(union) => pending.extend(union.variants.iter().rev().map(|variant| &variant.shape)),
            Shape::All(parts) => pending.extend(parts.iter().rev()),
            shape => found.push(shape),
        }
    }
    found
}

fn choices_in<'a>(shapes: &[&'a Shape]) -> Vec<&'a Choice> {
    let listed = |shape: &'a Shape| if let Shape::Enum(choices) = shape { &choices[..] } else { &[] };
    opened(shapes).into_iter().flat_map(listed).collect()
}

fn variants_in(shape: &Shape) -> Vec<&Variant> {
    match shape {
        Shape::Union(union) => union.variants.iter().collect(),
        Shape::All(parts) => parts.iter().flat_map(variants_in).collect(),
        _ => Vec::new(),
    }
}

/// The shapes of the members that an object does not name.
pub(super) fn entries(object: &Object) -> impl Iterator<Item = &Shape> {
    object.entry_shapes().filter(|shape| **shape != Shape::Never)
}

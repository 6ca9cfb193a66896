//! Walks a value along with its shape, to say which named type each part of it belongs to.

use serde_json::Value;

use crate::contract::{Contract, Form, Json, Shape, TypeName, name_of_step, pointer_step};

/// A location in a value, relative to the innermost named type that contains it.
#[derive(Clone)]
pub struct ValueLocation<'a> {
    /// That type.
    pub owner: Option<&'a TypeName>,
    /// The member names and indexes that lead here from that type.
    steps: Vec<String>,
    /// The shapes that the value here must match.
    shapes: Vec<&'a Shape>,
}

/// A location without its array indexes, so that all items of an array have the same key.
pub type LocationKey<'a> = (Option<&'a TypeName>, Vec<String>);

impl<'a> ValueLocation<'a> {
    /// The path from the owner, as a JSON pointer.
    pub fn pointer(&self) -> String {
        self.steps.iter().map(|step| format!("/{}", pointer_step(step))).collect()
    }

    pub fn key(&self) -> LocationKey<'a> {
        let general =
            |step: &String| if step.parse::<usize>().is_ok() { String::new() } else { step.clone() };
        (self.owner, self.steps.iter().map(general).collect())
    }

    pub fn shapes(&self) -> &[&'a Shape] {
        &self.shapes
    }

    /// Whether no shape declares it.
    pub fn is_undeclared(&self) -> bool {
        self.shapes.is_empty()
    }
}

/// Walks values through one form of a contract.
#[derive(Clone, Copy)]
struct Walker<'a>(&'a Contract, Form);

impl<'a> Walker<'a> {
    /// Opens references, intersections, and the first variant that `value` fits or, failing that, those that it may be
    /// meant for.
    fn open(
        self,
        shape: &'a Shape,
        value: &Value,
        owner: Option<&'a TypeName>,
        found: &mut Vec<(Option<&'a TypeName>, &'a Shape)>,
    ) {
        let Self(contract, form) = self;
        match shape {
            Shape::Ref(name) => self.open(contract.shape_of(name, form), value, Some(name), found),
            Shape::All(parts) => parts.iter().for_each(|part| self.open(part, value, owner, found)),
            Shape::Union(union) => {
                let tag = union.tag.as_ref().and_then(|tag| value.get(tag)?.as_str());
                let meant = union
                    .variants
                    .iter()
                    .filter(|v| v.tags.is_empty() || v.tags.iter().any(|t| Some(&**t) == tag));
                let fitting = meant.clone().find(|variant| contract.accepts(&variant.shape, form, value));
                let chosen = fitting.map_or_else(
                    || meant.filter(|v| may_be_meant(&v.shape, value)).collect(),
                    |first| vec![first],
                );
                found.extend(chosen.is_empty().then_some((owner, shape)));
                chosen.iter().for_each(|variant| self.open(&variant.shape, value, owner, found));
            }
            _ => found.push((owner, shape)),
        }
    }

    /// The location one step inside `value`, which is at `location`.
    fn enter(self, location: &ValueLocation<'a>, value: &Value, step: &str) -> ValueLocation<'a> {
        let mut opened = Vec::new();
        location.shapes.iter().for_each(|shape| self.open(shape, value, None, &mut opened));
        let (mut shapes, mut declarer) = (Vec::new(), None);
        for (owner, shape) in &opened {
            let before = shapes.len();
            match (shape, value) {
                (Shape::Any, _) => shapes.push(*shape),
                (Shape::Object(object), Value::Object(_)) => shapes.extend(object.shapes_for(step)),
                (Shape::Array(array), Value::Array(_)) => {
                    shapes.extend(step.parse().map(|index| array.item(index)))
                }
                _ => {}
            }
            if shapes.len() > before {
                declarer.get_or_insert(*owner);
            }
        }
        let mut inner = match declarer.unwrap_or_else(|| opened.first().and_then(|(owner, _)| *owner)) {
            Some(name) => ValueLocation { owner: Some(name), steps: Vec::new(), shapes },
            None => ValueLocation { shapes, ..location.clone() },
        };
        inner.steps.push(step.to_owned());
        inner
    }

    /// The location of a JSON pointer, and the value there.
    fn follow<'v>(
        self,
        shape: &'a Shape,
        value: &'v Value,
        path: &str,
    ) -> (ValueLocation<'a>, Option<&'v Value>) {
        path.split('/').skip(1).fold((top(shape), Some(value)), |(location, value), step| {
            let outer = value.unwrap_or(&Value::Null);
            (self.enter(&location, outer, &name_of_step(step)), part_at(outer, step))
        })
    }

    fn visit(
        self,
        location: &ValueLocation<'a>,
        value: &Value,
        path: &str,
        each: &mut impl FnMut(&ValueLocation<'a>, &str),
    ) {
        let inside: Vec<_> = match value {
            Value::Object(members) => members.iter().map(|(name, member)| (name.clone(), member)).collect(),
            Value::Array(items) => {
                items.iter().enumerate().map(|(index, item)| (index.to_string(), item)).collect()
            }
            _ => Vec::new(),
        };
        for (step, inner) in inside {
            let (location, path) =
                (self.enter(location, value, &step), format!("{path}/{}", pointer_step(&step)));
            each(&location, &path);
            if !location.is_undeclared() {
                self.visit(&location, inner, &path, each);
            }
        }
    }
}

/// Whether the variant has the value's key, if it is externally tagged.
fn may_be_meant(variant: &Shape, value: &Value) -> bool {
    variant.key().is_none_or(|key| value.get(&key.name).is_some())
}

fn top(shape: &Shape) -> ValueLocation<'_> {
    ValueLocation { owner: None, steps: Vec::new(), shapes: vec![shape] }
}

/// Calls `each` on every member and item in `value`, with its JSON pointer from the top.
pub fn visit<'a>(
    contract: &'a Contract,
    shape: &'a Shape,
    form: Form,
    value: &Value,
    each: &mut impl FnMut(&ValueLocation<'a>, &str),
) {
    Walker(contract, form).visit(&top(shape), value, "", each);
}

/// The location of a JSON pointer in `value`. Where a named type starts, that type is its owner.
pub fn locate<'a>(
    contract: &'a Contract,
    shape: &'a Shape,
    form: Form,
    value: &Value,
    path: &str,
) -> ValueLocation<'a> {
    let (location, value) = Walker(contract, form).follow(shape, value, path);
    let named = location.shapes.iter().find_map(|shape| match shape {
        Shape::Union(union) if shape.non_null().is_some() && union.variants.len() == 2 => {
            union.variants.iter().find_map(|variant| variant.shape.type_name())
        }
        shape => shape.type_name(),
    });
    match named.filter(|_| value.is_some()) {
        Some(name) => ValueLocation { owner: Some(name), steps: Vec::new(), ..location },
        None => location,
    }
}

/// The shapes that describe the value at a JSON pointer, behind references, unions and intersections. Of several
/// variants that it fits, the first counts, as it does for serde.
pub fn opened_at<'a>(
    contract: &'a Contract,
    shape: &'a Shape,
    form: Form,
    value: &Value,
    path: &str,
) -> Vec<&'a Shape> {
    let (walker, mut opened) = (Walker(contract, form), Vec::new());
    if let (location, Some(value)) = walker.follow(shape, value, path) {
        location.shapes.iter().for_each(|shape| walker.open(shape, value, None, &mut opened));
    }
    opened.into_iter().map(|(_, shape)| shape).collect()
}

/// The value that a JSON pointer leads to.
pub fn value_at<J: Json>(whole: J, pointer: &str) -> Option<J> {
    pointer.split('/').skip(1).try_fold(whole, part_at)
}

/// The member or item that one step of a JSON pointer leads to.
pub fn part_at<J: Json>(outer: J, step: &str) -> Option<J> {
    outer.member(&name_of_step(step)).or_else(|| outer.items().nth(step.parse().ok()?))
}

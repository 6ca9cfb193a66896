//! Follows a value through its shape, to say which named type each place in it belongs to.

use serde_json::Value;

use crate::contract::{Contract, Form, Shape, TypeName, pointer_step};

/// A place in a value, from the innermost named type that holds it.
#[derive(Clone)]
pub struct Spot<'a> {
    /// That type.
    pub owner: Option<&'a TypeName>,
    /// Member names and indexes, from that type in.
    steps: Vec<String>,
    /// The shapes that the value there is held to.
    shapes: Vec<&'a Shape>,
}

/// What two places have in common if they differ only in the index of an item.
pub type Kind<'a> = (Option<&'a TypeName>, Vec<String>);

impl<'a> Spot<'a> {
    /// The way from the owner, as a JSON pointer.
    pub fn pointer(&self) -> String {
        self.steps.iter().map(|step| format!("/{}", pointer_step(step))).collect()
    }

    pub fn kind(&self) -> Kind<'a> {
        let general =
            |step: &String| if step.parse::<usize>().is_ok() { String::new() } else { step.clone() };
        (self.owner, self.steps.iter().map(general).collect())
    }

    /// Whether no shape provides for it.
    pub fn is_undeclared(&self) -> bool {
        self.shapes.is_empty()
    }
}

/// One form of a contract.
#[derive(Clone, Copy)]
struct Guide<'a>(&'a Contract, Form);

impl<'a> Guide<'a> {
    /// Opens references, intersections, and the variants that `value` fits or, failing that, may be meant for.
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
                let (fitting, others): (Vec<_>, Vec<_>) =
                    meant.partition(|v| contract.accepts(&v.shape, form, value));
                let chosen = if fitting.is_empty() { others } else { fitting };
                found.extend(chosen.is_empty().then_some((owner, shape)));
                chosen.iter().for_each(|variant| self.open(&variant.shape, value, owner, found));
            }
            _ => found.push((owner, shape)),
        }
    }

    /// The place one step inside `value`, which is at `spot`.
    fn enter(self, spot: &Spot<'a>, value: &Value, step: &str) -> Spot<'a> {
        let mut opened = Vec::new();
        spot.shapes.iter().for_each(|shape| self.open(shape, value, None, &mut opened));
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
            Some(name) => Spot { owner: Some(name), steps: Vec::new(), shapes },
            None => Spot { shapes, ..spot.clone() },
        };
        inner.steps.push(step.to_owned());
        inner
    }

    fn visit(self, spot: &Spot<'a>, value: &Value, path: &str, each: &mut impl FnMut(&Spot<'a>, &str)) {
        let inside: Vec<_> = match value {
            Value::Object(members) => members.iter().map(|(name, member)| (name.clone(), member)).collect(),
            Value::Array(items) => {
                items.iter().enumerate().map(|(index, item)| (index.to_string(), item)).collect()
            }
            _ => Vec::new(),
        };
        for (step, inner) in inside {
            let (spot, path) = (self.enter(spot, value, &step), format!("{path}/{}", pointer_step(&step)));
            each(&spot, &path);
            if !spot.is_undeclared() {
                self.visit(&spot, inner, &path, each);
            }
        }
    }
}

fn top(shape: &Shape) -> Spot<'_> {
    Spot { owner: None, steps: Vec::new(), shapes: vec![shape] }
}

/// Calls `each` on every member and item in `value`, with its JSON pointer from the top.
pub fn visit<'a>(
    contract: &'a Contract,
    shape: &'a Shape,
    form: Form,
    value: &Value,
    each: &mut impl FnMut(&Spot<'a>, &str),
) {
    Guide(contract, form).visit(&top(shape), value, "", each);
}

/// The place of a JSON pointer in `value`. Where a named type starts, that type is its owner.
pub fn locate<'a>(
    contract: &'a Contract,
    shape: &'a Shape,
    form: Form,
    value: &Value,
    path: &str,
) -> Spot<'a> {
    let (mut spot, mut value) = (top(shape), Some(value));
    for step in path.split('/').skip(1) {
        let outer = value.unwrap_or(&Value::Null);
        spot = Guide(contract, form).enter(&spot, outer, &unescaped(step));
        value = outer.pointer(&format!("/{step}"));
    }
    let named = spot.shapes.iter().find_map(|shape| match shape {
        Shape::Union(union) if shape.non_null().is_some() && union.variants.len() == 2 => {
            union.variants.iter().find_map(|variant| reference(&variant.shape))
        }
        shape => reference(shape),
    });
    match named.filter(|_| value.is_some()) {
        Some(name) => Spot { owner: Some(name), steps: Vec::new(), ..spot },
        None => spot,
    }
}

/// The name that one step of a JSON pointer stands for.
pub fn unescaped(step: &str) -> String {
    step.replace("~1", "/").replace("~0", "~")
}

fn reference(shape: &Shape) -> Option<&TypeName> {
    if let Shape::Ref(name) = shape { Some(name) } else { None }
}

//! A contract as the TypeScript client and the Rust bindings both read it. Where in doubt, it stays strict.

use crate::contract::{Choice, Contract, Form, Member, Object, Shape, Text, Union, Variant};

/// The read form of `contract`, open to values, variants and members that it does not know.
pub fn opened(contract: &Contract) -> Contract {
    let strict = contract.in_form(Form::Read);
    let mut opened = Contract::clone(&strict);
    for definition in opened.types.values_mut() {
        if is_enum_of_strings(&definition.shape) {
            definition.shape = Text::default().into();
        }
        definition.shape.edit(&mut |shape| pin_likely_tags(&strict, shape));
        definition.shape.edit(&mut |shape| open(&strict, shape));
    }
    opened
}

/// Keeps closed the enums by which a reader may pick a variant of a union that has no tag.
fn pin_likely_tags(strict: &Contract, shape: &mut Shape) {
    let Shape::Union(union) = shape else { return };
    let choices = union.variants.iter().filter(|variant| variant.shape != Shape::Null).count();
    if choices < 2 || union.tag.is_some() || keys(strict, union).is_some() {
        return;
    }
    let pin = |member: &Member| {
        let Shape::Enum(choices) = strict.resolve(&member.shape) else { return None };
        // Constants are never opened.
        let variants = choices.iter().map(|choice| Shape::constant(choice.value.clone()).into()).collect();
        Some(Member::new(&member.name, Shape::Union(Union { variants, ..Union::default() }), true))
    };
    for variant in &mut union.variants {
        if let Shape::Object(object) = strict.merged(strict.resolve(&variant.shape)) {
            let pins = Shape::object(object.members.iter().filter(|member| member.required).filter_map(pin));
            variant.shape = Shape::All(vec![std::mem::take(&mut variant.shape), pins]);
        }
    }
}

/// Opens a shape whose inner shapes are open already.
fn open(strict: &Contract, shape: &mut Shape) {
    match shape {
        // A member with one value is a constant.
        Shape::Enum(choices) if choices.len() > 1 && choices.iter().all(|c| c.value.is_string()) => {
            *shape = Text::default().into();
        }
        Shape::Object(object) if object.rest == Some(Shape::Never) && key(object).is_none() => {
            object.rest = None;
        }
        Shape::Union(union) => {
            union.exclusive = false;
            match (keys(strict, union), union.tag.clone()) {
                (Some(keys), None) => open_keyed(strict, union, &keys),
                (None, Some(tag)) => open_tagged(union, &tag),
                _ => {}
            }
        }
        _ => {}
    }
}

fn open_tagged(union: &mut Union, tag: &str) {
    let tagged = |tags| Shape::object([Member::new(tag, tags, true)]);
    let known: Vec<_> = union.variants.iter().flat_map(|variant| variant.tags.clone()).collect();
    // A broken variant must not pass as another one, whose own list of tags has been opened.
    for variant in union.variants.iter_mut().filter(|variant| !variant.tags.is_empty()) {
        variant.shape = std::mem::take(&mut variant.shape).and(tagged(listed(&variant.tags)));
    }
    union.variants.push(tagged(other_than(&known)).into());
}

fn open_keyed(strict: &Contract, union: &mut Union, keys: &[String]) {
    let is_text = |variant: &Variant| {
        let shape = strict.resolve(&variant.shape);
        matches!(shape, Shape::String(_)) || is_enum_of_strings(shape)
    };
    for variant in union.variants.iter_mut().filter(|variant| is_text(variant)) {
        variant.shape = other_than(keys);
    }
    let unknown =
        Object { keys: other_than(keys), min_members: 1, max_members: Some(1), ..Object::default() };
    union.variants.push(Shape::from(unknown).into());
}

/// The names of the variants with data, if the union is tagged in serde's default way.
fn keys(strict: &Contract, union: &Union) -> Option<Vec<String>> {
    let mut keys = Vec::new();
    for variant in &union.variants {
        match strict.resolve(&variant.shape) {
            Shape::Object(object) => keys.push(key(object)?.to_owned()),
            Shape::Enum(_) | Shape::String(_) => {}
            _ => return None,
        }
    }
    Some(keys).filter(|keys| !keys.is_empty())
}

/// The member of an object that must have it, and no other.
fn key(object: &Object) -> Option<&str> {
    let [only] = object.members.as_slice() else { return None };
    (only.required && object.rest == Some(Shape::Never)).then_some(&only.name)
}

fn is_enum_of_strings(shape: &Shape) -> bool {
    matches!(shape, Shape::Enum(choices) if choices.iter().all(|choice| choice.value.is_string()))
}

fn listed(texts: &[String]) -> Shape {
    let choice = |text: &String| Choice { value: text.as_str().into(), about: Default::default() };
    Shape::Enum(texts.iter().map(choice).collect())
}

fn other_than(texts: &[String]) -> Shape {
    Shape::All(vec![Text::default().into(), listed(texts).negated()])
}

//! Unions and listed values: enums and `Option`.

use std::borrow::Cow;

use foldhash::HashSet;
use serde_json::Value;

use super::structs::Constants;
use super::{Lowering, Place, tags, variant_names};
use crate::contract::{self, About, Choice, Member, Shape, Union};
use crate::emit::rust::ident;
use crate::emit::rust::model::{Body, Docs, Enum, Type, Variant, Wire};

/// In shapes. A larger payload that several tags share stays one variant, which holds its tag.
const LARGEST_COPIED_PAYLOAD: usize = 32;

/// Whether an attribute can spell `value`.
pub fn is_literal(value: &Value) -> bool {
    value.is_string() || value.is_boolean() || value.is_i64() || value.is_u64()
}

/// Whether listed values are better as variants than as a `bool` or a number.
pub fn are_variants(choices: &[Choice]) -> bool {
    choices.iter().all(|choice| is_literal(&choice.value)) && !choices.iter().all(|c| c.value.is_boolean())
}

/// A variant whose name and payload are yet to be made.
struct Draft<'a> {
    name: String,
    wire: Wire,
    payload: Option<Cow<'a, Shape>>,
    about: About,
}

impl Lowering<'_> {
    pub(super) fn union(
        &mut self,
        shape: &Shape,
        union: &Union,
        place: &Place,
        unchecked: &mut Vec<String>,
    ) -> Type {
        let present: Vec<_> = union.variants.iter().filter(|variant| variant.shape != Shape::Null).collect();
        let is_nullable = present.len() < union.variants.len();
        let inner = if is_nullable && place.own.is_some() { &place.inside("Value") } else { place };
        let is_enum_of_one = |only: &contract::Variant| {
            !is_nullable && (!only.tags.is_empty() || sole_member(&only.shape, true).is_some())
        };
        let ty = match present.as_slice() {
            [] => return Type::Plain("()"),
            [only] if !is_enum_of_one(only) => self.lower(&only.shape, inner, unchecked),
            _ => self.enumeration(shape, union, inner),
        };
        if is_nullable { ty.nullable() } else { ty }
    }

    /// The enum of all variants but `null`.
    pub(super) fn enumeration(&mut self, shape: &Shape, union: &Union, place: &Place) -> Type {
        self.item(shape, place, |this, name, unchecked| {
            unchecked.extend(union.exclusive.then(|| "valid as one variant only".to_owned()));
            let tag = tag_of(union);
            let mut drafts = this.drafts(union, tag, name);
            let overlapping = this.overlaps(&drafts, tag);
            let other =
                drafts.iter().position(|draft| !overlapping && this.is_catch_all(draft, &drafts, tag));
            let other = other.map(|index| drafts.remove(index));
            let mut variants = this.variants(drafts, name, place.is_open);
            variants.extend(unknown(&variants, other));
            Body::Enum(Enum { tag: tag.map(str::to_owned), overlapping, variants, shared: Vec::new() })
        })
    }

    fn drafts<'a>(&self, union: &'a Union, tag: Option<&str>, name: &str) -> Vec<Draft<'a>> {
        let mut drafts = Vec::new();
        let (mut values, mut members) = (HashSet::default(), HashSet::default());
        let sole_members: Vec<_> = union.variants.iter().map(|v| sole_member(&v.shape, false)).collect();
        let repeated: HashSet<_> =
            sole_members.iter().flatten().map(|m| &m.name).filter(|name| !members.insert(*name)).collect();
        for (variant, sole) in union.variants.iter().zip(sole_members) {
            let about = variant.about.clone();
            match (&variant.shape, tag, sole) {
                (Shape::Null, ..) => {}
                (Shape::Enum(choices), ..) if are_variants(choices) => {
                    let distinct = choices.iter().filter(|choice| values.insert(choice.value.to_string()));
                    drafts.extend(distinct.map(|choice| Draft {
                        name: variant_names::of_value(&choice.value),
                        wire: Wire::Value(choice.value.clone()),
                        payload: None,
                        about: choice.about.clone(),
                    }));
                }
                (_, Some(tag), _) if !variant.tags.is_empty() => drafts.extend(self.tagged(variant, tag)),
                (_, None, Some(member)) if !repeated.contains(&member.name) => drafts.push(Draft {
                    name: member.name.clone(),
                    wire: Wire::Member(member.name.clone()),
                    payload: Some(Cow::Borrowed(&member.shape)),
                    about: about.or(&member.about),
                }),
                (shape, ..) => drafts.push(Draft {
                    name: variant_names::of_untagged(
                        self.contract,
                        variant,
                        union,
                        &[name, &self.current.name],
                    ),
                    wire: Wire::Untagged,
                    payload: Some(Cow::Borrowed(shape)),
                    about,
                }),
            }
        }
        drafts
    }

    fn tagged<'a>(&self, variant: &'a contract::Variant, tag: &str) -> Vec<Draft<'a>> {
        let draft = |name: &str, wire, payload| Draft {
            name: name.to_owned(),
            wire,
            payload,
            about: variant.about.clone(),
        };
        let holding = |name| {
            vec![draft(name, Wire::Holding(variant.tags.clone()), Some(Cow::Borrowed(&variant.shape)))]
        };
        let payload = match (&variant.shape, variant.tags.as_slice()) {
            (Shape::Ref(_), [only]) => return holding(only),
            (Shape::Ref(name), _) => return holding(&name.name),
            (Shape::Union(_), [first, _, ..]) => return holding(variant.title.as_ref().unwrap_or(first)),
            // Each tag would get a copy of the payload.
            (shape, [first, _, ..]) if shape.size() > variant.tags.len() + LARGEST_COPIED_PAYLOAD => {
                return holding(variant.title.as_ref().unwrap_or(first));
            }
            (shape, _) => match tags::type_beside(self.contract, shape, tag) {
                Some(named) => Cow::Borrowed(named),
                None => Cow::Owned(tags::without(self.contract, shape, tag)),
            },
        };
        let payload = Some(payload).filter(|shape| !is_empty_struct(shape));
        variant.tags.iter().map(|case| draft(case, Wire::Case(case.clone()), payload.clone())).collect()
    }

    /// Whether an untagged variant may take an object that names another variant.
    fn overlaps(&self, drafts: &[Draft], tag: Option<&str>) -> bool {
        let cases = drafts.iter().flat_map(|draft| match &draft.wire {
            Wire::Case(case) | Wire::Member(case) => std::slice::from_ref(case),
            Wire::Holding(cases) => cases,
            _ => &[],
        });
        let cases: Vec<_> = cases.map(String::as_str).collect();
        let untagged = drafts.iter().filter(|draft| draft.wire == Wire::Untagged);
        let mut payloads = untagged.filter_map(|draft| draft.payload.as_deref());
        payloads.any(|shape| !tags::rules_out(self.contract, shape, tag, &cases))
    }

    /// Whether `draft` is the source's own way to say "and any other", which needs no variant but `Unknown`.
    fn is_catch_all(&self, draft: &Draft, drafts: &[Draft], tag: Option<&str>) -> bool {
        let (Wire::Untagged, Some(shape)) = (&draft.wire, &draft.payload) else { return false };
        let has_value =
            |is: fn(&Value) -> bool| drafts.iter().any(|d| matches!(&d.wire, Wire::Value(v) if is(v)));
        let is_only_untagged = || drafts.iter().filter(|draft| draft.wire == Wire::Untagged).count() == 1;
        match tags::without_conditions(shape) {
            Shape::String(_) => has_value(Value::is_string),
            Shape::Number(number) => number.integer && has_value(Value::is_number) && is_only_untagged(),
            _ => {
                tag.is_some_and(|tag| tags::is_any_other_case(self.contract, shape, tag))
                    && is_only_untagged()
            }
        }
    }

    fn variants(&mut self, drafts: Vec<Draft>, owner: &str, is_open: bool) -> Vec<Variant> {
        let idents: Vec<_> = ident::variants(drafts.iter().map(|draft| draft.name.as_str())).collect();
        let variant = |(draft, ident): (Draft, String)| {
            let constants = if draft.wire == Wire::Untagged { Constants::All } else { Constants::None };
            let (name, summary) =
                (format!("{owner}{}", ident::stem(&ident)), format!("The payload of [`{owner}::{ident}`]."));
            let place = Place { constants, is_open, ..Place::named(name, summary) };
            let mut docs = Docs { about: draft.about, ..Docs::default() };
            let payload = draft.payload.map(|shape| self.lower(&shape, &place, &mut docs.unchecked));
            Variant { ident, wire: draft.wire, payload, docs }
        };
        drafts.into_iter().zip(idents).map(variant).collect()
    }
}

/// The variant for what a later release may add. An enum of plain JSON types takes them all already.
fn unknown(variants: &[Variant], other: Option<Draft>) -> Option<Variant> {
    let count =
        |is: fn(&Type) -> bool| variants.iter().filter(|v| v.payload.as_ref().is_some_and(is)).count();
    let (lists, maps) = (count(|ty| matches!(ty, Type::Vec(_))), count(|ty| matches!(ty, Type::Map(_))));
    let scalars = count(|ty| matches!(ty, Type::Plain(_) | Type::Number));
    let is_by_type = variants.iter().all(|variant| variant.wire == Wire::Untagged)
        && lists.max(maps) <= 1
        && lists + maps + scalars == variants.len();
    if is_by_type && !variants.is_empty() {
        return None;
    }
    let are_all =
        |is: fn(&Value) -> bool| variants.iter().all(|v| matches!(&v.wire, Wire::Value(v) if is(v)));
    let payload = match (are_all(Value::is_string), are_all(Value::is_number)) {
        (true, _) => Type::STRING,
        (_, true) => Type::Plain("i128"),
        _ => Type::Value,
    };
    let (wire, about) = other.map_or((Wire::Unknown, About::default()), |other| (Wire::Other, other.about));
    let summary = Some("Any other value. It is written back as it was read.".to_owned());
    let docs = Docs { about, summary, unchecked: Vec::new() };
    Some(Variant { ident: "Unknown".to_owned(), wire, payload: Some(payload), docs })
}

/// The union's tag, unless it is only the one member of one externally tagged variant.
fn tag_of(union: &Union) -> Option<&str> {
    let mut tagged = union.variants.iter().filter(|variant| !variant.tags.is_empty());
    let is_external = sole_member(&tagged.next()?.shape, true).is_some() && tagged.next().is_none();
    union.tag.as_deref().filter(|_| !is_external)
}

/// The member of an object that has just one, which is required.
fn sole_member(shape: &Shape, must_deny_others: bool) -> Option<&Member> {
    let Shape::Object(object) = shape else { return None };
    let [only] = object.members.as_slice() else { return None };
    let has_no_rest = object.rest.as_ref().map_or(!must_deny_others, |rest| *rest == Shape::Never);
    (only.required && has_no_rest && object.patterns.is_empty()).then_some(only)
}

fn is_empty_struct(shape: &Shape) -> bool {
    let Shape::Object(object) = tags::without_conditions(shape) else { return false };
    object.members.is_empty()
        && object.patterns.is_empty()
        && object.rest.as_ref().is_none_or(|rest| *rest == Shape::Never)
}

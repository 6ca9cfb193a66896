//! Unions and listed values: enums and nullable types.

use std::borrow::Cow;

use foldhash::HashSet;
use serde_json::Value;

use super::lowering::{Lowering, Site};
use super::model::{Body, Docs, Enum, Type, Variant, Wire};
use super::{constraints, names, payloads, variant_names};
use crate::contract::{self, About, Choice, Discriminators, Shape, Union, UnionKind, Width};

/// Counted in shapes. A larger payload that several tags share stays one variant, which includes the tag member.
const LARGEST_COPIED_PAYLOAD: usize = 32;

/// Whether listed values are better as variants than as a boolean or a number.
fn are_variants(choices: &[Choice]) -> bool {
    choices.iter().all(Choice::is_literal) && !choices.iter().all(|choice| choice.value.is_boolean())
}

/// A variant whose name and payload are yet to be made.
struct Draft<'a> {
    name: String,
    wire: Wire,
    payload: Option<Cow<'a, Shape>>,
    about: About,
    /// Whether it only says "and any other value", for which the enum has its `Unknown` variant.
    is_bare_catch_all: bool,
}

impl<'a> Draft<'a> {
    fn new(name: &str, wire: Wire, payload: Option<Cow<'a, Shape>>, about: &About) -> Self {
        Self { name: name.to_owned(), wire, payload, about: about.clone(), is_bare_catch_all: false }
    }
}

impl Lowering<'_> {
    pub(super) fn union(
        &mut self,
        shape: &Shape,
        union: &Union,
        site: &Site,
        unchecked: &mut Vec<String>,
    ) -> Type {
        let present: Vec<_> = union.non_null_variants().collect();
        let is_nullable = present.len() < union.variants.len();
        let inner = if is_nullable && site.own.is_some() { &site.inside("Value") } else { site };
        let ty = match (present.as_slice(), self.contract.union_kind(union, false)) {
            ([], _) => return Type::Null,
            ([only], kind)
                if kind == UnionKind::Nullable || (only.tags.is_empty() && only.shape.key().is_none()) =>
            {
                self.lower(&only.shape, inner, unchecked)
            }
            (_, UnionKind::Tagged(tag)) => self.enumeration(shape, union, Some(&tag), inner),
            _ => self.enumeration(shape, union, None, inner),
        };
        if is_nullable { ty.nullable() } else { ty }
    }

    pub(super) fn choices(
        &mut self,
        shape: &Shape,
        choices: &[Choice],
        site: &Site,
        unchecked: &mut Vec<String>,
    ) -> Type {
        if !are_variants(choices) {
            return constraints::choices(choices, unchecked);
        }
        self.enumeration(
            shape,
            &Union { variants: vec![shape.clone().into()], ..Union::default() },
            None,
            site,
        )
    }

    /// The enum of all variants but `null`.
    fn enumeration(&mut self, shape: &Shape, union: &Union, tag: Option<&str>, site: &Site) -> Type {
        self.item(shape, site, |this, name, unchecked| {
            unchecked.extend(union.exclusive.then(|| "valid as one variant only".to_owned()));
            let mut drafts = this.drafts(union, tag, name);
            let overlapping = this.overlaps(&drafts, tag);
            let untagged = drafts.iter().filter(|draft| draft.wire == Wire::Untagged).count();
            let is_string = |draft: &Draft| {
                matches!(draft.payload.as_deref().map(Shape::without_conditions), Some(Shape::String(_)))
            };
            // Beside another untagged variant, the order in which a reader tries them would change.
            let other = drafts
                .iter()
                .position(|d| d.is_bare_catch_all && !overlapping && (untagged == 1 || is_string(d)));
            let other = other.map(|index| drafts.remove(index));
            let has_other_strings = other.as_ref().is_some_and(is_string);
            let mut variants = this.variants(drafts, name, site.is_open);
            variants.extend(unknown(&variants, other));
            Body::Enum(Enum { tag: tag.map(str::to_owned), overlapping, has_other_strings, variants })
        })
    }

    fn drafts<'a>(&self, union: &'a Union, tag: Option<&str>, name: &str) -> Vec<Draft<'a>> {
        let mut drafts = Vec::new();
        let (mut values, mut members) = (HashSet::default(), HashSet::default());
        let only_members = union.variants.iter().filter_map(|variant| variant.shape.only_member());
        let repeated: HashSet<_> =
            only_members.map(|m| &m.name).filter(|name| !members.insert(*name)).collect();
        for variant in union.non_null_variants() {
            match (&variant.shape, tag, variant.shape.only_member()) {
                (Shape::Enum(choices), ..) if are_variants(choices) => {
                    for Choice { value, about } in
                        choices.iter().filter(|c| values.insert(c.value.to_string()))
                    {
                        let name = about.value_names.first().cloned();
                        let name = name.unwrap_or_else(|| variant_names::of_value(value));
                        drafts.push(Draft::new(&name, Wire::Value(value.clone()), None, about));
                    }
                }
                (_, Some(tag), _) if !variant.tags.is_empty() => drafts.extend(self.tagged(variant, tag)),
                (_, None, Some(member)) if !repeated.contains(&member.name) => {
                    let (wire, about) =
                        (Wire::Member(member.name.clone()), variant.about.clone().or(&member.about));
                    drafts.push(Draft::new(&member.name, wire, Some(Cow::Borrowed(&member.shape)), &about));
                }
                (shape, ..) => {
                    let name = variant_names::of_untagged(
                        self.contract,
                        variant,
                        union,
                        &[name, &self.current.name],
                    );
                    let is_bare = match self.contract.merged(shape).without_conditions() {
                        Shape::Object(object) => {
                            matches!(&object.members[..], [only] if Some(&*only.name) == tag)
                        }
                        shape => matches!(shape, Shape::String(_) | Shape::Number(_)),
                    };
                    drafts.push(Draft {
                        is_bare_catch_all: is_bare && self.contract.is_catch_all(union, variant),
                        ..Draft::new(&name, Wire::Untagged, Some(Cow::Borrowed(shape)), &variant.about)
                    });
                }
            }
        }
        drafts
    }

    fn tagged<'a>(&self, variant: &'a contract::Variant, tag: &str) -> Vec<Draft<'a>> {
        let draft = |name: &str, wire, payload| Draft::new(name, wire, payload, &variant.about);
        let holding = |name| {
            vec![draft(name, Wire::Holding(variant.tags.clone()), Some(Cow::Borrowed(&variant.shape)))]
        };
        let payload = match (&variant.shape, variant.tags.as_slice()) {
            // A tag such as `0x2` says less than the name of its type.
            (Shape::Ref(_), [only]) if !only.starts_with("0x") => return holding(only),
            (Shape::Ref(name), _) => return holding(&name.name),
            (Shape::Union(_), [first, _, ..]) => return holding(variant.title.as_ref().unwrap_or(first)),
            // Each tag would get a copy of the payload.
            (shape, [first, _, ..]) if shape.size() > variant.tags.len() + LARGEST_COPIED_PAYLOAD => {
                return holding(variant.title.as_ref().unwrap_or(first));
            }
            (shape, _) => match payloads::type_beside(self.contract, shape, tag) {
                Some(named) => Cow::Borrowed(named),
                None => Cow::Owned(payloads::without(self.contract, shape, tag)),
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
        payloads.any(|shape| self.contract.refused_tags(shape, tag, &cases).len() < cases.len())
    }

    fn variants(&mut self, drafts: Vec<Draft>, owner: &str, is_open: bool) -> Vec<Variant> {
        // `1` and `"1"` are different values with the same text.
        let is_literal = |draft: &&Draft| matches!(&draft.wire, Wire::Value(value) if !value.is_string());
        let literals: HashSet<_> = drafts.iter().filter(is_literal).map(|draft| &draft.name).collect();
        let text = |draft: &Draft| match &draft.wire {
            Wire::Value(value @ Value::String(text)) if literals.contains(text) => value.to_string(),
            _ => draft.name.clone(),
        };
        let texts: Vec<_> = drafts.iter().map(text).collect();
        let names = names::variants(texts.iter().map(String::as_str), self.reserved);
        let variant = |(draft, name): (Draft, String)| {
            let discriminators =
                if draft.wire == Wire::Untagged { Discriminators::All } else { Discriminators::None };
            let summary = format!("The payload of [`{owner}::{name}`].");
            let site = Site::named(format!("{owner}{}", name.trim_end_matches('_')), summary);
            let site = Site { discriminators, is_open, ..site };
            let mut docs = Docs { about: draft.about, ..Docs::default() };
            let payload = draft.payload.map(|shape| self.lower(&shape, &site, &mut docs.unchecked));
            Variant { name, wire: draft.wire, payload, docs }
        };
        drafts.into_iter().zip(names).map(variant).collect()
    }
}

/// The variant for what a later release may add. An enum with one variant for each JSON type needs none.
fn unknown(variants: &[Variant], other: Option<Draft>) -> Option<Variant> {
    let count =
        |is: fn(&Type) -> bool| variants.iter().filter(|v| v.payload.as_ref().is_some_and(is)).count();
    let (lists, maps) = (count(|ty| matches!(ty, Type::List(_))), count(|ty| matches!(ty, Type::Map(_))));
    let scalars = count(Type::is_scalar);
    let is_by_type = variants.iter().all(|variant| variant.wire == Wire::Untagged)
        && lists.max(maps) <= 1
        && lists + maps + scalars == variants.len();
    if is_by_type && !variants.is_empty() {
        return None;
    }
    let are_all =
        |is: fn(&Value) -> bool| variants.iter().all(|v| matches!(&v.wire, Wire::Value(v) if is(v)));
    let payload = match (are_all(Value::is_string), are_all(Value::is_number)) {
        (true, _) => Type::String,
        (_, true) => Type::Integer(Width::Int128),
        _ => Type::Any,
    };
    let (wire, about) = other.map_or((Wire::Unknown, About::default()), |other| (Wire::Other, other.about));
    let summary = Some("Any other value. It is written back as it was read.".to_owned());
    let docs = Docs { about, summary, unchecked: Vec::new() };
    Some(Variant { name: names::UNKNOWN.to_owned(), wire, payload: Some(payload), docs })
}

fn is_empty_struct(shape: &Shape) -> bool {
    matches!(shape.without_conditions(), Shape::Object(object) if object.members.is_empty() && object.is_struct())
}

//! Which variant's steps a value of a union gets, with as few tests as will do.

use std::collections::BTreeSet;

use foldhash::HashSet;

use super::Fill;
use crate::contract::{Contract, Member, Shape, Union, Variant};

/// A variant other than `null`, and its steps.
pub type Case<'a> = (&'a Variant, Fill);

impl Contract {
    pub(super) fn fill_by_variant(&self, union: &Union, cases: Vec<Case>) -> Fill {
        let tags: Vec<_> = union.variants.iter().flat_map(|v| &v.tags).map(String::as_str).collect();
        match &union.tag {
            _ if cases.iter().all(|(_, fill)| fill.is_nothing()) => Fill::Nothing,
            Some(tag) if !tags.is_empty() => self.fill_by_tag(tag, &tags, &cases),
            _ if cases.len() == 1 || self.are_apart(&cases) => {
                Fill::steps(cases.into_iter().map(|(_, fill)| fill))
            }
            _ => self.fill_by_fit(Vec::from_iter(&cases)),
        }
    }

    fn fill_by_tag(&self, tag: &str, tags: &[&str], all: &[Case]) -> Fill {
        let is_untagged = |case: &&Case| case.0.tags.is_empty();
        let otherwise = self.fill_by_fit(all.iter().filter(is_untagged).collect());
        let takes_tags = |case: &Case| self.refused_tags(&case.0.shape, Some(tag), tags).len() < tags.len();
        let has_rivals = all.iter().filter(is_untagged).any(takes_tags);
        let cases = all.iter().filter(|case| !is_untagged(case)).map(|case| {
            let rivals = all.iter().filter(|other| is_untagged(other) || std::ptr::eq(*other, case));
            (
                case.0.tags.clone(),
                if has_rivals { self.fill_by_fit(rivals.collect()) } else { case.1.clone() },
            )
        });
        let cases = cases.filter(|(_, fill)| !fill.is_nothing() || !otherwise.is_nothing()).collect();
        Fill::ByTag { tag: tag.to_owned(), cases, otherwise: otherwise.into() }
    }

    /// serde reads the first variant that fits, and `{ data: Option<T> }` fits any object. A server that wrote
    /// `{ error }` meant a later one, so a variant goes first for a value with a member that only it explains.
    fn fill_by_fit(&self, cases: Vec<&Case>) -> Fill {
        if cases.iter().all(|(_, fill)| fill.is_nothing()) {
            return Fill::Nothing;
        }
        let mut ordered =
            Vec::from_iter(cases.iter().map(|(variant, fill)| (variant.shape.clone(), fill.clone())));
        let mut earlier: Vec<Names> = Vec::new();
        for (variant, fill) in cases {
            let own = self.names_of(&variant.shape);
            let rivals = Vec::from_iter(earlier.iter().filter(|other| other.required.is_subset(&own.all)));
            let telling = own.all.iter().filter(|name| rivals.iter().all(|other| !other.all.contains(*name)));
            let present =
                Vec::from_iter(telling.map(|name| Shape::object([Member::new(*name, Shape::Any, true)])));
            if !rivals.is_empty() && !present.is_empty() {
                ordered.insert(
                    0,
                    (Shape::All(vec![variant.shape.clone(), Shape::any_of(present)]), fill.clone()),
                );
            }
            earlier.extend((!own.all.is_empty()).then_some(own));
        }
        Fill::ByFit(ordered)
    }

    fn names_of<'a>(&'a self, shape: &'a Shape) -> Names<'a> {
        let (mut names, mut pending) = (Names::default(), vec![(shape, true)]);
        while let Some((shape, is_certain)) = pending.pop() {
            match self.resolve(shape) {
                Shape::Object(object) => {
                    names.all.extend(object.members.iter().map(|member| &*member.name));
                    names
                        .required
                        .extend(object.members.iter().filter(|m| is_certain && m.required).map(|m| &*m.name));
                }
                Shape::All(parts) => pending.extend(parts.iter().map(|part| (part, is_certain))),
                Shape::Union(union) => {
                    pending.extend(union.variants.iter().map(|variant| (&variant.shape, false)))
                }
                _ => {}
            }
        }
        names
    }

    /// Whether no variant's steps can touch another's values: each has a JSON type or an external tag of its own.
    fn are_apart(&self, cases: &[Case]) -> bool {
        let (mut types, mut keys) = (HashSet::default(), HashSet::default());
        let (mut numbers, mut is_converted) = (0, false);
        let are_distinct = cases.iter().all(|(variant, fill)| match self.resolve(&variant.shape) {
            shape if let Some(key) = shape.key() => keys.insert(&key.name),
            Shape::Enum(choices) => {
                choices.iter().all(|choice| choice.value.is_string()) && types.insert("string")
            }
            Shape::String(_) => types.insert("string"),
            Shape::Array(_) => types.insert("array"),
            Shape::Object(_) => types.insert("object"),
            Shape::Boolean => true,
            Shape::Number(_) => {
                (numbers, is_converted) = (numbers + 1, is_converted || !fill.is_nothing());
                numbers == 1 || !is_converted
            }
            _ => false,
        });
        are_distinct && (keys.is_empty() || !types.contains("object"))
    }
}

/// The members of a variant.
#[derive(Default)]
struct Names<'a> {
    all: BTreeSet<&'a str>,
    required: BTreeSet<&'a str>,
}

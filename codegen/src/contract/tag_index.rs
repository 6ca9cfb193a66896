//! Finding the tag of each union, and the `oneOf`s whose variants cannot overlap.

use std::collections::BTreeMap;
use std::ptr;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use serde_json::Value;

use super::{Contract, Definition, Form, Shape, TypeName, Union};

/// Cheap facts about a shape's values, enough to find tags and to show that variants are disjoint.
#[derive(Debug, Clone, Default)]
struct ShapeFacts<'a> {
    /// One bit for each JSON type that it may contain.
    types: u8,
    /// The required members, each with its possible values if it is an enum of strings.
    required: BTreeMap<&'a str, Option<Vec<&'a str>>>,
    /// The possible values, if the shape is an enum of strings.
    strings: Option<Vec<&'a str>>,
    /// The only members that it may have, where it denies others.
    allowed: Option<Vec<&'a str>>,
}

const NULL: u8 = 1;
const BOOLEAN: u8 = 2;
const NUMBER: u8 = 4;
const STRING: u8 = 8;
const ARRAY: u8 = 16;
const OBJECT: u8 = 32;
const EVERY_TYPE: u8 = 63;

/// Variants are compared in pairs only up to this many; above it a `oneOf` needs a tag or keys to count as disjoint.
const MOST_PAIRED_VARIANTS: usize = 256;
/// A list of up to this many names is quicker to read through than to hash.
const SHORT_LIST: usize = 32;

impl Contract {
    /// Sets `tag`, `tags` and `exclusive` on every union.
    pub(crate) fn index_unions(&mut self) {
        for &form in self.distinct_forms() {
            let mut indexer = UnionIndexer { contract: self, form, known: HashMap::default() };
            let indexes =
                Vec::from_iter(self.types.values().map(|definition| indexer.indexes_in(definition)));
            for (definition, mut indexes) in
                self.types.values_mut().zip(indexes).filter(|(_, all)| !all.is_empty())
            {
                let shape = match (&mut definition.forms, form) {
                    (Some(forms), Form::Written) => &mut forms.written,
                    (Some(forms), Form::Read) => &mut forms.read,
                    _ => &mut definition.shape,
                };
                shape.edit(&mut |shape| {
                    if let Shape::Union(union) = shape
                        && let Some(UnionIndex { tag, tags, exclusive }) =
                            indexes.remove(&ptr::from_ref(union))
                    {
                        (union.tag, union.exclusive) = (tag, exclusive);
                        union.variants.iter_mut().zip(tags).for_each(|(variant, tags)| variant.tags = tags);
                    }
                });
            }
        }
    }
}

/// What a union and each of its variants are to be given.
struct UnionIndex {
    tag: Option<String>,
    tags: Vec<Vec<String>>,
    exclusive: bool,
}

/// Most unions only add `null` to something that is no object.
fn needs_index(union: &Union) -> bool {
    let is_plain = |shape: &Shape| !matches!(shape, Shape::Object(_) | Shape::Union(_) | Shape::All(_));
    let mut others = union.non_null_variants();
    union.exclusive || !others.next().is_none_or(|only| is_plain(&only.shape) && others.next().is_none())
}

fn is_lone_reference(union: &Union) -> bool {
    let mut others = union.non_null_variants();
    others.next().is_some_and(|only| matches!(only.shape, Shape::Ref(_))) && others.next().is_none()
}

struct UnionIndexer<'a> {
    contract: &'a Contract,
    form: Form,
    known: HashMap<(&'a TypeName, bool), Rc<ShapeFacts<'a>>>,
}

impl<'a> UnionIndexer<'a> {
    /// The index of each union of a type that needs one, by the union's address.
    fn indexes_in(&mut self, definition: &'a Definition) -> HashMap<*const Union, UnionIndex> {
        let mut indexes = HashMap::default();
        if self.form == Form::Published || definition.forms.is_some() {
            definition.form(self.form).walk(&mut |shape| match shape {
                Shape::Union(union) if needs_index(union) => {
                    _ = indexes.insert(ptr::from_ref(union), self.index(union))
                }
                _ => {}
            });
        }
        indexes
    }

    fn index(&mut self, union: &'a Union) -> UnionIndex {
        let all_facts: Vec<_> = union.variants.iter().map(|v| self.facts(&v.shape, true)).collect();
        let tag = best_tag(&all_facts).filter(|_| !is_lone_reference(union));
        let tags_of = |facts: &Rc<ShapeFacts>| {
            Vec::from_iter(
                tag.and_then(|tag| facts.tags(tag)).into_iter().flatten().map(|tag| tag.to_string()),
            )
        };
        let tags: Vec<_> = all_facts.iter().map(tags_of).collect();
        let pairs_apart = |(index, a): (usize, &Rc<ShapeFacts<'a>>)| {
            all_facts[..index].iter().all(|b| a.is_disjoint_from(b))
        };
        let is_disjoint = || {
            tags.iter().all(|tags| !tags.is_empty())
                || are_keyed_apart(&all_facts)
                || (all_facts.len() <= MOST_PAIRED_VARIANTS && all_facts.iter().enumerate().all(pairs_apart))
        };
        UnionIndex { tag: tag.map(str::to_owned), exclusive: union.exclusive && !is_disjoint(), tags }
    }

    /// Members are summarized only if `with_members`, and only one level deep, so that recursive types terminate.
    fn facts(&mut self, shape: &'a Shape, with_members: bool) -> Rc<ShapeFacts<'a>> {
        let of_types = |types| ShapeFacts { types, ..ShapeFacts::default() };
        Rc::new(match shape {
            Shape::Any | Shape::Not(_) | Shape::Opaque(_) => of_types(EVERY_TYPE),
            Shape::Never => of_types(0),
            Shape::Null => of_types(NULL),
            Shape::Boolean => of_types(BOOLEAN),
            Shape::Number(_) => of_types(NUMBER),
            Shape::String(_) => of_types(STRING),
            Shape::Array(_) => of_types(ARRAY),
            Shape::Enum(choices) => ShapeFacts {
                strings: choices.iter().map(|choice| choice.value.as_str()).collect(),
                ..of_types(choices.iter().fold(0, |types, choice| types | type_of(&choice.value)))
            },
            Shape::Object(_) if !with_members => of_types(OBJECT),
            Shape::Object(object) => {
                let required = object.members.iter().filter(|member| member.required);
                let is_closed = object.rest == Some(Shape::Never) && object.patterns.is_empty();
                ShapeFacts {
                    required: required
                        .map(|m| (m.name.as_str(), self.facts(&m.shape, false).strings.clone()))
                        .collect(),
                    allowed: is_closed.then(|| object.members.iter().map(|m| m.name.as_str()).collect()),
                    ..of_types(OBJECT)
                }
            }
            Shape::Ref(name) => {
                let key = (name, with_members);
                if !self.known.contains_key(&key) {
                    let facts = self.facts(self.contract.shape_of(name, self.form), with_members);
                    self.known.insert(key, facts);
                }
                return self.known[&key].clone();
            }
            Shape::Union(union) => {
                let variants =
                    union.variants.iter().map(|v| Rc::unwrap_or_clone(self.facts(&v.shape, with_members)));
                variants.reduce(ShapeFacts::or).unwrap_or_default().without_repeats()
            }
            Shape::All(parts) => {
                let parts = parts.iter().map(|part| Rc::unwrap_or_clone(self.facts(part, with_members)));
                parts.fold(of_types(EVERY_TYPE), ShapeFacts::and)
            }
        })
    }
}

impl<'a> ShapeFacts<'a> {
    fn tags(&self, member: &str) -> Option<&Vec<&'a str>> {
        self.required.get(member)?.as_ref().filter(|_| self.types == OBJECT)
    }

    fn or(mut self, mut other: Self) -> Self {
        let joined = |a: Option<Vec<&'a str>>, b: Option<Vec<&'a str>>| {
            let mut all = a?;
            all.extend(b?);
            Some(all)
        };
        let shared = self.required.into_iter().filter_map(|(name, strings)| {
            let other_strings = other.required.remove(&name)?;
            Some((name, joined(strings, other_strings)))
        });
        self.required = shared.collect();
        let strings = joined(self.strings, other.strings);
        Self {
            types: self.types | other.types,
            strings,
            allowed: joined(self.allowed, other.allowed),
            ..self
        }
    }

    fn without_repeats(mut self) -> Self {
        for list in self.required.values_mut().chain([&mut self.strings, &mut self.allowed]).flatten() {
            let mut seen = HashSet::default();
            list.retain(|text| seen.insert(*text));
        }
        self
    }

    fn and(mut self, other: Self) -> Self {
        for (name, strings) in other.required {
            let known = self.required.entry(name).or_default();
            *known = known.take().into_iter().chain(strings).min_by_key(Vec::len);
        }
        let (strings, allowed) = (self.strings.or(other.strings), self.allowed.or(other.allowed));
        Self { types: self.types & other.types, required: self.required, strings, allowed }
    }

    fn is_disjoint_from(&self, other: &Self) -> bool {
        let apart = |a: Option<&Vec<&'a str>>, b: Option<&Vec<&'a str>>| {
            a.zip(b).is_some_and(|(a, b)| !a.iter().any(is_in(b)))
        };
        let denies = |a: &Self, b: &Self| {
            a.allowed.as_ref().is_some_and(|allowed| !b.required.keys().all(is_in(allowed)))
        };
        match self.types & other.types {
            0 => true,
            STRING => apart(self.strings.as_ref(), other.strings.as_ref()),
            OBJECT => {
                self.required.keys().any(|name| apart(self.tags(name), other.tags(name)))
                    || denies(self, other)
                    || denies(other, self)
            }
            _ => false,
        }
    }
}

/// Whether each variant is an object of one member, or lists strings, and no two share a name: serde's external tagging.
fn are_keyed_apart(all_facts: &[Rc<ShapeFacts>]) -> bool {
    let mut seen = HashSet::default();
    all_facts.iter().all(|facts| match (facts.types, facts.allowed.as_deref(), &facts.strings) {
        (OBJECT, Some([key]), _) => facts.required.contains_key(key) && seen.insert((OBJECT, *key)),
        (STRING, _, Some(strings)) => strings.iter().all(|text| seen.insert((STRING, *text))),
        (NULL, ..) => seen.insert((NULL, "")),
        _ => false,
    })
}

/// A test for being in `list` that stays quick if the list is long.
fn is_in<'a>(list: &[&'a str]) -> impl Fn(&&'a str) -> bool {
    let table: Option<HashSet<_>> = (list.len() > SHORT_LIST).then(|| list.iter().collect());
    move |text| table.as_ref().map_or_else(|| list.contains(text), |table| table.contains(text))
}

/// The member that tells the most variants apart. One with a single value in each variant wins a tie.
fn best_tag<'a>(all_facts: &[Rc<ShapeFacts<'a>>]) -> Option<&'a str> {
    let mut candidates: BTreeMap<&str, Vec<&Vec<&str>>> = BTreeMap::new();
    for facts in all_facts {
        for name in facts.required.keys() {
            candidates.entry(name).or_default().extend(facts.tags(name));
        }
    }
    let scored = candidates.into_iter().rev().filter_map(|(name, lists)| {
        let mut seen = HashSet::default();
        let distinct = lists.iter().copied().flatten().all(|tag| seen.insert(tag));
        let tells_variants_apart = lists.len() > 1 || seen.len() == 1;
        (distinct && tells_variants_apart).then_some(((lists.len(), std::cmp::Reverse(seen.len())), name))
    });
    scored.max_by_key(|(score, _)| *score).map(|(_, name)| name)
}

fn type_of(value: &Value) -> u8 {
    match value {
        Value::Null => NULL,
        Value::Bool(_) => BOOLEAN,
        Value::Number(_) => NUMBER,
        Value::String(_) => STRING,
        Value::Array(_) => ARRAY,
        Value::Object(_) => OBJECT,
    }
}

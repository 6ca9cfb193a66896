//! Finding the tag of each union, and the `oneOf`s whose variants cannot overlap.

use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use serde_json::Value;

use super::{Contract, Form, Shape, TypeName, Union};

/// Cheap facts about a shape's values, enough to find tags and to show that variants are disjoint.
#[derive(Debug, Clone, Default)]
struct ShapeFacts {
    /// One bit for each JSON type that it may contain.
    types: u8,
    /// The required members, each with its possible values if it is an enum of strings.
    required: BTreeMap<String, Option<Vec<String>>>,
    /// The possible values, if the shape is an enum of strings.
    strings: Option<Vec<String>>,
    /// The only members that it may have, where it denies others.
    allowed: Option<Vec<String>>,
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
            let mut all_facts = UnionIndexer { contract: self, form, known: HashMap::default() };
            let mut indexed = Vec::new();
            for (name, definition) in &self.types {
                let mut has_union = false;
                definition.form(form).walk(&mut |shape| {
                    has_union |= matches!(shape, Shape::Union(union) if needs_index(union))
                });
                if has_union && (form == Form::Published || definition.forms.is_some()) {
                    let mut shape = definition.form(form).clone();
                    shape.edit(&mut |shape| {
                        if let Shape::Union(union) = shape {
                            all_facts.index(union);
                        }
                    });
                    indexed.push((name.clone(), shape));
                }
            }
            for (name, shape) in indexed {
                let Some(definition) = self.types.get_mut(&name) else { continue };
                match (&mut definition.forms, form) {
                    (Some(forms), Form::Written) => forms.written = shape,
                    (Some(forms), Form::Read) => forms.read = shape,
                    _ => definition.shape = shape,
                }
            }
        }
    }
}

/// Most unions only add `null` to something that is no object.
fn needs_index(union: &Union) -> bool {
    let is_plain = |shape: &Shape| !matches!(shape, Shape::Object(_) | Shape::Union(_) | Shape::All(_));
    let mut others = union.non_null_variants();
    union.exclusive || !others.next().is_none_or(|only| is_plain(&only.shape) && others.next().is_none())
}

struct UnionIndexer<'a> {
    contract: &'a Contract,
    form: Form,
    known: HashMap<(TypeName, bool), Rc<ShapeFacts>>,
}

impl UnionIndexer<'_> {
    fn index(&mut self, union: &mut Union) {
        let is_lone_reference = union.non_null_variants().count() == 1
            && union.non_null_variants().all(|variant| matches!(variant.shape, Shape::Ref(_)));
        if is_lone_reference && !union.exclusive {
            return;
        }
        let all_facts: Vec<_> = union.variants.iter().map(|v| self.facts(&v.shape, true)).collect();
        union.tag = best_tag(&all_facts).filter(|_| !is_lone_reference).map(str::to_owned);
        for (variant, facts) in union.variants.iter_mut().zip(&all_facts) {
            variant.tags = union.tag.as_ref().and_then(|tag| facts.tags(tag)).cloned().unwrap_or_default();
        }
        if union.exclusive {
            let pairs_apart = |(index, a): (usize, &Rc<ShapeFacts>)| {
                all_facts[..index].iter().all(|b| a.is_disjoint_from(b))
            };
            let disjoint = union.variants.iter().all(|variant| !variant.tags.is_empty())
                || are_keyed_apart(&all_facts)
                || (all_facts.len() <= MOST_PAIRED_VARIANTS && all_facts.iter().enumerate().all(pairs_apart));
            union.exclusive = !disjoint;
        }
    }

    /// Members are summarized only if `with_members`, and only one level deep, so that recursive types terminate.
    fn facts(&mut self, shape: &Shape, with_members: bool) -> Rc<ShapeFacts> {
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
                strings: choices.iter().map(|choice| choice.value.as_str().map(str::to_owned)).collect(),
                ..of_types(choices.iter().fold(0, |types, choice| types | type_of(&choice.value)))
            },
            Shape::Object(_) if !with_members => of_types(OBJECT),
            Shape::Object(object) => {
                let required = object.members.iter().filter(|member| member.required);
                let is_closed = object.rest == Some(Shape::Never) && object.patterns.is_empty();
                ShapeFacts {
                    required: required
                        .map(|m| (m.name.clone(), self.facts(&m.shape, false).strings.clone()))
                        .collect(),
                    allowed: is_closed.then(|| object.members.iter().map(|m| m.name.clone()).collect()),
                    ..of_types(OBJECT)
                }
            }
            Shape::Ref(name) => {
                let key = (name.clone(), with_members);
                if !self.known.contains_key(&key) {
                    let facts = self.facts(self.contract.shape_of(name, self.form), with_members);
                    self.known.insert(key.clone(), facts);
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

impl ShapeFacts {
    fn tags(&self, member: &str) -> Option<&Vec<String>> {
        self.required.get(member)?.as_ref().filter(|_| self.types == OBJECT)
    }

    fn or(mut self, mut other: Self) -> Self {
        let joined = |a: Option<Vec<String>>, b: Option<Vec<String>>| {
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
            list.retain(|text| seen.insert(text.clone()));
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
        let apart = |a: Option<&Vec<String>>, b: Option<&Vec<String>>| {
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
        (OBJECT, Some([key]), _) => facts.required.contains_key(key) && seen.insert((OBJECT, key.as_str())),
        (STRING, _, Some(strings)) => strings.iter().all(|text| seen.insert((STRING, text.as_str()))),
        (NULL, ..) => seen.insert((NULL, "")),
        _ => false,
    })
}

/// A test for being in `list` that stays quick if the list is long.
fn is_in(list: &[String]) -> impl Fn(&String) -> bool {
    let table: Option<HashSet<_>> = (list.len() > SHORT_LIST).then(|| list.iter().collect());
    move |text| table.as_ref().map_or_else(|| list.contains(text), |table| table.contains(text))
}

/// The member that tells the most variants apart. One with a single value in each variant wins a tie.
fn best_tag(all_facts: &[Rc<ShapeFacts>]) -> Option<&str> {
    let mut candidates: BTreeMap<&str, Vec<&Vec<String>>> = BTreeMap::new();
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

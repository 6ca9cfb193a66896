//! Makes the example of a shape. Most are valid as they are built. Where that is not certain the matcher checks, and
//! if no readable candidate fits, the search supplies a value.

use std::sync::Arc;

use foldhash::HashMap;
use serde_json::Value;

use super::value::Example;
use super::words::{self, Hint};
use crate::contract::{
    Choice, Contract, Form, Shape, TypeName, Union, Variant, has_number, is_past_safe_integers,
};
use crate::values::{Matcher, Samples};

/// The size up to which a part is added that the type could do without, such as an item of a list.
pub(super) const LARGEST_EXTRA: usize = 250;
/// The depth up to which it is, which keeps examples within what JSON parsers read.
const DEEPEST_EXTRA: usize = 16;
/// The steps for one type, besides `STEPS_PER_SHAPE` for each shape in it. Intersections open other types.
const MOST_STEPS: usize = 5_000;
const STEPS_PER_SHAPE: usize = 64;

pub(super) struct Maker<'a> {
    pub contract: &'a Contract,
    pub decided: HashMap<TypeName, Example>,
    /// The types that the current one asked for, and that have no example yet.
    pub missed: Vec<TypeName>,
    /// The types that the intersections around the current shape have opened.
    opened: Vec<TypeName>,
    steps_left: usize,
    samples: Samples<'a>,
}

impl Example {
    /// Whether it may be added where the type could do without.
    pub(super) fn is_small(&self) -> bool {
        self.size <= LARGEST_EXTRA && self.depth <= DEEPEST_EXTRA
    }
}

impl<'a> Maker<'a> {
    pub fn new(contract: &'a Contract, decided: HashMap<TypeName, Example>) -> Self {
        let (missed, opened) = Default::default();
        Self { contract, decided, missed, opened, steps_left: 0, samples: Samples::new(contract) }
    }

    /// Starts on a type, and gives its shape.
    pub fn begin(&mut self, name: &TypeName) -> &'a Shape {
        let shape = self.contract.shape_of(name, Form::Published);
        self.missed.clear();
        self.steps_left = MOST_STEPS + STEPS_PER_SHAPE * shape.size();
        shape
    }

    /// Takes steps from the current type's budget, unless that is used up.
    pub fn spend(&mut self, steps: usize) -> Option<()> {
        self.steps_left = self.steps_left.saturating_sub(steps);
        (self.steps_left > 0).then_some(())
    }

    /// The example of a type. `also_given` comes after the examples of its own definition.
    pub fn type_example(&mut self, name: &TypeName, also_given: &[Value]) -> Option<Example> {
        let shape = self.begin(name);
        self.given(shape, self.contract.types[name].about.examples.iter().chain(also_given))
            .or_else(|| self.make(shape, Hint::of_type(&name.name)))
            .or_else(|| if self.steps_left == 0 { self.searched(shape) } else { None })
    }

    /// The first of the source's own values that fits.
    pub fn given<'v>(&self, shape: &Shape, values: impl IntoIterator<Item = &'v Value>) -> Option<Example> {
        let exact = values.into_iter().filter(|value| !has_number(value, is_past_safe_integers));
        exact.filter_map(Example::from_value).find(|example| self.fits(shape, example))
    }

    pub fn fits(&self, shape: &Shape, example: &Example) -> bool {
        Matcher::new(self.contract, Form::Published).may_accept(shape, example)
    }

    pub fn searched(&mut self, shape: &Shape) -> Option<Example> {
        Example::from_value(&self.samples.smallest(shape)?)
    }

    pub fn make(&mut self, shape: &Shape, hint: Hint) -> Option<Example> {
        self.spend(1)?;
        let is_certain = match shape {
            Shape::Ref(name) => return self.named(name, hint),
            Shape::Object(object) => {
                let counts_members = object.min_members > 0 || object.max_members.is_some();
                object.patterns.is_empty() && object.keys == Shape::Any && !counts_members
            }
            Shape::Array(array) => !array.unique,
            Shape::Union(union) => !union.exclusive,
            Shape::Any | Shape::Never | Shape::Null | Shape::Boolean | Shape::Enum(_) => true,
            _ => false,
        };
        if is_certain {
            return self.first_fitting(shape, None, hint);
        }
        self.first_fitting(shape, Some(shape), hint).or_else(|| self.searched(shape))
    }

    /// The first candidate for `shape` that also fits `whole`, which is the shape itself or a narrower one.
    fn first_fitting(&mut self, shape: &Shape, whole: Option<&Shape>, hint: Hint) -> Option<Example> {
        self.spend(1)?;
        let fits = |maker: &Self, example: &Example| whole.is_none_or(|whole| maker.fits(whole, example));
        let first = |values: &mut dyn Iterator<Item = Value>| {
            values.filter_map(|value| Example::from_value(&value)).find(|example| fits(self, example))
        };
        match shape {
            Shape::Never => None,
            Shape::Null => first(&mut [Value::Null].into_iter()),
            Shape::Boolean => first(&mut [hint.truth(), !hint.truth()].into_iter().map(Value::from)),
            Shape::Number(number) => first(&mut super::scalars::numbers(number, hint)),
            Shape::String(text) => first(&mut super::scalars::strings(text, hint).map(Value::from)),
            Shape::Enum(choices) => {
                first(&mut by_preference(choices, hint).map(|choice| choice.value.clone()))
            }
            Shape::Any | Shape::Not(_) | Shape::Opaque(_) => {
                let others =
                    [Value::Object(Default::default()), hint.in_words().into(), 1.into(), true.into()];
                first(&mut hint.text().map(Value::from).into_iter().chain(others))
            }
            Shape::Array(array) => {
                self.rich_or_lean(whole, |maker, is_rich| maker.array(array, hint, is_rich))
            }
            Shape::Object(object) => {
                self.rich_or_lean(whole, |maker, is_rich| maker.object(object, hint, is_rich))
            }
            Shape::Ref(name) => self.named(name, hint).filter(|example| fits(self, example)),
            Shape::Union(union) => self.variant(union, whole, hint),
            Shape::All(_) => {
                self.with_merged(shape, |maker, merged| maker.first_fitting(merged, whole, hint))
            }
        }
    }

    /// What `build` gives with the parts that are not required or, if that does not fit `whole`, without them.
    fn rich_or_lean(
        &mut self,
        whole: Option<&Shape>,
        build: impl Fn(&mut Self, bool) -> Option<Example>,
    ) -> Option<Example> {
        let rich = build(self, true)?;
        match whole {
            Some(whole) if !self.fits(whole, &rich) => {
                build(self, false).filter(|lean| self.fits(whole, lean))
            }
            _ => Some(rich),
        }
    }

    fn named(&mut self, name: &TypeName, hint: Hint) -> Option<Example> {
        let Some(example) = self.decided.get(name) else {
            self.missed.push(name.clone());
            return None;
        };
        let example = Example { of: Some(Arc::new(name.clone())), ..example.clone() };
        let definition = &self.contract.types[name];
        // The member's name says more about a plain string or number than a type name like `NonEmptyString` does.
        let is_vague = || {
            let is_plain = matches!(definition.shape, Shape::String(_) | Shape::Number(_));
            is_plain && definition.about.examples.is_empty() && !Hint::of_type(&name.name).is_telling()
        };
        if example.is_scalar() && (hint.repeat > 0 || (hint.is_telling() && is_vague())) {
            return self.make(&definition.shape, hint);
        }
        Some(example)
    }

    /// The first usual variant that is small, or else the smallest.
    fn variant(&mut self, union: &Union, whole: Option<&Shape>, hint: Hint) -> Option<Example> {
        let mut variants = Vec::from_iter(&union.variants);
        variants.sort_by_cached_key(|variant| match variant.shape {
            Shape::Null if hint.is_best_absent() => 0,
            Shape::Null => 3,
            _ => 1 + u8::from(is_unusual(variant)),
        });
        let mut smallest: Option<Example> = None;
        for variant in variants {
            let hint = hint.of_variant(variant);
            let example = self.given(whole.unwrap_or(&variant.shape), &variant.about.examples).or_else(
                || match whole {
                    Some(_) => self.first_fitting(&variant.shape, whole, hint),
                    None => self.make(&variant.shape, hint),
                },
            );
            match example {
                Some(example) if example.is_small() => return Some(example),
                Some(example) if smallest.as_ref().is_none_or(|other| example.size < other.size) => {
                    smallest = Some(example);
                }
                _ => {}
            }
        }
        smallest
    }

    /// Calls `work` with a shape that is no intersection and has all the values of `all`, unless that would recurse.
    pub fn with_merged<T>(
        &mut self,
        all: &Shape,
        work: impl FnOnce(&mut Self, &Shape) -> Option<T>,
    ) -> Option<T> {
        let Shape::All(parts) = all else { return work(self, all) };
        let names = parts.iter().filter_map(Shape::type_name);
        if names.clone().any(|name| self.opened.contains(name)) {
            return None;
        }
        let mut parts = self.contract.merged(all).into_parts();
        self.spend(parts.iter().map(Shape::size).sum())?;
        let merged = match parts.iter().position(|part| matches!(part, Shape::Union(_))) {
            // It was too wide to merge at once, so each variant is merged when it is tried.
            Some(position @ 1..) if let Shape::Union(mut union) = parts.remove(position) => {
                self.spend(union.variants.len() * parts.iter().map(Shape::size).sum::<usize>())?;
                for variant in &mut union.variants {
                    let own = std::mem::take(&mut variant.shape);
                    variant.shape = Shape::All(parts.iter().cloned().chain([own]).collect());
                }
                Shape::Union(union)
            }
            _ => parts.into_iter().next()?,
        };
        let outer = self.opened.len();
        self.opened.extend(names.cloned());
        let outcome = work(self, &merged);
        self.opened.truncate(outer);
        outcome
    }
}

fn by_preference<'c>(choices: &'c [Choice], hint: Hint) -> impl Iterator<Item = &'c Choice> {
    let mut choices = Vec::from_iter(choices);
    choices.sort_by_cached_key(|Choice { value, about }| {
        let mut names = value.as_str().into_iter().chain(about.value_names.iter().map(String::as_str));
        about.deprecated || about.experimental || about.written_as.is_some() || names.any(words::is_unusual)
    });
    let first = hint.repeat % choices.len().max(1);
    choices.rotate_left(first);
    choices.into_iter()
}

fn is_unusual(variant: &Variant) -> bool {
    let type_name = variant.shape.type_name().map(|name| &name.name);
    let key = variant.shape.only_member().map(|member| &member.name);
    let mut names = variant.tags.iter().chain(type_name).chain(key);
    variant.about.deprecated || variant.about.experimental || names.any(|name| words::is_unusual(name))
}

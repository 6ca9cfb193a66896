//! Conditions on one member, as a union that has that member for its tag.
//!
//! Each `if` is read as a union of two cases, so `n` of them have 2^n combinations. If they test the same member, only
//! one combination is possible for each of its values. The union of those has exactly the same values.

mod assume;

use foldhash::HashSet;
use serde_json::Value;

use self::assume::{Assumed, Assumption, tested_members};
use super::{Array, Choice, Contract, Member, Number, Object, Shape, Text, Variant, same_value};

/// The work that one contract may take, in shapes that are visited or copied. Past it, conditions stay as they are.
const MOST_STEPS: usize = 1 << 24;
/// A copied shape costs this many steps, since it takes memory too.
const STEPS_PER_COPY: usize = 32;
/// How deep to look for the conditions and members of one value.
const DEEPEST_LOOK: usize = 3;

/// A member that a condition tests, and the values that pass.
type Test<'a> = (&'a str, &'a [Choice]);

impl Contract {
    /// Rewrites two or more conditions on the same member as one union.
    pub(crate) fn tag_conditions(&mut self) {
        let mut has_negation = false;
        for definition in self.types.values() {
            definition.shape.walk(&mut |shape| has_negation |= matches!(shape, Shape::Not(_)));
        }
        if !has_negation {
            return;
        }
        let mut tagger = Tagger { contract: self, steps_left: MOST_STEPS };
        let mut rewritten = Vec::new();
        for (name, definition) in self.types.iter().filter(|(_, definition)| definition.forms.is_none()) {
            let mut shape = definition.shape.clone();
            tagger.rewrite(&mut shape, &[]);
            rewritten.extend((shape != definition.shape).then(|| (name.clone(), shape)));
        }
        for (name, shape) in rewritten {
            self.types.entry(name).or_default().shape = shape;
        }
    }
}

struct Tagger<'c> {
    contract: &'c Contract,
    steps_left: usize,
}

impl Tagger<'_> {
    fn spend(&mut self, steps: usize) -> Option<()> {
        self.steps_left = self.steps_left.saturating_sub(steps);
        (self.steps_left > 0).then_some(())
    }

    /// Works from the outside in, so that a chain of `else` is seen whole. `done` has the tags of this value so far.
    fn rewrite(&mut self, shape: &mut Shape, done: &[String]) {
        if !matches!(shape, Shape::All(_) | Shape::Union(_)) {
            return shape.edit_children(&mut |inner| self.rewrite(inner, &[]));
        }
        let mut done = done.to_vec();
        while let Some(tag) = self.most_tested(shape, &done) {
            if let Some(tagged) = self.tagged(shape, &tag) {
                *shape = tagged;
            }
            done.push(tag);
        }
        shape.edit_children(&mut |inner| self.rewrite(inner, &done));
    }

    /// The tests of the conditions in `shape`. A condition shows as a `not` in a variant of a union.
    fn tests<'a>(&mut self, contract: &'a Contract, shape: &'a Shape) -> Vec<Test<'a>> {
        let (mut tests, mut pending) = (Vec::new(), vec![(shape, false, 0)]);
        while let Some((shape, is_variant, depth)) = pending.pop().filter(|_| self.spend(1).is_some()) {
            match shape {
                Shape::Not(inner) if is_variant => tests.extend(tested_members(contract, inner)),
                Shape::All(parts) => pending.extend(parts.iter().rev().map(|part| (part, is_variant, depth))),
                // A variant that is a named type keeps its conditions, and its name.
                Shape::Ref(_) if depth < DEEPEST_LOOK && !is_variant => {
                    pending.push((contract.resolve(shape), false, depth + 1));
                }
                Shape::Union(union) if !union.exclusive && union.variants.iter().all(is_unnamed) => {
                    pending.extend(union.variants.iter().rev().map(|variant| (&variant.shape, true, depth)));
                }
                _ => {}
            }
        }
        tests
    }

    /// The member that has the most different tests, if it has two.
    fn most_tested(&mut self, shape: &Shape, done: &[String]) -> Option<String> {
        let mut tests = self.tests(self.contract, shape);
        tests.retain(|(name, _)| !done.iter().any(|tag| tag == name));
        tests.sort_by_key(|(name, _)| *name);
        let counted = tests.chunk_by(|a, b| a.0 == b.0).filter(|alike| alike.len() > 1);
        let best = counted.max_by_key(|alike| {
            HashSet::from_iter(alike.iter().map(|(_, passing)| &passing[0].value)).len()
        })?;
        Some(best[0].0.to_owned())
    }

    /// `shape` with its conditions on `tag` as a union. `None` if that takes too much work.
    fn tagged(&mut self, shape: &Shape, tag: &str) -> Option<Shape> {
        let contract = self.contract;
        let parts =
            if let Shape::All(parts) = shape { parts.as_slice() } else { std::slice::from_ref(shape) };
        let (mut beside, mut conditions, mut tested) = (Vec::new(), Vec::new(), Vec::new());
        for part in parts {
            let mut tests = self.tests(contract, part);
            tests.retain(|(name, _)| *name == tag);
            (if tests.is_empty() { &mut beside } else { &mut conditions }).push(part);
            tested.extend(tests.into_iter().flat_map(|(_, passing)| passing).map(|choice| &choice.value));
        }
        let mut objects = Vec::new();
        parts.iter().for_each(|part| collect_objects(contract, part, DEEPEST_LOOK, &mut objects));
        let declared: Vec<_> = objects.iter().filter_map(|object| object.member(tag)).collect();
        let listed = declared.iter().find_map(|member| match contract.resolve(&member.shape) {
            Shape::Enum(choices) => Some(choices.iter().map(|choice| &choice.value).collect()),
            _ => None,
        });
        let is_closed = listed.is_some();
        let values = self.distinct(listed.unwrap_or(tested))?;

        // Values that lead to the same shape share a variant, as those of an `enum` condition do.
        let mut groups: Vec<(Vec<&Value>, Shape)> = Vec::new();
        for &value in &values {
            let shape = self.all_assuming(&conditions, Assumption::Tag(tag, value))?;
            self.spend(groups.len())?;
            match groups.iter_mut().find(|(_, known)| *known == shape) {
                Some((alike, _)) => alike.push(value),
                None => groups.push((vec![value], shape)),
            }
        }
        let listing = |values: &[&Value]| {
            Shape::any_of(values.iter().map(|value| Shape::constant(Value::clone(value))))
        };
        let with_tag = |shape, required| Shape::object([Member::new(tag, shape, required)]);
        let mut variants: Vec<_> =
            groups.into_iter().map(|(values, shape)| with_tag(listing(&values), true).and(shape)).collect();
        if !is_closed {
            let is_text =
                declared.iter().any(|member| matches!(contract.resolve(&member.shape), Shape::String(_)));
            let others =
                if is_text { Text::default().into() } else { Shape::Any }.and(listing(&values).negated());
            variants.push(
                with_tag(others, true)
                    .and(self.all_assuming(&conditions, Assumption::OtherTag(tag, &values))?),
            );
        }
        if !declared.iter().any(|member| member.required) {
            variants.push(
                with_tag(Shape::Never, false).and(self.all_assuming(&conditions, Assumption::NoTag(tag))?),
            );
        }
        if objects.is_empty() {
            let (array, text, number) =
                (Array::default().into(), Text::default().into(), Number::default().into());
            for whole in [array, text, number, Shape::Boolean, Shape::Null] {
                let shape = self.all_assuming(&conditions, Assumption::Type(&whole))?;
                variants.push(whole.and(shape));
            }
        }
        Some(Shape::all_of(beside.into_iter().cloned().chain([Shape::any_of(variants)]).collect()))
    }

    fn distinct<'v>(&mut self, values: Vec<&'v Value>) -> Option<Vec<&'v Value>> {
        let mut distinct: Vec<&Value> = Vec::new();
        for value in values {
            self.spend(distinct.len())?;
            distinct.extend((!distinct.iter().any(|known| same_value(known, value))).then_some(value));
        }
        Some(distinct)
    }

    fn all_assuming(&mut self, parts: &[&Shape], assumption: Assumption) -> Option<Shape> {
        let assumed: Vec<Assumed> =
            parts.iter().map(|part| self.assume(part, assumption)).collect::<Option<_>>()?;
        let shape = Shape::all_of(assumed.into_iter().map(Assumed::into_owned).collect());
        self.spend(STEPS_PER_COPY * shape.size())?;
        Some(shape)
    }
}

/// The variants of an `if` have no name or docs that a rewrite would lose.
fn is_unnamed(variant: &Variant) -> bool {
    variant.title.is_none() && !variant.about.experimental
}

/// The objects that every value of `shape` is in.
fn collect_objects<'a>(
    contract: &'a Contract,
    shape: &'a Shape,
    depth: usize,
    objects: &mut Vec<&'a Object>,
) {
    match contract.resolve(shape) {
        Shape::Object(object) => objects.push(object),
        Shape::All(parts) if depth > 0 => {
            parts.iter().take(16).for_each(|part| collect_objects(contract, part, depth - 1, objects));
        }
        _ => {}
    }
}

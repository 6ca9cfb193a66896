//! Constraints that are not checked exactly: patterns that are not understood, and numbers beyond 64 bits.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::number::float;
use super::{Contract, Pattern, Shape, TypeName};

impl Contract {
    /// Each pattern that is not understood, with the type that has it.
    pub fn unchecked_patterns(&self) -> Vec<(&TypeName, &Pattern)> {
        let mut found = Vec::new();
        for (name, definition) in &self.types {
            found.extend(unchecked_in(&definition.shape).into_iter().map(|pattern| (name, pattern)));
        }
        found.dedup();
        found
    }

    /// How many listed values and bounds of integers are beyond 64 bits. Each was read as the nearest float.
    pub fn rounded_numbers(&self) -> usize {
        let is_rounded = |n: &&serde_json::Number| n.is_f64() && float(n).abs() >= 2_f64.powi(63);
        let mut count = 0;
        for definition in self.types.values() {
            definition.shape.walk(&mut |shape| match shape {
                Shape::Number(number) if number.integer => {
                    let bounds = number.minimum.iter().chain(&number.maximum).map(|bound| &bound.value);
                    count += bounds.chain(&number.multiple_of).filter(is_rounded).count();
                }
                Shape::Enum(choices) => {
                    count += choices
                        .iter()
                        .filter_map(|choice| choice.value.as_number())
                        .filter(is_rounded)
                        .count();
                }
                _ => {}
            });
        }
        count
    }

    /// The contract for code that must answer yes or no. It accepts every value that such a pattern might allow.
    pub fn without_unchecked_patterns(&self) -> Cow<'_, Self> {
        let holders: BTreeSet<_> = self.unchecked_patterns().into_iter().map(|(name, _)| name).collect();
        if holders.is_empty() {
            return Cow::Borrowed(self);
        }
        let depends_on_one = |shape: &Shape| {
            !unchecked_in(shape).is_empty() || !self.reachable(shape.references()).is_disjoint(&holders)
        };
        let mut wider = self.clone();
        wider.types.values_mut().for_each(|definition| widen(&mut definition.shape, &depends_on_one));
        Cow::Owned(wider)
    }
}

fn unchecked_in(shape: &Shape) -> Vec<&Pattern> {
    let mut patterns = Vec::new();
    shape.walk(&mut |shape| match shape {
        Shape::String(text) => patterns.extend(&text.patterns),
        Shape::Object(object) => patterns.extend(object.patterns.iter().map(|(pattern, _)| pattern)),
        _ => {}
    });
    patterns.retain(|pattern| !pattern.is_understood());
    patterns
}

fn widen(shape: &mut Shape, depends_on_one: &impl Fn(&Shape) -> bool) {
    // Under a `not`, or in a `oneOf`, a wider part would make the whole narrower.
    let is_exclusive = matches!(shape, Shape::Union(union) if union.exclusive) && !depends_on_one(shape);
    match shape {
        Shape::Not(inner) if depends_on_one(inner) => *shape = Shape::Any,
        Shape::Union(union) => union.exclusive = is_exclusive,
        Shape::String(text) => text.patterns.retain(Pattern::is_understood),
        Shape::Object(object) if object.patterns.iter().any(|(pattern, _)| !pattern.is_understood()) => {
            object.patterns.retain(|(pattern, _)| pattern.is_understood());
            object.rest = Some(Shape::Any);
        }
        _ => {}
    }
    shape.edit_children(&mut |inner| widen(inner, depends_on_one));
}

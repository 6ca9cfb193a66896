//! Which values of a short list a shape contains. It serves to narrow an enum and to tell which tags lead to a
//! variant. Whole messages are validated by `values::Matcher`.

use foldhash::HashSet;
use serde_json::Value;

use super::{Array, Contract, Object, Shape, same_value};

/// A query follows at most this many references, since they can reach one type exponentially often.
const MOST_REFERENCES: usize = 1024;

/// One answer for each value in the list.
type Answers = Vec<bool>;

/// Tests a list of values against shapes.
pub struct Listed<'a> {
    /// References can be followed only if this is set.
    contract: Option<&'a Contract>,
    values: &'a [&'a Value],
    references_left: usize,
}

impl<'a> Listed<'a> {
    pub fn new(contract: Option<&'a Contract>, values: &'a [&'a Value]) -> Self {
        Self { contract, values, references_left: MOST_REFERENCES }
    }

    /// Whether each value is in `shape`. `None` if that depends on something that is not looked at here, such as
    /// the contents of an array.
    pub fn contained_in(&mut self, shape: &'a Shape) -> Option<Answers> {
        let values = self.values;
        let each = |test: &dyn Fn(&Value) -> bool| values.iter().map(|value| test(value)).collect();
        Some(match self.resolve(shape)? {
            Shape::Any => each(&|_| true),
            Shape::Null => each(&Value::is_null),
            Shape::Boolean => each(&Value::is_boolean),
            Shape::Number(number) => each(&|value| value.as_number().is_some_and(|n| number.contains(n))),
            Shape::String(text) => {
                let test = |value: &&Value| value.as_str().map_or(Some(false), |s| text.test(s).ok());
                values.iter().map(test).collect::<Option<_>>()?
            }
            Shape::Enum(choices) => {
                let strings: HashSet<_> = choices.iter().filter_map(|choice| choice.value.as_str()).collect();
                each(&|value| match value.as_str() {
                    Some(text) => strings.contains(text),
                    None => choices.iter().any(|choice| same_value(&choice.value, value)),
                })
            }
            Shape::Array(array) if **array == Array::default() => each(&Value::is_array),
            Shape::Object(object) if **object == Object::default() => each(&Value::is_object),
            Shape::Array(_) if values.iter().any(|value| value.is_array()) => return None,
            Shape::Object(_) if values.iter().any(|value| value.is_object()) => return None,
            Shape::Never | Shape::Array(_) | Shape::Object(_) => each(&|_| false),
            Shape::Union(union) => {
                let fitting = self.count(union.variants.iter().map(|v| &v.shape), Self::contained_in)?;
                fitting.into_iter().map(|count| count == 1 || (count > 1 && !union.exclusive)).collect()
            }
            Shape::All(parts) => self.all(parts.iter(), Self::contained_in)?,
            Shape::Not(inner) => self.contained_in(inner)?.into_iter().map(|is_in| !is_in).collect(),
            Shape::Ref(_) | Shape::Opaque(_) => return None,
        })
    }

    /// For each value, whether `shape` may contain an object that has it as the member `tag`. With no `tag`,
    /// whether it may contain any object. `false` is certain.
    pub fn may_tag(&mut self, shape: &'a Shape, tag: Option<&str>) -> Answers {
        self.tags(shape, tag, false)
    }

    /// If `is_every`, asks instead whether `shape` certainly contains every such object, which a `not` needs.
    fn tags(&mut self, shape: &'a Shape, tag: Option<&str>, is_every: bool) -> Answers {
        let length = self.values.len();
        let inner = |this: &mut Self, shape| Some(this.tags(shape, tag, is_every));
        let known = self.resolve(shape).and_then(|shape| match shape {
            Shape::Any => Some(vec![true; length]),
            Shape::Object(object) => {
                let only_tag = object.members.iter().filter(|member| Some(&*member.name) == tag).cloned();
                if is_every && *shape != Shape::object(only_tag) {
                    return None;
                }
                self.all(tag.into_iter().flat_map(|tag| object.shapes_for(tag)), Self::contained_in)
            }
            Shape::Union(union) if !(is_every && union.exclusive) => {
                let fitting = self.count(union.variants.iter().map(|variant| &variant.shape), inner)?;
                Some(fitting.into_iter().map(|count| count > 0).collect())
            }
            Shape::All(parts) => self.all(parts.iter(), inner),
            Shape::Not(negated) => {
                Some(self.tags(negated, tag, !is_every).into_iter().map(|is| !is).collect())
            }
            Shape::Enum(choices) if choices.iter().any(|choice| choice.value.is_object()) => None,
            Shape::Union(_) | Shape::Opaque(_) => None,
            _ => Some(vec![false; length]),
        });
        known.unwrap_or_else(|| vec![!is_every; length])
    }

    fn resolve(&mut self, shape: &'a Shape) -> Option<&'a Shape> {
        let Shape::Ref(_) = shape else { return Some(shape) };
        self.references_left = self.references_left.checked_sub(1)?;
        Some(self.contract?.resolve(shape))
    }

    /// For each value, for how many of `shapes` the answer is yes.
    fn count(
        &mut self,
        mut shapes: impl Iterator<Item = &'a Shape>,
        ask: impl Fn(&mut Self, &'a Shape) -> Option<Answers>,
    ) -> Option<Vec<usize>> {
        shapes.try_fold(vec![0; self.values.len()], |counts, shape| {
            Some(
                counts
                    .into_iter()
                    .zip(ask(self, shape)?)
                    .map(|(count, yes)| count + usize::from(yes))
                    .collect(),
            )
        })
    }

    fn all(
        &mut self,
        shapes: impl Iterator<Item = &'a Shape> + Clone,
        ask: impl Fn(&mut Self, &'a Shape) -> Option<Answers>,
    ) -> Option<Answers> {
        let total = shapes.clone().count();
        Some(self.count(shapes, ask)?.into_iter().map(|count| count == total).collect())
    }
}

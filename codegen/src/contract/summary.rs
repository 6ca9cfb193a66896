//! A shape in a few words, for messages.

use super::{Bound, Contract, Number, Shape, Union};

const MOST_LISTED: usize = 6;

impl Contract {
    /// Such as `a string or null`. It tells of the outside of a value, not of its members or items.
    pub fn summary(&self, shape: &Shape) -> String {
        self.summary_within(shape, false)
    }

    fn summary_within(&self, shape: &Shape, is_in_union: bool) -> String {
        match self.resolve(shape) {
            // Going deeper could cost the product of nested unions, for words that nobody reads.
            Shape::Union(_) | Shape::All(_) | Shape::Not(_)
                if is_in_union && let Shape::Ref(name) = shape =>
            {
                format!("`{name}`")
            }
            Shape::Any => "anything".to_owned(),
            Shape::Never | Shape::Ref(_) => "nothing".to_owned(),
            Shape::Null => "null".to_owned(),
            Shape::Boolean => "a boolean".to_owned(),
            Shape::Number(number) => number_summary(number),
            Shape::String(text) => {
                let patterns: String =
                    text.patterns.iter().map(|p| format!(" matching /{}/", p.source())).collect();
                format!("a string{}{patterns}", counted(text.min_length, text.max_length, "characters"))
            }
            Shape::Enum(choices) => either(choices.iter().map(|choice| choice.value.to_string()).collect()),
            Shape::Array(array) => {
                let closed_at = (array.items == Shape::Never).then_some(array.prefix.len() as u64);
                let most = array.max_items.into_iter().chain(closed_at).min();
                let unique = if array.unique { " without repeats" } else { "" };
                format!("an array{}{unique}", counted(array.min_items, most, "items"))
            }
            Shape::Object(object) => {
                format!("an object{}", counted(object.min_members, object.max_members, "members"))
            }
            Shape::Union(union) => {
                let each = union.variants.iter().map(|variant| self.summary_within(&variant.shape, true));
                let mut each: Vec<_> = each.collect();
                each.dedup();
                either(each)
            }
            Shape::All(parts) => {
                parts.first().map(|part| self.summary_within(part, is_in_union)).unwrap_or_default()
            }
            Shape::Not(inner) => format!("anything but {}", self.summary_within(inner, is_in_union)),
            Shape::Opaque(opaque) => format!("what `{}` allows", opaque.keyword),
        }
    }
}

impl Union {
    /// The values of its tag, such as `"a" or "b"`.
    pub(super) fn tag_summary(&self) -> String {
        let tags = self.variants.iter().flat_map(|variant| &variant.tags);
        either(tags.map(|tag| serde_json::Value::from(tag.as_str()).to_string()).collect())
    }
}

fn either(mut options: Vec<String>) -> String {
    if options.len() > MOST_LISTED {
        let more = options.len() - (MOST_LISTED - 1);
        options.splice(MOST_LISTED - 1.., [format!("one of {more} more")]);
    }
    let last = options.pop().unwrap_or_default();
    if options.is_empty() { last } else { format!("{} or {last}", options.join(", ")) }
}

fn counted(least: u64, most: Option<u64>, things: &str) -> String {
    match (least, most) {
        (0, None) => String::new(),
        (least, None) => format!(" of {least} or more {things}"),
        (least, Some(most)) if least == most => format!(" of {most} {things}"),
        (least, Some(most)) => format!(" of {least} to {most} {things}"),
    }
}

fn number_summary(number: &Number) -> String {
    let noun = if number.integer { "an integer" } else { "a number" };
    if let Some(width) = number.width.filter(|width| *number == Number::of_width(*width)) {
        return format!("{noun} ({width})");
    }
    let end = |bound: &Option<Bound>, signs: [&str; 2]| {
        bound.as_ref().map(|bound| format!("{} {}", signs[usize::from(bound.exclusive)], bound.value))
    };
    let divisors = number.multiple_of.iter().map(|divisor| format!("divisible by {divisor}"));
    let ends = end(&number.minimum, [">=", ">"]).into_iter().chain(end(&number.maximum, ["<=", "<"]));
    let constraints: Vec<_> = ends.chain(divisors).collect();
    format!("{noun} {}", constraints.join(" and ")).trim_end().to_owned()
}

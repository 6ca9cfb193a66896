//! Shapes and their constraints in words, for messages and generated docs.

use super::{Bound, Contract, Number, Shape, Syntax, Union, Width};

const MOST_LISTED: usize = 6;

pub const UNIQUE: &str = "without repeats";

impl Contract {
    /// Such as `a string or null`. It does not describe members or items.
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
            Shape::String(text) if let Some(syntax) = text.patterns.last().and_then(Syntax::of) => {
                syntax.words.to_owned()
            }
            Shape::String(text) => {
                let patterns: String =
                    text.patterns.iter().map(|p| format!(" matching /{}/", p.source())).collect();
                format!("a string{}{patterns}", of(count(text.min_length, text.max_length, "character")))
            }
            Shape::Enum(choices) => one_of(choices.iter().map(|choice| choice.value.to_string()).collect()),
            Shape::Array(array) => {
                let closed_at = (array.items == Shape::Never).then_some(array.prefix.len() as u64);
                let most = array.max_items.into_iter().chain(closed_at).min();
                let unique = if array.unique { format!(" {UNIQUE}") } else { String::new() };
                format!("an array{}{unique}", of(count(array.min_items, most, "item")))
            }
            Shape::Object(object) => {
                format!("an object{}", of(count(object.min_members, object.max_members, "member")))
            }
            Shape::Union(union) => {
                let each = union.variants.iter().map(|variant| self.summary_within(&variant.shape, true));
                let mut each: Vec<_> = each.collect();
                each.dedup();
                one_of(each)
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
    pub fn tag_summary(&self) -> String {
        let tags = self.variants.iter().flat_map(|variant| &variant.tags);
        one_of(tags.map(|tag| serde_json::Value::from(tag.as_str()).to_string()).collect())
    }
}

/// Like [`either`], but a long list is cut short.
fn one_of(mut options: Vec<String>) -> String {
    if options.len() > MOST_LISTED {
        let more = options.len() - (MOST_LISTED - 1);
        options.splice(MOST_LISTED - 1.., [format!("one of {more} more")]);
    }
    either(options)
}

/// `a, b or c`.
pub fn either(mut options: Vec<String>) -> String {
    let last = options.pop().unwrap_or_default();
    if options.is_empty() { last } else { format!("{} or {last}", options.join(", ")) }
}

fn of(count: Option<String>) -> String {
    count.map(|count| format!(" of {count}")).unwrap_or_default()
}

fn number_summary(number: &Number) -> String {
    let noun = if number.integer { "an integer" } else { "a number" };
    match (number.width, range(number, None).join(" and ")) {
        (Some(width), _) if *number == Number::of_width(width) => format!("{noun} ({width})"),
        (_, range) if range.is_empty() => noun.to_owned(),
        (_, range) => format!("{noun} that is {range}"),
    }
}

/// A limit on a length or size, such as `at least 1 character`.
pub fn count(least: u64, most: Option<u64>, noun: &str) -> Option<String> {
    let counted = |n: u64| format!("{n} {noun}{}", if n == 1 { "" } else { "s" });
    Some(match (least, most) {
        (0, None) => return None,
        (0, Some(most)) => format!("at most {}", counted(most)),
        (least, None) => format!("at least {}", counted(least)),
        (least, Some(most)) if least == most => format!("exactly {}", counted(most)),
        (least, Some(most)) => format!("{least} to {}", counted(most)),
    })
}

/// The constraints on a number, such as `at least 0`, other than those that the type `within` implies.
pub fn range(number: &Number, within: Option<Width>) -> Vec<String> {
    let implied = within.map(Number::of_width).unwrap_or_default();
    let end = |bound: &Option<Bound>, implied: &Option<Bound>, words: [&str; 2]| {
        let Bound { value, exclusive } = bound.as_ref().filter(|_| bound != implied)?;
        Some(format!("{} {value}", words[usize::from(*exclusive)]))
    };
    let least = end(&number.minimum, &implied.minimum, ["at least", "above"]);
    let most = end(&number.maximum, &implied.maximum, ["at most", "below"]);
    let divisors = number.multiple_of.iter().map(|divisor| format!("divisible by {divisor}"));
    least.into_iter().chain(most).chain(divisors).collect()
}

/// How alike two names must be, from 0 to 1, for one to be offered in place of the other.
const LIKELY_TYPO: f64 = 0.6;

/// Advice that offers the name which `wrong` is most likely a typo of.
pub fn did_you_mean<'a>(wrong: &str, names: impl Iterator<Item = &'a str>) -> Option<String> {
    let scored = names.map(|name| (strsim::normalized_damerau_levenshtein(name, wrong), name));
    let (score, name) = scored.max_by(|a, b| a.0.total_cmp(&b.0))?;
    (score >= LIKELY_TYPO).then(|| format!("did you mean `{name}`?"))
}

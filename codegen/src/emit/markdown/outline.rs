//! A shape in words: a phrase, and a list of its members, variants or values.

use serde_json::Value;

use super::anchors::Anchors;
use crate::contract::words::{self, count};
use crate::contract::{About, Array, Choice, Member, Number, Object, Shape, Text, Union, Variant};
use crate::emit::docs::{self, code, item, text_constraints};

/// An enum of up to this many undocumented values is written on one line.
const MOST_INLINE_VALUES: usize = 6;

/// A phrase such as "array of object", and the list items that go beneath it.
pub struct Outline {
    phrase: String,
    items: Vec<String>,
}

impl From<&str> for Outline {
    fn from(phrase: &str) -> Self {
        Self { phrase: phrase.into(), items: Vec::new() }
    }
}

impl Outline {
    /// The phrase after a label, the docs, and then the list.
    pub fn under(&self, label: &str, about: &About) -> String {
        let mut text = format!("{label}{}.", self.phrase);
        let docs = described(about);
        let is_one_line = !docs.contains('\n') && !starts_with_block(&docs);
        if !docs.is_empty() {
            text += if is_one_line { " " } else { "\n\n" };
            text += &docs;
        }
        if !self.items.is_empty() {
            text += if is_one_line { "\n" } else { "\n\n" };
            text += &self.items.join("\n");
        }
        text
    }

    /// Adds remarks in brackets to the phrase.
    fn with(mut self, remarks: impl IntoIterator<Item = String>) -> Self {
        let remarks: Vec<_> = remarks.into_iter().collect();
        if !remarks.is_empty() {
            self.phrase += &format!(" ({})", remarks.join(", "));
        }
        self
    }

    /// Puts words before the phrase, which is bracketed if it could be misread after them.
    fn after(self, words: &str) -> Self {
        let phrase = self.phrase;
        let phrase =
            if phrase.contains(" or ") { format!("{words} ({phrase})") } else { format!("{words} {phrase}") };
        Self { phrase, ..self }
    }
}

/// The status and docs of a method, type or member.
pub fn described(about: &About) -> String {
    let marks = [(about.deprecated, "**Deprecated.**"), (about.experimental, "**Experimental.**")];
    let marks: Vec<_> = marks.iter().filter(|(is_set, _)| *is_set).map(|(_, mark)| *mark).collect();
    let docs = about.docs.as_deref().map(|text| docs::safe(text, "")).unwrap_or_default();
    let gap = if starts_with_block(&docs) { "\n\n" } else { " " };
    format!("{}{gap}{docs}", marks.join(" ")).trim().to_owned()
}

/// Whether the docs start with a list, a table or code, which must start a line.
fn starts_with_block(docs: &str) -> bool {
    ["- ", ". ", "| ", "```"].iter().any(|start| docs.trim_start_matches(char::is_numeric).starts_with(start))
}

impl Anchors<'_> {
    /// Describes a shape, with a link for each type that it names.
    pub fn outline(&self, shape: &Shape) -> Outline {
        match shape {
            Shape::Any => "any value".into(),
            Shape::Never => "no value".into(),
            Shape::Null => "null".into(),
            Shape::Boolean => "boolean".into(),
            Shape::Number(number) => of_number(number),
            Shape::String(text) => of_text(text),
            Shape::Enum(choices) => of_choices(choices),
            Shape::Array(array) => self.of_array(array),
            Shape::Object(object) => self.of_object(object),
            Shape::Ref(name) => self.link_to_type(name).as_str().into(),
            Shape::Union(union) => self.of_union(union),
            Shape::All(parts) => {
                Outline { phrase: "all of".into(), items: parts.iter().map(|p| self.bullet("", p)).collect() }
            }
            Shape::Not(inner) => self.outline(inner).after("anything but"),
            Shape::Opaque(opaque) => {
                format!("what the keyword {} allows", code(&opaque.keyword)).as_str().into()
            }
        }
    }

    fn bullet(&self, label: &str, shape: &Shape) -> String {
        item(&self.outline(shape).under(label, &About::default()))
    }

    fn of_array(&self, array: &Array) -> Outline {
        let outline = if array.prefix.is_empty() {
            self.outline(&array.items).after("array of")
        } else {
            let first = array
                .prefix
                .iter()
                .enumerate()
                .map(|(index, shape)| self.bullet(&format!("item {index}: "), shape));
            let has_more = array.items != Shape::Never
                && array.max_items.is_none_or(|most| most > array.prefix.len() as u64);
            let others = has_more.then(|| self.bullet("other items: ", &array.items));
            Outline { phrase: "array".into(), items: first.chain(others).collect() }
        };
        let unique = array.unique.then(|| words::UNIQUE.into());
        outline.with(count(array.min_items, array.max_items, "item").into_iter().chain(unique))
    }

    fn of_object(&self, object: &Object) -> Outline {
        let rest = object.rest.as_ref().filter(|rest| **rest != Shape::Never);
        let size = count(object.min_members, object.max_members, "member");
        if let (Some(values), [], [], Shape::Any) = (rest, &*object.members, &*object.patterns, &object.keys)
        {
            return self.outline(values).after("map of").with(size);
        }
        let mut items: Vec<_> = object.members.iter().map(|member| self.member(member)).collect();
        for (pattern, shape) in &object.patterns {
            items.push(self.bullet(&format!("members that match {}: ", code(pattern.source())), shape));
        }
        items.extend(rest.map(|rest| self.bullet("other members: ", rest)));
        items.extend((object.keys != Shape::Any).then(|| self.bullet("each member's name: ", &object.keys)));
        let is_closed = object.rest == Some(Shape::Never);
        Outline { phrase: "object".into(), items }
            .with(size.into_iter().chain(is_closed.then(|| "no other members".into())))
    }

    fn member(&self, member: &Member) -> String {
        let optional = (!member.required).then(|| "optional".to_owned());
        let default =
            member.default.iter().filter(|value| !value.is_null()).map(|v| format!("default {}", json(v)));
        let label =
            Outline::from(code(&member.name).as_str()).with(optional.into_iter().chain(default)).phrase;
        item(&self.outline(&member.shape).under(&format!("{label}: "), &member.about))
    }

    fn of_union(&self, union: &Union) -> Outline {
        let outlines: Vec<_> = union.variants.iter().map(|variant| self.outline(&variant.shape)).collect();
        let is_plain = !union.exclusive
            && union.tag.is_none()
            && union.variants.iter().all(|variant| variant.about == About::default())
            && outlines.iter().filter(|outline| !outline.items.is_empty()).count() <= 1;
        if is_plain {
            let phrases: Vec<_> = outlines.iter().map(|outline| outline.phrase.as_str()).collect();
            // The comma keeps "array of string, or null" from meaning an array with nulls in it.
            let phrase = phrases.join(if phrases.iter().any(|phrase| phrase.contains(" of ")) {
                ", or "
            } else {
                " or "
            });
            return Outline {
                phrase,
                items: outlines.into_iter().flat_map(|outline| outline.items).collect(),
            };
        }
        let variant = |(variant, outline): (&Variant, Outline)| {
            let tags: Vec<_> = variant.tags.iter().map(|tag| json(&tag.as_str().into())).collect();
            let label = if tags.is_empty() { String::new() } else { format!("{}: ", tags.join(", ")) };
            item(&outline.under(&label, &variant.about))
        };
        let phrase = match &union.tag {
            Some(tag) => format!("one of these, by {}", code(tag)),
            None if union.exclusive => "exactly one of these".into(),
            None => "one of these".into(),
        };
        Outline { phrase, items: union.variants.iter().zip(outlines).map(variant).collect() }
    }
}

fn of_number(number: &Number) -> Outline {
    let remarks = number.width.iter().map(ToString::to_string).chain(words::range(number, number.width));
    Outline::from(if number.integer { "integer" } else { "number" }).with(remarks)
}

fn of_text(text: &Text) -> Outline {
    Outline::from("string")
        .with(text.format.as_deref().map(docs::text).into_iter().chain(text_constraints(text)))
}

fn of_choices(choices: &[Choice]) -> Outline {
    let values = choices.iter().map(|choice| json(&choice.value));
    if choices.len() <= MOST_INLINE_VALUES && choices.iter().all(|choice| choice.about == About::default()) {
        return values.collect::<Vec<_>>().join(" or ").as_str().into();
    }
    let items = values.zip(choices).map(|(value, Choice { about, .. })| {
        let names = about.value_names.iter().map(|name| code(name));
        item(&Outline::from(&*value).with(names).under("", about))
    });
    Outline { phrase: "one of these".into(), items: items.collect() }
}

fn json(value: &Value) -> String {
    code(&value.to_string())
}

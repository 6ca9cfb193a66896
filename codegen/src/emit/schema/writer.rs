//! A shape as draft-07 JSON Schema.

use foldhash::HashMap;
use serde_json::{Map, Value, json};

use crate::contract::{About, Array, Choice, Member, Number, Object, Shape, Text, TypeName, Union};

/// A schema that is an object.
pub type Keywords = Map<String, Value>;

/// Writes shapes, given the `$ref` that leads to each type.
pub struct SchemaWriter<'a>(pub &'a dyn Fn(&TypeName) -> String);

impl SchemaWriter<'_> {
    pub fn schema(&self, shape: &Shape) -> Value {
        match shape {
            Shape::Any => true.into(),
            Shape::Never => false.into(),
            shape => self.keywords(shape).into(),
        }
    }

    /// The schema of `shape` with its docs and status in front.
    pub fn described(&self, shape: &Shape, about: &About) -> Keywords {
        self.annotated(annotations(about), shape)
    }

    /// The schema of `shape` after `notes`, which draft-07 would ignore beside a `$ref`.
    pub fn annotated(&self, mut notes: Keywords, shape: &Shape) -> Keywords {
        match shape {
            shape if notes.is_empty() => return self.keywords(shape),
            Shape::Ref(_) => notes.extend(one("allOf", json!([self.schema(shape)]))),
            shape => notes.append(&mut self.keywords(shape)),
        }
        notes
    }

    fn keywords(&self, shape: &Shape) -> Keywords {
        match shape {
            Shape::Any => Keywords::new(),
            Shape::Never => one("not", json!({})),
            Shape::Null => one("type", "null"),
            Shape::Boolean => one("type", "boolean"),
            Shape::Number(number) => number_keywords(number),
            Shape::String(text) => text_keywords(text),
            Shape::Enum(choices) => enum_keywords(choices),
            Shape::Array(array) => self.array(array),
            Shape::Object(object) => self.object(object),
            Shape::Ref(name) => one("$ref", self.0(name)),
            Shape::Union(union) => self.union(union),
            Shape::All(parts) => self.all(parts),
            Shape::Not(inner) => one("not", self.schema(inner)),
            Shape::Opaque(opaque) => one("x-opaque", one(&opaque.keyword, opaque.value.clone())),
        }
    }

    fn array(&self, array: &Array) -> Keywords {
        let mut keywords = one("type", "array");
        let items = (array.items != Shape::Any).then(|| self.schema(&array.items));
        if array.prefix.is_empty() {
            set(&mut keywords, "items", items);
        } else {
            set(
                &mut keywords,
                "items",
                Some(Value::from_iter(array.prefix.iter().map(|item| self.schema(item)))),
            );
            set(&mut keywords, "additionalItems", items);
        }
        set_range(&mut keywords, "Items", array.min_items, array.max_items);
        set(&mut keywords, "uniqueItems", array.unique.then_some(true));
        set_list(&mut keywords, "x-last-items", array.defaults.clone());
        keywords
    }

    fn object(&self, object: &Object) -> Keywords {
        let filled = |entries: Keywords| (!entries.is_empty()).then_some(entries);
        let members = object.members.iter().map(|member| (member.name.clone(), self.member(member)));
        let required: Vec<_> =
            object.members.iter().filter(|m| m.required).map(|m| m.name.as_str()).collect();
        // A pattern can appear only once as a key, so the shapes of equal patterns are intersected.
        let mut alike: HashMap<_, Vec<_>> = HashMap::default();
        for (pattern, shape) in &object.patterns {
            alike.entry(pattern.source()).or_default().push(shape.clone());
        }
        let patterns = object.patterns.iter().filter_map(|(pattern, _)| {
            Some((pattern.source().to_owned(), self.schema(&Shape::all_of(alike.remove(pattern.source())?))))
        });
        let mut keywords = one("type", "object");
        set(&mut keywords, "properties", filled(members.collect()));
        set(&mut keywords, "required", (!required.is_empty()).then_some(required));
        set(&mut keywords, "patternProperties", filled(patterns.collect()));
        set(&mut keywords, "additionalProperties", object.rest.as_ref().map(|rest| self.schema(rest)));
        set(&mut keywords, "propertyNames", (object.keys != Shape::Any).then(|| self.schema(&object.keys)));
        set_range(&mut keywords, "Properties", object.min_members, object.max_members);
        keywords
    }

    fn member(&self, member: &Member) -> Value {
        let mut notes = annotations(&member.about);
        set(&mut notes, "default", member.default.clone());
        set(&mut notes, "x-absent", member.when_absent.as_ref().map(|absent| json!(absent)));
        set(&mut notes, "x-drops-null", member.drops_null.then_some(true));
        set(&mut notes, "x-on-error", member.on_error.map(|on_error| on_error.to_string()));
        set(&mut notes, "x-group", member.group.as_ref().map(|group| serde_json::json!(group)));
        if notes.is_empty() {
            self.schema(&member.shape)
        } else {
            self.annotated(notes, &member.shape).into()
        }
    }

    fn union(&self, union: &Union) -> Keywords {
        let mut variants: Vec<_> = Vec::with_capacity(union.variants.len());
        for variant in &union.variants {
            let mut notes = Keywords::new();
            set(&mut notes, "title", variant.title.clone());
            notes.append(&mut annotations(&variant.about));
            variants.push(self.annotated(notes, &variant.shape));
        }
        if let [inner, null] = variants.as_mut_slice()
            && !union.exclusive
            && *null == one("type", "null")
            && (union.variants[0].title.is_none() && union.variants[0].about == About::default())
            && matches!(
                union.variants[0].shape,
                Shape::Boolean | Shape::Number(_) | Shape::String(_) | Shape::Array(_)
            )
        {
            inner["type"] = json!([inner["type"], "null"]);
            return variants.swap_remove(0);
        }
        let is_disjoint = union.exclusive || union.variants.iter().all(|variant| !variant.tags.is_empty());
        one(if is_disjoint { "oneOf" } else { "anyOf" }, variants)
    }

    /// One union or negation goes next to the members, as schemars writes it; other parts go in `allOf`.
    fn all(&self, parts: &[Shape]) -> Keywords {
        let (mut keywords, mut others) = match parts {
            [first @ Shape::Object(_), others @ ..] => (self.keywords(first), others),
            others => (Keywords::new(), others),
        };
        if let [only @ (Shape::Union(_) | Shape::Not(_))] = others {
            let mut beside = self.keywords(only);
            if !beside.contains_key("type") {
                keywords.append(&mut beside);
                others = &[];
            }
        }
        let others: Vec<_> = others.iter().map(|part| self.schema(part)).collect();
        set(&mut keywords, "allOf", (!others.is_empty()).then_some(others));
        keywords
    }
}

/// The keywords that carry docs and status.
pub fn annotations(about: &About) -> Keywords {
    let mut keywords = Keywords::new();
    set(&mut keywords, "description", about.docs.clone());
    set(&mut keywords, "deprecated", about.deprecated.then_some(true));
    set(&mut keywords, "x-experimental", about.experimental.then_some(true));
    set(&mut keywords, "x-written-as", about.written_as.clone());
    set_list(&mut keywords, "x-value-names", about.value_names.clone());
    set_list(&mut keywords, "examples", about.examples.clone());
    keywords
}

pub(crate) fn one(keyword: &str, value: impl Into<Value>) -> Keywords {
    Keywords::from_iter([(keyword.to_owned(), value.into())])
}

pub(crate) fn set(keywords: &mut Keywords, keyword: &str, value: Option<impl Into<Value>>) {
    keywords.extend(value.map(|value| (keyword.to_owned(), value.into())));
}

/// Sets a list, unless it is empty.
pub(crate) fn set_list(
    keywords: &mut Keywords,
    keyword: &str,
    items: impl IntoIterator<Item = impl Into<Value>>,
) {
    let items: Vec<Value> = items.into_iter().map(Into::into).collect();
    set(keywords, keyword, (!items.is_empty()).then_some(items));
}

fn set_range(keywords: &mut Keywords, counted: &str, least: u64, most: Option<u64>) {
    keywords.extend((least > 0).then(|| (format!("min{counted}"), least.into())));
    keywords.extend(most.map(|most| (format!("max{counted}"), most.into())));
}

/// Validators ignore `format`, so a width is also written as bounds.
fn number_keywords(number: &Number) -> Keywords {
    let mut keywords = one("type", if number.integer { "integer" } else { "number" });
    set(&mut keywords, "format", number.width.map(|width| width.to_string()));
    for (bound, names) in [
        (&number.minimum, ["minimum", "exclusiveMinimum"]),
        (&number.maximum, ["maximum", "exclusiveMaximum"]),
    ] {
        if let Some(bound) = bound {
            set(&mut keywords, names[usize::from(bound.exclusive)], Some(bound.value.clone()));
        }
    }
    set(&mut keywords, "x-bigint", number.is_bigint().then_some(true));
    set(&mut keywords, "x-enforced", number.enforced.as_deref().map(number_keywords));
    set_each(&mut keywords, "multipleOf", number.multiple_of.iter().cloned());
    keywords
}

fn text_keywords(text: &Text) -> Keywords {
    let mut keywords = one("type", "string");
    set(&mut keywords, "format", text.format.clone());
    let syntaxes: Vec<_> = text.syntaxes.iter().map(|syntax| syntax.name).collect();
    set(&mut keywords, "x-syntaxes", (!syntaxes.is_empty()).then_some(syntaxes));
    // `allOf` would be read as further schemas, so these patterns are a list.
    let enforced = text.enforced.as_deref().map(|check| {
        let mut keywords = Keywords::new();
        set_range(&mut keywords, "Length", check.min_length, check.max_length);
        let patterns = Vec::from_iter(check.patterns.iter().map(|pattern| pattern.source()));
        set(&mut keywords, "patterns", (!patterns.is_empty()).then_some(patterns));
        keywords
    });
    set(&mut keywords, "x-checked", enforced);
    set_range(&mut keywords, "Length", text.min_length, text.max_length);
    set_each(&mut keywords, "pattern", text.patterns.iter().map(|pattern| pattern.source()));
    keywords
}

/// A keyword can appear only once, so its further values go in `allOf`.
fn set_each(keywords: &mut Keywords, keyword: &str, mut values: impl Iterator<Item = impl Into<Value>>) {
    set(keywords, keyword, values.next());
    let further: Vec<_> = values.map(|value| one(keyword, value)).collect();
    set(keywords, "allOf", (!further.is_empty()).then_some(further));
}

fn enum_keywords(choices: &[Choice]) -> Keywords {
    let listed = |mut keywords: Keywords, choices: &[Choice]| {
        set(&mut keywords, "type", choices.iter().all(|choice| choice.value.is_string()).then_some("string"));
        set(&mut keywords, "enum", Some(Value::from_iter(choices.iter().map(|choice| choice.value.clone()))));
        keywords
    };
    if choices.iter().all(|choice| choice.about == About::default()) {
        return listed(Keywords::new(), choices);
    }
    let described =
        choices.iter().map(|choice| listed(annotations(&choice.about), std::slice::from_ref(choice)));
    one("oneOf", Value::from_iter(described))
}

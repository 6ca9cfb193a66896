//! Random schemas, and values that come close to them.

use fastrand::Rng;
use serde_json::{Map, Value, json};

const NAMES: [&str; 6] = ["a", "b", "ab", "type", "toString", "__proto__"];
const TEXTS: [&str; 7] = ["", "a", "b", "ab", "ba1", "😀", "😀😀"];
const NUMBERS: [f64; 9] = [0.0, 1.0, -1.0, 2.0, 0.5, 1.5, 3.0, 6.0, 256.0];
const PATTERNS: [&str; 4] = ["^a", "b$", "^.$", "[0-9]"];

/// A seeded source of both.
pub struct Random {
    rng: Rng,
    /// Whether every object schema says what its other members are.
    says_rest: bool,
    /// The definitions so far, which later ones may refer to.
    pub definitions: Map<String, Value>,
}

impl Random {
    /// With `says_rest`, every object schema has `additionalProperties`.
    pub fn new(seed: u64, says_rest: bool) -> Self {
        Self { rng: Rng::with_seed(seed), says_rest, definitions: Map::new() }
    }

    /// Adds a definition, and gives its name.
    pub fn define(&mut self) -> String {
        let (name, schema) = (format!("T{}", self.definitions.len()), self.schema(3, false));
        self.definitions.insert(name.clone(), schema);
        name
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())]
    }

    fn sometimes(&mut self, schema: &mut Value, keyword: &str, make: impl FnOnce(&mut Self) -> Value) {
        if self.rng.u8(..4) == 0 {
            schema[keyword] = make(self);
        }
    }

    fn limits(&mut self, schema: &mut Value, keywords: [&str; 2]) {
        for keyword in keywords {
            self.sometimes(schema, keyword, |random| random.rng.u8(..3).into());
        }
    }

    fn several(&mut self, mut make: impl FnMut(&mut Self) -> Value) -> Value {
        (0..self.rng.usize(1..4)).map(|_| make(self)).collect()
    }

    /// Only a schema that `is_inside` an object or array may refer to the definition being made.
    fn schema(&mut self, depth: u8, is_inside: bool) -> Value {
        let inner = |random: &mut Self| random.schema(depth - 1, is_inside);
        let known = self.definitions.len() + usize::from(is_inside);
        match self.rng.u8(if depth == 0 { 0..7 } else { 2..17 }) {
            0 => (self.rng.u8(..4) > 0).into(),
            1 => json!({"type": self.pick(&["null", "boolean", "string"])}),
            2 => json!({"type": [self.pick(&["string", "integer", "array"]), "null"]}),
            3 => self.number(),
            4 => self.text(),
            5 if known > 0 => {
                json!({"$ref": format!("#/definitions/T{}", self.rng.usize(known.saturating_sub(4)..known))})
            }
            5 | 6 => json!({"enum": self.several(|random| random.any_value(1))}),
            7 | 8 => self.array(depth),
            9..=11 => self.object(depth),
            12 | 13 => self.tagged(depth),
            14 | 15 => json!({self.pick(&["anyOf", "oneOf", "allOf"]): self.several(inner)}),
            _ => json!({"not": inner(self)}),
        }
    }

    fn number(&mut self) -> Value {
        let mut schema = json!({"type": self.pick(&["number", "integer"])});
        for keyword in ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"] {
            self.sometimes(&mut schema, keyword, |random| random.pick(&NUMBERS).into());
        }
        self.sometimes(&mut schema, "multipleOf", |random| random.pick(&[0.5, 1.5, 2.0]).into());
        schema
    }

    fn text(&mut self) -> Value {
        let mut schema = json!({"type": "string"});
        self.limits(&mut schema, ["minLength", "maxLength"]);
        self.sometimes(&mut schema, "pattern", |random| random.pick(&PATTERNS).into());
        schema
    }

    fn array(&mut self, depth: u8) -> Value {
        let item = |random: &mut Self| random.schema(depth - 1, true);
        let mut schema = json!({"type": "array", "items": item(self)});
        self.sometimes(&mut schema, "items", |random| random.several(item));
        self.sometimes(&mut schema, "additionalItems", item);
        self.sometimes(&mut schema, "uniqueItems", |_| true.into());
        self.limits(&mut schema, ["minItems", "maxItems"]);
        schema
    }

    fn object(&mut self, depth: u8) -> Value {
        let member = |random: &mut Self| random.schema(depth - 1, true);
        let members: Map<_, _> =
            (0..self.rng.u8(..3)).map(|_| (self.pick(&NAMES).into(), member(self))).collect();
        let required: Vec<_> = members.keys().filter(|_| self.rng.bool()).collect();
        let mut schema = json!({"type": "object", "required": required, "properties": members});
        if self.says_rest {
            schema["additionalProperties"] = true.into();
        }
        self.sometimes(&mut schema, "additionalProperties", |_| false.into());
        self.sometimes(&mut schema, "additionalProperties", member);
        if self.rng.bool() {
            self.sometimes(
                &mut schema,
                "patternProperties",
                |random| json!({random.pick(&PATTERNS): member(random)}),
            );
            self.sometimes(&mut schema, "propertyNames", Self::text);
            self.limits(&mut schema, ["minProperties", "maxProperties"]);
        }
        schema
    }

    /// A union whose variants mostly have a tag, sometimes with members beside it.
    fn tagged(&mut self, depth: u8) -> Value {
        let variants = self.several(|random| {
            let mut variant = random.object(depth);
            let tag = random.pick(&TEXTS[..5]);
            let tags = [json!({"type": "string"}), json!({"type": "string", "not": {"enum": ["a", "b"]}})];
            variant["properties"]["type"] =
                tags.get(random.rng.usize(..8)).cloned().unwrap_or(json!({"const": tag}));
            variant["required"] = json!(["type"]);
            variant
        });
        let mut schema = if self.rng.u8(..4) == 0 { self.object(1) } else { json!({}) };
        schema[self.pick(&["anyOf", "oneOf"])] = variants;
        schema
    }

    fn any_value(&mut self, depth: u8) -> Value {
        match self.rng.u8(..if depth == 0 { 6 } else { 8 }) {
            0 => Value::Null,
            1 => self.rng.bool().into(),
            2 | 3 => self.pick(&NUMBERS).into(),
            4 | 5 => self.pick(&TEXTS).into(),
            6 => (0..self.rng.u8(..3)).map(|_| self.any_value(depth - 1)).collect(),
            _ => (0..self.rng.u8(..3)).map(|_| (self.pick(&NAMES), self.any_value(depth - 1))).collect(),
        }
    }

    /// A value that mostly follows `schema`.
    pub fn near(&mut self, schema: &Value, depth: u8) -> Value {
        if depth == 0 || self.rng.u8(..12) == 0 {
            return self.any_value(1);
        }
        let mut one_of = |keyword| self.rng.choice(schema[keyword].as_array()?);
        if let Some(branch) = one_of("anyOf").or_else(|| one_of("oneOf")).or_else(|| one_of("allOf")) {
            return self.near(branch, depth);
        }
        if let Some(value) = one_of("enum").or(schema.get("const")) {
            return value.clone();
        }
        if let Some(name) = schema["$ref"].as_str().and_then(|path| path.rsplit('/').next()) {
            return self.near(&self.definitions[name].clone(), depth - 1);
        }
        match schema["type"].as_str() {
            Some("number" | "integer") => self.pick(&NUMBERS).into(),
            Some("string") => self.pick(&TEXTS).into(),
            Some("array") => {
                let item = |index| schema["items"].get(index).unwrap_or(&schema["items"]);
                (0..self.rng.usize(..4)).map(|index| self.near(item(index), depth - 1)).collect()
            }
            Some("object") => {
                let named = schema["properties"].as_object().unwrap().keys().map(String::as_str);
                let mut names: Vec<_> = named.filter(|_| self.rng.u8(..5) > 0).collect();
                names.extend(NAMES.get(self.rng.usize(..16)));
                let member = |name| schema["properties"].get(name).unwrap_or(&schema["additionalProperties"]);
                names.into_iter().map(|name| (name, self.near(member(name), depth - 1))).collect()
            }
            _ => self.any_value(1),
        }
    }
}

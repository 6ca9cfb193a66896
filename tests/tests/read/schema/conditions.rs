//! Conditions on one member become a tagged union with the same values.

use fastrand::Rng;
use serde_json::{Map, Value, json};
use wiredrift::internals::contract::{Form, Shape, TypeName};
use wiredrift::internals::emit::schema;
use wiredrift::internals::read;

struct Random {
    rng: Rng,
    definitions: Map<String, Value>,
}

impl Random {
    fn tag(&mut self) -> Value {
        self.rng
            .choice([json!("a"), json!("b"), json!("c"), json!("d"), json!(1), json!(true), json!(null)])
            .unwrap()
    }

    fn name(&mut self) -> &'static str {
        self.rng.choice(["kind", "kind", "kind", "kind", "mode"]).unwrap()
    }

    /// Adds each of `keywords` half of the time, and sometimes moves the schema to a definition.
    fn varied(&mut self, mut schema: Value, keywords: Value) -> Value {
        for (keyword, value) in keywords.as_object().unwrap().iter().filter(|_| self.rng.bool()) {
            schema[keyword] = value.clone();
        }
        if self.rng.u8(..5) > 0 {
            return schema;
        }
        let name = format!("T{}", self.definitions.len());
        self.definitions.insert(name.clone(), schema);
        json!({"$ref": format!("#/definitions/{name}")})
    }

    fn values(&mut self) -> Value {
        let values = match self.rng.u8(..8) {
            0..4 => json!({"const": self.tag()}),
            4..7 => json!({"enum": [self.tag(), self.tag(), self.tag()]}),
            _ => json!({"type": "string"}),
        };
        self.varied(values, json!({}))
    }

    fn test(&mut self) -> Value {
        let name = self.name();
        let mut test = json!({"properties": {name: self.values()}});
        if self.rng.u8(..8) == 0 {
            test["properties"][self.name()] = self.values();
        }
        self.varied(test, json!({"required": [name], "type": "object"}))
    }

    fn branch(&mut self, depth: u8) -> Value {
        let name = self.rng.choice(["x", "y"]).unwrap();
        match self.rng.u8(..12) {
            0 => self.rng.bool().into(),
            1 => self.test(),
            2 => json!({"maxProperties": 2, "minLength": 2}),
            3..6 if depth > 0 => self.conditional(depth - 1),
            _ => {
                let member = json!({"type": self.rng.choice(["string", "integer"])});
                self.varied(
                    json!({"properties": {name: member}}),
                    json!({"required": [name], "type": "object"}),
                )
            }
        }
    }

    fn conditional(&mut self, depth: u8) -> Value {
        let mut schema = json!({"if": self.test(), "then": self.branch(depth)});
        match self.rng.u8(..4) {
            0 => schema["else"] = self.branch(depth),
            1 if depth > 0 => schema["else"] = self.conditional(depth - 1),
            _ => {}
        }
        self.varied(schema, json!({}))
    }

    fn value(&mut self) -> Value {
        let members =
            ["kind", "mode", "x", "y"].map(|name| (self.rng.u8(..4) > 0).then(|| (name, self.tag())));
        if self.rng.u8(..10) == 0 { self.tag() } else { members.into_iter().flatten().collect() }
    }
}

#[test]
fn the_union_has_the_values_of_the_conditions() {
    let (mut valid, mut tagged) = (0, 0);
    for seed in 0..1000 {
        let mut random = Random { rng: Rng::with_seed(seed), definitions: Map::new() };
        let parts = Vec::from_iter((0..random.rng.u8(1..5)).map(|_| random.conditional(2)));
        let beside = json!({"type": "object", "required": ["kind"], "properties": {"kind": random.values()}});
        let whole = random.varied(json!({"allOf": parts}), beside);
        let source = json!({"allOf": [whole], "definitions": random.definitions});
        let contract = read::from_value(&source).unwrap();
        let emitted = serde_json::from_str(&schema::files(&contract).unwrap()["Root.json"]).unwrap();
        let [judge, emitted_judge] =
            [&source, &emitted].map(|schema| jsonschema::draft7::new(schema).unwrap());
        let root = Shape::Ref(TypeName::root("Root"));
        let mut has_tag = false;
        contract
            .resolve(&root)
            .walk(&mut |shape| has_tag |= matches!(shape, Shape::Union(union) if union.tag.is_some()));
        tagged += usize::from(has_tag);
        for _ in 0..60 {
            let value = random.value();
            let verdicts = [contract.accepts(&root, Form::Published, &value), emitted_judge.is_valid(&value)];
            assert_eq!(verdicts, [judge.is_valid(&value); 2], "seed {seed}: {value}\n{source}");
            valid += usize::from(verdicts[0]);
        }
    }
    assert!(valid > 10_000 && tagged > 200, "{valid} valid values, {tagged} tagged unions");
}

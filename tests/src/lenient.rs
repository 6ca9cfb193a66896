//! What a lenient reader does, for every generated reader and for the checker's idea of one: the table of cases in
//! `cases/lenient.json`, and random values that the checker says are delivered.

use fastrand::Rng;
use serde::Deserialize;
use serde_json::{Value, json};
use wiredrift::internals::contract::{Contract, Form, Shape, TypeName};
use wiredrift::internals::read;
use wiredrift::internals::values::Samples;

use crate::random::Random;
use crate::schemas::reference;

/// One row of the table.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    /// Fit to name a module.
    pub name: String,
    /// The source.
    #[serde(rename = "schema", deserialize_with = "contract")]
    pub contract: Contract,
    /// The type to read the values as.
    #[serde(rename = "type", default = "root")]
    pub type_name: String,
    /// What every reader delivers.
    pub delivers: Vec<Value>,
    /// What every reader refuses.
    pub refuses: Vec<Value>,
    /// What Rust bindings refuse and another reader may deliver. The checker must count it as refused.
    #[serde(default)]
    pub varies: Vec<Value>,
}

fn contract<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Contract, D::Error> {
    read::from_value(&Value::deserialize(input)?).map_err(serde::de::Error::custom)
}

fn root() -> String {
    "Root".into()
}

/// The table.
pub fn table() -> Vec<Case> {
    serde_json::from_str(include_str!("../cases/lenient.json")).unwrap()
}

/// Asserts that a reader agrees with `cases`. `deliver` says of each value whether it is delivered.
pub fn check(cases: &[Case], deliver: impl FnOnce(&[(&Case, &Value)]) -> Vec<bool>) {
    let (mut questions, mut expected) = (Vec::new(), Vec::new());
    for case in cases {
        for (values, is_delivered) in [(&case.delivers, true), (&case.refuses, false)] {
            questions.extend(values.iter().map(|value| (case, value)));
            expected.resize(questions.len(), is_delivered);
        }
    }
    let answers = deliver(&questions);
    assert_eq!(answers.len(), questions.len());
    let wrong =
        questions.iter().zip(answers).zip(expected).filter(|((_, answer), expected)| answer != expected);
    let wrong = wrong.map(|(((case, value), is_delivered), _)| {
        format!("{} {} {value}\n", case.name, if is_delivered { "delivers" } else { "refuses" })
    });
    let wrong = String::from_iter(wrong);
    assert!(wrong.is_empty(), "\n{wrong}");
}

/// Whether the type called `name` accepts `value`.
pub fn accepts(contract: &Contract, name: &str, value: &Value) -> bool {
    contract.accepts(&Shape::Ref(TypeName::root(name)), Form::Published, value)
}

/// Random types, and values that `Contract::lenient` accepts and the types themselves do not.
pub fn random_case() -> Case {
    let seed = crate::seed();
    let (mut random, mut rng) = (Random::new(seed, false), Rng::with_seed(seed));
    (0..80).for_each(|_| drop(random.define()));
    for index in 0..160 {
        let variants: Vec<_> = (0..rng.u8(1..5)).map(|_| variant(&mut random, &mut rng)).collect();
        let mut union =
            if rng.u8(..8) == 0 { object(json!({"id": {"enum": ["a", "b"]}}), false) } else { json!({}) };
        union[if rng.bool() { "anyOf" } else { "oneOf" }] = variants.into();
        random.definitions.insert(format!("U{index}"), union);
    }
    let names = Vec::from_iter(random.definitions.keys().cloned());
    let members = Value::from_iter(names.iter().map(|name| (name, reference(name))));
    let source = json!({"type": "object", "properties": members, "definitions": random.definitions});
    let contract = read::from_value(&source).unwrap();
    let lenient = contract.lenient();
    let (mut samples, mut delivers) = (Samples::new(&lenient), Vec::new());
    for name in &names {
        samples.forget();
        let mut values = samples.covering(&Shape::Ref(TypeName::root(name)));
        values.extend((0..30).map(|_| random.near(&reference(name), 6)));
        values.extend(values.clone().into_iter().map(|value| drifted(value, &mut rng)));
        values.retain(|value| accepts(&lenient, name, value) && !accepts(&contract, name, value));
        delivers.extend(values.into_iter().map(|value| json!({ name: value })));
    }
    assert!(delivers.len() > 1000, "{} values tell little", delivers.len());
    Case {
        name: "random".into(),
        contract,
        type_name: root(),
        delivers,
        refuses: Vec::new(),
        varies: Vec::new(),
    }
}

fn object(members: Value, is_closed: bool) -> Value {
    let mut object = json!({"type": "object", "required": Vec::from_iter(members.as_object().unwrap().keys()), "properties": members});
    if is_closed {
        object["additionalProperties"] = false.into();
    }
    object
}

/// A variant of any kind of union, often as a named type.
fn variant(random: &mut Random, rng: &mut Rng) -> Value {
    let word = ["a", "b", "ab"][rng.usize(..3)];
    let earlier = reference(rng.choice(random.definitions.keys()).unwrap());
    let plain = [
        json!({"enum": [word]}),
        json!({"enum": ["a", "b"]}),
        json!({"enum": [1, 2]}),
        json!({"type": "string"}),
        json!({"type": "integer"}),
        json!({"type": "null"}),
        earlier,
    ];
    let content = plain[rng.usize(..plain.len())].clone();
    let schema = match rng.u8(..10) {
        0..=2 => object(json!({"type": {"const": word}, "a": content}), rng.bool()),
        3..=5 => object(json!({ word: content }), rng.u8(..4) > 0),
        6 => object(json!({"type": content, word: {"type": "integer"}}), rng.bool()),
        7 => json!({"type": "array", "items": content}),
        _ => content,
    };
    if rng.u8(..3) > 0 {
        return schema;
    }
    let name = format!("V{}", random.definitions.len());
    random.definitions.insert(name.clone(), schema);
    reference(&name)
}

/// `value` as a newer peer may send it: with another string or number, or one more member, somewhere.
fn drifted(mut value: Value, rng: &mut Rng) -> Value {
    let mut place = &mut value;
    loop {
        let size = place.as_object().map(|members| members.len()).or(place.as_array().map(Vec::len));
        let index = rng.usize(..=size.unwrap_or(0));
        let word = ["new", "a", "b", "ab", "type"][rng.usize(..5)];
        let is_inside = size.is_some_and(|size| index < size);
        match (place, is_inside) {
            (Value::Object(members), true) => place = members.values_mut().nth(index).unwrap(),
            (Value::Array(items), true) => place = &mut items[index],
            (Value::Object(members), _) => {
                break drop(members.insert(word.into(), [json!(1), json!("a")][rng.usize(..2)].clone()));
            }
            (number @ Value::Number(_), _) => break *number = 7.into(),
            (other, _) => break *other = word.into(),
        }
    }
    value
}

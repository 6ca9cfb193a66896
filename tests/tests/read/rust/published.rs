//! The published shape of a type, for random pairs of a written and a read form.

use serde_json::{Value, json};
use wiredrift::internals::contract::{Form, Shape};
use wiredrift::internals::values::Samples;
use wiredrift::internals::{emit, read};

use wiredrift_tests::shapes::is_valid;

/// A schema of the kind that a Rust type has. Each choice comes from `shared`, and now and then from `own`, so two
/// schemas from one seed are alike as two forms are.
fn schema(shared: &mut fastrand::Rng, own: &mut fastrand::Rng, depth: u8) -> Value {
    let mut shared = shared.fork();
    let mut pick = |choices: u8| {
        let common = shared.u8(..choices);
        if own.u8(..6) == 0 { own.u8(..choices) } else { common }
    };
    let (kind, a, b, c) = (pick(if depth == 0 { 4 } else { 9 }), pick(3), pick(3), pick(3));
    let mut inner = || schema(&mut shared, own, depth - 1);
    match kind {
        0 => json!({ "type": "string" }),
        1 => json!({ "type": ["integer", "null"], "minimum": a }),
        2 => json!({ "enum": [format!("v{a}"), "v"] }),
        3 => json!({ "type": "boolean" }),
        4 => json!({ "type": "array", "items": inner(), "minItems": a, "uniqueItems": b == 0 }),
        5 => json!({ "anyOf": [inner(), inner(), inner()] }),
        _ => {
            let mut object = json!({ "type": "object", "properties": {}, "required": [] });
            for (name, presence) in [("a", a), ("b", b)] {
                let member = inner();
                if presence > 0 {
                    object["properties"][name] = member;
                }
                object["required"].as_array_mut().unwrap().extend((presence == 2).then(|| name.into()));
            }
            match c {
                0 => object["additionalProperties"] = false.into(),
                1 => object["additionalProperties"] = inner(),
                _ => {}
            }
            object
        }
    }
}

#[test]
fn it_holds_every_value_of_both_forms() {
    let mut tried = 0;
    for seed in 0..300 {
        let mut own = fastrand::Rng::with_seed(!seed);
        let [mut reads, writes] = [(); 2].map(|()| schema(&mut fastrand::Rng::with_seed(seed), &mut own, 2));
        reads["x-writes"] = writes;
        let document = json!({ "wiredrift": 1, "standalone": [{ "$ref": "#/definitions/T" }], "definitions": { "T": reads } });
        let contract = read::from_value(&document).unwrap();
        let (schemas, shape) =
            (emit::schema::files(&contract).unwrap(), Shape::Ref(contract.type_named("T").unwrap().clone()));
        for form in [Form::Written, Form::Read] {
            for value in Samples::new(&contract.in_form(form)).covering(&shape) {
                assert!(is_valid(&schemas, "T", &value), "seed {seed}: {form:?} {value} in {reads}");
                tried += 1;
            }
        }
    }
    assert!(tried > 1000);
}

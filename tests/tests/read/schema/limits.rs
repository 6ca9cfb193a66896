//! Small sources that would take time or memory out of proportion. A fault here shows as a run with no end.

use serde_json::{Map, Value, json};
use wiredrift::internals::contract::{Form, Shape, TypeName};
use wiredrift::internals::read;

use crate::errors::refused;

fn reference(name: &str) -> Value {
    json!({"kind": "reference", "name": name})
}

fn structure(name: &str, parents: &[String], properties: impl IntoIterator<Item = (String, Value)>) -> Value {
    let parents = Value::from_iter(parents.iter().map(|name| reference(name)));
    let properties = properties.into_iter().map(|(name, ty)| json!({"name": name, "type": ty}));
    json!({"name": name, "extends": parents, "properties": Value::from_iter(properties)})
}

fn meta_model(structures: impl IntoIterator<Item = Value>) -> Value {
    let notifications = json!([{"method": "a", "messageDirection": "both"}]);
    let structures = Value::from_iter(structures);
    json!({"metaData": {}, "requests": [], "notifications": notifications, "structures": structures})
}

fn flag(number: usize) -> (String, Value) {
    (format!("p{number}"), json!({"kind": "base", "name": "boolean"}))
}

#[test]
fn a_property_that_is_inherited_by_many_ways_counts_once() {
    let roots = [("A", 1), ("B", 2)].map(|(side, number)| {
        let property = ("p".into(), reference(&format!("{side}Part")));
        [
            structure(&format!("{side}0"), &[], [property]),
            structure(&format!("{side}Part"), &[], [flag(number)]),
        ]
    });
    let heirs = (1..60).flat_map(|level| {
        [["A", "B"], ["B", "A"]].map(|sides| {
            structure(&format!("{}{level}", sides[0]), &sides.map(|side| format!("{side}{}", level - 1)), [])
        })
    });
    let contract = read::from_value(&meta_model(roots.concat().into_iter().chain(heirs))).unwrap();
    let values = [json!({"p1": true, "p2": true}), json!({"p1": true}), json!({"p2": true})];
    let accepts = |p| contract.accepts(&Shape::Ref(TypeName::root("A59")), Form::Published, &json!({"p": p}));
    assert_eq!(values.map(accepts), [true, false, false]);
}

#[test]
fn inheritance_is_refused_past_its_limits() {
    let heirs = (0..110).map(|n| structure(&format!("B{n}"), &["A".into()], []));
    let large = ("p".into(), json!({"kind": "stringLiteral", "value": "x".repeat(640_000)}));
    let wide = meta_model(heirs.chain([structure("A", &[], [large])]));
    refused(wide, &["inherited properties expand", "/extends/0"]);

    // Definitions are read in the order of their names.
    for name in [|n| format!("T{n:03}"), |n| format!("T{:03}", 999 - n)] as [fn(usize) -> String; 2] {
        let chain = |length| {
            let heirs = (0..length).map(|n| structure(&name(n), &[name(n + 1)], []));
            meta_model(heirs.chain([structure(&name(length), &[], [])]))
        };
        assert!(read::from_value(&chain(128)).is_ok());
        refused(chain(129), &["128 times"]);
    }
}

#[test]
fn params_and_errors_that_references_copy_are_refused_past_the_limit() {
    let large = json!({"type": "string", "description": "x".repeat(640_000)});
    let error = json!({"code": 1, "message": "", "data": large});
    let parts = json!({"errors": error, "params": {"name": "a", "schema": large}});
    for list in ["errors", "params"] {
        let reference = json!({"$ref": format!("#/x-parts/{list}")});
        let method = |n| json!({"name": format!("m{n}"), "result": {"schema": true}, list: [reference]});
        let source = |count| json!({"openrpc": "1.3.2", "methods": Value::from_iter((0..count).map(method)), "x-parts": parts});
        assert!(read::from_value(&source(10)).is_ok());
        refused(source(110), &["references to params and errors expand", &format!("/{list}/0")]);
    }
}

#[test]
fn each_of_many_acp_requests_finds_its_result() {
    let payloads = (0..3_000).flat_map(|n| {
        ["Request", "Response"]
            .map(|kind| (format!("M{n}{kind}"), json!({"x-method": n.to_string(), "x-side": "agent"})))
    });
    let methods = read::from_value(&json!({"$defs": Map::from_iter(payloads)})).unwrap().methods;
    assert_eq!(methods.len(), 3_000);
    for method in methods {
        assert_eq!(method.result, Some(Shape::Ref(TypeName::root(format!("M{}Response", method.name)))));
    }
}

use serde_json::{Value, json};
use wiredrift::internals::contract::{Contract, Form, Shape, Union, UnionKind};
use wiredrift::internals::read;
use wiredrift_tests::schemas::closed;
use wiredrift_tests::schemas::object;

fn union_of(variants: Value) -> (Contract, Union) {
    let contract = read::from_value(&json!({"anyOf": variants})).unwrap();
    let Shape::Union(union) = contract.shape_of(contract.root.as_ref().unwrap(), Form::Published).clone()
    else {
        panic!("{variants} is not a union")
    };
    (contract, union)
}

#[test]
fn each_union_has_one_kind() {
    let tagged = |tag: &str, member: &str| object(json!({"type": {"const": tag}, member: {}}));
    let names = |names: &[&str]| names.iter().map(|name| vec![name.to_string()]).collect();
    for (variants, kind) in [
        (json!([tagged("a", "x"), {"type": "null"}]), UnionKind::Nullable),
        (json!([tagged("a", "x"), tagged("b", "x"), {"type": "null"}]), UnionKind::Tagged("type".into())),
        (
            json!([tagged("a", "x"), tagged("a", "y"), tagged("b", "x")]),
            UnionKind::SharedTag("type".into(), names(&["a", "a", "b"])),
        ),
        (
            json!([{"enum": ["u"]}, closed(json!({"k": {}})), {"type": "null"}]),
            UnionKind::Keyed(vec![None, Some("k".into()), None]),
        ),
        (
            json!([{"enum": ["u"]}, closed(json!({"k": {"const": "x"}}))]),
            UnionKind::Keyed(vec![None, Some("k".into())]),
        ),
        (json!([object(json!({"a": {}})), object(json!({"b": {}}))]), UnionKind::Untagged),
    ] {
        let (contract, union) = union_of(variants.clone());
        assert_eq!(contract.union_kind(&union, false), kind, "{variants}");
    }
}

#[test]
fn a_catch_all_takes_what_no_other_variant_names() {
    let tagged = |tag: Value| object(json!({"type": tag}));
    for (variants, expected) in [
        (json!([{"enum": ["a"]}, {"type": "string"}]), true),
        (json!([{"enum": [1]}, {"type": "string"}]), false),
        (json!([tagged(json!({"const": "a"})), tagged(json!({"type": "string"}))]), true),
        (json!([tagged(json!({"const": "a"})), object(json!({"other": {}}))]), false),
        (json!([tagged(json!({"const": "a"})), {"type": "object", "additionalProperties": true}]), true),
    ] {
        let (contract, union) = union_of(variants.clone());
        let verdicts: Vec<_> =
            union.variants.iter().map(|variant| contract.is_catch_all(&union, variant)).collect();
        assert_eq!(verdicts, [false, expected], "{variants}");
    }
}

#[test]
fn a_tag_is_refused_only_if_every_object_with_it_is() {
    let tag_is = |tag: &str| object(json!({"type": {"const": tag}}));
    let with_more = object(json!({"type": {"const": "b"}, "x": {}}));
    let (contract, union) =
        union_of(json!([tag_is("a"), {"type": "object", "not": {"anyOf": [tag_is("a"), with_more]}}]));
    assert_eq!(contract.refused_tags(&union.variants[1].shape, Some("type"), &["a", "b", "c"]), ["a"]);
}

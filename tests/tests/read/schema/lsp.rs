//! LSP's meta model, on a small one that has every construct.

use serde_json::json;
use wiredrift::internals::contract::{Channel, Form, Shape, TypeName};
use wiredrift::internals::{emit, read};
use wiredrift_rpc::Framing;
use wiredrift_tests::lenient::accepts;
use wiredrift_tests::{lsp, lsp_source};

#[test]
fn each_kind_of_type_has_the_values_that_the_specification_gives_it() {
    let contract = lsp();
    let create = json!({"kind": "create", "retry": true});
    for (member, valid, invalid) in [
        ("text", json!([""]), json!([null, 1])),
        ("signed", json!([i32::MIN, i32::MAX]), json!([-2147483649_i64, 2147483648_i64, 0.5])),
        ("unsigned", json!([0, i32::MAX]), json!([-1, 2147483648_i64])),
        ("decimal", json!([1, -0.5]), json!(["1"])),
        ("one", json!([1]), json!([2])),
        ("yes", json!([true]), json!([false])),
        ("pair", json!([[1, "a"]]), json!([[1], [1, "a", 2], ["a", 1]])),
        ("byNumber", json!([{"-10": true}]), json!([{"a": true}, {"1": 1}])),
        ("both", json!([create]), json!([{"retry": true}, {"kind": "a"}])),
        ("either", json!([{"retry": true}, [create]]), json!([{}, [{"retry": true}]])),
        ("severity", json!([1, 2]), json!([0, "Error"])),
        ("language", json!(["jade", "zig"]), json!([1])),
        ("watch", json!([1, 3]), json!([-1, "a"])),
        ("data", json!([null, {"a": [1e300]}]), json!([])),
    ] {
        for (values, expected) in [(valid, true), (invalid, false)] {
            for value in values.as_array().unwrap() {
                assert_eq!(
                    accepts(&contract, "Everything", &json!({member: value})),
                    expected,
                    "{member}: {value}"
                );
            }
        }
    }
    assert_eq!(contract.types[&TypeName::root("LSPAny")].shape, Shape::Any);
}

#[test]
fn an_own_property_replaces_an_inherited_one_and_parents_all_count() {
    let contract = lsp();
    assert!(accepts(&contract, "Create", &json!({"kind": "create", "retry": true, "version": null})));
    for name in ["Create", "Diamond"] {
        assert!(accepts(&contract, name, &json!({"kind": "create", "retry": true})));
        assert!(!accepts(&contract, name, &json!({"kind": "delete", "retry": true})));
        assert!(!accepts(&contract, name, &json!({"kind": "create"})));
        assert!(!accepts(&contract, name, &json!({"kind": "create", "retry": true, "version": 1})));
    }
}

#[test]
fn methods_have_their_senders_errors_and_conventions() {
    let contract = lsp();
    assert_eq!(contract.conventions.framing, Framing::ContentLength);
    let cancellations = contract.conventions.cancellation.values();
    assert_eq!(Vec::from_iter(cancellations.map(|known| &*known.method)), ["$/cancelRequest"; 2]);

    let moved = contract.method(Channel::ServerRequest, "move").unwrap();
    assert!(moved.about.deprecated && moved.about.docs.as_deref() == Some("Deprecated: Use `create`."));
    assert!(contract.accepts(moved.params.as_ref().unwrap(), Form::Published, &json!(["a", 1])));

    let [error] = &contract.method(Channel::ClientRequest, "initialize").unwrap().errors[..] else {
        panic!()
    };
    let fits = |data| contract.accepts(error.data.as_ref().unwrap(), Form::Published, &data);
    assert!(error.code == 1 && fits(json!({"retry": true})) && fits(json!(null)) && !fits(json!({})));
}

#[test]
fn what_is_proposed_is_experimental() {
    let mut stable = lsp();
    stable.drop_experimental();
    for value in [json!({"severity": 3}), json!({"either": {"draft": "a:b"}})] {
        assert!(accepts(&lsp(), "Everything", &value) && !accepts(&stable, "Everything", &value), "{value}");
    }
    let file = emit::schema::contract_file(&stable);
    assert!(["draft", "Draft", "regex"].iter().all(|name| !file.contains(name)), "{file}");
}

#[test]
fn the_contract_file_and_the_openrpc_output_keep_the_framing_and_the_names_of_values() {
    let contract = lsp();
    for text in [emit::schema::contract_file(&contract), emit::openrpc::file(&contract).unwrap()] {
        let again = read::from_slice(text.as_bytes()).unwrap();
        assert_eq!(again.conventions, contract.conventions);
        for name in ["Severity", "Language", "Watch"].map(TypeName::root) {
            assert_eq!(again.types[&name], contract.types[&name]);
        }
    }
}

#[test]
fn a_malformed_model_is_refused_with_the_place() {
    let named = |name| json!({"kind": "reference", "name": name});
    for (pointer, value, expected) in [
        ("/requests/0/messageDirection", json!("up"), "`clientToServer`"),
        ("/requests/0/params", named("Missing"), "no type `Missing`"),
        ("/requests/2/registrationOptions", named("Missing"), "no type `Missing`"),
        ("/requests/0/result/name", json!("void"), "`DocumentUri`"),
        ("/requests/0/result/kind", json!("set"), "`stringLiteral`"),
        ("/requests/0/result", json!("null"), "an object with `kind`"),
        ("/requests/2/proposed", json!("yes"), "`true` or `false`"),
        ("/notifications", json!({}), "a list"),
        ("/structures/1/name", json!("Retry"), "`Retry` is declared twice"),
        ("/structures/3/properties/1/name", json!("kind"), "`kind` is declared twice"),
        ("/structures/4/extends/0", named("Severity"), "a structure"),
        (
            "/structures/4",
            json!({"name": "Plain", "mixins": [named("Plain")], "properties": []}),
            "from itself",
        ),
        ("/structures/7/properties/8/type/key", named("Retry"), "strings or integers"),
        ("/enumerations/0/values/1/value", json!(-1), "0 or more"),
        ("/enumerations/0/values/1/name", json!("Error"), "`Error` is declared twice"),
    ] {
        let mut source = lsp_source();
        *source.pointer_mut(pointer).unwrap() = value;
        let error = read::from_value(&source).unwrap_err();
        let text = error.to_string();
        assert!(error.help.is_some() && text.contains(expected) && text.contains(pointer), "{text}");
    }
}

#[test]
fn a_chain_of_parents_cannot_overflow_the_stack() {
    let mut source = lsp_source();
    let link = |index: usize| {
        let parent = if index == 5000 { "Retry".to_owned() } else { format!("T{}", index + 1) };
        json!({"name": format!("T{index}"), "extends": [{"kind": "reference", "name": parent}], "properties": []})
    };
    source["structures"].as_array_mut().unwrap().extend((0..=5000).map(link));
    assert!(read::from_value(&source).unwrap_err().to_string().contains("128 times in a row"));
}

//! The text of the package.

use serde_json::{Value, json};
use wiredrift::internals::emit::python::files;
use wiredrift::internals::read;
use wiredrift_tests::fixture;

#[test]
fn a_protocol_has_a_module_for_each_namespace_and_channel() {
    let files = files(&fixture("tasks"));
    let shown = ["__init__.py", "v2.py", "server_notifications.py", "client_requests.py"];
    insta::assert_snapshot!("tasks", shown.map(|path| format!("#### {path}\n{}", files[path])).join("\n"));
}

#[test]
fn each_kind_of_shape() {
    insta::assert_snapshot!("shapes", files(&fixture("shapes"))["_root.py"]);
}

#[test]
fn long_chains_of_types_need_no_deep_stack_and_no_more_than_a_line_each() {
    const LENGTH: usize = 10_000;
    let links: [fn(Value) -> Value; 2] = [
        |next| json!({"type": "object", "properties": {"next": next}}),
        |next| json!({"type": "array", "items": next}),
    ];
    for link in links {
        let link =
            |index| (format!("T{index}"), link(json!({"$ref": format!("#/definitions/T{}", index + 1)})));
        let mut definitions = Value::from_iter((0..LENGTH).map(link));
        definitions[format!("T{LENGTH}")] = json!({"enum": ["a", "b"]});
        let files = files(&read::from_value(&json!({"definitions": definitions})).unwrap());
        assert!(files["_root.py"].len() < 200 * LENGTH);
    }
}

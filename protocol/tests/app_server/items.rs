use pretty_assertions::assert_eq;
use serde_json::{from_value, json};
use wiredrift_protocol::v2::ThreadItem;

#[test]
fn an_unknown_item_is_kept_whole() {
    let search = json!({"type": "webSearch", "id": "ws_1", "query": "zsh", "action": {"type": "openPage"}});
    let item: ThreadItem = from_value(search.clone()).unwrap();
    assert!(matches!(&item, ThreadItem::Unknown(unknown) if unknown.kind == "webSearch"));
    assert_eq!(item.id(), "ws_1");
    assert_eq!(json!(item), search);
}

#[test]
fn a_malformed_item_of_a_known_type_is_an_error() {
    let schema = json!(schemars::schema_for!(wiredrift_protocol::v2::UnknownItem));
    let known = schema["properties"]["type"]["not"]["enum"].as_array().unwrap();
    assert_eq!(known.len(), 5);
    for kind in known {
        let error = from_value::<ThreadItem>(json!({"type": kind, "id": "1"})).unwrap_err();
        assert!(error.to_string().starts_with("missing field"), "{kind}: {error}");
    }
}

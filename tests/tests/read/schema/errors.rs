//! A source that cannot be read is refused with what is wrong, and where.

use serde_json::{Map, json};
use wiredrift::internals::read;

#[track_caller]
pub fn refused(source: impl ToString, parts: &[&str]) {
    let error = read::from_slice(source.to_string().as_bytes()).unwrap_err();
    assert!(error.help.is_some() && parts.iter().all(|part| error.to_string().contains(part)), "{error}");
}

#[test]
fn invalid_json_has_its_line_and_column() {
    refused("{\n  \"type\": \"string\",\n}", &["invalid JSON", "line 3 column 1"]);
    refused(" \n", &["the file is empty"]);
    refused("{\"type\": \"str", &["line 1", "ends in the middle"]);
    refused("[".repeat(200), &["127 levels"]);
    refused("[]", &["neither a schema nor a protocol"]);
}

#[test]
fn a_document_that_is_no_schema_is_refused_by_its_format() {
    for (document, format) in [
        (json!({"openapi": "3.0.0", "components": {"schemas": {}}}), "OpenAPI"),
        (json!({"swagger": "2.0", "definitions": {"A": {}}}), "Swagger"),
        (json!({"asyncapi": "3.0.0"}), "AsyncAPI"),
        (json!({"type": "record", "name": "A", "fields": []}), "Avro"),
        (json!({"name": "a", "version": "1.0.0", "type": "module", "dependencies": {}}), "package.json"),
        (json!({"from": "client", "message": {}}), "a recording"),
        (json!({"requests": [{"method": "a"}]}), "neither"),
        (json!({"title": "Calls", "calls": []}), "neither"),
        (json!({"methods": [{"name": "a"}], "definitions": {}}), "neither"),
        (json!({"$schema": "https://example.com/config.json", "port": 1}), "neither"),
    ] {
        refused(document, &[format, "not a source that wiredrift reads", "--kind plain"]);
    }
    refused("{\"from\": \"client\", \"message\": {}}\n".repeat(2), &["a recording", "validate"]);
}

#[test]
fn a_schema_may_say_nothing_and_any_object_can_be_read_as_one() {
    let named = json!({"name": "a", "version": "1", "type": "object"});
    for schema in [json!({}), json!(true), json!({"title": "A", "$comment": "", "x-a": {}}), named] {
        assert!(read::from_value(&schema).is_ok(), "{schema}");
    }
    let forced = read::Source { kind: read::Reader::of_kind("plain").ok(), ..read::Source::at("a.json") };
    assert!(forced.parse(br#"{"requests": []}"#, std::rc::Rc::new(read::store::Disk)).is_ok());
}

#[test]
fn a_protocol_whose_methods_are_not_found_is_refused() {
    refused(json!({"openrpc": "1.3.2", "method": [{"name": "a"}]}), &["no methods"]);
    refused(json!({"definitions": {"ClientRequest": {"type": "object"}}}), &["no methods", "--kind plain"]);
}

#[test]
fn references_must_lead_somewhere_in_the_document() {
    refused(json!({"items": {"$ref": "#/$defs/Gone"}}), &["dangling", "#/$defs/Gone", "#/items"]);
    refused(json!({"items": {"$ref": "https://example.com/a.json"}}), &["another document", "#/items"]);
    refused(json!({"$ref": "other.json#/A"}), &["another document", "other.json"]);
}

#[test]
fn a_cycle_with_no_content_is_named() {
    let types = json!({"A": {"allOf": [{"$ref": "#/$defs/B"}]}, "B": {"anyOf": [{"$ref": "#/$defs/A"}, {"type": "null"}]}});
    refused(json!({"$defs": types}), &["A -> B -> A"]);
    refused(json!({"$ref": "#"}), &["Root -> Root"]);
}

#[test]
fn an_endless_chain_of_aliases_is_refused() {
    let aliases = (0..50_000).map(|n| (format!("T{n}"), json!({"$ref": format!("#/$defs/T{}", n + 1)})));
    refused(
        json!({"$defs": Map::from_iter(aliases.chain([("T50000".into(), json!(true))]))}),
        &["128 times"],
    );
}

#[test]
fn a_malformed_keyword_has_its_pointer() {
    refused(json!({"properties": {"a/b": {"type": "text"}}}), &["#/properties/a~1b/type", "\"text\""]);
    refused(json!({"minLength": -1}), &["#/minLength"]);
    refused(json!({"pattern": 1}), &["#/pattern", "a string"]);
    refused(json!({"anyOf": [1]}), &["#/anyOf/0"]);
}

#[test]
fn an_error_at_a_pointer_has_its_line() {
    let place = |source: &str| read::from_slice(source.as_bytes()).unwrap_err().place.unwrap();
    let json = "\u{feff}\r\n{\"x-a\": {\"a/b\": 1},\r\n\"properties\": {\r\n\
        \"a\\u002fb\": {\"anyOf\": [{},\r\n\r\n7]}}}";
    assert_eq!(place(json), "#/properties/a~1b/anyOf/1, line 6");
    let yaml = "---\nx-a: {type: [[a], {b: c}]}\nproperties:\n  200:\n    anyOf:\n      \
        - {}\n      # A comment.\n      - ";
    assert_eq!(
        place(&format!("{yaml}title: a\n        type: text")),
        "#/properties/200/anyOf/1/type, line 9"
    );
    assert_eq!(place(&format!("{yaml}$ref: '#/gone'")), "#/properties/200/anyOf/1, line 8");
    // What an alias copies has the line at which it is used.
    for copy in ["*a", "{<<: *a}"] {
        assert_eq!(place(&format!("x-a: &a\n  type: text\nitems: {copy}")), "#/items/type, line 3");
    }
}

#[test]
fn a_contract_from_the_future_or_with_a_method_twice_is_refused() {
    refused(json!({"wiredrift": 99}), &["version 99", "upgrade"]);
    let method = json!({"name": "ping", "sender": "client", "kind": "request"});
    refused(json!({"wiredrift": 1, "methods": [method, method]}), &["`ping` is declared twice"]);
}

#[test]
fn a_source_past_the_limit_is_refused_unread() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(read::LARGEST_SOURCE + 1).unwrap();
    assert!(read::from_path(file.path()).unwrap_err().message.contains("256 MiB"));
}

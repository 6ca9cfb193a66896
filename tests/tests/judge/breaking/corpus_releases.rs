//! Reports on real releases, compared with what the two files say and with the `jsonschema` crate.

use std::collections::BTreeSet;

use pretty_assertions::assert_eq;
use serde_json::{Value, json};
use wiredrift::{Finding, Level};
use wiredrift_tests::shared;

use crate::corpus::between;
use crate::outline;

fn load(source: &str) -> Value {
    serde_json::from_slice(&std::fs::read(shared(&format!("corpus/{source}"))).unwrap()).unwrap()
}

/// Whether `value` fits `schema`, whose references lead into `document`.
fn fits(document: &Value, schema: Value, value: &Value) -> bool {
    let mut whole = json!({"allOf": [schema]});
    for list in ["definitions", "components"].into_iter().filter(|list| document.get(list).is_some()) {
        whole[list] = document[list].clone();
    }
    jsonschema::draft7::new(&whole).unwrap().is_valid(value)
}

/// Spells integer formats as bounds, since the validator ignores them.
fn add_bounds(value: &mut Value) {
    let Some(members) = value.as_object_mut() else {
        return value.as_array_mut().into_iter().flatten().for_each(add_bounds);
    };
    members.values_mut().for_each(add_bounds);
    let bounds = match members.get("format").and_then(Value::as_str) {
        Some("int32") => json!({"minimum": i32::MIN, "maximum": i32::MAX}),
        Some("uint32") => json!({"minimum": 0, "maximum": u32::MAX}),
        Some("uint64") => json!({"minimum": 0}),
        _ => return,
    };
    members.insert("allOf".into(), json!([bounds]));
}

/// Adds the place of each number that got a bound or a format, as `Type/member`.
fn add_narrowed(old: &Value, new: &Value, place: &str, places: &mut BTreeSet<String>) {
    if ["format", "minimum", "maximum"].iter().any(|keyword| old.get(keyword) != new.get(keyword)) {
        places.insert(place.to_owned());
    }
    for (index, part) in old["allOf"].as_array().into_iter().flatten().enumerate() {
        add_narrowed(part, &new["allOf"][index], place, places);
    }
    for (name, member) in old["properties"].as_object().into_iter().flatten() {
        add_narrowed(member, &new["properties"][name], &format!("{place}/{name}"), places);
    }
    if let Some(items) = old.get("items") {
        add_narrowed(items, &new["items"], &format!("{place}/*"), places);
    }
}

#[test]
fn dap_has_one_break_for_each_number_that_got_bounds() {
    let sources = ["dap/1.65.0.json", "dap/1.71.0.json"];
    let [old, mut new] = sources.map(load);
    let mut expected = BTreeSet::new();
    for (name, schema) in old["definitions"].as_object().unwrap() {
        add_narrowed(schema, &new["definitions"][name], name, &mut expected);
    }
    let mut findings = between(sources[0], sources[1]);
    findings.retain(|finding| finding.level != Level::Note);
    let mut found = outline(&findings);
    found.sort();
    let mut expected =
        Vec::from_iter(expected.iter().map(|place| format!("constraint-tightened {place} old")));
    expected.sort();
    assert_eq!((found.len(), &found), (131, &expected));

    add_bounds(&mut new);
    for Finding { message, example, .. } in &findings {
        let (_, stored) = message.split_once("reader of `").unwrap();
        let schema = json!({"$ref": format!("#/definitions/{}", stored.split('`').next().unwrap())});
        let verdicts = [&old, &new].map(|version| fits(version, schema.clone(), example.as_ref().unwrap()));
        assert!(verdicts == [true, false] && message.len() < 320, "{message}");
    }
}

/// The schema of the params, by name or by position, or of the result that a finding is about.
fn payload_schema(document: &Value, method: &str, part: &str) -> Value {
    let method = document["methods"].as_array().unwrap().iter().find(|m| m["name"] == method).unwrap();
    if part == "result" {
        return method["result"]["schema"].clone();
    }
    let params = || method["params"].as_array().unwrap().iter();
    let required =
        Vec::from_iter(params().filter(|param| param["required"] == true).map(|param| &param["name"]));
    json!({
        "properties": Value::from_iter(params().map(|p| (p["name"].as_str().unwrap(), p["schema"].clone()))),
        "required": required,
        "items": Value::from_iter(params().map(|param| param["schema"].clone())),
        "minItems": required.len(),
    })
}

#[test]
fn metamask_relabels_six_params_and_drops_members_of_permissions() {
    let sources = ["metamask/0.10.12.json", "metamask/0.15.0.json"];
    let mut findings = between(sources[0], sources[1]);
    findings.retain(|finding| finding.level <= Level::Unknown || finding.level == Level::Lossy);
    assert_eq!(
        outline(&findings),
        [
            "param-renamed EthSignTypedDataV4Params/TypedData old",
            "param-renamed WalletRequestPermissionsParams/requestPermissionsObject old",
            "param-renamed WalletRevokePermissionsParams/revokePermissionObject old",
            "member-removed Permission/@context old",
            "member-removed WalletAddEthereumChainParams/AddEthereumChainParameter old",
            "member-removed WalletRequestPermissionsParams/0/* old",
            "member-removed WalletRequestPermissionsParams/0/permission old",
            "member-removed WalletRevokePermissionsParams/0/* old",
            "member-removed WalletRevokePermissionsParams/0/permission old",
            "member-removed WalletScanQrCodeParams/regex old",
            "member-removed WalletSwitchEthereumChainParams/SwitchEthereumChainParameter old",
        ]
    );
    assert_eq!(findings.iter().filter(|finding| finding.message.contains("is now called")).count(), 6);

    let versions = sources.map(load);
    for Finding { level, message, affects, example, .. } in &findings {
        let (example, method) = (example.as_ref().unwrap(), &affects.as_ref().unwrap()[0].method);
        let part = if example.get("result").is_some() { "result" } else { "params" };
        let verdicts = versions
            .each_ref()
            .map(|version| fits(version, payload_schema(version, method, part), &example[part]));
        assert_eq!(verdicts, [true, *level == Level::Lossy], "{message}");
    }
}

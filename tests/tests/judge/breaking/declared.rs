//! Declared errors and subscriptions, as a contract file has them.

use pretty_assertions::assert_eq;
use serde_json::{Value, json};
use wiredrift::internals::contract::Side;
use wiredrift::internals::judge::breaking::{self, Options};
use wiredrift::internals::read;
use wiredrift_tests::{bank, bank_source};

use crate::{compare, outline};

/// The bank, with other values at some JSON pointers.
fn with(edits: &[(&str, Value)]) -> Value {
    let mut source = bank_source();
    edits.iter().for_each(|(pointer, value)| *source.pointer_mut(pointer).unwrap() = value.clone());
    source
}

fn protecting(side: Side, new: &Value) -> Vec<String> {
    let options = Options { protect: vec![side], ..Options::default() };
    outline(&breaking::compare(&bank(), &read::from_value(new).unwrap(), &options))
}

#[test]
fn errors_that_share_a_code_are_judged_one_by_one() {
    let old = bank_source();
    let edited = |edit: fn(&mut Vec<Value>)| {
        let mut new = old.clone();
        edit(new["methods"][0]["errors"].as_array_mut().unwrap());
        new
    };
    let without_frozen = edited(|errors| drop(errors.remove(2)));
    assert_eq!(outline(&compare(&old, &edited(|errors| errors.reverse()))), [""; 0]);
    assert_eq!(outline(&compare(&old, &without_frozen)), ["error-removed old"]);
    assert_eq!(outline(&compare(&without_frozen, &old)), ["error-added"]);
    assert_eq!(
        outline(&compare(&old, &edited(|errors| errors[2]["name"] = "Shut".into()))),
        ["error-renamed"]
    );
    let retyped = edited(|errors| errors[2]["data"] = errors[1]["data"].clone());
    assert_eq!(
        protecting(Side::Client, &retyped).first().map(String::as_str),
        Some("required-member-removed FrozenData/by new")
    );
}

#[test]
fn new_data_is_required_of_an_old_server_unless_it_may_be_null() {
    let new = |data| {
        let mut new = bank_source();
        new["methods"][6]["errors"][0]["data"] = data;
        outline(&compare(&bank_source(), &new))
    };
    assert_eq!(new(json!({"type": "string"})), ["required-member-added /data old"]);
    assert_eq!(new(json!({"type": ["string", "null"]})), ["member-added /data"]);
}

#[test]
fn data_with_two_forms_is_judged_as_its_sender_writes_it_and_its_receiver_reads_it() {
    let frozen = |members: Value, read: Value, written: Value| {
        let writes = json!({"type": "object", "properties": members, "required": written});
        let schema = json!({"type": "object", "properties": members, "required": read, "x-writes": writes});
        with(&[("/definitions/Frozen", schema)])
    };
    let by = json!({"by": {"type": "string"}});
    let [required, with_default, skipped] = [(&["by"][..], &["by"][..]), (&[], &["by"]), (&[], &[])]
        .map(|(read, written)| frozen(by.clone(), json!(read), json!(written)));
    assert_eq!(compare(&required, &with_default), []);
    assert_eq!(compare(&with_default, &required), []);
    assert_eq!(compare(&with_default, &skipped), []);
    let findings = compare(&required, &skipped);
    assert_eq!(outline(&findings), ["member-made-optional Frozen/by new"]);
    assert!(findings[0].message.ends_with("an old client refuses this from a new server"));
    assert_eq!(findings[0].example.as_ref().unwrap()["error"]["data"], json!({}));
}

#[test]
fn an_item_is_judged_by_its_own_type_although_its_notification_is_unchanged() {
    let either = json!({"anyOf": [{"type": "integer"}, {"$ref": "#/definitions/Payment"}]});
    let new = with(&[("/methods/1/subscription/item", either)]);
    let findings = compare(&bank_source(), &new);
    assert_eq!(findings.len(), 1, "{findings:?}");
    assert_eq!(
        json!(findings[0].affects),
        json!([{"method": "watchBalance", "sender": "client", "part": "item"}])
    );
    assert!(findings[0].message.ends_with("an old client refuses this from a new server"));
    let params = json!({"subscription": 1, "result": {"account": "x", "amount": 0}});
    assert_eq!(findings[0].example, Some(json!({"method": "update", "params": params})));
    assert_eq!(protecting(Side::Server, &new), [""; 0]);
}

#[test]
fn other_methods_for_a_subscription_break_it_although_the_old_ones_remain() {
    let adding = |mut source: Value, copied: usize, name: &str| {
        let mut method = source["methods"][copied].clone();
        method["name"] = name.into();
        source["methods"].as_array_mut().unwrap().push(method);
        source
    };
    let (notification, unsubscribe) =
        ("/methods/1/subscription/notification", "/methods/1/subscription/unsubscribe");
    let mut plain = bank_source();
    plain["methods"][2].as_object_mut().unwrap().remove("subscription");
    for (new, breaks_clients, breaks_servers) in [
        (adding(with(&[(notification, json!("balance"))]), 5, "balance"), true, true),
        (with(&[(unsubscribe, json!("stop")), ("/methods/3/name", json!("stop"))]), true, true),
        (adding(with(&[(unsubscribe, json!("stop"))]), 3, "stop"), false, true),
        (with(&[(unsubscribe, json!("unwatchPayments"))]), false, true),
        (
            with(&[
                (unsubscribe, json!("unwatchPayments")),
                ("/methods/2/subscription/unsubscribe", json!("unwatchBalance")),
            ]),
            true,
            true,
        ),
        (plain, true, false),
    ] {
        let breaks = |side, finding: &str| protecting(side, &new).iter().any(|found| found == finding);
        assert_eq!(breaks(Side::Client, "subscription-changed old"), breaks_clients, "{new}");
        assert_eq!(breaks(Side::Server, "subscription-changed new"), breaks_servers, "{new}");
    }
}

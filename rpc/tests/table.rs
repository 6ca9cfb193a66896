//! What `protocol!` makes of a table.
#![allow(missing_docs)]

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use wiredrift_rpc::{Method, Payload, RawNotification, Request, Side};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Start {
    cwd: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Step {
    Run { env: BTreeMap<String, u8> },
    Wait(BTreeMap<u32, bool>),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Page {
    #[serde(skip_serializing_if = "Option::is_none")]
    cursor: Option<String>,
}

type MaybePage = Option<Page>;

/// Has none of `Clone`, `Debug` and `PartialEq`.
#[derive(Serialize, Deserialize)]
pub struct Bare {}

mod table {
    use super::*;

    wiredrift_rpc::protocol! {
        client requests {
            /// Shares its name with its params.
            Start = "thread/start" (Start) -> super::Page;
            List = "list" (Page) -> Vec<String>;
            #[experimental]
            Search = "search" (MaybePage) -> ();
            #[deprecated = "send `list`"]
            Old = "old" () -> ();
            Ping = "ping" -> ();
        }
        server requests {
            Ping = "ping" (Bare) -> Bare;
        }
        server notifications {
            Started = "started" (Start);
            Done = "done";
        }
        types { Step, }
    }
}

use table::{ClientNotification, ClientRequest, ServerNotification, ServerRequest, client, server};

/// Decodes `text` in each way that serde_json offers, and asserts that they agree.
fn decode<T: Payload + PartialEq + std::fmt::Debug>(text: &str) -> Result<T, String> {
    let others = [
        serde_json::from_slice(text.as_bytes()),
        serde_json::from_reader(text.as_bytes()),
        serde_json::from_value(serde_json::from_str(text).unwrap()),
    ];
    let plain = |error: serde_json::Error| error.to_string().split(" at line ").next().unwrap().to_owned();
    let decoded = serde_json::from_str(text).map_err(plain);
    for other in others {
        assert_eq!(other.map_err(plain), decoded, "{text}");
    }
    decoded
}

fn start() -> Start {
    Start { cwd: "/".into(), steps: vec![] }
}

#[test]
fn a_marker_links_name_sender_params_and_result() {
    fn row<M: Request<Params = P, Result = R>, P, R>() -> (&'static str, Side) {
        (M::NAME, M::SENDER)
    }
    assert_eq!(row::<client::Start, Start, Page>(), ("thread/start", Side::Client));
    assert_eq!(row::<client::Ping, (), ()>(), ("ping", Side::Client));
    assert_eq!(row::<server::Ping, Bare, Bare>(), ("ping", Side::Server));
    assert_eq!(server::Done::NAME, "done");
    assert_eq!(ClientRequest::METHODS, ["thread/start", "list", "search", "old", "ping"]);
}

#[test]
fn members_come_in_any_order_among_others() {
    let members = [r#""id":7"#, r#""method":"thread\/start""#, r#""params":{"cwd":"/"}"#, r#""at":[{}]"#];
    for order in (0..256).map(|n| [n % 4, n / 4 % 4, n / 16 % 4, n / 64]) {
        if (0..4).all(|index| order.contains(&index)) {
            let text = format!("{{{}}}", order.map(|index| members[index]).join(","));
            assert_eq!(decode(&text), Ok(ClientRequest::Start { id: 7.into(), params: start() }));
        }
    }
}

#[test]
fn a_variant_is_written_as_a_whole_frame() {
    let request = ClientRequest::Start { id: "a".into(), params: start() };
    assert_eq!(
        (request.method(), request.id(), request.result_type()),
        ("thread/start", &"a".into(), Some("Page"))
    );
    assert_eq!(
        serde_json::to_string(&request.clone()).unwrap(),
        r#"{"jsonrpc":"2.0","id":"a","method":"thread/start","params":{"cwd":"/"}}"#
    );
    assert_eq!(json!(ServerNotification::Done), json!({"jsonrpc": "2.0", "method": "done"}));
    assert_eq!(json!(ServerRequest::Ping { id: 1.into(), params: Bare {} })["params"], json!({}));
    assert_eq!(json!(ClientRequest::Search { id: 1.into(), params: None }).get("params"), None);
    assert_eq!(
        json!(ClientRequest::Search { id: 1.into(), params: Some(Page::default()) })["params"],
        json!({})
    );
}

#[test]
fn absent_or_null_params_are_read_where_the_type_allows() {
    for params in ["", r#""params":null,"#] {
        for template in [r#"{P "id":1,"method":"M"}"#, r#"{"method":"M",P "id":1}"#] {
            let read = |method| decode(&template.replace('P', params).replace('M', method));
            assert_eq!(read("list"), Ok(ClientRequest::List { id: 1.into(), params: Page::default() }));
            assert_eq!(read("search"), Ok(ClientRequest::Search { id: 1.into(), params: None }));
            assert_eq!(read("ping"), Ok(ClientRequest::Ping { id: 1.into() }));
            assert_eq!(
                read("thread/start").unwrap_err(),
                "invalid params of `thread/start`: missing field `cwd`"
            );
        }
    }
}

#[test]
fn a_method_without_params_ignores_any() {
    assert_eq!(decode(r#"{"method":"done","params":{"new":1}}"#), Ok(ServerNotification::Done));
}

#[test]
fn a_notification_enum_ignores_an_id_like_any_other_member() {
    assert_eq!(decode(r#"{"id":null,"method":"done"}"#), Ok(ServerNotification::Done));
}

#[test]
fn an_unknown_method_is_written_back_unchanged() {
    for mut frame in [json!({}), json!({"params": null}), json!({"params": [1, {"a": u64::MAX}]})] {
        frame["jsonrpc"] = "2.0".into();
        frame["method"] = "new".into();
        let notification: ClientNotification = decode(&frame.to_string()).unwrap();
        let params = frame.get("params").cloned();
        assert_eq!(
            notification,
            ClientNotification::Unknown(RawNotification { method: "new".into(), params })
        );
        assert_eq!(json!(notification), frame);

        for id in [json!(-1), json!(u64::MAX), json!(1.5), json!("x"), Value::Null] {
            frame["id"] = id;
            let request: ClientRequest = decode(&frame.to_string()).unwrap();
            assert_eq!((request.method(), request.result_type()), ("new", None));
            assert_eq!(json!(request), frame);
        }
    }
}

#[test]
fn wrong_params_name_the_method_and_the_path() {
    for (params, expected) in [
        (r#"{"cwd":true}"#, "/cwd: invalid type: boolean `true`, expected a string"),
        (r#"{"cwd":"","steps":[{"Wait":{}},{"Run":{}}]}"#, "/steps/1/Run: missing field `env`"),
        (
            r#"{"steps":[{"Run":{"env":{"a/b":[]}}}]}"#,
            "/steps/0/Run/env/a~1b: invalid type: sequence, expected u8",
        ),
        (r#"{"steps":[{"Wait":{"12":null}}]}"#, "/steps/0/Wait/12: invalid type: null, expected a boolean"),
    ] {
        for template in [r#"{"method":"started","params":P}"#, r#"{"params":P,"method":"started"}"#] {
            let error = decode::<ServerNotification>(&template.replace('P', params)).unwrap_err();
            assert_eq!(error, format!("invalid params of `started` at {expected}"));
        }
    }
}

#[test]
fn the_path_of_an_error_continues_inside_a_generated_type() {
    #[derive(wiredrift_rpc::bindings::Json)]
    pub struct Generated {
        sizes: Vec<u8>,
    }
    #[derive(Serialize, Deserialize)]
    #[serde(untagged, expecting = "at /home there is no such thing")]
    pub enum Either {
        Generated(Generated),
    }
    wiredrift_rpc::protocol! {
        client notifications {
            Nested = "nested" (BTreeMap<String, Generated>);
            Untagged = "untagged" (BTreeMap<String, Either>);
        }
    }
    for (method, expected) in [
        ("nested", "at /a/sizes/1: expected an integer from 0 to 255, found null"),
        // The generated type's error is discarded, and a message that looks like a path is not one.
        ("untagged", "at /a: at /home there is no such thing"),
    ] {
        let frame = json!({"method": method, "params": {"a": {"sizes": [1, null]}}});
        let error = serde_json::from_value::<ClientNotification>(frame).err().unwrap();
        assert_eq!(error.to_string(), format!("invalid params of `{method}` {expected}"));
    }
}

#[test]
fn a_malformed_frame_is_refused() {
    assert_eq!(decode::<ClientRequest>(r#"{"method":"ping"}"#).unwrap_err(), "missing field `id`");
    assert_eq!(decode::<ClientRequest>(r#"{"id":1}"#).unwrap_err(), "missing field `method`");
    assert!(decode::<ClientRequest>(r#"{"id":[],"method":"ping"}"#).unwrap_err().contains("a request id"));
    assert!(decode::<ClientRequest>(r#"[1,"ping"]"#).unwrap_err().contains("a JSON-RPC frame"));
    let twice = serde_json::from_str::<ClientRequest>(r#"{"id":1,"method":"ping","method":"list"}"#);
    assert!(twice.unwrap_err().to_string().starts_with("duplicate field `method`"));
}

#[test]
fn standard_traits_act_as_derived_ones() {
    let ping = |id: i64| ClientRequest::Ping { id: id.into() };
    assert_ne!(ping(1), ping(2));
    assert_ne!(ServerNotification::Started(start()), ServerNotification::Done);
    assert_eq!(
        format!("{:?}", ServerNotification::Started(start())),
        r#"Started(Start { cwd: "/", steps: [] })"#
    );
}

#[test]
fn params_before_the_method_are_read_as_those_after_it() {
    /// Shows the members in their order.
    #[derive(Debug, PartialEq, Deserialize)]
    pub struct Ordered(#[serde(deserialize_with = "in_order")] Vec<(String, Value)>);

    fn in_order<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Vec<(String, Value)>, D::Error> {
        struct Members;
        impl<'de> serde::de::Visitor<'de> for Members {
            type Value = Vec<(String, Value)>;
            fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.write_str("an object")
            }
            fn visit_map<A: serde::de::MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
                std::iter::from_fn(|| map.next_entry().transpose()).collect()
            }
        }
        input.deserialize_map(Members)
    }

    wiredrift_rpc::protocol! { client notifications { Any = "any" (Ordered); } }
    let params = r#"{"z":[],"a":{},"z":[[1,-1,0.5,1e3],{"\"":","},null,true,18446744073709551615],"":"\n"}"#;
    let [early, late] = [r#"{"params":P,"method":"any"}"#, r#"{"method":"any","params":P}"#]
        .map(|frame| serde_json::from_str::<ClientNotification>(&frame.replace('P', params)).unwrap());
    assert_eq!(early, late);
}

#[test]
fn each_enum_has_the_serde_traits_that_its_params_have() {
    #[derive(Deserialize)]
    pub struct Read(u8);
    #[derive(Serialize)]
    pub struct Written(u8);
    wiredrift_rpc::protocol! {
        client requests { Ask = "ask" (Read) -> Written; }
        server notifications { Tell = "tell" (Written); }
    }
    let request = serde_json::from_str(r#"{"id":1,"method":"ask","params":7}"#).unwrap();
    assert!(matches!(request, ClientRequest::Ask { params: Read(7), .. }));
    assert_eq!(json!(ServerNotification::Tell(Written(7)))["params"], 7);
}

#[test]
fn errors_that_share_a_code_are_told_apart_by_the_longest_start_of_their_message() {
    wiredrift_rpc::protocol! {
        errors {
            Missing = -32000 "Not found";
            Archived = -32000 "Not found in archive";
            Frozen = -32000 "Account ${id} is frozen";
            Busy = -32001 "Busy";
        }
    }
    let matches = |code, message: &str| {
        let reply = wiredrift_rpc::ErrorObject::new(code, message);
        let found = [
            reply.declared().map(|errors::Missing| "Missing"),
            reply.declared().map(|errors::Archived| "Archived"),
            reply.declared().map(|errors::Frozen| "Frozen"),
            reply.declared().map(|errors::Busy| "Busy"),
        ];
        Vec::from_iter(found.into_iter().flatten())
    };
    assert_eq!(matches(-32000, "Not found: a.txt"), ["Missing"]);
    assert_eq!(matches(-32000, "Not found in archive"), ["Archived"]);
    assert_eq!(matches(-32000, "Account 7 is frozen"), ["Frozen"]);
    assert_eq!(matches(-32000, "Other"), [""; 0]);
    assert_eq!(matches(-32001, "Other"), ["Busy"]);
}

#[test]
fn two_sections_of_conventions_add_up() {
    wiredrift_rpc::protocol! {
        conventions { ping: Some("ping") }
        conventions {}
        client requests { Ping = "ping" -> (); }
    }
    assert_eq!(CONVENTIONS.ping, Some("ping"));
}

//! Two releases of one protocol, neither with `#[wire]`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

macro_rules! release {
    ($($item:item)*) => {
        $(#[derive(Serialize, Deserialize, JsonSchema, Clone, PartialEq)] $item)*

        wiredrift_rpc::protocol! {
            export;
            client requests {
                List = "list" (Filter) -> ();
                Start = "start" (Empty) -> ();
            }
            types { Caught, Extras, Fallback, Flat, Keyed, Legacy, Name, Open, Renamed, Retagged, Retyped, Strict }
        }
    };
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, PartialEq)]
pub struct Point {
    pub x: u8,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, PartialEq)]
pub struct Label {
    pub text: String,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, PartialEq)]
pub struct Unknown {
    pub t: String,
    #[serde(flatten)]
    pub rest: BTreeMap<String, Value>,
}

pub mod old {
    use super::*;

    release! {
        pub struct Filter { #[serde(default)] pub tags: Vec<String> }
        pub struct Empty {}
        #[serde(tag = "t")] pub enum Caught { Gone { n: u8 }, #[serde(other)] Unknown }
        pub struct Extras { #[serde(flatten)] pub rest: BTreeMap<String, Value> }
        #[serde(tag = "t")] pub enum Fallback { A { n: Option<u8> }, #[serde(untagged)] Other(Value) }
        pub struct Flat { pub id: u8, #[serde(flatten)] pub kind: Kind }
        pub enum Kind { A(u8), B(u8) }
        pub struct Keyed { pub counts: BTreeMap<Key, u8> }
        #[derive(Eq, PartialOrd, Ord)] pub enum Key { #[doc = "First."] A, B }
        pub struct Legacy { pub dir: String }
        pub enum Name { A }
        #[serde(tag = "t")] pub enum Open { A { n: Option<u8> }, #[serde(untagged)] Other(Unknown) }
        #[serde(tag = "t")] pub enum Renamed { A { n: Option<u8> }, B { n: Option<u8> } }
        #[serde(tag = "type")] pub enum Retagged { A { n: u8 }, B }
        pub struct Retyped { pub at: Point, pub label: Label }
        #[serde(tag = "t", deny_unknown_fields)] pub enum Strict { A }
    }
}

pub mod new {
    use super::*;

    release! {
        pub struct Filter { #[serde(default, skip_serializing_if = "Vec::is_empty")] pub tags: Vec<String> }
        pub struct Empty { pub cwd: String }
        #[serde(tag = "t")] pub enum Caught { #[serde(other)] Unknown }
        pub struct Extras {}
        #[serde(tag = "t")] pub enum Fallback { A {}, #[serde(untagged)] Other(Value) }
        pub struct Flat { pub id: u8, #[serde(flatten)] pub kind: Kind }
        pub enum Kind { A(u8), B(u8), C(u8) }
        pub struct Keyed { pub counts: BTreeMap<Key, u8> }
        #[derive(Eq, PartialOrd, Ord)] pub enum Key { #[doc = "First."] A, #[serde(alias = "B")] C }
        pub struct Legacy { #[cfg_attr(any(), serde(alias = "dir"))] pub cwd: String }
        pub enum Name { A, B(u8) }
        #[serde(tag = "t")] pub enum Open { A {}, #[serde(untagged)] Other(Unknown) }
        #[serde(tag = "t")] pub enum Renamed { A { #[serde(alias = "n")] m: Option<u8> }, B { n: Option<u8> } }
        #[serde(tag = "kind")] pub enum Retagged { A { n: u8 }, B }
        pub struct Retyped { pub at: Label, pub label: Label }
        #[serde(tag = "t", deny_unknown_fields)] pub enum Strict { A { n: Option<u8> } }
    }
}

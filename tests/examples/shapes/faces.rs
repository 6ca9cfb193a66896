//! Types that a frontend receives, before and after they gain aliases and defaults.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{next_id, seven, some};

fn yes() -> bool {
    true
}

fn is_true(flag: &bool) -> bool {
    *flag
}

fn is_small(number: &u32) -> bool {
    *number < 5
}

fn some_seven() -> Option<u32> {
    Some(7)
}

fn fresh() -> Option<u32> {
    Some(next_id())
}

macro_rules! derive {
    ($($item:item)*) => { $(#[derive(Serialize, Deserialize, JsonSchema, Clone, PartialEq)] $item)* };
}

/// What is under `$on` is there only in the later version.
macro_rules! version {
    ($on:meta) => {
        use super::*;

        derive! {
            #[derive(Default)] pub struct Note {
                pub id: u32,
                #[cfg_attr($on, serde(default))] pub tags: Vec<String>,
                #[cfg_attr($on, serde(alias = "body"))] pub text: String,
                #[cfg_attr($on, serde(default, alias = "points"))] pub score: f64,
                #[cfg_attr($on, serde(alias = "author"))] pub owner: Option<String>,
            }
            pub struct LevelInput { #[cfg_attr($on, serde(default))] pub draft: bool }
            #[derive(Default)] #[cfg_attr($on, serde(default))] pub struct Settings { pub size: u8, pub level: Level, pub note: Note }
            #[derive(Default, Eq, PartialOrd, Ord)] pub enum Level { #[default] #[cfg_attr($on, serde(alias = "lo"))] Low, High }
            pub struct Skipped {
                #[serde(skip_serializing_if = "Vec::is_empty")] #[cfg_attr($on, serde(default))] pub list: Vec<Note>,
                #[serde(skip_serializing_if = "is_true")] #[cfg_attr($on, serde(default = "yes"))] pub flag: bool,
                #[serde(skip_serializing_if = "is_small")] #[cfg_attr($on, serde(default))] pub count: u32,
            }
            pub struct Options {
                #[serde(skip_serializing_if = "Option::is_none")] #[cfg_attr($on, serde(alias = "a0"))] pub a: Option<Note>,
                #[serde(skip_serializing_if = "Option::is_none")] #[cfg_attr($on, serde(default = "some_seven"))] pub b: Option<u32>,
                #[cfg_attr($on, serde(default = "some_seven"))] pub c: Option<u32>,
                #[serde(skip_serializing_if = "Option::is_none")] pub ratio: Option<f64>,
                #[serde(default, deserialize_with = "some", skip_serializing_if = "Option::is_none")] pub patch: Option<Option<u32>>,
                pub length: Option<Meters>,
            }
            pub struct Meters(pub f64);
            #[serde(tag = "type")] pub enum Internal {
                #[cfg_attr($on, serde(alias = "Old"))] Inline { #[cfg_attr($on, serde(alias = "m", default = "seven"))] n: u32 },
                #[cfg_attr($on, serde(alias = "Boxed"))] Wrapped(Note),
                #[cfg_attr($on, serde(alias = "None"))] Unit,
            }
            #[serde(tag = "t", content = "c")] pub enum Adjacent {
                #[cfg_attr($on, serde(alias = "Old"))] Inline { #[cfg_attr($on, serde(alias = "m"))] n: f32 },
                Maybe(Option<Level>),
                #[cfg_attr($on, serde(alias = "None"))] Unit,
            }
            pub enum External {
                #[cfg_attr($on, serde(alias = "Old"))] Inline { #[cfg_attr($on, serde(default))] n: u32, o: Option<bool> },
                #[cfg_attr($on, serde(alias = "Two"))] Pair(f64, #[cfg_attr($on, serde(default))] Level),
                #[cfg_attr($on, serde(alias = "None"))] Unit,
            }
            #[serde(untagged)] pub enum Untagged {
                Text(String),
                Leveled { level: Level, #[cfg_attr($on, serde(default = "seven"))] n: u32 },
                Named { #[cfg_attr($on, serde(alias = "label"))] name: String, o: Option<bool> },
                Many(Vec<Note>),
            }
            #[serde(untagged)] pub enum Reply { Done { data: Option<Note> }, Failed { error: String, code: Option<u8> } }
            #[serde(tag = "type")] pub enum Caught { #[cfg_attr($on, serde(alias = "Old"))] Known { o: Option<u8> }, #[serde(other)] Unknown }
            #[serde(tag = "type")] pub enum Open { Known { #[cfg_attr($on, serde(default))] n: u8 }, #[serde(untagged)] Rest { code: u8, o: Option<u8> } }
            pub struct FlatStruct { #[cfg_attr($on, serde(alias = "k"))] pub key: u8, #[serde(flatten)] pub note: Note }
            pub struct FlatTagged { #[cfg_attr($on, serde(alias = "k"))] pub key: u8, #[serde(flatten)] pub kind: Internal }
            pub struct FlatKeyed { #[cfg_attr($on, serde(default))] pub key: u8, #[serde(flatten)] pub kind: Keyed }
            pub enum Keyed { #[cfg_attr($on, serde(alias = "Was"))] A(Note), B(Level) }
            pub struct FlatMap { #[cfg_attr($on, serde(alias = "k"))] pub key: u8, #[serde(flatten)] pub rest: BTreeMap<String, Note> }
            pub struct FlatAny { #[cfg_attr($on, serde(alias = "k"))] pub key: u8, #[serde(flatten)] pub rest: BTreeMap<String, Value> }
            pub struct FlatOption { pub key: u8, #[serde(flatten)] pub part: Option<Part> }
            pub struct Part { pub x: u8, #[cfg_attr($on, serde(default = "seven"))] pub y: u32 }
            pub struct Containers {
                #[cfg_attr($on, serde(default))] pub lists: Vec<Vec<Option<Note>>>,
                #[cfg_attr($on, serde(default))] pub by_name: BTreeMap<String, Level>,
                pub by_id: BTreeMap<u8, Note>,
                pub by_level: BTreeMap<Level, f64>,
                pub pair: (Level, [f64; 2]),
                pub short: Short,
            }
            pub struct Short(pub u8, #[cfg_attr($on, serde(default = "seven"))] pub u32, #[cfg_attr($on, serde(default))] pub Note);
            pub struct Tree { #[cfg_attr($on, serde(default, alias = "children"))] pub kids: Vec<Tree>, pub next: Option<Box<Link>> }
            pub struct Link(pub Tree);
            pub struct Page<T> { #[cfg_attr($on, serde(default))] pub items: Vec<T> }
            pub struct Generic { pub page: Page<Note> }
            pub struct Inherited {
                #[serde(rename = "__proto__")] #[cfg_attr($on, serde(default, alias = "valueOf"))] pub proto: Note,
                #[serde(rename = "toString")] pub text: Option<String>,
                #[cfg_attr($on, serde(default))] pub constructor: u8,
            }
            #[serde(rename_all(serialize = "camelCase"))] pub struct Split { pub first_name: String, #[cfg_attr($on, serde(default))] pub last_name: String, pub nick_name: Option<String> }
            pub struct Fresh { #[serde(default = "next_id")] pub id: u32, #[serde(default = "fresh")] pub maybe: Option<u32> }
            pub struct Query { #[cfg_attr($on, serde(default, alias = "max"))] pub limit: u32, pub like: Option<Note> }
        }

        #[derive(Serialize, JsonSchema)]
        pub struct OnlyWritten { #[cfg_attr($on, serde(default, alias = "sum"))] pub total: f64, pub unit: Option<String> }

        #[derive(Deserialize, JsonSchema)]
        pub struct OnlyRead { #[cfg_attr($on, serde(default, alias = "max"))] pub limit: u32 }

        wiredrift_rpc::protocol! {
            export;
            errors { Conflict = 409 "it has changed" (Note); }
            client requests {
                Find = "find" (Query) -> Option<Note>;
                Put = "put" (Note) -> Vec<Note> throws Conflict;
                Sum = "sum" (OnlyRead) -> OnlyWritten;
            }
            server requests { Review = "review" (Note) -> Note throws Conflict; }
            server notifications { Changed = "changed" (Internal); }
            types {
                LevelInput, Settings, Skipped, Options, Adjacent, External, Untagged, Reply, Caught, Open, FlatStruct, FlatTagged,
                FlatKeyed, FlatMap, FlatAny, FlatOption, Containers, Tree, Generic, Inherited, Split, Fresh,
            }
        }
    };
}

pub mod before {
    version!(any());
}

pub mod after {
    version!(all());
}

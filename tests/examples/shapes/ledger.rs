//! Large integers in every construct, with and without `#[wire(bigint)]`.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

wiredrift_rpc::protocol! {
    export;
    errors {
        Missing = 404 "no such entry" (Key);
    }
    client requests {
        Newest = "newest" -> Entry;
        Delete = "delete" (Key) -> bool throws Missing;
        Echo = "echo" (Entry) -> Entry;
        Unmarked = "unmarked" -> Plain;
        Measure = "measure" -> Gauge;
        Remind = "remind" (Reminder) -> Key;
    }
    server requests {
        Confirm = "confirm" (Key) -> Key;
    }
    server notifications {
        Deleted = "deleted" (Key);
    }
}

macro_rules! derive {
    ($($item:item)*) => {$(
        #[wiredrift_rpc::wire]
        #[derive(Serialize, Deserialize, JsonSchema, Debug, Clone, PartialEq)]
        $item
    )*};
}

fn most() -> u64 {
    u64::MAX
}

derive! {
    #[derive(Copy)]
    pub struct EntryId(pub u64);

    pub struct Key {
        #[wire(bigint)]
        pub id: EntryId,
    }

    #[wire(bigint)]
    pub struct Entry {
        pub id: EntryId,
        pub count: u32,
        pub parent: Option<i64>,
        pub links: Vec<u64>,
        pub seen: BTreeSet<u64>,
        pub totals: BTreeMap<u64, i64>,
        pub pair: (u8, i64),
        pub huge: (u128, i128),
        #[serde(default = "most", alias = "cap")]
        pub limit: u64,
        #[serde(default)]
        pub offset: u64,
        #[schemars(range(min = 1, max = 9_007_199_254_740_993_u64))]
        pub bounded: u64,
        pub amounts: Vec<Amount>,
        pub events: Vec<Event>,
        pub ratio: f64,
        pub text: String,
        pub extra: serde_json::Value,
        pub plain: Option<Plain>,
    }

    #[serde(untagged)]
    pub enum Amount {
        Whole(i64),
        Float(f64),
        Text(String),
    }

    #[serde(tag = "type")]
    pub enum Event {
        #[wire(bigint)]
        Moved { to: u64 },
        Counted { to: u64 },
    }

    pub struct Plain {
        pub id: u64,
        #[serde(default = "most")]
        pub limit: u64,
    }

    pub struct Gauge {
        #[wire(finite)]
        pub level: f64,
    }

    /// Only the client sends it.
    pub struct Reminder {
        #[wire(bigint)]
        pub at: u64,
        #[serde(default)]
        pub note: String,
    }
}

//! Types that put serde's constructs to the test, exported as a user's crate would export them.
//!
//! `cases.jsonl` has values that serde writes, also reads, and refuses for each type of `shapes.rs`.

#![allow(missing_docs, dead_code, clippy::upper_case_acronyms)]

use std::collections::{BTreeMap, BTreeSet};
use std::marker::PhantomData;
use std::num::{NonZeroI32, NonZeroU8};
use std::ops::Range;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, SystemTime};

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

mod changes;
mod faces;
mod ledger;
mod tables;

mod wired {
    use super::*;

    macro_rules! derive {
        ($($item:item)*) => {$(
            #[wiredrift_rpc::wire]
            #[derive(Serialize, Deserialize, JsonSchema, Clone, PartialEq)]
            $item
        )*};
    }
    include!("shapes.rs");
}

mod plain {
    use super::*;

    macro_rules! derive {
        ($($item:item)*) => {$(
            #[derive(Serialize, Deserialize, JsonSchema, Clone, PartialEq)]
            $item
        )*};
    }
    include!("shapes.rs");
}

mod as_str {
    use serde::{Deserialize, Deserializer, Serializer, de};

    pub fn serialize<S: Serializer>(number: &u32, output: S) -> Result<S::Ok, S::Error> {
        output.collect_str(number)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<u32, D::Error> {
        String::deserialize(input)?.parse().map_err(de::Error::custom)
    }
}

fn seven() -> u32 {
    7
}

fn next_id() -> u32 {
    static NEXT: AtomicU32 = AtomicU32::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

fn some<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Option<u32>>, D::Error> {
    Option::deserialize(input).map(Some)
}

fn main() -> ExitCode {
    wiredrift_rpc::export::main(&[
        ("wired", wired::export()),
        ("plain", plain::export()),
        ("wired-unwritable", wired::unwritable::export()),
        ("plain-unwritable", plain::unwritable::export()),
        ("reported", tables::reported::export()),
        ("reversed", tables::reversed::export()),
        ("clash", tables::clash::export()),
        ("options", tables::options::export()),
        ("tagged-number", tables::tagged_number::export()),
        ("liars", tables::liars::export()),
        ("picky", tables::picky::export()),
        ("second-opinion", tables::second_opinion::export()),
        ("old", changes::old::export()),
        ("new", changes::new::export()),
        ("before", faces::before::export()),
        ("after", faces::after::export()),
        ("ledger", ledger::export()),
        ("app-server", wiredrift_protocol::app_server::export()),
    ])
}

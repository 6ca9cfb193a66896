//! The part of the generated crate that is written by hand: values of its types, and serde's verdict on them.

use std::collections::{BTreeMap, BTreeSet};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::num::NonZeroU8;
use std::time::Duration;

use chrono::{DateTime, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime, Utc};
pub use fastrand::Rng;
use indexmap::IndexMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Value, json};

const VALUES_PER_TYPE: u64 = 80;

/// A type whose values can be made without its `Deserialize`.
pub trait Make {
    fn make(rng: &mut Rng) -> Self;
}

/// For `#[serde(default = "first")]`.
pub fn first<T: Make>() -> T {
    T::make(&mut Rng::with_seed(0))
}

/// For `#[serde(serialize_with = "as_text")]`, which the schema does not follow.
pub fn as_text<S: Serializer>(number: &u32, output: S) -> Result<S::Ok, S::Error> {
    output.collect_str(number)
}

macro_rules! one_of {
    ($($ty:ty: [$($value:expr),*];)*) => {$(
        impl Make for $ty {
            fn make(rng: &mut Rng) -> Self {
                rng.choice([$($value),*]).unwrap()
            }
        }
    )*};
}

macro_rules! parsed {
    ($($ty:ty: $texts:expr;)*) => {$(
        impl Make for $ty {
            fn make(rng: &mut Rng) -> Self {
                rng.choice($texts).unwrap().parse().unwrap()
            }
        }
    )*};
}

one_of! {
    (): [()];
    bool: [false, true];
    u8: [0, 1, u8::MAX];
    u16: [0, 1, u16::MAX];
    u32: [0, 1, u32::MAX];
    u64: [0, 1, u64::MAX];
    i8: [0, i8::MIN, i8::MAX];
    i32: [0, i32::MIN, i32::MAX];
    i64: [0, i64::MIN, i64::MAX];
    f64: [0.5, -1.5, 1e300];
    char: ['a', 'é', '1'];
    NonZeroU8: [NonZeroU8::MIN, NonZeroU8::MAX];
    Duration: [Duration::ZERO, Duration::from_secs(90)];
    Value: [json!(null), json!(1), json!("text"), json!([true]), json!({ "zz": 1 })];
}

parsed! {
    String: ["", "some text", "1"];
    NaiveDate: ["2024-02-29", "1999-12-31"];
    NaiveTime: ["00:00:00", "23:59:59.25"];
    NaiveDateTime: ["2024-02-29T12:00:00", "1999-12-31T23:59:59.25"];
    DateTime<Utc>: ["2024-02-29T12:00:00Z", "1999-12-31T23:59:59.25Z"];
    DateTime<FixedOffset>: ["2024-02-29T12:00:00Z", "1999-12-31T23:59:59.25-05:00"];
    uuid::Uuid: ["67e55044-10b1-426f-9247-bb680e5fe0c8"];
    url::Url: ["https://example.org/a?b", "file:///tmp"];
    IpAddr: ["10.0.0.1", "fe80::1"];
    Ipv4Addr: ["10.0.0.1"];
    Ipv6Addr: ["fe80::1"];
    SocketAddr: ["10.0.0.1:80", "[fe80::1]:80"];
}

impl<T: Make> Make for Option<T> {
    fn make(rng: &mut Rng) -> Self {
        (rng.u8(..3) > 0).then(|| T::make(rng))
    }
}

impl<T: Make> Make for Box<T> {
    fn make(rng: &mut Rng) -> Self {
        Self::new(T::make(rng))
    }
}

impl<A: Make, B: Make> Make for (A, B) {
    fn make(rng: &mut Rng) -> Self {
        (A::make(rng), B::make(rng))
    }
}

impl<T: Make> Make for [T; 2] {
    fn make(rng: &mut Rng) -> Self {
        <(T, T)>::make(rng).into()
    }
}

macro_rules! collections {
    ($([$($bounds:tt)*] $ty:ty, $item:ty;)*) => {$(
        impl<$($bounds)*> Make for $ty {
            fn make(rng: &mut Rng) -> Self {
                (0..rng.u8(..4)).map(|_| <$item>::make(rng)).collect()
            }
        }
    )*};
}

collections! {
    [T: Make] Vec<T>, T;
    [T: Make + Ord] BTreeSet<T>, T;
    [K: Make + Ord, V: Make] BTreeMap<K, V>, (K, V);
    [K: Make + Eq + std::hash::Hash, V: Make] IndexMap<K, V>, (K, V);
}

/// One value that a version wrote, and whether each version reads it.
#[derive(Serialize, Deserialize)]
pub struct Written {
    pub pair: usize,
    pub is_by_old: bool,
    pub value: Value,
    pub old_reads: bool,
    pub new_reads: bool,
}

/// Prints a `Written` for each distinct value that either version writes.
pub fn judge<Old, New>(pair: usize)
where
    Old: Make + Serialize + DeserializeOwned,
    New: Make + Serialize + DeserializeOwned,
{
    fn write<T: Make + Serialize>(seed: u64) -> Option<String> {
        serde_json::to_string(&T::make(&mut Rng::with_seed(seed))).ok()
    }
    fn reads<T: DeserializeOwned>(text: &str) -> bool {
        serde_json::from_str::<T>(text).is_ok()
    }
    print_written(pair, [write::<Old>, write::<New>], [reads::<Old>, reads::<New>]);
}

/// It is not generic, so that the crate builds faster.
fn print_written(pair: usize, writers: [fn(u64) -> Option<String>; 2], readers: [fn(&str) -> bool; 2]) {
    for (write, is_by_old) in writers.into_iter().zip([true, false]) {
        for text in (0..VALUES_PER_TYPE).filter_map(write).collect::<BTreeSet<_>>() {
            let ([old_reads, new_reads], value) = (readers.map(|reads| reads(&text)), text.parse().unwrap());
            println!("{}", json!(Written { pair, is_by_old, value, old_reads, new_reads }));
        }
    }
}

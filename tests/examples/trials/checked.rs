//! Honest types that check their content.

use std::net::{IpAddr, SocketAddr};

use serde_with::base64::Base64;
use serde_with::{DisplayFromStr, hex::Hex};

use super::*;

bitflags::bitflags! {
    #[derive(Serialize, Deserialize)]
    pub struct Flags: u8 { const READ = 1; const WRITE = 2; }
}

derive! {
    pub struct StringId { #[serde_as(as = "DisplayFromStr")] id: u64 }
    pub struct FloatBound { #[schemars(range(min = 1.0, max = 5.0))] n: u8 }
    pub struct Bytes { #[serde_as(as = "Base64")] a: Vec<u8>, #[serde_as(as = "Hex")] b: Vec<u8> }
    pub struct HasFlags { #[schemars(with = "String")] flags: Flags }
    pub struct Chrono { a: chrono::NaiveDate, b: chrono::NaiveTime, c: chrono::NaiveDateTime, d: chrono::DateTime<chrono::Utc> }
    pub struct Time {
        #[schemars(with = "String")] a: time::Date,
        #[schemars(with = "String")] b: time::OffsetDateTime,
        #[serde(with = "time::serde::rfc3339")] #[schemars(with = "String")] c: time::OffsetDateTime,
    }
    pub struct Jiff {
        #[schemars(with = "String")] a: jiff::civil::Date,
        #[schemars(with = "String")] b: jiff::Timestamp,
        #[schemars(with = "String")] c: jiff::SignedDuration,
    }
    pub struct Addresses { a: url::Url, b: IpAddr, c: SocketAddr, d: uuid::Uuid }
    pub struct Keys { a: BTreeMap<uuid::Uuid, u8>, b: BTreeMap<chrono::NaiveDate, u8>, c: BTreeMap<u8, u8>, d: BTreeMap<i64, u8> }
    #[serde(tag = "t")] pub enum Buffered { A { #[serde(flatten)] inner: Chrono, id: Option<uuid::Uuid> }, B(Addresses) }
    #[serde(untagged)] pub enum Untagged { A(Addresses), B(Chrono) }
}

wiredrift_rpc::protocol! {
    export;
    types { StringId, FloatBound, Bytes, HasFlags, Chrono, Time, Jiff, Addresses, Keys, Buffered, Untagged }
}

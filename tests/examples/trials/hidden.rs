//! Attributes that schemars drops, in places where reading the source alone would miss or misplace them.

use serde::{Deserialize as Read, Serialize as Write};

use super::*;

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct DisabledField {
    #[cfg(any())]
    #[serde(alias = "bb")]
    b: u8,
    #[cfg(not(any()))]
    b: String,
}

#[cfg(any())]
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Twin {
    #[serde(alias = "never")]
    a: u8,
}

#[cfg(not(any()))]
#[derive(Write, Read, JsonSchema)]
pub struct Twin {
    #[cfg_attr(not(any()), serde(alias = "before"))]
    a: u8,
}

macro_rules! aliased {
    ($name:ident, $alias:literal) => {
        derive! { pub struct $name { #[serde(alias = $alias)] a: u8 } }
    };
}
aliased!(FromMacro, "argument");

pub struct Foreign {
    pub a: u8,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct SkipsNone {
    a: Option<u8>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(remote = "Foreign")]
pub struct Remote {
    #[serde(alias = "far")]
    a: u8,
}

derive! {
    pub struct HasRemote(#[serde(with = "Remote")] Foreign);
    pub enum SkippedExternal { A(#[serde(skip)] u8), B }
    #[serde(tag = "t")] pub enum SkippedInternal { A(#[serde(skip)] u8), B }
    #[serde(tag = "t", content = "c")] pub enum SkippedAdjacent { A(#[serde(skip)] u8), B(bool) }
    #[serde(untagged)] pub enum SkippedUntagged { A(#[serde(skip)] u8), B(bool) }
    pub struct DefaultTail(u8, #[serde(default)] u8);
    pub struct OmittedTail(u8, #[serde(default, skip_serializing_if = "Option::is_none")] Option<u8>);
}

wiredrift_rpc::protocol! {
    export;
    client notifications { Skips = "skips" (SkipsNone); }
    types {
        DisabledField, Twin, FromMacro, HasRemote, SkippedExternal, SkippedInternal, SkippedAdjacent, SkippedUntagged,
        DefaultTail, OmittedTail,
    }
}

//! Types that write what their schemas refuse.

use super::*;

#[derive(serde_repr::Serialize_repr, serde_repr::Deserialize_repr, JsonSchema)]
#[repr(u8)]
pub enum Numbered {
    A = 1,
    B = 4,
}

derive! {
    pub struct HasNumbered { e: Numbered }
    pub struct WritesText { #[serde(serialize_with = "as_text")] id: u8 }
    pub struct BehindPattern {
        #[schemars(regex(pattern = r"^(?!-)[a-z0-9-]{3,63}$"))] host: String,
        #[serde(serialize_with = "as_text")] n: u8,
    }
    pub struct BehindDate { at: chrono::NaiveDate, id: uuid::Uuid, #[serde(serialize_with = "as_text")] n: u8 }
    #[serde(tag = "t")] pub enum InVariant { A, B { n: Option<Vec<Deep>> } }
    pub struct Deep(#[serde(serialize_with = "as_text")] u8, bool);
    pub struct Timestamp { #[serde(with = "chrono::serde::ts_seconds")] #[schemars(with = "String")] at: chrono::DateTime<chrono::Utc> }
    pub struct BehindSecret { key: Secret, #[serde(serialize_with = "as_text")] n: u8 }
    pub struct Fine { a: u8 }
}

/// No trial can guess its content.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Secret(String);

impl TryFrom<String> for Secret {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        if text == "open sesame" { Ok(Self(text)) } else { Err("not the secret") }
    }
}

wiredrift_rpc::protocol! {
    export;
    client requests { Get = "get" -> WritesText; }
    types { HasNumbered, BehindPattern, BehindDate, InVariant, Timestamp, BehindSecret, Fine }
}

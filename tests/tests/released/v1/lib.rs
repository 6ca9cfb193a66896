use std::collections::BTreeMap;
use std::net::{IpAddr, SocketAddr};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A note.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Note {
    pub id: uuid::Uuid,
    #[serde(alias = "body")]
    #[schemars(length(min = 1))]
    pub text: String,
    #[schemars(range(min = 1, max = 5))]
    pub stars: u8,
    #[serde(default)]
    #[schemars(length(max = 8))]
    pub tags: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub link: Option<url::Url>,
    pub written_at: chrono::DateTime<chrono::Utc>,
    pub due: Option<chrono::NaiveDate>,
    pub votes: BTreeMap<u8, i32>,
    pub readers: BTreeMap<uuid::Uuid, IpAddr>,
    pub origin: SocketAddr,
    pub score: f64,
    pub span: Span,
    pub state: State,
    #[serde(flatten)]
    pub extra: BTreeMap<String, serde_json::Value>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Span(pub u32, #[serde(default)] pub u32);

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type")]
pub enum State {
    Open,
    Done { by: String },
    #[serde(other)]
    Unknown,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct ListParams {
    pub limit: Option<u16>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Resolved {
    pub request_id: u32,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub enum Event {
    Cleared,
    Renamed(String),
}

wiredrift_rpc::protocol! {
    export;
    client requests {
        /// Adds a note.
        Add = "note/add" (Note) -> ();
        List = "note/list" (ListParams) -> Vec<Note>;
        #[experimental]
        Count = "note/count" -> u32;
    }
    server requests {
        Confirm = "confirm" (Event) -> bool;
    }
    server notifications {
        Withdrawn = "serverRequest/resolved" (Resolved);
    }
    types { Event }
}

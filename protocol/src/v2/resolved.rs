//! The end of a server request.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use wiredrift_rpc::RequestId;

/// A server request needs no answer any more: some client gave one, or its turn ended.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct ServerRequestResolvedNotification {
    /// The thread that asked.
    pub thread_id: String,
    /// The request that is settled.
    pub request_id: ServerRequestId,
}

/// The JSON-RPC id of a server request.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(untagged)]
pub enum ServerRequestId {
    /// A numeric id.
    Integer(i64),
    /// A textual id.
    String(String),
}

impl From<ServerRequestId> for RequestId {
    fn from(id: ServerRequestId) -> Self {
        match id {
            ServerRequestId::Integer(id) => id.into(),
            ServerRequestId::String(id) => id.into(),
        }
    }
}

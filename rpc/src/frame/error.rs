use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The `error` member of a reply.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ErrorObject {
    /// The kind of error. JSON-RPC reserves -32768 to -32000.
    pub code: i64,
    /// A short description.
    pub message: String,
    /// Details, in a form that the protocol chooses.
    #[serde(default, deserialize_with = "super::kind::present", skip_serializing_if = "Option::is_none")]
    pub data: Option<Value>,
}

impl ErrorObject {
    /// The frame is not JSON.
    pub const PARSE_ERROR: i64 = -32700;
    /// The frame is JSON, but not a request.
    pub const INVALID_REQUEST: i64 = -32600;
    /// The receiver has no such method.
    pub const METHOD_NOT_FOUND: i64 = -32601;
    /// The params do not fit the method.
    pub const INVALID_PARAMS: i64 = -32602;
    /// The receiver failed.
    pub const INTERNAL_ERROR: i64 = -32603;
    /// The first of the codes, down to -32099, that each protocol defines for itself.
    pub const SERVER_ERROR: i64 = -32000;
    /// The request was cancelled before it had a result. The code is that of LSP and ACP.
    pub const CANCELLED: i64 = -32800;

    /// An error with no `data`.
    pub fn new(code: i64, message: impl fmt::Display) -> Self {
        Self { code, message: message.to_string(), data: None }
    }

    /// An error with the code [`METHOD_NOT_FOUND`](Self::METHOD_NOT_FOUND) that names the method.
    pub fn method_not_found(method: &str) -> Self {
        Self::new(Self::METHOD_NOT_FOUND, format_args!("unknown method `{method}`"))
    }

    /// An error with the code [`INVALID_PARAMS`](Self::INVALID_PARAMS).
    pub fn invalid_params(message: impl fmt::Display) -> Self {
        Self::new(Self::INVALID_PARAMS, message)
    }

    /// An error with the code [`INTERNAL_ERROR`](Self::INTERNAL_ERROR).
    pub fn internal(message: impl fmt::Display) -> Self {
        Self::new(Self::INTERNAL_ERROR, message)
    }

    /// Sets `data`.
    #[must_use]
    pub fn with_data(self, data: Value) -> Self {
        Self { data: Some(data), ..self }
    }
}

impl fmt::Display for ErrorObject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} (code {})", self.message, self.code)
    }
}

impl std::error::Error for ErrorObject {}

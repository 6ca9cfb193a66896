//! An outgoing frame, and what the transport must know of it.

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::RequestId;

/// The members of a message that route it.
#[derive(Deserialize)]
pub struct Head<'a> {
    /// `None` for `null` too.
    pub id: Option<RequestId>,
    pub method: Option<String>,
    #[serde(borrow)]
    pub error: Option<&'a RawValue>,
}

/// The messages of a frame, or none if it is not JSON-RPC.
pub fn heads(frame: &[u8]) -> Vec<Head<'_>> {
    match frame.trim_ascii_start().first() {
        Some(b'[') => serde_json::from_slice(frame).unwrap_or_default(),
        _ => serde_json::from_slice(frame).into_iter().collect(),
    }
}

pub struct Post {
    /// The method of its first message, unless that is a reply.
    pub method: Option<String>,
    /// The ids of its requests.
    pub calls: Vec<RequestId>,
    /// Whether it has nothing but requests, so that it can be dropped when nobody waits for them.
    pub has_only_calls: bool,
    /// Whether it only says that a frame of the server could not be read.
    pub reports_bad_frame: bool,
}

impl Post {
    pub fn of(frame: &str) -> Self {
        let mut heads = heads(frame.as_bytes());
        let reports_bad_frame = heads.iter().all(|head| head.id.is_none() && head.method.is_none());
        let calls: Vec<_> =
            heads.iter().filter_map(|head| head.method.as_ref().and(head.id.clone())).collect();
        let has_only_calls = calls.len() == heads.len();
        Self {
            method: heads.first_mut().and_then(|head| head.method.take()),
            calls,
            has_only_calls,
            reports_bad_frame,
        }
    }

    pub fn is(&self, method: &str) -> bool {
        self.method.as_deref() == Some(method)
    }
}

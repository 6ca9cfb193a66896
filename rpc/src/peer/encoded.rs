use serde::Serialize;

use crate::{ErrorObject, RequestId};

/// How a call ends.
pub(super) type Outcome = Result<Encoded, ErrorObject>;

/// A handler's result as JSON, which is how middleware sees it.
#[derive(Clone, Debug)]
pub struct Encoded(pub(super) Content);

#[derive(Clone, Debug)]
pub(super) enum Content {
    Json(String),
    /// A notification was handled, or a request dismissed.
    Nothing,
    /// A notification asks to cancel this request.
    Cancel(RequestId),
}

impl Encoded {
    pub(super) const NOTHING: Self = Self(Content::Nothing);

    /// Serializes a result. The error can be sent as the reply.
    pub fn new(result: &impl Serialize) -> Result<Self, ErrorObject> {
        match serde_json::to_string(result) {
            Ok(json) => Ok(Self(Content::Json(json))),
            Err(error) => {
                Err(ErrorObject::internal(format!("the result cannot be written as JSON: {error}")))
            }
        }
    }

    /// The JSON text. `None` if no reply is sent, as for a notification.
    pub fn json(&self) -> Option<&str> {
        match &self.0 {
            Content::Json(json) => Some(json),
            Content::Nothing | Content::Cancel(_) => None,
        }
    }
}

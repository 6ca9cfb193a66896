//! Decodes a real server's requests as those of the bundled protocol.

use serde_json::{Value, json};
use wiredrift_protocol::app_server::ServerRequest;
use wiredrift_protocol::app_server::server::CommandExecutionRequestApproval;
use wiredrift_rpc::{ErrorObject, Method, RawRequest};

/// Decodes a server's request. The error can be sent as the reply.
///
/// Codex gives no `approvalId` when it asks about a whole command. This fills in the item's id, which
/// is what the bundled protocol requires there.
pub fn decode_server_request(mut request: RawRequest) -> Result<ServerRequest, ErrorObject> {
    if request.method == CommandExecutionRequestApproval::NAME
        && let Some(Value::Object(params)) = &mut request.params
        && params.get("approvalId").is_none_or(Value::is_null)
        && let Some(item_id) = params.get("itemId").cloned()
    {
        params.insert("approvalId".to_owned(), item_id);
    }
    serde_json::from_value(json!(request)).map_err(ErrorObject::invalid_params)
}

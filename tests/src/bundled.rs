//! Passes JSON through the bundled types.

use serde_json::{Value, json};
use wiredrift_protocol::{app_server, sidecar};
use wiredrift_rpc::{Method, Payload, Request};

/// A value, decoded as `T` and written again.
pub fn rewritten<T: Payload>(value: &Value) -> Value {
    json!(T::deserialize(value).unwrap_or_else(|error| panic!("{error}: {value}")))
}

/// A method's result, decoded as its type and written again.
pub fn rewritten_result(method: &str, result: &Value) -> Value {
    macro_rules! look_in {
        ($table:ident :: $side:ident : $($request:ident)*) => {$(
            if method == $table::$side::$request::NAME {
                return rewritten::<<$table::$side::$request as Request>::Result>(result);
            }
        )*};
    }
    look_in!(app_server::client: Initialize NewConversation SendUserMessage ResumeConversation ForkConversation);
    look_in!(app_server::client: ThreadStart ThreadResume TurnStart TurnInterrupt);
    look_in!(app_server::server: ExecCommandApproval ApplyPatchApproval CommandExecutionRequestApproval);
    look_in!(app_server::server: FileChangeRequestApproval PermissionsRequestApproval ToolRequestUserInput);
    look_in!(app_server::server: DynamicToolCall McpServerElicitationRequest CurrentTimeRead);
    look_in!(sidecar::client: Initialize ExecStart ExecStdin ExecResize ExecInterrupt Shutdown);
    look_in!(sidecar::server: RequestApproval);
    panic!("add `{method}` to this list")
}

use rmcp::model::*;

wiredrift_rpc::protocol! {
    export;
    client requests from ClientRequest {
        "initialize" -> InitializeResult;
        "server/discover" -> DiscoverResult;
        "ping" -> EmptyResult;
        "completion/complete" -> CompleteResult;
        "logging/setLevel" -> EmptyResult;
        "prompts/get" -> GetPromptResult;
        "prompts/list" -> ListPromptsResult;
        "resources/list" -> ListResourcesResult;
        "resources/templates/list" -> ListResourceTemplatesResult;
        "resources/read" -> ReadResourceResult;
        "resources/directory/read" -> ListResourcesResult;
        "resources/subscribe" -> EmptyResult;
        "resources/unsubscribe" -> EmptyResult;
        "subscriptions/listen" -> SubscriptionsListenResult;
        "tools/call" -> CallToolResult;
        "tools/list" -> ListToolsResult;
        "tasks/get" -> GetTaskResult;
        "tasks/update" -> TaskAckResult;
        "tasks/cancel" -> TaskAckResult;
        "skills/list" -> ListSkillsResult;
        "skills/get" -> GetSkillResult;
    }
    server requests from ServerRequest {
        "ping" -> EmptyResult;
        "sampling/createMessage" -> CreateMessageResult;
        "roots/list" -> ListRootsResult;
        "elicitation/create" -> ElicitResult;
    }
    client notifications from ClientNotification;
    server notifications from ServerNotification;
}

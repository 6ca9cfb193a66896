//! The methods between a frontend (the client) and a coding agent (the server).

use crate::{InitializeParams, InitializeResponse, v1, v2};

wiredrift_rpc::protocol! {
    export;
    client requests {
        /// Opens the connection. Nothing else is served before it.
        Initialize = "initialize" (InitializeParams) -> InitializeResponse;
        /// Starts a conversation whose approvals use the v1 requests.
        NewConversation = "newConversation" (v1::NewConversationParams) -> v1::NewConversationResponse;
        /// Starts a turn in a conversation.
        SendUserMessage = "sendUserMessage" (v1::SendUserMessageParams) -> v1::SendUserMessageResponse;
        /// Picks up an earlier conversation, and gives its history.
        ResumeConversation = "resumeConversation"
            (v1::ResumeConversationParams) -> v1::ResumeConversationResponse;
        /// Starts a conversation from a copy of another's history.
        ForkConversation = "forkConversation" (v1::ForkConversationParams) -> v1::ForkConversationResponse;
        /// Starts a thread whose approvals use the v2 requests.
        ThreadStart = "thread/start" (v2::ThreadStartParams) -> v2::ThreadStartResponse;
        /// Joins a thread. Its open requests are sent again.
        ThreadResume = "thread/resume" (v2::ThreadResumeParams) -> v2::ThreadResumeResponse;
        /// Starts a turn in a thread.
        TurnStart = "turn/start" (v2::TurnStartParams) -> v2::TurnStartResponse;
        /// Stops a running turn.
        TurnInterrupt = "turn/interrupt" (v2::TurnInterruptParams) -> v2::TurnInterruptResponse;
    }
    client notifications {
        /// Ends the handshake, once the result of `initialize` has come.
        Initialized = "initialized";
    }
    server requests {
        /// Asks a v1 client whether a command, or one program under it, may run.
        ExecCommandApproval = "execCommandApproval"
            (v1::ExecCommandApprovalParams) -> v1::ExecCommandApprovalResponse;
        /// Asks a v1 client whether files may be changed.
        ApplyPatchApproval = "applyPatchApproval"
            (v1::ApplyPatchApprovalParams) -> v1::ApplyPatchApprovalResponse;
        /// Asks whether a command, or one program under it, may run.
        CommandExecutionRequestApproval = "item/commandExecution/requestApproval"
            (v2::CommandExecutionRequestApprovalParams) -> v2::CommandExecutionRequestApprovalResponse;
        /// Asks whether files may be changed.
        FileChangeRequestApproval = "item/fileChange/requestApproval"
            (v2::FileChangeRequestApprovalParams) -> v2::FileChangeRequestApprovalResponse;
        /// Asks for access beyond the sandbox.
        PermissionsRequestApproval = "item/permissions/requestApproval"
            (v2::PermissionsRequestApprovalParams) -> v2::PermissionsRequestApprovalResponse;
        /// Puts questions to the user.
        ToolRequestUserInput = "item/tool/requestUserInput"
            (v2::ToolRequestUserInputParams) -> v2::ToolRequestUserInputResponse;
        /// Calls a tool that the client provides.
        DynamicToolCall = "item/tool/call" (v2::DynamicToolCallParams) -> v2::DynamicToolCallResponse;
        /// Passes on an MCP server's question to the user.
        McpServerElicitationRequest = "mcpServer/elicitation/request"
            (v2::McpServerElicitationRequestParams) -> v2::McpServerElicitationRequestResponse;
        /// Asks for the client's time.
        CurrentTimeRead = "currentTime/read" (v2::CurrentTimeReadParams) -> v2::CurrentTimeReadResponse;
    }
    server notifications {
        /// A v1 conversation is ready for input.
        SessionConfigured = "sessionConfigured" (v1::SessionConfiguredNotification);
        /// A thread now exists.
        ThreadStarted = "thread/started" (v2::ThreadStartedNotification);
        /// A thread became busy or idle, or began or ceased to wait for the user.
        ThreadStatusChanged = "thread/status/changed" (v2::ThreadStatusChangedNotification);
        /// The model has used more tokens.
        ThreadTokenUsageUpdated = "thread/tokenUsage/updated" (v2::ThreadTokenUsageUpdatedNotification);
        /// A thread's history was summarised.
        ContextCompacted = "thread/compacted" (v2::ContextCompactedNotification);
        /// A turn has begun.
        TurnStarted = "turn/started" (v2::TurnStartedNotification);
        /// A turn has ended, in whatever way.
        TurnCompleted = "turn/completed" (v2::TurnCompletedNotification);
        /// The agent has changed its list of steps.
        TurnPlanUpdated = "turn/plan/updated" (v2::TurnPlanUpdatedNotification);
        /// A turn has changed more files.
        TurnDiffUpdated = "turn/diff/updated" (v2::TurnDiffUpdatedNotification);
        /// An item has begun.
        ItemStarted = "item/started" (v2::ItemStartedNotification);
        /// An item has reached its final state.
        ItemCompleted = "item/completed" (v2::ItemCompletedNotification);
        /// More of the agent's message.
        AgentMessageDelta = "item/agentMessage/delta" (v2::AgentMessageDeltaNotification);
        /// More of the agent's plan.
        PlanDelta = "item/plan/delta" (v2::PlanDeltaNotification);
        /// More of a command's output.
        CommandExecutionOutputDelta = "item/commandExecution/outputDelta"
            (v2::CommandExecutionOutputDeltaNotification);
        /// A command, or one program under it, was allowed or refused.
        ApprovalSettled = "item/commandExecution/approvalSettled" (v2::ApprovalSettledNotification);
        /// A server request needs no answer any more.
        ServerRequestResolved = "serverRequest/resolved" (v2::ServerRequestResolvedNotification);
    }
    types { crate::EventMsg, crate::NotificationMessage, crate::Op }
}

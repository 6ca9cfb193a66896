use agent_client_protocol_schema::v1::*;

wiredrift_rpc::protocol! {
    export;
    client requests {
        Initialize = "initialize" (InitializeRequest) -> InitializeResponse;
        Authenticate = "authenticate" (AuthenticateRequest) -> AuthenticateResponse;
        Logout = "logout" (LogoutRequest) -> LogoutResponse;
        New = "session/new" (NewSessionRequest) -> NewSessionResponse;
        Load = "session/load" (LoadSessionRequest) -> LoadSessionResponse;
        Resume = "session/resume" (ResumeSessionRequest) -> ResumeSessionResponse;
        Close = "session/close" (CloseSessionRequest) -> CloseSessionResponse;
        List = "session/list" (ListSessionsRequest) -> ListSessionsResponse;
        Delete = "session/delete" (DeleteSessionRequest) -> DeleteSessionResponse;
        SetMode = "session/set_mode" (SetSessionModeRequest) -> SetSessionModeResponse;
        SetOption = "session/set_config_option" (SetSessionConfigOptionRequest) -> SetSessionConfigOptionResponse;
        Prompt = "session/prompt" (PromptRequest) -> PromptResponse;
    }
    client notifications {
        Cancel = "session/cancel" (CancelNotification);
        CancelRequest = "$/cancel_request" (CancelRequestNotification);
    }
    server requests {
        Permission = "session/request_permission" (RequestPermissionRequest) -> RequestPermissionResponse;
        Elicit = "elicitation/create" (CreateElicitationRequest) -> CreateElicitationResponse;
        Read = "fs/read_text_file" (ReadTextFileRequest) -> ReadTextFileResponse;
        Write = "fs/write_text_file" (WriteTextFileRequest) -> WriteTextFileResponse;
        Create = "terminal/create" (CreateTerminalRequest) -> CreateTerminalResponse;
        Output = "terminal/output" (TerminalOutputRequest) -> TerminalOutputResponse;
        Release = "terminal/release" (ReleaseTerminalRequest) -> ReleaseTerminalResponse;
        Kill = "terminal/kill" (KillTerminalRequest) -> KillTerminalResponse;
        Wait = "terminal/wait_for_exit" (WaitForTerminalExitRequest) -> WaitForTerminalExitResponse;
    }
    server notifications {
        Update = "session/update" (SessionNotification);
        Elicited = "elicitation/complete" (CompleteElicitationNotification);
        CancelRequest = "$/cancel_request" (CancelRequestNotification);
    }
}

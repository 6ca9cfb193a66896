//! The protocol between a host (the client) and `zsh-sidecar` (the server), which runs the host's
//! commands and asks it before each program starts.

mod approval;
pub mod error_code;
mod event;
mod exec;
mod history;
mod session;
mod wrapper;

pub use approval::*;
pub use event::*;
pub use exec::*;
pub use history::*;
pub use session::*;
pub use wrapper::*;

wiredrift_rpc::protocol! {
    export;
    client requests {
        /// Tells the host what this sidecar can do.
        Initialize = "zsh/initialize" (InitializeParams) -> InitializeResponse;
        /// Starts a command. The reply comes before anything else about it.
        ExecStart = "zsh/execStart" (ExecStartParams) -> EmptyResponse;
        /// Writes to a command's input. The reply comes once the bytes are written.
        ExecStdin = "zsh/execStdin" (ExecStdinParams) -> EmptyResponse;
        /// Changes the size of a command's terminal.
        ExecResize = "zsh/execResize" (ExecResizeParams) -> EmptyResponse;
        /// Ends a command with `SIGINT`, and with `SIGKILL` if it outlasts that.
        ExecInterrupt = "zsh/execInterrupt" (ExecInterruptParams) -> EmptyResponse;
        /// Ends every command, then replies and exits.
        Shutdown = "zsh/shutdown" (ShutdownParams) -> EmptyResponse;
    }
    server requests {
        /// Asks whether a program may start. It waits for the answer; an error reply denies it.
        RequestApproval = "zsh/requestApproval" (RequestApprovalParams) -> RequestApprovalResponse;
    }
    server notifications {
        /// A command is running. Its output and approvals follow.
        ExecStarted = "zsh/event/execStarted" (ExecStartedEvent);
        /// A command wrote to its standard output, or to its terminal.
        ExecStdout = "zsh/event/execStdout" (ExecOutputEvent);
        /// A command wrote to its standard error.
        ExecStderr = "zsh/event/execStderr" (ExecOutputEvent);
        /// A command has ended. This comes once, after all its output, and voids its open approvals.
        ExecExited = "zsh/event/execExited" (ExecExitedEvent);
    }
    types { WrapperExecRequest, WrapperExecResponse }
}

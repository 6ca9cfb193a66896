//! The codes of the sidecar's errors, beyond those that JSON-RPC defines.

/// The command could not be started.
pub const START_FAILED: i64 = -32000;

/// An interrupt named a command that is not running.
pub const UNKNOWN_EXEC: i64 = -32002;

/// Input or a new size was sent to a command that is not running, or does not take it.
pub const NOT_ACCEPTED: i64 = -32004;

//! The queue's protocol. The schemas and the TypeScript come from these types.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

wiredrift_rpc::protocol! {
    export;
    client requests {
        /// Puts a task at the end of the queue.
        Add = "task/add" (AddParams) -> Task;
        /// Starts the task that has waited longest, if there is one.
        Take = "task/take" (TakeParams) -> Option<Task>;
    }
    server notifications {
        /// A task was added or started.
        Changed = "task/changed" (Task);
    }
}

/// A task to add.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct AddParams {
    pub title: String,
}

/// A request for work.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct TakeParams {}

/// A piece of work.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Task {
    pub title: String,
    pub state: State,
}

/// How far a task has come.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum State {
    Waiting,
    Running,
}

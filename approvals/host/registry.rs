//! All threads of this host. They last until it exits, so that a client can come back to one.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::sync::mpsc::UnboundedSender;
use tokio::task::JoinHandle;
use wiredrift_rpc::ErrorObject;
use wiredrift_rpc::peer::IncomingRequest;

use crate::client::Client;
use crate::shell::SidecarCommand;

pub struct ThreadRequest {
    pub action: Action,
    pub client: Client,
    pub request: IncomingRequest,
}

pub enum Action {
    NewConversation,
    ResumeConversation,
    /// Sent to the original thread, which forwards the request to its copy as `JoinFork`.
    Fork,
    JoinFork,
    SendUserMessage(String),
    StartThread,
    ResumeThread,
    StartTurn(String),
    Interrupt {
        turn_id: String,
    },
}

/// A thread's queue of requests. It needs no bound, since each link limits its requests in flight.
pub type Mailbox = UnboundedSender<ThreadRequest>;

type Threads = HashMap<String, (Mailbox, JoinHandle<()>)>;

#[derive(Clone)]
pub struct Registry {
    pub sidecar: Arc<SidecarCommand>,
    threads: Arc<Mutex<Threads>>,
}

impl Registry {
    pub fn new(sidecar: SidecarCommand) -> Self {
        Self { sidecar: Arc::new(sidecar), threads: Arc::default() }
    }

    pub fn find(&self, id: &str) -> Result<Mailbox, ErrorObject> {
        let mailbox = self.threads().get(id).map(|(mailbox, _)| mailbox.clone());
        mailbox.ok_or_else(|| ErrorObject::invalid_params(format_args!("this host has no thread {id:?}")))
    }

    /// Waits until every thread has answered what it was sent, and has ended its processes.
    pub async fn close(&self) {
        // A thread that is asked for a fork adds another.
        while !self.threads().is_empty() {
            let tasks: Vec<_> = self.threads().drain().map(|(_, (_, task))| task).collect();
            for task in tasks {
                _ = task.await;
            }
        }
    }

    pub fn threads(&self) -> MutexGuard<'_, Threads> {
        self.threads.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

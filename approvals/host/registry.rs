//! All threads of this host. Those that nobody uses are kept up to a limit, so that a client can come back.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use indexmap::IndexMap;
use tokio::sync::mpsc::UnboundedSender;
use tokio::task::JoinHandle;
use wiredrift_rpc::ErrorObject;
use wiredrift_rpc::peer::IncomingRequest;

use crate::client::Client;
use crate::shell::SidecarCommand;

/// How many threads with no client and no turn are kept, and how much history they may have in all.
const UNUSED_THREADS: usize = 256;
const UNUSED_BYTES: usize = 32 << 20;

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

#[derive(Default)]
struct Threads {
    /// A thread's task ends when its mailbox is dropped.
    by_id: HashMap<String, (Mailbox, JoinHandle<()>)>,
    /// The size of each unused thread's history, by id. The first has been unused the longest.
    unused: IndexMap<String, usize>,
}

#[derive(Clone)]
pub struct Registry {
    pub sidecar: Arc<SidecarCommand>,
    /// How long a thread waits for a client to come back before it stops its turn.
    pub grace: Duration,
    threads: Arc<Mutex<Threads>>,
}

impl Registry {
    pub fn new(sidecar: SidecarCommand, grace: Duration) -> Self {
        Self { sidecar: Arc::new(sidecar), grace, threads: Arc::default() }
    }

    pub fn add(&self, id: String, mailbox: Mailbox, task: JoinHandle<()>) {
        self.threads().by_id.insert(id, (mailbox, task));
    }

    /// Finds a thread and marks it as used, so that it is not forgotten with a request in its mailbox.
    /// The caller must send one, or the thread is never marked as unused again.
    pub fn find(&self, id: &str) -> Result<Mailbox, ErrorObject> {
        let mut threads = self.threads();
        threads.unused.shift_remove(id);
        let mailbox = threads.by_id.get(id).map(|(mailbox, _)| mailbox.clone());
        mailbox.ok_or_else(|| ErrorObject::invalid_params(format_args!("this host has no thread {id:?}")))
    }

    /// Marks a thread as unused, and forgets the oldest such threads past the limits. The latest always stays.
    pub fn mark_unused(&self, id: String, bytes: usize) {
        let Threads { by_id, unused } = &mut *self.threads();
        if by_id.contains_key(&id) {
            unused.insert(id, bytes);
        }
        while (unused.len() > UNUSED_THREADS
            || unused.len() > 1 && unused.values().sum::<usize>() > UNUSED_BYTES)
            && let Some((oldest, _)) = unused.shift_remove_index(0)
        {
            by_id.remove(&oldest);
        }
    }

    /// Waits until every thread has answered what it was sent, and has ended its processes.
    pub async fn close(&self) {
        // A thread that is asked for a fork adds another.
        while !self.threads().by_id.is_empty() {
            let tasks: Vec<_> = self.threads().by_id.drain().map(|(_, (_, task))| task).collect();
            for task in tasks {
                _ = task.await;
            }
        }
    }

    fn threads(&self) -> MutexGuard<'_, Threads> {
        self.threads.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

//! This side's calls that wait for a reply.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore, oneshot};

use crate::RequestId;
use crate::peer::Error;

/// The text of a result, which the caller decodes on its own task.
pub type RawResult = Result<Box<str>, Error>;

pub struct Calls {
    state: Mutex<State>,
    /// A permit for each call in flight.
    pub slots: Arc<Semaphore>,
    /// Notified when [`Calls::started`] changes.
    pub wake_watcher: Notify,
}

#[derive(Default)]
struct State {
    pending: HashMap<RequestId, Waiting>,
    /// How many calls have been registered, and the source of ids.
    started: i64,
    ended: Option<Error>,
}

struct Waiting {
    caller: oneshot::Sender<RawResult>,
    slot: OwnedSemaphorePermit,
    /// Whether the other side may end it by notification.
    is_revocable: bool,
    /// Gets a value if the call is completed, and is dropped if the caller gives up.
    watcher: Option<oneshot::Sender<()>>,
}

impl Waiting {
    fn complete(self, outcome: RawResult) {
        // The slot is free before the caller wakes.
        drop(self.slot);
        _ = self.caller.send(outcome);
        if let Some(watcher) = self.watcher {
            _ = watcher.send(());
        }
    }
}

impl Calls {
    pub fn new(slots: usize) -> Self {
        Self { state: Mutex::default(), slots: Arc::new(Semaphore::new(slots)), wake_watcher: Notify::new() }
    }

    /// Makes a call pending under `id`, or else under a fresh one.
    pub fn register(
        &self,
        id: Option<RequestId>,
        slot: OwnedSemaphorePermit,
        is_revocable: bool,
    ) -> Result<(RequestId, oneshot::Receiver<RawResult>), Error> {
        let mut state = self.state.lock();
        if let Some(error) = &state.ended {
            return Err(error.clone());
        }
        loop {
            state.started += 1;
            let candidate = id.clone().unwrap_or(state.started.into());
            if let Entry::Vacant(entry) = state.pending.entry(candidate.clone()) {
                let (caller, receiver) = oneshot::channel();
                entry.insert(Waiting { caller, slot, is_revocable, watcher: None });
                return Ok((candidate, receiver));
            } else if id.is_some() {
                return Err(Error::IdInUse(candidate));
            }
        }
    }

    /// False if no call has this id.
    pub fn complete(&self, id: &RequestId, outcome: RawResult) -> bool {
        let waiting = self.state.lock().pending.remove(id);
        waiting.map(|waiting| waiting.complete(outcome)).is_some()
    }

    /// Forgets the call whose receiver was closed, and says whether it still waited. A newer call may have its id
    /// by now, and stays.
    pub fn cancel(&self, id: &RequestId) -> bool {
        let mut state = self.state.lock();
        state.pending.get(id).is_some_and(|waiting| waiting.caller.is_closed())
            && state.pending.remove(id).is_some()
    }

    pub fn is_revocable(&self, id: &RequestId) -> bool {
        self.state.lock().pending.get(id).is_some_and(|waiting| waiting.is_revocable)
    }

    #[cfg(feature = "http-client")]
    pub fn is_pending(&self, id: &RequestId) -> bool {
        self.state.lock().pending.contains_key(id)
    }

    /// See [`Waiting::watcher`]. It replaces an earlier one.
    #[cfg(feature = "http-client")]
    pub fn watch(&self, id: &RequestId) -> oneshot::Receiver<()> {
        let (watcher, receiver) = oneshot::channel();
        if let Some(waiting) = self.state.lock().pending.get_mut(id) {
            waiting.watcher = Some(watcher);
        }
        receiver
    }

    pub fn pending(&self) -> usize {
        self.state.lock().pending.len()
    }

    /// Changes with each call that starts.
    pub fn started(&self) -> i64 {
        self.state.lock().started
    }

    pub fn fail_pending(&self, error: &Error) {
        let pending = std::mem::take(&mut self.state.lock().pending);
        for Waiting { caller, .. } in pending.into_values() {
            _ = caller.send(Err(error.clone()));
        }
    }

    /// Fails every call, now and later.
    pub fn end(&self, error: &Error) {
        self.state.lock().ended = Some(error.clone());
        self.slots.close();
        self.fail_pending(error);
    }
}

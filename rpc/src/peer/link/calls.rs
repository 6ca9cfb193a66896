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
    pending: HashMap<RequestId, (oneshot::Sender<RawResult>, OwnedSemaphorePermit)>,
    /// How many calls have been registered, and the source of ids.
    started: i64,
    ended: Option<Error>,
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
    ) -> Result<(RequestId, oneshot::Receiver<RawResult>), Error> {
        let mut state = self.state.lock();
        if let Some(error) = &state.ended {
            return Err(error.clone());
        }
        loop {
            state.started += 1;
            let candidate = id.clone().unwrap_or(state.started.into());
            if let Entry::Vacant(entry) = state.pending.entry(candidate.clone()) {
                let (sender, receiver) = oneshot::channel();
                entry.insert((sender, slot));
                return Ok((candidate, receiver));
            } else if id.is_some() {
                return Err(Error::IdInUse(candidate));
            }
        }
    }

    /// False if no call has this id.
    pub fn complete(&self, id: &RequestId, outcome: RawResult) -> bool {
        // The slot is free before the caller wakes.
        let caller = self.state.lock().pending.remove(id).map(|(caller, _slot)| caller);
        caller.map(|caller| caller.send(outcome)).is_some()
    }

    /// Forgets the call whose receiver was closed. A newer call may have its id by now, and stays.
    pub fn cancel(&self, id: &RequestId) {
        let mut state = self.state.lock();
        if state.pending.get(id).is_some_and(|(caller, _)| caller.is_closed()) {
            state.pending.remove(id);
        }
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
        for (caller, _slot) in pending.into_values() {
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

//! One side's requests that wait for a reply.

use foldhash::HashMap;
use foldhash::quality::RandomState;

use crate::contract::{Json, fingerprint};

/// At least this many of the latest waiting requests are remembered.
const MOST_WAITING: usize = 1 << 15;
/// The requests that are kept for one id.
const MOST_SHARING: usize = 8;

/// The methods of waiting requests, by a hash of the id, so that an id of any length takes the same room.
pub struct Pending<M> {
    hasher: RandomState,
    recent: HashMap<u64, Waiting<M>>,
    /// What `recent` contained when it was last full.
    older: HashMap<u64, Waiting<M>>,
}

struct Waiting<M> {
    /// Oldest first, and never empty.
    methods: Vec<M>,
    /// Whether these are only copies of a request that has had a reply. Each may get its own, or none.
    are_copies: bool,
}

impl<M> Default for Pending<M> {
    fn default() -> Self {
        Self { hasher: RandomState::default(), recent: HashMap::default(), older: HashMap::default() }
    }
}

impl<M: Copy + PartialEq> Pending<M> {
    /// Adds a request, and tells whether one for another method is waiting with its id.
    pub fn add(&mut self, id: impl Json, method: M) -> bool {
        let key = fingerprint(id, &self.hasher);
        let waiting = self.take(key).filter(|waiting| !waiting.are_copies);
        let mut methods = waiting.map_or_else(Vec::new, |waiting| waiting.methods);
        let is_reused = methods.last().is_some_and(|last| *last != method);
        if methods.len() == MOST_SHARING {
            methods.remove(0);
        }
        methods.push(method);
        self.keep(key, Waiting { methods, are_copies: false });
        is_reused
    }

    /// Takes the request that a reply answers. Of several with its id, that is the oldest which the reply
    /// `fits`, or else the latest.
    pub fn answer(&mut self, id: impl Json, mut fits: impl FnMut(M) -> bool) -> Option<M> {
        if self.recent.is_empty() && self.older.is_empty() {
            return None;
        }
        let key = fingerprint(id, &self.hasher);
        let mut methods = self.take(key)?.methods;
        let latest = methods.len() - 1;
        let method =
            methods.remove(methods[..latest].iter().position(|method| fits(*method)).unwrap_or(latest));
        if !methods.is_empty() {
            let are_copies = methods.iter().all(|other| *other == method);
            self.keep(key, Waiting { methods, are_copies });
        }
        Some(method)
    }

    /// The latest request that waits with this id.
    pub fn latest(&self, id: impl Json) -> Option<M> {
        let key = fingerprint(id, &self.hasher);
        self.recent.get(&key).or_else(|| self.older.get(&key))?.methods.last().copied()
    }

    fn take(&mut self, key: u64) -> Option<Waiting<M>> {
        self.recent.remove(&key).or_else(|| self.older.remove(&key))
    }

    fn keep(&mut self, key: u64, waiting: Waiting<M>) {
        if self.recent.len() == MOST_WAITING {
            self.older = std::mem::take(&mut self.recent);
        }
        self.recent.insert(key, waiting);
    }
}

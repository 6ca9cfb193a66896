use std::collections::HashMap;
use std::panic::AssertUnwindSafe;

use futures_util::FutureExt;
use tokio::task::{self, AbortHandle, JoinSet};

use super::dispatch::Work;
use crate::RequestId;

/// The request handlers of one connection that had to wait. Dropping it drops them.
#[derive(Default)]
pub(super) struct Running {
    pub tasks: JoinSet<()>,
    requests: HashMap<task::Id, (RequestId, AbortHandle)>,
}

impl Running {
    /// Most handlers end without waiting, and then cost no task.
    pub fn start(&mut self, id: RequestId, mut work: Work<()>) {
        if AssertUnwindSafe(&mut work).catch_unwind().now_or_never().is_some() {
            return;
        }
        while let Some(ended) = self.tasks.try_join_next_with_id() {
            self.requests.remove(&ended.map_or_else(|error| error.id(), |(task, ())| task));
        }
        let task = self.tasks.spawn(work);
        self.requests.insert(task.id(), (id, task));
    }

    pub fn cancel(&self, id: &RequestId) {
        for (_, task) in self.requests.values().filter(|(request, _)| request == id) {
            task.abort();
        }
    }
}

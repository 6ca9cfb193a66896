//! Frames that wait to be written, in the order in which they were queued.

use std::mem;

use parking_lot::Mutex;
use tokio::sync::{Notify, Semaphore};

pub struct Outbox {
    state: Mutex<State>,
    /// A permit for each byte. It is fair, so a busy sender cannot starve the others.
    room: Semaphore,
    capacity: usize,
    wake_writer: Notify,
}

#[derive(Default)]
struct State {
    frames: Vec<String>,
    /// The cost of `frames`.
    queued: Cost,
    /// The cost of the frames that the writer has taken.
    writing: Cost,
    closed: bool,
}

#[derive(Clone, Copy, Default)]
struct Cost {
    bytes: usize,
    reply_bytes: usize,
    permits: usize,
}

impl Outbox {
    pub fn new(capacity: usize) -> Self {
        Self { state: Mutex::default(), room: Semaphore::new(capacity), capacity, wake_writer: Notify::new() }
    }

    /// Waits for room. Like the next two, gives false if the outbox is closed.
    pub async fn send(&self, frame: String) -> bool {
        let permits = frame.len().min(self.capacity);
        let Ok(room) = self.room.acquire_many(permits as u32).await else { return false };
        room.forget();
        self.push(frame, 0, permits)
    }

    pub fn send_now(&self, frame: String) -> bool {
        self.push(frame, 0, 0)
    }

    /// A reply never waits. Incoming requests are delayed instead: see [`Outbox::reply_bytes`].
    pub fn send_reply(&self, frame: String) -> bool {
        let bytes = frame.len();
        self.push(frame, bytes, 0)
    }

    fn push(&self, frame: String, reply_bytes: usize, permits: usize) -> bool {
        let mut state = self.state.lock();
        if state.closed {
            return false;
        }
        state.queued.bytes += frame.len();
        state.queued.reply_bytes += reply_bytes;
        state.queued.permits += permits;
        state.frames.push(frame);
        let first = state.frames.len() == 1;
        drop(state);
        if first {
            self.wake_writer.notify_one();
        }
        true
    }

    pub fn unsent_bytes(&self) -> usize {
        let state = self.state.lock();
        state.queued.bytes + state.writing.bytes
    }

    /// How many of the unsent bytes are replies.
    pub fn reply_bytes(&self) -> usize {
        let state = self.state.lock();
        state.queued.reply_bytes + state.writing.reply_bytes
    }

    /// Waits for a frame. False when none will come.
    pub async fn has_frames(&self) -> bool {
        loop {
            match &*self.state.lock() {
                State { frames, .. } if !frames.is_empty() => return true,
                State { closed: true, .. } => return false,
                _ => {}
            }
            self.wake_writer.notified().await;
        }
    }

    /// Moves all frames to `frames`, which is empty. They count as unsent until [`Outbox::written`].
    pub fn take(&self, frames: &mut Vec<String>) {
        let mut state = self.state.lock();
        mem::swap(&mut state.frames, frames);
        state.writing = mem::take(&mut state.queued);
    }

    pub fn written(&self) {
        let cost = mem::take(&mut self.state.lock().writing);
        self.room.add_permits(cost.permits);
    }

    /// Refuses further frames.
    pub fn close(&self) {
        self.state.lock().closed = true;
        self.room.close();
        self.wake_writer.notify_one();
    }

    /// Forgets the frames that can no longer be written.
    pub fn discard(&self) {
        *self.state.lock() = State { closed: true, ..State::default() };
    }
}

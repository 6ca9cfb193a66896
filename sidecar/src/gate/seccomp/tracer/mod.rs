//! A thread that traces a command's processes with ptrace, for two things that the filter cannot do.
//!
//! - Until the sidecar has received a trapped call, a signal with a handler fails it with `EINTR`, which no shell
//!   retries. The tracer defers that signal until the call is over.
//! - The kernel reads an exec's path and arguments again after the approval. The tracer pauses the new program
//!   before its first instruction, unless it is the approved one.
//!
//! The filter remains the gate. So a thread can be released to a debugger, and its programs are still asked about.

mod interruption;
mod stops;

use std::collections::HashMap;
use std::io;
use std::sync::{Arc, Mutex, mpsc};
use std::thread::JoinHandle;
use std::time::Duration;

use tokio::sync::mpsc::UnboundedSender;
use tokio::sync::oneshot;
use tokio::time::timeout;

use self::stops::Stops;
use super::image::Expected;
use crate::approver::Verdict;
use crate::sys;

/// How long the tracer gets to take an order before it is woken again.
const WAKE_INTERVAL: Duration = Duration::from_millis(1);

/// What each thread's current exec may load.
type Expectations = Arc<Mutex<HashMap<u32, Expected>>>;

/// A process that has loaded something other than what was approved, and waits for a verdict.
#[derive(Clone, Copy)]
pub struct Paused {
    pub process: u32,
    /// Tells it from a later process with the same id.
    serial: u64,
}

/// Only the tracing thread may make ptrace requests, so others send it these.
enum Order {
    Release(u32),
    Settle(Paused, Verdict),
    Quit,
}

/// The handle of the tracing thread, which ends with the last process that it traces. Dropping it kills those.
pub struct Tracer {
    thread: JoinHandle<()>,
    expectations: Expectations,
    /// Each order comes with a reply: whether its thread was still traced.
    orders: mpsc::Sender<(Order, oneshot::Sender<bool>)>,
}

impl Tracer {
    /// Traces `launcher` and all that it starts. Processes that need a verdict are sent to `paused`.
    pub async fn start(launcher: u32, paused: UnboundedSender<Paused>) -> io::Result<Self> {
        let expectations = Expectations::default();
        let stops = Stops::new(expectations.clone(), paused);
        let ((orders, inbox), (report, attached)) = (mpsc::channel(), oneshot::channel());
        let thread = std::thread::Builder::new().name("tracer".into()).spawn(move || {
            sys::trace::allow_waking();
            let _ = report.send(Stops::attach(launcher));
            stops.serve(&inbox);
        })?;
        attached.await.map_err(io::Error::other)??;
        Ok(Self { thread, expectations, orders })
    }

    /// Says what the exec that `thread` waits in may load.
    pub fn expect(&self, thread: u32, expected: Expected) {
        if let Ok(mut expectations) = self.expectations.lock() {
            expectations.insert(thread, expected);
        }
    }

    /// Has `thread` stop as soon as it can, and be traced no more from then on. False once it is not traced.
    pub async fn release(&self, thread: u32) -> bool {
        self.order(Order::Release(thread)).await
    }

    /// Lets a paused process run, or kills it.
    pub async fn settle(&self, paused: Paused, verdict: Verdict) {
        self.order(Order::Settle(paused, verdict)).await;
    }

    async fn order(&self, order: Order) -> bool {
        let (reply, mut replied) = oneshot::channel();
        let _ = self.orders.send((order, reply));
        // A signal that comes just before the thread begins to wait does not wake it.
        loop {
            sys::trace::wake(&self.thread);
            if let Ok(reply) = timeout(WAKE_INTERVAL, &mut replied).await {
                return reply.unwrap_or(false);
            }
        }
    }
}

impl Drop for Tracer {
    /// Waits for the thread, which would otherwise reap orphans behind the back of whoever cleans them up.
    fn drop(&mut self) {
        let _ = self.orders.send((Order::Quit, oneshot::channel().0));
        while !self.thread.is_finished() {
            sys::trace::wake(&self.thread);
            std::thread::sleep(WAKE_INTERVAL / 10);
        }
    }
}

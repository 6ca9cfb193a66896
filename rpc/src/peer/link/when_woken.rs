//! Keeps two futures that share a task from being polled for each other.

use std::future::poll_fn;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, Wake, Waker};

use futures_util::task::AtomicWaker;

struct Signal {
    is_woken: AtomicBool,
    task: AtomicWaker,
}

impl Wake for Signal {
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        self.is_woken.store(true, Ordering::Release);
        self.task.wake();
    }
}

/// Polls `future` only after its own wake-up. `FuturesUnordered` does that too, but also wakes its task by itself,
/// which rouses another thread.
pub async fn when_woken(future: impl Future<Output = ()>) {
    let signal = Arc::new(Signal { is_woken: AtomicBool::new(true), task: AtomicWaker::new() });
    let (waker, mut future) = (Waker::from(signal.clone()), pin!(future));
    poll_fn(|cx| {
        signal.task.register(cx.waker());
        if signal.is_woken.swap(false, Ordering::Acquire) {
            future.as_mut().poll(&mut Context::from_waker(&waker))
        } else {
            Poll::Pending
        }
    })
    .await;
}

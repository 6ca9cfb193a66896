//! The task that starts a POST for each frame, and ends them all when the link closes.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Semaphore, oneshot};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use super::client::Client;
use super::post::Post;
use super::session::Step;
use crate::conventions::StreamableHttp;
use crate::peer::Closed;

/// How many POSTs with no call may run at once. `Limits::in_flight` bounds the others.
const MOST_POSTS_WITHOUT_CALLS: usize = 32;
/// How long a stream may stay open after its reply. If the server ends it in time, its socket is used again.
const LINGER: Duration = Duration::from_secs(1);
/// How long closing waits for what is still being sent, unless the limits have a write timeout.
const CLOSING: Duration = Duration::from_secs(5);

pub async fn run(client: Arc<Client>) {
    let closing_timeout = client.link.limits().write_timeout.unwrap_or(CLOSING);
    let flushed = tokio::select! {
        () = send_all(&client) => Ok(()),
        () = async { client.link.closed().await; sleep(closing_timeout).await } => Err(Closed::Stalled),
    };
    _ = timeout(closing_timeout, client.end_session()).await;
    client.link.end(flushed);
}

async fn send_all(client: &Arc<Client>) {
    let (mut frames, mut tasks) = (Vec::new(), JoinSet::new());
    let slots = Arc::new(Semaphore::new(MOST_POSTS_WITHOUT_CALLS));
    while client.link.take(&mut frames).await {
        for frame in frames.drain(..) {
            let post = Post::of(&frame);
            if !is_sent(client, &post) {
                continue;
            }
            let slot = if post.has_only_calls { None } else { slots.clone().acquire_owned().await.ok() };
            let (client, step) = (client.clone(), client.next_step(&post));
            while tasks.try_join_next().is_some() {}
            tasks.spawn(async move {
                send(&client, &post, frame, step).await;
                drop(slot);
            });
        }
    }
    client.link.closed().await;
    while tasks.join_next().await.is_some() {}
}

/// Only in a session can the server ask, and take a reply.
fn is_sent(client: &Client, post: &Post) -> bool {
    let has_session = client.link.conventions().streamable_http == Some(StreamableHttp::Sessions);
    post.method.is_some() || (has_session && !post.reports_bad_frame)
}

/// Carries one frame until its calls have ended, and fails those that get no reply.
async fn send(client: &Arc<Client>, post: &Post, frame: String, Step { after, running }: Step) {
    let watchers: Vec<_> = post.calls.iter().map(|id| client.link.watch(id)).collect();
    let carry = async {
        if let Some(earlier) = after {
            earlier.wait().await;
        }
        client.carry(post, frame).await
    };
    let unwanted = async move {
        let is_answered = all_ended(watchers).await;
        if !post.has_only_calls {
            return std::future::pending().await;
        }
        drop(running);
        if is_answered {
            tokio::select! { () = sleep(LINGER) => {}, () = client.link.closed() => {} }
        }
    };
    let outcome = tokio::select! { biased; () = unwanted => return, outcome = carry => outcome };
    let Err(error) = outcome else { return };
    if post.calls.is_empty() {
        let what = post.method.as_ref().map_or("a reply".into(), |method| format!("`{method}`"));
        client.link.report(format!("{what} was not delivered: {error}"));
    }
    post.calls.iter().for_each(|id| client.link.fail(id, error.clone()));
}

/// Waits for the calls to end, and says whether none was given up.
async fn all_ended(watchers: Vec<oneshot::Receiver<()>>) -> bool {
    let mut is_answered = true;
    for watcher in watchers {
        is_answered &= watcher.await.is_ok();
    }
    is_answered
}

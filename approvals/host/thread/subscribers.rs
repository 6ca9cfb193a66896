//! The clients that follow a thread. Each gets every notification and approval; the first answer wins.

use std::collections::HashMap;

use tokio::task::{AbortHandle, JoinSet};
use uuid::Uuid;
use wiredrift_approvals::{ApiVersion, Router};
use wiredrift_protocol::app_server::server;
use wiredrift_protocol::{ReviewDecision, v2};
use wiredrift_rpc::Notification;

use super::coalesced::Coalesced;
use super::until;
use crate::client::Client;

pub enum SubscriberEvent {
    Decided {
        approval_id: String,
        decision: ReviewDecision,
    },
    AllLeft,
    /// It is time for [`Subscribers::flush_output`].
    OutputDue,
}

#[derive(Default)]
pub struct Subscribers {
    by_id: HashMap<Uuid, Subscriber>,
    departures: JoinSet<Uuid>,
    answers: JoinSet<Option<SubscriberEvent>>,
    coalesced: Option<Coalesced>,
}

struct Subscriber {
    client: Client,
    version: ApiVersion,
    /// The task that waits for each answer, by approval id.
    asked: HashMap<String, AbortHandle>,
}

impl Subscribers {
    /// Adds a client. One that is already subscribed keeps its first API version.
    pub fn add(&mut self, client: &Client, version: ApiVersion) {
        self.by_id.entry(client.id).or_insert_with(|| {
            let Client { id, peer, .. } = client.clone();
            self.departures.spawn(async move {
                peer.closed().await;
                id
            });
            Subscriber { client: client.clone(), version, asked: HashMap::new() }
        });
    }

    pub fn is_empty(&self) -> bool {
        self.by_id.is_empty()
    }

    pub async fn notify<N: Notification<Params: serde::Serialize>>(&mut self, params: &N::Params) {
        self.flush_output().await;
        for client in self.clients() {
            client.notify::<N>(params).await;
        }
    }

    pub async fn send_output(&mut self, params: &v2::CommandExecutionOutputDeltaNotification) {
        if self.clients().any(|client| client.coalesces_output) {
            self.coalesced.get_or_insert_with(|| Coalesced::new(params)).push(&params.delta);
        }
        for client in self.clients().filter(|client| !client.coalesces_output) {
            client.notify::<server::CommandExecutionOutputDelta>(params).await;
        }
    }

    /// Sends the output that waits to be coalesced.
    pub async fn flush_output(&mut self) {
        let Some(params) = self.coalesced.take().map(Coalesced::into_delta) else { return };
        for client in self.clients().filter(|client| client.coalesces_output) {
            client.notify::<server::CommandExecutionOutputDelta>(&params).await;
        }
    }

    fn clients(&self) -> impl Iterator<Item = &Client> {
        self.by_id.values().map(|subscriber| &subscriber.client)
    }

    /// Sends a new approval request to every client.
    pub fn ask(&mut self, router: &Router, approval_id: &str) {
        for subscriber in self.by_id.values_mut() {
            subscriber.ask(router, approval_id, &mut self.answers);
        }
    }

    /// Sends every open approval request to one client, whether or not it has seen them.
    pub fn ask_pending(&mut self, router: &Router, client: &Client) {
        if let Some(subscriber) = self.by_id.get_mut(&client.id) {
            for approval_id in router.pending() {
                subscriber.ask(router, approval_id, &mut self.answers);
            }
        }
    }

    /// Tells the clients that were asked that no answer is needed any more.
    pub async fn withdraw(&mut self, thread_id: Uuid, approval_id: &str) {
        let resolved = v2::ServerRequestResolvedNotification {
            thread_id: thread_id.to_string(),
            request_id: v2::ServerRequestId::String(approval_id.to_owned()),
        };
        for subscriber in self.by_id.values_mut() {
            if let Some(wait) = subscriber.asked.remove(approval_id) {
                wait.abort();
                subscriber.client.notify::<server::ServerRequestResolved>(&resolved).await;
            }
        }
    }

    /// Returns `None` at once if there are no subscribers.
    pub async fn next(&mut self) -> Option<SubscriberEvent> {
        loop {
            tokio::select! {
                biased;
                Some(answer) = self.answers.join_next() => if let Ok(Some(event)) = answer {
                    return Some(event);
                },
                () = until(self.coalesced.as_ref().map(|output| output.due)) => {
                    return Some(SubscriberEvent::OutputDue);
                }
                departure = self.departures.join_next() => {
                    self.by_id.remove(&departure?.ok()?);
                    if self.by_id.is_empty() {
                        return Some(SubscriberEvent::AllLeft);
                    }
                }
            }
        }
    }
}

impl Subscriber {
    fn ask(&mut self, router: &Router, approval_id: &str, answers: &mut JoinSet<Option<SubscriberEvent>>) {
        let Some(request) = router.request(approval_id, self.version) else { return };
        let peer = self.client.peer.clone();
        if self.asked.contains_key(approval_id) {
            _ = request.repeat(&peer);
            return;
        }
        let (id, decision) = (approval_id.to_owned(), request.ask(&peer));
        let wait = answers.spawn(async move {
            // A disconnect is not a denial, since another client may still answer.
            tokio::select! {
                biased;
                _ = peer.closed() => None,
                decision = decision => Some(SubscriberEvent::Decided { approval_id: id, decision }),
            }
        });
        self.asked.insert(approval_id.to_owned(), wait);
    }
}

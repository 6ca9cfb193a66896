//! The clients that follow a thread. Each is told everything and asked everything; the first answer wins.

use std::collections::HashMap;

use tokio::task::{AbortHandle, JoinSet};
use uuid::Uuid;
use wiredrift_approvals::{ApiVersion, Router};
use wiredrift_protocol::app_server::server;
use wiredrift_protocol::{ReviewDecision, v2};
use wiredrift_rpc::Notification;

use crate::connection::Client;

pub enum Reaction {
    Decided { approval_id: String, decision: ReviewDecision },
    AllLeft,
}

#[derive(Default)]
pub struct Audience {
    members: HashMap<Uuid, Member>,
    departures: JoinSet<Uuid>,
    answers: JoinSet<Option<Reaction>>,
}

struct Member {
    client: Client,
    version: ApiVersion,
    /// The wait for each answer, by approval id.
    asked: HashMap<String, AbortHandle>,
}

impl Audience {
    /// Adds a client. One that is already here keeps the version that it came with.
    pub fn admit(&mut self, client: &Client, version: ApiVersion) {
        self.members.entry(client.id).or_insert_with(|| {
            let Client { id, peer, .. } = client.clone();
            self.departures.spawn(async move {
                peer.closed().await;
                id
            });
            Member { client: client.clone(), version, asked: HashMap::new() }
        });
    }

    pub async fn tell<N: Notification>(&self, params: &N::Params) {
        for member in self.members.values() {
            member.client.notify::<N>(params).await;
        }
    }

    /// Puts a new approval to every client.
    pub fn ask(&mut self, router: &Router, approval_id: &str) {
        for member in self.members.values_mut() {
            member.ask(router, approval_id, &mut self.answers);
        }
    }

    /// Puts every open approval to one client, whether or not it has seen them.
    pub fn catch_up(&mut self, router: &Router, client: &Client) {
        if let Some(member) = self.members.get_mut(&client.id) {
            for approval_id in router.pending() {
                member.ask(router, approval_id, &mut self.answers);
            }
        }
    }

    /// Tells those who were asked that no answer is needed any more.
    pub async fn withdraw(&mut self, thread_id: Uuid, approval_id: &str) {
        let resolved = v2::ServerRequestResolvedNotification {
            thread_id: thread_id.to_string(),
            request_id: v2::ServerRequestId::String(approval_id.to_owned()),
        };
        for member in self.members.values_mut() {
            if let Some(wait) = member.asked.remove(approval_id) {
                wait.abort();
                member.client.notify::<server::ServerRequestResolved>(&resolved).await;
            }
        }
    }

    /// `None` at once if nobody is here.
    pub async fn next(&mut self) -> Option<Reaction> {
        loop {
            tokio::select! {
                biased;
                Some(answer) = self.answers.join_next() => if let Ok(Some(reaction)) = answer {
                    return Some(reaction);
                },
                departure = self.departures.join_next() => {
                    self.members.remove(&departure?.ok()?);
                    if self.members.is_empty() {
                        return Some(Reaction::AllLeft);
                    }
                }
            }
        }
    }
}

impl Member {
    fn ask(&mut self, router: &Router, approval_id: &str, answers: &mut JoinSet<Option<Reaction>>) {
        let Some(request) = router.request(approval_id, self.version) else { return };
        let peer = self.client.peer.clone();
        if self.asked.contains_key(approval_id) {
            _ = request.repeat(&peer);
            return;
        }
        let (id, decision) = (approval_id.to_owned(), request.ask(&peer));
        let wait = answers.spawn(async move {
            // A client that goes does not decide for those who stay.
            tokio::select! {
                biased;
                _ = peer.closed() => None,
                decision = decision => Some(Reaction::Decided { approval_id: id, decision }),
            }
        });
        self.asked.insert(approval_id.to_owned(), wait);
    }
}

//! A thread's task: its event loop, and the requests of its clients.

use tokio::sync::mpsc::{self, UnboundedReceiver};
use tokio::time::Instant;
use wiredrift_approvals::{ApiVersion, Router};
use wiredrift_protocol::app_server::{client, server};
use wiredrift_protocol::sidecar::ApprovalHistory;
use wiredrift_protocol::{v1, v2};
use wiredrift_rpc::ErrorObject;
use wiredrift_rpc::peer::Event;

use super::execution::Execution;
use super::history::{History, MODEL};
use super::state::Thread;
use super::subscribers::{SubscriberEvent, Subscribers};
use super::until;
use crate::client::Client;
use crate::registry::{Action, Mailbox, Registry, ThreadRequest};

/// Starts a thread, and adds it to `registry`.
pub fn spawn(history: History, registry: &Registry) -> Mailbox {
    let (id, (mailbox, requests)) = (history.id, mpsc::unbounded_channel());
    let thread = Thread {
        registry: registry.clone(),
        router: Router::new(id),
        history,
        subscribers: Subscribers::default(),
        approved: ApprovalHistory::default(),
        give_up_at: None,
        shell: None,
        running: None,
        status: v2::ThreadStatus::Idle,
    };
    registry.add(id.to_string(), mailbox.clone(), tokio::spawn(thread.run(requests)));
    mailbox
}

impl Thread {
    async fn run(mut self, mut requests: UnboundedReceiver<ThreadRequest>) {
        loop {
            tokio::select! {
                // A flood of output must not delay an interrupt.
                biased;
                request = requests.recv() => match request {
                    Some(request) => self.handle_request(request).await,
                    None => return self.abandon().await,
                },
                Some(event) = self.subscribers.next() => match event {
                    SubscriberEvent::Decided { approval_id, decision } => {
                        self.decide(&approval_id, decision).await;
                    }
                    SubscriberEvent::AllLeft => self.give_up_at = Some(Instant::now() + self.registry.grace),
                    SubscriberEvent::OutputDue => self.subscribers.flush_output().await,
                },
                () = until(self.give_up_at) => self.abandon().await,
                Some(event) = async { Some(self.shell.as_mut()?.incoming.next().await) } => match event {
                    Some(Event::Request(request)) => self.ask_about_program(request).await,
                    Some(Event::Notification(notification)) => self.handle_notification(&notification).await,
                    Some(Event::Fault(fault)) => eprintln!("bad frame from the sidecar: {fault}"),
                    None => self.fail("the sidecar exited during the command".to_owned()).await,
                },
            }
            self.publish_status().await;
            if self.subscribers.is_empty() && self.running.is_none() && requests.is_empty() {
                self.registry.mark_unused(self.id(), self.history.bytes());
            }
        }
    }

    async fn handle_request(&mut self, ThreadRequest { action, client, request }: ThreadRequest) {
        let (conversation_id, model) = (self.history.id, MODEL.to_owned());
        // A client that joins gets the output so far in its reply, and must not get any of it again.
        self.subscribers.flush_output().await;
        match action {
            Action::NewConversation => {
                request.reply::<client::NewConversation>(Ok(v1::NewConversationResponse {
                    conversation_id,
                    model,
                }));
                self.join_conversation(&client, false).await;
            }
            Action::ResumeConversation => {
                let initial_messages = Some(self.history.initial_messages());
                let resumed = v1::ResumeConversationResponse { conversation_id, model, initial_messages };
                request.reply::<client::ResumeConversation>(Ok(resumed));
                self.join_conversation(&client, true).await;
            }
            Action::Fork => {
                let fork = spawn(self.history.fork(), &self.registry);
                _ = fork.send(ThreadRequest { action: Action::JoinFork, client, request });
            }
            Action::JoinFork => {
                let initial_messages = Some(self.history.initial_messages());
                let forked = v1::ForkConversationResponse { conversation_id, model, initial_messages };
                request.reply::<client::ForkConversation>(Ok(forked));
                self.join_conversation(&client, true).await;
            }

            Action::StartThread => {
                let thread = self.describe();
                request.reply::<client::ThreadStart>(Ok(v2::ThreadStartResponse { thread: thread.clone() }));
                self.join(&client, ApiVersion::V2);
                client.notify::<server::ThreadStarted>(&v2::ThreadStartedNotification { thread }).await;
            }
            Action::ResumeThread => {
                request
                    .reply::<client::ThreadResume>(Ok(v2::ThreadResumeResponse { thread: self.describe() }));
                self.join(&client, ApiVersion::V2);
            }

            Action::SendUserMessage(_) | Action::StartTurn(_) if self.running.is_some() => {
                let message = "this thread is running a turn; wait for `turn/completed`, or interrupt it";
                request.fail(ErrorObject::new(ErrorObject::SERVER_ERROR, message));
            }
            Action::SendUserMessage(script) => {
                request.reply::<client::SendUserMessage>(Ok(v1::SendUserMessageResponse {}));
                self.join(&client, ApiVersion::V1);
                self.start_turn(Execution::new(script, &self.history.cwd)).await;
            }
            Action::StartTurn(script) => {
                let execution = Execution::new(script, &self.history.cwd);
                request.reply::<client::TurnStart>(Ok(v2::TurnStartResponse { turn: execution.new_turn() }));
                self.join(&client, ApiVersion::V2);
                self.start_turn(execution).await;
            }
            Action::Interrupt { turn_id }
                if self.running.as_ref().is_some_and(|turn| turn.turn_id == turn_id) =>
            {
                request.reply::<client::TurnInterrupt>(Ok(v2::TurnInterruptResponse {}));
                self.interrupt().await;
            }
            Action::Interrupt { turn_id } => {
                request
                    .fail(ErrorObject::invalid_params(format_args!("the turn {turn_id:?} is not running")));
            }
        }
    }

    fn join(&mut self, client: &Client, version: ApiVersion) {
        self.give_up_at = None;
        self.subscribers.add(client, version);
        self.subscribers.ask_pending(&self.router, client);
    }

    async fn join_conversation(&mut self, client: &Client, has_past: bool) {
        let configured = v1::SessionConfiguredNotification {
            session_id: self.history.id,
            model: MODEL.to_owned(),
            initial_messages: has_past.then(|| self.history.initial_messages()),
        };
        client.notify::<server::SessionConfigured>(&configured).await;
        self.join(client, ApiVersion::V1);
    }

    fn describe(&self) -> v2::Thread {
        self.history.describe(self.status.clone(), self.running.as_ref().map(Execution::turn_so_far))
    }
}

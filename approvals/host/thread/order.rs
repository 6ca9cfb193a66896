//! What clients ask of a thread.

use wiredrift_approvals::ApiVersion;
use wiredrift_protocol::app_server::{client, server};
use wiredrift_protocol::{v1, v2};
use wiredrift_rpc::ErrorObject;
use wiredrift_rpc::peer::IncomingRequest;

use super::history::MODEL;
use super::{Execution, Thread};
use crate::connection::Client;

pub struct Order {
    pub task: Task,
    pub client: Client,
    pub request: IncomingRequest,
}

pub enum Task {
    NewConversation,
    ResumeConversation,
    /// For the thread that is copied, which passes the request on to the copy as `JoinFork`.
    Fork,
    JoinFork,
    SendUserMessage(String),
    StartThread,
    ResumeThread,
    StartTurn(String),
    Interrupt {
        turn_id: String,
    },
}

impl Thread {
    pub(super) async fn obey(&mut self, Order { task, client, request }: Order) {
        let (conversation_id, model) = (self.history.id, MODEL.to_owned());
        match task {
            Task::NewConversation => {
                request.reply::<client::NewConversation>(Ok(v1::NewConversationResponse {
                    conversation_id,
                    model,
                }));
                self.join_conversation(&client, false).await;
            }
            Task::ResumeConversation => {
                let initial_messages = Some(self.history.initial_messages());
                let resumed = v1::ResumeConversationResponse { conversation_id, model, initial_messages };
                request.reply::<client::ResumeConversation>(Ok(resumed));
                self.join_conversation(&client, true).await;
            }
            Task::Fork => {
                _ = self.registry.create(self.history.fork()).send(Order {
                    task: Task::JoinFork,
                    client,
                    request,
                });
            }
            Task::JoinFork => {
                let initial_messages = Some(self.history.initial_messages());
                let forked = v1::ForkConversationResponse { conversation_id, model, initial_messages };
                request.reply::<client::ForkConversation>(Ok(forked));
                self.join_conversation(&client, true).await;
            }

            Task::StartThread => {
                let thread = self.describe();
                request.reply::<client::ThreadStart>(Ok(v2::ThreadStartResponse { thread: thread.clone() }));
                self.join(&client, ApiVersion::V2);
                client.notify::<server::ThreadStarted>(&v2::ThreadStartedNotification { thread }).await;
            }
            Task::ResumeThread => {
                request
                    .reply::<client::ThreadResume>(Ok(v2::ThreadResumeResponse { thread: self.describe() }));
                self.join(&client, ApiVersion::V2);
            }

            Task::SendUserMessage(_) | Task::StartTurn(_) if self.running.is_some() => {
                let message = "this thread is running a turn; wait for `turn/completed`, or interrupt it";
                request.fail(ErrorObject::new(ErrorObject::SERVER_ERROR, message));
            }
            Task::SendUserMessage(script) => {
                request.reply::<client::SendUserMessage>(Ok(v1::SendUserMessageResponse {}));
                self.join(&client, ApiVersion::V1);
                self.start_turn(Execution::new(script, &self.history.cwd)).await;
            }
            Task::StartTurn(script) => {
                let execution = Execution::new(script, &self.history.cwd);
                request.reply::<client::TurnStart>(Ok(v2::TurnStartResponse { turn: execution.new_turn() }));
                self.join(&client, ApiVersion::V2);
                self.start_turn(execution).await;
            }
            Task::Interrupt { turn_id }
                if self.running.as_ref().is_some_and(|turn| turn.turn_id == turn_id) =>
            {
                request.reply::<client::TurnInterrupt>(Ok(v2::TurnInterruptResponse {}));
                self.interrupt().await;
            }
            Task::Interrupt { turn_id } => {
                request
                    .fail(ErrorObject::invalid_params(format_args!("the turn {turn_id:?} is not running")));
            }
        }
    }

    fn join(&mut self, client: &Client, version: ApiVersion) {
        self.audience.admit(client, version);
        self.audience.catch_up(&self.router, client);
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

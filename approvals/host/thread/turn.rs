//! A turn from its start to its end.

use base64::prelude::{BASE64_STANDARD, Engine};
use wiredrift_protocol::app_server::server;
use wiredrift_protocol::sidecar::{ExecOutputEvent, ServerNotification};
use wiredrift_protocol::{EventMsg, ExecCommandBeginEvent, ExecCommandEndEvent, ReviewDecision, v2};
use wiredrift_rpc::peer::IncomingNotification;

use super::execution::Execution;
use super::output::Stream;
use super::state::Thread;
use crate::shell::{Failure, Shell};

enum Ending {
    Exited(i32),
    Abandoned,
    Failed(String),
}

impl Thread {
    pub(super) async fn start_turn(&mut self, execution: Execution) {
        let (turn, message, command) = (execution.new_turn(), execution.message(), execution.command());
        let begin = execution.begin_event();
        self.history.preview.get_or_insert_with(|| execution.script.clone());
        self.history.events.push(EventMsg::ExecCommandBegin(begin.clone()));
        self.router.command_started(&begin.call_id);
        self.running = Some(execution);

        self.publish_status().await;
        self.subscribers
            .notify::<server::TurnStarted>(&v2::TurnStartedNotification { thread_id: self.id(), turn })
            .await;
        self.start_item(&begin.turn_id, message.clone()).await;
        self.complete_item(&begin.turn_id, message).await;
        self.start_item(&begin.turn_id, v2::ThreadItem::CommandExecution(command)).await;
        if let Err(error) = self.launch(&begin).await {
            self.end_turn(Ending::Failed(error.to_string())).await;
        }
    }

    async fn launch(&mut self, begin: &ExecCommandBeginEvent) -> Result<(), Failure> {
        let shell = match self.shell.take() {
            Some(shell) => shell,
            None => Shell::start(&self.registry.sidecar, self.id()).await?,
        };
        self.shell.insert(shell).run(&begin.call_id, &begin.command, &self.history.cwd).await
    }

    pub(super) async fn handle_notification(&mut self, notification: &IncomingNotification) {
        match notification.decode() {
            Ok(ServerNotification::ExecStdout(chunk)) => self.relay(Stream::Stdout, &chunk).await,
            Ok(ServerNotification::ExecStderr(chunk)) => self.relay(Stream::Stderr, &chunk).await,
            Ok(ServerNotification::ExecExited(exit)) => self.end_turn(Ending::Exited(exit.exit_code)).await,
            Ok(ServerNotification::ExecStarted(_) | ServerNotification::Unknown(_)) => {}
            Err(error) => self.fail(format!("the sidecar sent {}", error.message)).await,
        }
    }

    async fn relay(&mut self, stream: Stream, chunk: &ExecOutputEvent) {
        let Some(running) = &mut self.running else { return };
        match BASE64_STANDARD.decode(&chunk.chunk_base64) {
            Ok(bytes) => {
                let text = running.output.push(stream, &bytes);
                self.send_output(text).await;
            }
            Err(error) => self.fail(format!("the sidecar sent output that is not base64: {error}")).await,
        }
    }

    pub(super) async fn decide(&mut self, approval_id: &str, decision: ReviewDecision) {
        let ends_turn = decision == ReviewDecision::Abort;
        if let Some(resolution) = self.router.resolve(approval_id, decision) {
            self.settle(resolution).await;
            if ends_turn {
                self.interrupt().await;
            }
        }
    }

    /// Signals the command. The turn ends later, when the sidecar reports its exit.
    pub(super) async fn interrupt(&mut self) {
        if let (Some(running), Some(shell)) = (&mut self.running, &self.shell) {
            running.is_interrupted = true;
            shell.interrupt(&running.item_id);
            self.deny_open_approvals().await;
        }
    }

    /// Stops the turn and the sidecar, since no client is left.
    pub(super) async fn abandon(&mut self) {
        self.interrupt().await;
        self.stop_shell(Ending::Abandoned).await;
    }

    /// Stops a sidecar that has failed. The next turn starts another.
    pub(super) async fn fail(&mut self, message: String) {
        self.stop_shell(Ending::Failed(message)).await;
    }

    async fn stop_shell(&mut self, ending: Ending) {
        if let Some(shell) = self.shell.take() {
            shell.stop().await;
        }
        self.end_turn(ending).await;
    }

    async fn end_turn(&mut self, ending: Ending) {
        self.deny_open_approvals().await;
        let Some(rest) = self.running.as_mut().map(|running| running.output.finish()) else { return };
        self.send_output(rest).await;
        let Some(ended) = self.running.take() else { return };

        let (status, exit_code, error) = match ending {
            Ending::Exited(code) if ended.is_interrupted => (v2::TurnStatus::Interrupted, Some(code), None),
            Ending::Exited(code) => (v2::TurnStatus::Completed, Some(code), None),
            Ending::Abandoned => (v2::TurnStatus::Interrupted, None, None),
            Ending::Failed(message) => (v2::TurnStatus::Failed, None, Some(v2::TurnError { message })),
        };
        self.history.events.push(EventMsg::ExecCommandEnd(ExecCommandEndEvent {
            call_id: ended.item_id.clone(),
            turn_id: ended.turn_id.clone(),
            aggregated_output: ended.output.aggregated(),
            exit_code: exit_code.unwrap_or(-1),
        }));
        let command = v2::ThreadItem::CommandExecution(ended.ended_command(exit_code));
        if self.router.command_ended(&ended.item_id) {
            self.complete_item(&ended.turn_id, command.clone()).await;
        }
        let turn = v2::Turn { items: vec![ended.message(), command], id: ended.turn_id, status, error };
        self.history.turns.push(turn.clone());
        self.publish_status().await;
        self.subscribers
            .notify::<server::TurnCompleted>(&v2::TurnCompletedNotification { thread_id: self.id(), turn })
            .await;
    }

    async fn send_output(&self, delta: String) {
        if let Some(running) = self.running.as_ref().filter(|_| !delta.is_empty()) {
            let (turn_id, item_id) = (running.turn_id.clone(), running.item_id.clone());
            let params =
                v2::CommandExecutionOutputDeltaNotification { thread_id: self.id(), turn_id, item_id, delta };
            self.subscribers.notify::<server::CommandExecutionOutputDelta>(&params).await;
        }
    }

    async fn start_item(&self, turn_id: &str, item: v2::ThreadItem) {
        let params = v2::ItemStartedNotification { thread_id: self.id(), turn_id: turn_id.to_owned(), item };
        self.subscribers.notify::<server::ItemStarted>(&params).await;
    }

    async fn complete_item(&self, turn_id: &str, item: v2::ThreadItem) {
        let params =
            v2::ItemCompletedNotification { thread_id: self.id(), turn_id: turn_id.to_owned(), item };
        self.subscribers.notify::<server::ItemCompleted>(&params).await;
    }
}

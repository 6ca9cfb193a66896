//! A turn from its start to its end.

use std::time::Instant;

use base64::prelude::{BASE64_STANDARD, Engine};
use wiredrift_protocol::app_server::server;
use wiredrift_protocol::sidecar::{ApprovalHistory, ExecOutputEvent, ServerNotification};
use wiredrift_protocol::{EventMsg, ExecCommandEndEvent, ReviewDecision, v2};
use wiredrift_rpc::peer::IncomingNotification;

use super::approval::outcome_of;
use super::execution::Execution;
use super::output::Stream;
use super::state::Thread;
use crate::plain_script;
use crate::shell::Shell;

enum Ending {
    Exited(i32),
    /// The command was refused as a whole.
    Declined,
    Abandoned,
    Failed(String),
}

impl Thread {
    pub(super) async fn start_turn(&mut self, execution: Execution) {
        let (turn, message, command) = (execution.new_turn(), execution.message(), execution.command());
        let (turn_id, script) = (execution.turn_id.clone(), execution.script.clone());
        self.history.preview.get_or_insert_with(|| script.clone());
        self.running = Some(execution);

        self.publish_status().await;
        self.subscribers
            .notify::<server::TurnStarted>(&v2::TurnStartedNotification { thread_id: self.id(), turn })
            .await;
        self.start_item(&turn_id, message.clone()).await;
        self.complete_item(&turn_id, message).await;
        self.start_item(&turn_id, v2::ThreadItem::CommandExecution(command)).await;
        match plain_script::obstacle(&script, self.registry.sidecar.zsh()).await {
            Ok(None) => self.launch().await,
            Ok(Some(obstacle)) => {
                if self.ask_about_script(&obstacle).await {
                    self.launch().await;
                }
            }
            Err(error) => self.fail(error.to_string()).await,
        }
    }

    async fn launch(&mut self) {
        let Some(running) = &mut self.running else { return };
        running.started = Some(Instant::now());
        let begin = running.begin_event();
        self.history.events.push(EventMsg::ExecCommandBegin(begin.clone()));
        self.router.command_started(&begin.call_id);
        let started = match Shell::start(&self.registry.sidecar, self.id()).await {
            Ok(shell) => {
                self.shell.insert(shell).run(&begin.call_id, &begin.command, &self.history.cwd).await
            }
            Err(error) => Err(error),
        };
        if let Err(error) = started {
            self.fail(error.to_string()).await;
        }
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
        let outcome = outcome_of(&decision);
        let Some(resolution) = self.router.resolve(approval_id, decision) else { return };
        self.settle(resolution, outcome).await;
        let is_whole = self.running.as_ref().is_some_and(|running| running.item_id == approval_id);
        match outcome {
            v2::ApprovalOutcome::Cancelled => self.interrupt().await,
            v2::ApprovalOutcome::Declined if is_whole => self.end_turn(Ending::Declined).await,
            _ if is_whole => self.launch().await,
            _ => {}
        }
    }

    /// Signals the command. If it has started, the turn ends later, when the sidecar reports its exit.
    pub(super) async fn interrupt(&mut self) {
        let Some(running) = &mut self.running else { return };
        running.is_interrupted = true;
        match &self.shell {
            Some(shell) => {
                shell.interrupt(&running.item_id);
                self.cancel_open_approvals().await;
            }
            None => self.end_turn(Ending::Declined).await,
        }
    }

    /// Stops the turn and ends the session, since no client has come back.
    pub(super) async fn abandon(&mut self) {
        self.give_up_at = None;
        self.approved = ApprovalHistory::default();
        self.end_turn(Ending::Abandoned).await;
    }

    pub(super) async fn fail(&mut self, message: String) {
        self.end_turn(Ending::Failed(message)).await;
    }

    async fn end_turn(&mut self, ending: Ending) {
        self.cancel_open_approvals().await;
        if let Some(shell) = self.shell.take() {
            shell.stop().await;
        }
        let Some(rest) = self.running.as_mut().map(|running| running.output.finish()) else { return };
        self.send_output(rest).await;
        let Some(ended) = self.running.take() else { return };

        let finished = match ended.is_interrupted {
            true => v2::TurnStatus::Interrupted,
            false => v2::TurnStatus::Completed,
        };
        let (status, exit_code, message) = match ending {
            Ending::Exited(code) => (finished, Some(code), None),
            Ending::Declined => (finished, None, None),
            Ending::Abandoned => (
                v2::TurnStatus::Interrupted,
                None,
                Some("the host stopped it, since no client was left".into()),
            ),
            Ending::Failed(message) => (v2::TurnStatus::Failed, None, Some(message)),
        };
        let error = message.map(|message| v2::TurnError { message });
        let was_declined = !self.router.command_ended(&ended.item_id);
        let command = if was_declined { ended.declined_command() } else { ended.ended_command(exit_code) };
        if ended.started.is_some() {
            self.history.events.push(EventMsg::ExecCommandEnd(ExecCommandEndEvent {
                call_id: ended.item_id.clone(),
                turn_id: ended.turn_id.clone(),
                aggregated_output: command.aggregated_output.clone().unwrap_or_default(),
                exit_code: exit_code.unwrap_or(-1),
            }));
        }
        let command = v2::ThreadItem::CommandExecution(command);
        self.complete_item(&ended.turn_id, command.clone()).await;
        let turn = v2::Turn { items: vec![ended.message(), command], id: ended.turn_id, status, error };
        self.history.turns.push(turn.clone());
        self.publish_status().await;
        self.subscribers
            .notify::<server::TurnCompleted>(&v2::TurnCompletedNotification { thread_id: self.id(), turn })
            .await;
    }

    async fn send_output(&mut self, delta: String) {
        if let Some(running) = self.running.as_ref().filter(|_| !delta.is_empty()) {
            let (turn_id, item_id) = (running.turn_id.clone(), running.item_id.clone());
            let params = v2::CommandExecutionOutputDeltaNotification {
                thread_id: self.id(),
                turn_id,
                item_id,
                delta,
                omitted_lines: None,
            };
            self.subscribers.send_output(&params).await;
        }
    }

    async fn start_item(&mut self, turn_id: &str, item: v2::ThreadItem) {
        let params = v2::ItemStartedNotification { thread_id: self.id(), turn_id: turn_id.to_owned(), item };
        self.subscribers.notify::<server::ItemStarted>(&params).await;
    }

    async fn complete_item(&mut self, turn_id: &str, item: v2::ThreadItem) {
        let params =
            v2::ItemCompletedNotification { thread_id: self.id(), turn_id: turn_id.to_owned(), item };
        self.subscribers.notify::<server::ItemCompleted>(&params).await;
    }
}

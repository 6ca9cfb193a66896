//! The life of a command.
//!
//! Two futures run concurrently. One controls the process, and never waits for the host to read,
//! so that a timeout or a kill works whatever the host does. The other sends the host its events, in order.

use std::convert::Infallible;
use std::future::pending;
use std::os::fd::OwnedFd;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::rc::Rc;
use std::time::Duration;

use rustix::process::Signal;
use tokio::net::unix::pipe::Receiver;
use tokio::sync::{SetOnce, mpsc};
use tokio::time::sleep;
use wiredrift_protocol::sidecar::client::ExecStart;
use wiredrift_protocol::sidecar::server::{ExecExited, ExecStarted, ExecStderr, ExecStdout};
use wiredrift_protocol::sidecar::{EmptyResponse, ExecExitedEvent, ExecStartedEvent};
use wiredrift_rpc::peer::IncomingRequest;

use super::input::Writer;
use super::output::forward;
use super::start_failed;
use crate::approver::Approver;
use crate::gate::Gate;
use crate::keeper::{Keeper, Launch, Start, Stopper};
use crate::log;
use crate::session::Session;

/// How long a command gets between a signal that it can handle and `SIGKILL`.
const TIME_TO_CLEAN_UP: Duration = Duration::from_secs(1);

/// A command that is set up and has yet to start.
pub struct Job {
    pub(super) id: String,
    pub(super) reason: Option<String>,
    pub(super) timeout: Option<Duration>,
    pub(super) launch: Launch,
    pub(super) gate: Gate,
    pub(super) streams: [OwnedFd; 3],
    pub(super) writer: Writer,
    pub(super) stdout: Receiver,
    pub(super) stderr: Option<Receiver>,
    pub(super) stops: mpsc::UnboundedReceiver<Signal>,
}

#[derive(Default)]
struct Progress {
    started: SetOnce<Start>,
    timed_out: SetOnce<()>,
    ended: SetOnce<()>,
}

impl Job {
    /// Starts the command, answers `request`, and sends all events up to the exit.
    pub async fn run(self, session: Rc<Session>, request: IncomingRequest) {
        let (id, host) = (self.id.as_str(), &session.host);
        let approver = Approver::new(&session, id, self.reason, self.launch.env.clone());
        let progress = Progress::default();

        let control = async {
            let status = match Keeper::spawn(self.launch, self.streams).await {
                Ok((mut keeper, mut stopper, listener)) => {
                    let serve = async {
                        let Err(error) = self.gate.serve(listener, &approver).await;
                        // With a broken gate, no program could start again.
                        log(format_args!("killing the command {id:?}, since its gate failed: {error}"));
                        let _ = approver.aborted.set(());
                        pending::<Infallible>().await
                    };
                    let kill_when_due = async {
                        until_kill(&mut stopper, self.stops, self.timeout, &approver, &progress).await;
                        let _ = approver.aborted.set(());
                        stopper.send(Signal::KILL).await;
                        pending::<Infallible>().await
                    };
                    let status = tokio::select! {
                        biased;
                        status = follow(&mut keeper, &progress) => status,
                        never = serve => match never {},
                        never = kill_when_due => match never {},
                    };
                    keeper.clean_up().await;
                    Some(status)
                }
                Err(error) => {
                    let _ = progress.started.set(Err(format!("cannot start a process: {error}")));
                    None
                }
            };
            let _ = progress.ended.set(());
            status
        };
        let report = async {
            let start = progress.started.wait().await;
            if start.is_err() {
                // The id must be free again by the time that the host hears of the failure.
                progress.ended.wait().await;
            }
            request.reply::<ExecStart>(start.as_ref().map(|()| EmptyResponse {}).map_err(start_failed));
            if start.is_err() {
                return self.writer.run(&progress.ended).await;
            }
            let _ = host.notify::<ExecStarted>(&ExecStartedEvent { exec_id: id.to_owned() }).await;
            let _ = approver.announced.set(());
            tokio::join!(
                self.writer.run(&progress.ended),
                forward::<ExecStdout>(Some(self.stdout), id, host, &progress.ended),
                forward::<ExecStderr>(self.stderr, id, host, &progress.ended),
            );
        };

        if let (Some(status), ()) = tokio::join!(control, report)
            && matches!(progress.started.get(), Some(Ok(())))
        {
            let _ =
                host.notify::<ExecExited>(&exit_event(id, status, progress.timed_out.initialized())).await;
        }
    }
}

async fn follow(keeper: &mut Keeper, progress: &Progress) -> ExitStatus {
    let _ = progress.started.set(keeper.started().await);
    keeper.finished().await
}

/// Forwards `stops` to the keeper, and returns when the command has to be killed.
async fn until_kill(
    stopper: &mut Stopper,
    mut stops: mpsc::UnboundedReceiver<Signal>,
    timeout: Option<Duration>,
    approver: &Approver<'_>,
    progress: &Progress,
) {
    let signalled = async {
        let Some(first) = stops.recv().await else { return };
        stopper.send(first).await;
        let further = async {
            while let Some(stop) = stops.recv().await {
                stopper.send(stop).await;
            }
        };
        let _ = tokio::time::timeout(TIME_TO_CLEAN_UP, further).await;
    };
    tokio::select! {
        () = signalled => {}
        _ = approver.aborted.wait() => {}
        () = sleep(timeout.unwrap_or_default()), if timeout.is_some() => drop(progress.timed_out.set(())),
    }
}

fn exit_event(id: &str, status: ExitStatus, timed_out: bool) -> ExecExitedEvent {
    ExecExitedEvent {
        exec_id: id.to_owned(),
        exit_code: status.code().unwrap_or(-1),
        signal: status.signal().map(|signal| signal.to_string()),
        // A command that ended by itself at the last moment did not time out.
        timed_out: (timed_out && status.signal().is_some()).then_some(true),
    }
}

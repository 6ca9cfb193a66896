//! The host's requests, and the end of the session.

use std::collections::HashMap;
use std::io;
use std::rc::Rc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::select_all;
use rustix::process::Signal;
use tokio::signal::unix::{self, SignalKind};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use wiredrift_protocol::sidecar::{
    Capabilities, ClientRequest, EmptyResponse, ExecStartParams, InitializeResponse, PROTOCOL_VERSION,
    client, error_code,
};
use wiredrift_rpc::ErrorObject;
use wiredrift_rpc::peer::{Closed, Event, Incoming, IncomingRequest};

use crate::exec::{self, Exec};
use crate::session::Session;

/// How long the host gets to read the last frames when the session ends.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(2);

/// How a session ended. An error is the message to print.
pub type SessionResult = Result<(), String>;

/// The running commands, and the requests about them.
pub struct Server {
    session: Rc<Session>,
    execs: HashMap<String, Exec>,
    /// A task for each command, which ends with that command's id.
    tasks: JoinSet<String>,
    /// Requests to shut down, which are answered when no command is left.
    shutdowns: Vec<IncomingRequest>,
    /// A timer for the grace period of each of those.
    graces: JoinSet<()>,
    signals: Vec<unix::Signal>,
}

impl Server {
    pub fn new(session: Session) -> io::Result<Self> {
        // Handling these also means that commands do not inherit them as ignored.
        let kinds =
            [SignalKind::hangup(), SignalKind::interrupt(), SignalKind::quit(), SignalKind::terminate()];
        Ok(Self {
            session: Rc::new(session),
            execs: HashMap::new(),
            tasks: JoinSet::new(),
            shutdowns: Vec::new(),
            graces: JoinSet::new(),
            signals: kinds.into_iter().map(unix::signal).collect::<io::Result<_>>()?,
        })
    }

    /// Serves the host until the session ends, then kills what still runs.
    pub async fn run(mut self, incoming: &mut Incoming) -> SessionResult {
        let outcome = self.serve(incoming).await;
        self.stop_all(Signal::KILL);
        let close = async {
            while self.tasks.join_next().await.is_some() {}
            self.session.host.close().await
        };
        let _ = timeout(CLOSE_TIMEOUT, close).await;
        outcome
    }

    async fn serve(&mut self, incoming: &mut Incoming) -> SessionResult {
        let session = self.session.clone();
        let mut listening = true;
        while self.shutdowns.is_empty() || !self.execs.is_empty() {
            tokio::select! {
                biased;
                fault = session.fault.wait() => return Err(format!("the host's answer is not valid: {fault}")),
                () = any_of(&mut self.signals) => return Err("ended by a signal".into()),
                // Before requests, so that an id is free as soon as the host has heard of the exit.
                Some(ended) = self.tasks.join_next() => {
                    self.execs.remove(&ended.map_err(|failure| failure.to_string())?);
                }
                Some(_) = self.graces.join_next() => self.stop_all(Signal::TERM),
                event = incoming.next(), if listening => match event {
                    Some(Event::Request(request)) => self.handle(request),
                    Some(Event::Notification(_) | Event::Fault(_)) => {}
                    None => match session.host.closed().await {
                        // A host may close its output once it has asked for a shutdown.
                        Closed::Ended if !self.shutdowns.is_empty() => listening = false,
                        Closed::Ended => return Ok(()),
                        failure => return Err(failure.to_string()),
                    },
                },
            }
        }
        self.shutdowns.drain(..).for_each(|request| request.reply::<client::Shutdown>(Ok(EmptyResponse {})));
        session.host.close().await.map_err(|failure| failure.to_string())
    }

    fn handle(&mut self, request: IncomingRequest) {
        let params = match request.decode() {
            Ok(params) => params,
            Err(error) => return request.fail(error),
        };
        match params {
            ClientRequest::Initialize { .. } => request.reply::<client::Initialize>(Ok(InitializeResponse {
                protocol_version: PROTOCOL_VERSION,
                capabilities: Capabilities { interactive_pty: true },
            })),
            ClientRequest::ExecStart { params, .. } => self.start(params, request),
            ClientRequest::ExecStdin { params, .. } => {
                match self.find(&params.exec_id, error_code::NOT_ACCEPTED) {
                    Ok(exec) => exec.input.push(&params, request),
                    Err(error) => request.fail(error),
                }
            }
            ClientRequest::ExecResize { params, .. } => {
                let exec = self.find(&params.exec_id, error_code::NOT_ACCEPTED);
                request.reply::<client::ExecResize>(exec.and_then(|exec| exec.resize(&params)));
            }
            ClientRequest::ExecInterrupt { params, .. } => {
                let stopped =
                    self.find(&params.exec_id, error_code::UNKNOWN_EXEC).map(|exec| exec.stop(Signal::INT));
                request.reply::<client::ExecInterrupt>(stopped.map(|()| EmptyResponse {}));
            }
            ClientRequest::Shutdown { params, .. } => {
                self.graces.spawn_local(sleep(Duration::from_millis(params.grace_ms.unwrap_or(0))));
                self.shutdowns.push(request);
            }
            ClientRequest::Unknown(unknown) => request.fail(ErrorObject::method_not_found(&unknown.method)),
        }
    }

    fn start(&mut self, params: ExecStartParams, request: IncomingRequest) {
        let id = params.exec_id.clone();
        let prepared = if self.execs.contains_key(&id) {
            Err(ErrorObject::invalid_params(format_args!(
                "a command with the execId `{id}` is still running"
            )))
        } else if !self.shutdowns.is_empty() {
            Err(exec::start_failed("the sidecar is shutting down"))
        } else {
            exec::prepare(params, &self.session)
        };
        match prepared {
            Ok((exec, job)) => {
                self.execs.insert(id.clone(), exec);
                self.tasks.spawn_local(job.run(self.session.clone(), request).map(|()| id));
            }
            Err(error) => request.fail(error),
        }
    }

    fn find(&mut self, id: &str, code_if_missing: i64) -> Result<&mut Exec, ErrorObject> {
        let missing = || format!("no command with the execId `{id}` is running");
        self.execs.get_mut(id).ok_or_else(|| ErrorObject::new(code_if_missing, missing()))
    }

    fn stop_all(&self, signal: Signal) {
        self.execs.values().for_each(|exec| exec.stop(signal));
    }
}

async fn any_of(signals: &mut [unix::Signal]) {
    select_all(signals.iter_mut().map(|signal| signal.recv().boxed_local())).await;
}

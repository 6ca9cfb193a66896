//! Answering the trapped calls of one command.

use std::cell::{Cell, RefCell};
use std::convert::Infallible;
use std::future::pending;
use std::io;
use std::sync::Once;
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use libc::seccomp_notif;
use rustix::io::Errno;
use tokio::sync::mpsc;
use tokio::time::sleep;
use wiredrift_protocol::sidecar::ExecOrigin;

use super::caller::{Caller, ThreadStart};
use super::filter::{Call, Exec};
use super::image::Expected;
use super::listener::{Answer, Listener};
use super::memory::Memory;
use super::resolve;
use super::retries::Retries;
use super::scripts::Scripts;
use super::tracer::{Paused, Tracer};
use crate::approver::{Approver, Verdict};
use crate::log;
use crate::program::Program;

/// A denial. With `ENOEXEC`, shells would hand the file to `sh`.
const DENIED: Errno = Errno::ACCESS;

/// How often a program that waits for approval is checked for a fatal signal.
const SIGNAL_CHECK_INTERVAL: Duration = Duration::from_millis(200);

/// How often a debugger that waits is told whether its target is free.
const RELEASE_CHECK_INTERVAL: Duration = Duration::from_millis(2);

/// How far the shell has come, as far as the gate can tell.
#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    Unmarked,
    TrustedStartup,
    Script,
}

pub struct Server<'a> {
    listener: Listener,
    approver: &'a Approver<'a>,
    /// The keeper's child, whose exec starts the top-level command.
    launcher: (u32, ThreadStart),
    /// `None` where the system forbids ptrace.
    tracer: Option<Tracer>,
    stage: Cell<Stage>,
    retries: RefCell<Retries>,
    scripts: RefCell<Scripts>,
}

impl<'a> Server<'a> {
    pub async fn run(listener: Listener, stage: Stage, approver: &'a Approver<'a>) -> io::Result<Infallible> {
        let first = listener.next().await?;
        let (sender, mut paused) = mpsc::unbounded_channel();
        let server = Self {
            listener,
            approver,
            launcher: (first.pid, Caller::new(first.pid)?.start()?),
            tracer: Tracer::start(first.pid, sender).await.inspect_err(warn_untraced).ok(),
            stage: stage.into(),
            retries: RefCell::default(),
            scripts: RefCell::default(),
        };
        let mut calls = FuturesUnordered::from_iter([server.handle(first)]);
        let mut reviews = FuturesUnordered::new();
        loop {
            tokio::select! {
                // Receiving a call comes first: until then, a signal can still interrupt it.
                biased;
                call = server.listener.next() => calls.push(server.handle(call?)),
                Some(()) = calls.next() => {}
                Some(paused) = paused.recv() => reviews.push(server.review(paused)),
                Some(()) = reviews.next() => {}
            }
        }
    }

    async fn handle(&self, call: seccomp_notif) {
        let answer = match Call::of(&call.data) {
            Call::Exec(exec) => self.judge(&call, exec).await.map(|expected| {
                if let Some(tracer) = &self.tracer {
                    tracer.expect(call.pid, expected);
                }
                Answer::Continue
            }),
            Call::Trace { target } => self.make_way_for_debugger(&call, target).await,
            Call::Marker if self.stage.get() == Stage::TrustedStartup => {
                self.stage.set(Stage::Script);
                Ok(Answer::Succeed)
            }
            Call::Marker => Err(Errno::BADF),
        };
        self.listener.answer(call.id, answer.unwrap_or_else(Answer::Fail));
    }

    /// Decides on an exec. One that would fail anyway gets its error from here, unasked. If it
    /// continued in the kernel, the file could appear in between and run without approval.
    async fn judge(&self, call: &seccomp_notif, exec: Exec) -> Result<Expected, Errno> {
        let caller = Caller::new(call.pid)?;
        // The launcher may need several execs to find the command. After one succeeds, its start differs.
        let is_launcher = call.pid == self.launcher.0 && caller.start()? == self.launcher.1;
        if is_launcher || self.stage.get() == Stage::TrustedStartup {
            return Ok(Expected::Anything);
        }

        let mut memory = Memory::new(call.pid);
        let path = memory.path(exec.path)?;
        if path.is_empty() && !exec.allows_empty_path {
            return Err(Errno::NOENT);
        }
        let file = resolve::executable(&caller, exec.folder, &path)?;
        let argv = memory.strings(exec.argv, exec.pointer_size)?;
        let script = self.scripts.borrow().passed_on(call.pid, &argv);
        let inspect = |file| resolve::files(&caller, file, script.as_deref());
        let env = memory.strings(exec.env, exec.pointer_size)?;
        drop(memory);
        let mut program = Program { files: inspect(file)?, argv, env, cwd: caller.cwd()? };
        if !self.listener.is_waiting(call.id) {
            return Err(DENIED);
        }

        let recalled = self.retries.borrow().recall(call, &caller, &program);
        let verdict = match recalled {
            Some(verdict) => verdict,
            None => {
                let inspect_again = || inspect(resolve::executable(&caller, exec.folder, &path)?);
                tokio::select! {
                    biased;
                    verdict = self.approver.decide(&mut program, self.origin(), inspect_again) => verdict?,
                    never = self.deliver_fatal_signal(call, &caller) => match never {},
                }
            }
        };
        if !self.listener.is_waiting(call.id) {
            return Err(DENIED);
        }
        if recalled.is_none() {
            self.retries.borrow_mut().record(call, &program, verdict);
        }
        if verdict == Verdict::Deny {
            return Err(DENIED);
        }
        let path = exec.path_for_interpreter(path);
        self.scripts.borrow_mut().record(call.pid, &program, &path);
        Ok(Expected::of(&program, &path))
    }

    /// Only `SIGKILL` ends a traced thread while it waits. For any other signal it has to leave the call.
    async fn deliver_fatal_signal(&self, call: &seccomp_notif, caller: &Caller) -> Infallible {
        while self.listener.is_waiting(call.id) {
            sleep(SIGNAL_CHECK_INTERVAL).await;
            if caller.has_fatal_signal() {
                self.listener.answer(call.id, Answer::Restart);
            }
        }
        pending().await
    }

    /// Asks about what a process has really loaded. Its exec is past failing, so a denial kills it.
    async fn review(&self, paused: Paused) {
        let verdict = async {
            let caller = Caller::new(paused.process)?;
            let (argv, env) = (caller.strings("cmdline")?, caller.strings("environ")?);
            let script = self.scripts.borrow().passed_on(paused.process, &argv);
            let inspect = || resolve::files(&caller, resolve::loaded(&caller)?, script.as_deref());
            let mut program = Program { files: inspect()?, argv, env, cwd: caller.cwd()? };
            self.approver.decide(&mut program, self.origin(), inspect).await
        };
        if let Some(tracer) = &self.tracer {
            tracer.settle(paused, verdict.await.unwrap_or(Verdict::Deny)).await;
        }
    }

    /// A thread takes only one tracer, so the sidecar lets go of the one that a debugger wants.
    async fn make_way_for_debugger(
        &self,
        call: &seccomp_notif,
        target: Option<u32>,
    ) -> Result<Answer, Errno> {
        let Some(tracer) = &self.tracer else { return Ok(Answer::Continue) };
        let target = match target {
            Some(id) => Caller::new(call.pid).map_or(Some(id), |caller| caller.thread_known_as(id)),
            None => Some(call.pid),
        };
        let Some(target) = target else { return Err(Errno::SRCH) };
        while self.listener.is_waiting(call.id) && tracer.release(target).await {
            if target == call.pid {
                // It cannot stop for its release while it is in this call.
                return Ok(Answer::Restart);
            }
            sleep(RELEASE_CHECK_INTERVAL).await;
        }
        Ok(Answer::Continue)
    }

    fn origin(&self) -> Option<ExecOrigin> {
        (self.stage.get() == Stage::Script).then_some(ExecOrigin::UserCommand)
    }
}

fn warn_untraced(error: &io::Error) {
    static WARNED: Once = Once::new();
    WARNED.call_once(|| {
        log(format_args!(
            "warning: cannot trace commands: {error}. Programs are still asked about, but a signal can fail an \
             approved start, and what was loaded is not checked. Allow ptrace to fix this."
        ));
    });
}

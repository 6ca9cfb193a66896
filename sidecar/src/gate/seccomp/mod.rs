//! The gate for Linux: a seccomp filter, which every process of a command inherits and none can remove,
//! makes each exec wait for the sidecar.

mod caller;
mod filter;
mod listener;
mod memory;
mod resolve;
mod retries;
mod startup;

use std::cell::{Cell, OnceCell, RefCell};
use std::convert::Infallible;
use std::io;
use std::os::fd::OwnedFd;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use libc::seccomp_notif;
use rustix::io::Errno;
use rustix::process::{DumpableBehavior, set_dumpable_behavior};
use wiredrift_protocol::sidecar::ExecOrigin;

use self::caller::{Caller, ThreadStart};
use self::filter::Exec;
pub use self::filter::install_filter;
use self::listener::{Answer, Listener};
use self::memory::Memory;
use self::resolve::Executable;
use self::retries::Retries;
use super::Settings;
use crate::approver::{Approver, Verdict};
use crate::keeper::Launch;
use crate::program::Program;

/// A denial. With `ENOEXEC`, shells would hand the file to `sh`.
const DENIED: Errno = Errno::ACCESS;

/// Fails unless a filter can be installed and callers looked up. Then hides the sidecar's `/proc` files.
pub fn check() -> io::Result<()> {
    let own_id = std::process::id().to_string();
    if !std::fs::read_link("/proc/self").is_ok_and(|link| link.as_os_str() == own_id.as_str()) {
        return Err(io::Error::other(
            "the seccomp gate needs /proc, mounted for the sidecar's PID namespace",
        ));
    }
    // A filter applies only to its own thread, so this trial leaves none behind.
    let trial = std::thread::Builder::new().spawn(install_filter)?.join();
    trial.unwrap_or_else(|panic| std::panic::resume_unwind(panic)).map_err(io::Error::other)?;
    // Otherwise a mere redirection could write an approval to /proc/SIDECAR/fd/0.
    Ok(set_dumpable_behavior(DumpableBehavior::NotDumpable)?)
}

/// The gate of one command.
pub struct Gate {
    /// The first process under the filter: the keeper's child, on its way to become the command.
    launcher: OnceCell<(u32, ThreadStart)>,
    stage: Cell<Stage>,
    retries: RefCell<Retries>,
}

/// How far the shell has come, as far as the gate can tell.
#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Unmarked,
    TrustedStartup,
    Script,
}

impl Gate {
    /// Changes `launch` so that it runs under the filter.
    pub fn new(launch: &mut Launch, settings: Settings) -> Self {
        launch.seccomp = true;
        let trusted =
            settings.is_zsh && settings.trust_startup_files && startup::mark_script(&mut launch.arguments);
        let stage = if trusted { Stage::TrustedStartup } else { Stage::Unmarked };
        Self { launcher: OnceCell::new(), stage: stage.into(), retries: RefCell::default() }
    }

    /// Answers the calls of `listener` concurrently.
    pub async fn serve(self, listener: OwnedFd, approver: &Approver<'_>) -> io::Result<Infallible> {
        let listener = Listener::new(listener)?;
        let mut open = FuturesUnordered::new();
        loop {
            tokio::select! {
                // Receiving a call comes first: until then, a signal can still interrupt it.
                biased;
                call = listener.next() => open.push(self.handle(call?, &listener, approver)),
                Some(()) = open.next() => {}
            }
        }
    }

    async fn handle(&self, call: seccomp_notif, listener: &Listener, approver: &Approver<'_>) {
        let answer = match Exec::of(&call.data) {
            Some(exec) => match self.judge(&call, exec, listener, approver).await {
                Ok(Verdict::Run) => Answer::Continue,
                Ok(Verdict::Deny) => Answer::Fail(DENIED),
                Err(errno) => Answer::Fail(errno),
            },
            None if self.stage.get() == Stage::TrustedStartup => {
                self.stage.set(Stage::Script);
                Answer::Succeed
            }
            None => Answer::Fail(Errno::BADF),
        };
        listener.answer(call.id, answer);
    }

    /// Decides on an exec. One that would fail anyway gets its error from here, unasked. If it
    /// continued in the kernel, the file could appear in between and run without approval.
    async fn judge(
        &self,
        call: &seccomp_notif,
        exec: Exec,
        listener: &Listener,
        approver: &Approver<'_>,
    ) -> Result<Verdict, Errno> {
        let caller = Caller::new(call.pid)?;
        if self.is_launcher(call.pid, &caller)? || self.stage.get() == Stage::TrustedStartup {
            return Ok(Verdict::Run);
        }

        let mut memory = Memory::new(call.pid);
        let path = memory.path(exec.path)?;
        if path.is_empty() && !exec.allows_empty_path {
            return Err(Errno::NOENT);
        }
        let file = Executable::find(&caller, exec.folder, &path)?;
        let argv = memory.arguments(exec.argv, exec.pointer_size)?;
        let program = Program { file: file.path.clone(), argv, cwd: caller.cwd()? };
        if !listener.is_waiting(call.id) {
            return Ok(Verdict::Deny);
        }
        if let Some(verdict) = self.retries.borrow().recall(call, &caller, &program) {
            return Ok(verdict);
        }

        let origin = (self.stage.get() == Stage::Script).then_some(ExecOrigin::UserCommand);
        let mut verdict = approver.decide(&program, origin).await;
        // While the host decided, another process may have pointed a link elsewhere.
        if verdict == Verdict::Run && !file.is_still_at(&caller, exec.folder, &path)? {
            verdict = Verdict::Deny;
        }
        self.retries.borrow_mut().record(call, &program, verdict);
        Ok(verdict)
    }

    /// The launcher may need several execs to find the command. After one succeeds, its `ThreadStart` differs.
    fn is_launcher(&self, thread: u32, caller: &Caller) -> Result<bool, Errno> {
        match self.launcher.get() {
            Some(&(launcher, start)) => Ok(thread == launcher && caller.start()? == start),
            None => Ok(self.launcher.set((thread, caller.start()?)).is_ok()),
        }
    }
}

//! The gate for Linux: a seccomp filter, which every process of a command inherits and none can shed,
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
use std::ffi::OsStr;
use std::io;
use std::os::fd::OwnedFd;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use libc::seccomp_notif;
use rustix::io::Errno;
use rustix::process::{DumpableBehavior, set_dumpable_behavior};
use wiredrift_protocol::sidecar::ExecOrigin;

use self::caller::{Caller, Image};
use self::filter::Exec;
pub use self::filter::install_filter;
use self::listener::{Answer, Listener};
use self::retries::Retries;
use super::Terms;
use crate::approver::{Approver, Verdict};
use crate::keeper::Launch;
use crate::program::Program;

/// A denial. With `ENOEXEC`, shells would hand the file to `sh`.
const DENIED: Errno = Errno::ACCESS;

/// Fails if callers cannot be looked up, and shields the sidecar from them.
pub fn check() -> io::Result<()> {
    let own_id = std::process::id().to_string();
    if !std::fs::read_link("/proc/self").is_ok_and(|link| link.as_os_str() == own_id.as_str()) {
        return Err(io::Error::other(
            "the seccomp gate needs /proc, mounted for the sidecar's PID namespace",
        ));
    }
    // Or a mere redirection could write an approval to /proc/SIDECAR/fd/0.
    Ok(set_dumpable_behavior(DumpableBehavior::NotDumpable)?)
}

/// The gate of one command.
pub struct Gate {
    /// The first process under the filter: the keeper's child, on its way to become the command.
    launcher: OnceCell<Image>,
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
    pub fn new(launch: &mut Launch, terms: Terms) -> Self {
        launch.seccomp = true;
        let trusted =
            terms.is_zsh && terms.trust_startup_files && startup::mark_script(&mut launch.arguments);
        let stage = if trusted { Stage::TrustedStartup } else { Stage::Unmarked };
        Self { launcher: OnceCell::new(), stage: stage.into(), retries: RefCell::default() }
    }

    /// Answers the calls of `listener`, each in its own time.
    pub async fn serve(self, listener: OwnedFd, approver: &Approver<'_>) -> io::Result<Infallible> {
        let listener = Listener::new(listener)?;
        let mut open = FuturesUnordered::new();
        loop {
            tokio::select! {
                // Taking a call comes first: until then, a signal can still break it off.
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

    /// Decides on an exec. One that would fail anyway gets its error from here, with no question: if
    /// it went on to the kernel, the file could appear just in time.
    async fn judge(
        &self,
        call: &seccomp_notif,
        exec: Exec,
        listener: &Listener,
        approver: &Approver<'_>,
    ) -> Result<Verdict, Errno> {
        let caller = Caller::new(call.pid)?;
        let image = caller.image()?;
        if *self.launcher.get_or_init(|| image) == image || self.stage.get() == Stage::TrustedStartup {
            return Ok(Verdict::Run);
        }

        let (path, program) = inspect(&caller, &exec)?;
        if !listener.is_waiting(call.id) {
            return Ok(Verdict::Deny);
        }
        let resolve = |path: &OsStr| resolve::executable(&caller, libc::AT_FDCWD, path).ok();
        if let Some(verdict) = self.retries.borrow().recall(image, &program, resolve) {
            return Ok(verdict);
        }

        let origin = (self.stage.get() == Stage::Script).then_some(ExecOrigin::UserCommand);
        let mut verdict = approver.decide(&program, origin).await;
        // A person takes long enough for another job to point a link elsewhere.
        if verdict == Verdict::Run && resolve::executable(&caller, exec.folder, &path)? != program.file {
            verdict = Verdict::Deny;
        }
        self.retries.borrow_mut().record(image, &program, verdict);
        Ok(verdict)
    }
}

/// The path as the caller gave it, and the program that it would start.
fn inspect(caller: &Caller, exec: &Exec) -> Result<(std::ffi::OsString, Program), Errno> {
    let mut memory = caller.memory()?;
    let path = memory.path(exec.path)?;
    if path.is_empty() && !exec.allows_empty_path {
        return Err(Errno::NOENT);
    }
    let file = resolve::executable(caller, exec.folder, &path)?;
    let argv = memory.arguments(exec.argv, exec.pointer_size)?;
    Ok((path, Program { file, argv, cwd: caller.cwd()? }))
}

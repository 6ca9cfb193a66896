//! The gate for Linux: a seccomp filter, which every process of a command inherits and none can remove,
//! makes each exec wait for the sidecar. A [`tracer`] sees to it that what was approved is what starts.

mod caller;
mod filter;
mod image;
mod listener;
mod memory;
mod resolve;
mod retries;
mod scripts;
mod serve;
mod startup;
mod tracer;

use std::convert::Infallible;
use std::io;
use std::os::fd::OwnedFd;

use rustix::process::{DumpableBehavior, set_dumpable_behavior};

pub use self::filter::install_filter;
use self::listener::Listener;
use self::serve::{Server, Stage};
use super::Settings;
use crate::approver::Approver;
use crate::keeper::Launch;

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
    stage: Stage,
}

impl Gate {
    /// Changes `launch` so that it runs under the filter.
    pub fn new(launch: &mut Launch, settings: Settings) -> Self {
        launch.seccomp = true;
        let trusted =
            settings.is_zsh && settings.trust_startup_files && startup::mark_script(&mut launch.arguments);
        Self { stage: if trusted { Stage::TrustedStartup } else { Stage::Unmarked } }
    }

    /// Answers the calls of `listener` concurrently.
    pub async fn serve(self, listener: OwnedFd, approver: &Approver<'_>) -> io::Result<Infallible> {
        Server::run(Listener::new(listener)?, self.stage, approver).await
    }
}

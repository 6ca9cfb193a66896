//! The two ways to pause a program's start until the host has decided.

#[cfg(target_os = "linux")]
mod seccomp;
pub mod wrapper;

use std::convert::Infallible;
use std::io;
use std::os::fd::OwnedFd;
use std::path::Path;

use crate::approver::Approver;
use crate::keeper::Launch;

/// Which gate a sidecar uses.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Kind {
    /// The kernel stops every program, under any shell. Needs Linux 5.19 or later
    #[cfg(target_os = "linux")]
    Seccomp,
    /// A patched zsh hands the programs that it starts itself to $EXEC_WRAPPER
    Wrapper,
}

impl Kind {
    /// The strongest gate of this platform.
    pub const BEST: Self = cfg_select! {
        target_os = "linux" => Self::Seccomp,
        _ => Self::Wrapper,
    };

    /// Fails, with the reason, if this gate would not be enforced.
    pub async fn check(self, zsh: Option<&Path>) -> io::Result<()> {
        match self {
            #[cfg(target_os = "linux")]
            Self::Seccomp => seccomp::check(),
            Self::Wrapper => wrapper::check(zsh).await,
        }
    }
}

/// The gate of one command.
pub enum Gate {
    #[cfg(target_os = "linux")]
    Seccomp(seccomp::Gate),
    Wrapper(wrapper::Gate),
}

/// What a gate has to know about a command, beyond how to start it.
#[derive(Clone, Copy)]
pub struct Settings {
    /// The command is the sidecar's zsh.
    pub is_zsh: bool,
    /// The host trusts that shell's startup files.
    #[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "only seccomp can honour it"))]
    pub trust_startup_files: bool,
}

impl Gate {
    /// Changes `launch` so that it runs behind a new gate.
    pub fn new(kind: Kind, launch: &mut Launch, settings: Settings) -> io::Result<Self> {
        match kind {
            #[cfg(target_os = "linux")]
            Kind::Seccomp => Ok(Self::Seccomp(seccomp::Gate::new(launch, settings))),
            Kind::Wrapper => wrapper::Gate::new(launch, settings).map(Self::Wrapper),
        }
    }

    /// Asks `approver` about each program, for as long as it is polled. `listener` is what the keeper sent.
    #[cfg_attr(not(target_os = "linux"), expect(unused_variables, reason = "only seccomp has a listener"))]
    pub async fn serve(self, listener: Option<OwnedFd>, approver: &Approver<'_>) -> io::Result<Infallible> {
        match self {
            #[cfg(target_os = "linux")]
            Self::Seccomp(gate) => match listener {
                Some(listener) => gate.serve(listener, approver).await,
                // The keeper is about to report why it has no listener.
                None => std::future::pending().await,
            },
            Self::Wrapper(gate) => gate.serve(approver).await,
        }
    }
}

#[cfg(target_os = "linux")]
pub use seccomp::install_filter;

/// Always fails on this platform.
#[cfg(not(target_os = "linux"))]
pub fn install_filter() -> Result<OwnedFd, String> {
    Err("the seccomp gate needs Linux".into())
}

//! The limit on open files. The usual one is too low for a sidecar with many commands and approvals.
//! Commands get the original limit, since some programs cannot cope with a higher one.

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

/// The most that every version of macOS grants.
const WANTED: u64 = 10_240;

/// Raises the limit as far as is useful and allowed, and gives the old one. None is no limit.
pub fn raise() -> Option<u64> {
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    set(current.map(|current| current.max(maximum.unwrap_or(WANTED).min(WANTED))));
    current
}

/// Sets the limit, if that is allowed.
pub fn set(current: Option<u64>) {
    let _ = setrlimit(Resource::Nofile, Rlimit { current, ..getrlimit(Resource::Nofile) });
}

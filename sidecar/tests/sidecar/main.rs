//! The real sidecar with a real zsh, driven by a host that writes plain JSON.
//!
//! Run as root, the tests run twice: as root, and as an ordinary user.

#![cfg(target_os = "linux")]

mod approvals;
mod bad_hosts;
mod ending;
mod environment;
mod evasion;
mod files;
mod host;
mod load;
#[cfg(feature = "corpus")]
mod patched_zsh;
mod requests;
mod run;
mod starts;
mod startup_files;
mod streams;
mod traps;
mod wrapper;

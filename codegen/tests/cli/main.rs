//! The command as its users run it, on small sources in temporary folders.

#![cfg(unix)]

mod accepted;
mod api;
mod baseline;
mod breaking;
mod config;
mod drift;
mod extremes;
mod file_safety;
mod hostile;
mod init;
mod linked;
mod mock;
mod project;
mod record;
mod reports;
mod typescript;
mod usage;
mod validate;

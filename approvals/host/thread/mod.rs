//! One thread. A single task owns all of its state, so clients see its events in one order.

mod approval;
mod coalesced;
mod execution;
mod history;
mod output;
mod recent;
mod run;
mod state;
mod subscribers;
mod tail;
mod turn;

pub use history::History;
pub use run::spawn;

/// Waits until `time`, or for ever if there is none.
async fn until(time: Option<tokio::time::Instant>) {
    match time {
        Some(time) => tokio::time::sleep_until(time).await,
        None => std::future::pending().await,
    }
}

//! One thread. A single task owns all of its state, so clients see its events in one order.

mod approval;
mod execution;
mod history;
mod output;
mod recent;
mod run;
mod state;
mod subscribers;
mod turn;

pub use history::History;
pub use run::spawn;

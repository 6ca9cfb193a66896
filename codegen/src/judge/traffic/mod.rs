//! Real traffic: recording it, and validating it against a contract.
//!
//! A recording has one line for each frame: `{"from": "client" | "server", "message": FRAME}`.

mod checker;
mod groups;
mod lazy_finding;
mod lines;
mod method_table;
mod pending;
mod quoting;
#[cfg(unix)]
mod recorder;
#[cfg(unix)]
mod relay;
#[cfg(unix)]
mod splitter;
mod subscriptions;

pub use checker::{Checker, Tally};
pub use groups::Groups;
pub use lazy_finding::LazyFinding;
pub use lines::Lines;
pub use method_table::Frames;
pub use quoting::Quoting;
#[cfg(unix)]
pub use recorder::Recorder;
#[cfg(unix)]
pub use relay::{Relay, exit_like};

const LARGEST_FRAME: usize = 128 << 20;

const TOO_LARGE: &str = "the frame is larger than 128 MiB";

/// The member of a recording's line that says why its `message` is the text of a line and not a frame.
const UNREADABLE: &str = "unreadable";

/// Reads one line as JSON, or says why it cannot be.
fn parse<'l, T>(line: &'l [u8], parser: impl FnOnce(&'l str) -> serde_json::Result<T>) -> Result<T, String> {
    let text = str::from_utf8(line)
        .map_err(|error| format!("the line is not UTF-8 at byte {}", error.valid_up_to() + 1))?;
    parser(text).map_err(|error| match error.is_eof() {
        true => "the line is cut short: it ends in the middle of its JSON".to_owned(),
        false => format!("the line is not JSON: {error}").replace(" at line 1 column ", " at byte "),
    })
}

//! A stand-in for a server. It answers with examples, or plays a recording.
//!
//! A [`Session`] is one conversation and does no I/O. `stdio` and `listen/` carry its frames.

mod answers;
mod calls;
mod difference;
pub mod listen;
mod outbox;
mod player;
mod script;
mod session;
pub mod stdio;
mod tokens;

use std::io::Write;
use std::time::Duration;

use self::answers::Results;
pub use self::script::Script;
pub use self::session::Session;
use crate::contract::Contract;
use crate::escape;
use crate::values::Frames;

/// How often a transport calls [`Session::tick`] during a replay.
const TICK: Duration = Duration::from_millis(100);

/// What all sessions share.
pub struct Mock<'c> {
    frames: Frames<'c>,
    answers: Answers,
}

enum Answers {
    Examples(Box<Results>),
    Recording(Script),
}

impl<'c> Mock<'c> {
    /// `contract` has the params that its server reads; see [`Contract::with_params_as_read`].
    pub fn new(contract: &'c Contract, recording: Option<Script>) -> Self {
        let answers =
            recording.map_or_else(|| Answers::Examples(Results::of(contract).into()), Answers::Recording);
        Self { frames: Frames::of(contract), answers }
    }

    fn is_replay(&self) -> bool {
        matches!(self.answers, Answers::Recording(_))
    }
}

/// Prints a line to standard error, for what cannot be said in a reply.
fn log(level: &str, message: &str) {
    let line = format!("{level}: {}\n", escape::for_log(message));
    // There is nowhere left to report a failure to print this.
    _ = std::io::stderr().write_all(line.as_bytes());
}

//! Runs values through the real `Deserialize` and `Serialize` of a table's types.

use std::io::{self, Write as _};
use std::mem::discriminant;
use std::panic::{self, AssertUnwindSafe};

use serde::{Deserialize, Serialize};

use super::LINE_START;
use super::describe::Listed;
use crate::error_path;
use crate::payload::without_position;

/// Frames of a method that no enum has. One that is read shows the enum's catch-all variant.
const UNKNOWN_FRAMES: [&str; 2] =
    [r#"{"method":"wiredrift-unknown","id":0}"#, r#"{"method":"wiredrift-unknown","id":0,"params":{}}"#];

/// The error has a JSON pointer and serde's message.
pub type Read<T> = fn(&'static str) -> Result<T, (String, String)>;
pub type Write<T> = fn(&T) -> serde_json::Result<String>;
pub type Show<T> = fn(&T) -> String;

/// How far a value got on its way in, out and, if asked, in again.
#[derive(Serialize)]
#[serde(tag = "outcome", rename_all = "camelCase")]
pub enum TrialResult {
    Refused {
        path: String,
        error: String,
    },
    /// The type has no `Serialize`. `shown` differs for values that the type tells apart, as far as can be seen.
    OnlyRead {
        shown: String,
    },
    NotWritten {
        error: String,
    },
    NotReadBack {
        written: String,
        path: String,
        error: String,
    },
    Written {
        written: String,
    },
    Panicked {
        error: String,
    },
}

/// The serde traits that a type has.
pub struct Codec<T> {
    read: Option<Read<T>>,
    write: Option<Write<T>>,
    show: Option<Show<T>>,
}

impl<T> Codec<T> {
    /// Constant, so that no `Debug` is compiled for a type that has `Serialize`.
    pub const fn new(read: Option<Read<T>>, write: Option<Write<T>>, show: Option<Show<T>>) -> Self {
        Self { read, write, show: if write.is_some() { None } else { show } }
    }

    fn catch_all(&self) -> Option<T> {
        UNKNOWN_FRAMES.iter().find_map(|frame| self.read?(frame).ok())
    }
}

/// A [`Codec`] without its type.
pub(super) trait Trial {
    /// Whether it reads, and whether it writes.
    fn directions(&self) -> (bool, bool);

    /// For an enum of methods: the frame that its catch-all variant writes.
    fn catch_all_frame(&self) -> Option<String>;

    /// If `is_frame`, a value that only the catch-all variant takes is refused.
    fn try_value(&self, text: &'static str, is_frame: bool, reads_back: bool) -> Option<TrialResult>;
}

impl<T> Trial for Codec<T> {
    fn directions(&self) -> (bool, bool) {
        (self.read.is_some(), self.write.is_some())
    }

    fn catch_all_frame(&self) -> Option<String> {
        self.write?(&self.catch_all()?).ok()
    }

    fn try_value(&self, text: &'static str, is_frame: bool, reads_back: bool) -> Option<TrialResult> {
        let read = self.read?;
        let value = match read(text) {
            Ok(value) => value,
            Err((path, error)) => return Some(TrialResult::Refused { path, error }),
        };
        if is_frame && self.catch_all().is_some_and(|other| discriminant(&other) == discriminant(&value)) {
            let error = "only the catch-all variant reads it".into();
            return Some(TrialResult::Refused { path: String::new(), error });
        }
        Some(match self.write.map(|write| write(&value)) {
            None => {
                let shown =
                    self.show.map_or_else(|| format!("{:?}", discriminant(&value)), |show| show(&value));
                TrialResult::OnlyRead { shown }
            }
            Some(Err(error)) => TrialResult::NotWritten { error: error.to_string() },
            Some(Ok(written)) => match reads_back.then(|| read(written.clone().leak()).err()).flatten() {
                None => TrialResult::Written { written },
                Some((path, error)) => TrialResult::NotReadBack { written, path, error },
            },
        })
    }
}

pub fn read<T: Deserialize<'static>>(text: &'static str) -> Result<T, (String, String)> {
    let mut input = serde_json::Deserializer::from_str(text);
    error_path::deserialize(&mut input, |path, error| (path, without_position(&error)))
}

/// Answers each line of standard input. A line has a list of a table's name, the index of a payload and whether to
/// read back, then a tab and the value.
pub(super) fn serve(tables: &[(&str, Vec<Listed>)]) -> io::Result<()> {
    // A panic is a result, so it is not printed too.
    panic::set_hook(Box::new(|_| {}));
    let wrong = || io::Error::other("there is no such trial");
    for line in io::stdin().lines() {
        // A type may borrow from it. The example ends soon, so nothing needs the memory back.
        let (head, value) = line?.leak().split_once('\t').ok_or_else(wrong)?;
        let (name, index, reads_back): (String, usize, bool) = serde_json::from_str(head)?;
        let table = tables.iter().find(|(candidate, _)| *candidate == name);
        let Listed { payload, is_frame } =
            table.and_then(|(_, listed)| listed.get(index)).ok_or_else(wrong)?;
        let trial = AssertUnwindSafe(|| payload.codec.try_value(value, *is_frame, reads_back));
        let result = panic::catch_unwind(trial).unwrap_or_else(|panic| {
            let formatted = panic.downcast_ref::<String>().map(String::as_str);
            let error = formatted.or_else(|| panic.downcast_ref().copied()).unwrap_or_default();
            Some(TrialResult::Panicked { error: error.to_owned() })
        });
        let result = serde_json::to_string(&result.ok_or_else(wrong)?)?;
        io::stdout().write_all(format!("\n{LINE_START}{result}\n").as_bytes())?;
    }
    Ok(())
}

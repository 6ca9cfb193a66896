//! The running export example. It prints its tables, and then tries values on the real types until its input ends.

use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdin, ChildStdout};
use std::sync::{Mutex, PoisonError};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::value::RawValue;

use super::cargo::Running;
use super::proposals::Proposals;
use super::sources::{self, Artifact};
use crate::{Error, Result, threads};

/// The version of what the example and this command say to each other.
const VERSION: u32 = 2;

/// Starts each line of the example but the export itself, since the user's code may print too.
const LINE_START: &str = "wiredrift:";

/// How far a value got on its way in, out and, if asked, in again. wiredrift-rpc has the type that writes it, behind a
/// feature that the command does not build.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(tag = "outcome", rename_all = "camelCase")]
pub enum TrialResult {
    /// The type does not read it. Each `path` is a JSON pointer.
    Refused {
        path: String,
        error: String,
    },
    /// The type reads it, and has no `Serialize`. `shown` differs for values that the type tells apart.
    OnlyRead {
        shown: String,
    },
    /// The type reads it, and fails to write it.
    NotWritten {
        error: String,
    },
    /// The type does not read what it wrote.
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

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Answer<'a> {
    wiredrift_export: u32,
    #[serde(borrow)]
    body: &'a RawValue,
}

#[derive(Debug)]
pub struct Example {
    pub proposals: Proposals,
    process: Mutex<Process>,
}

/// The pipes close before `cargo` is waited for.
#[derive(Debug)]
struct Process {
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    cargo: Running,
}

impl Example {
    /// Takes a `cargo run` of the example called `name`, and gives its export.
    pub fn start<T: DeserializeOwned + Send>(name: &str, mut cargo: Running) -> Result<(Self, T)> {
        let (input, output) = cargo.pipes();
        let mut process = Process { input, output: BufReader::new(output), cargo };
        let mut artifacts = Vec::new();
        while let Some(line) =
            process.line().filter(|line| !line.starts_with(r#"{"reason":"build-finished""#))
        {
            artifacts.extend(serde_json::from_str::<Artifact>(&line));
        }
        let (proposals, export) =
            threads::both(|| Proposals::of(&sources::files(&artifacts)), || process.export(name));
        match export? {
            Ok(export) => Ok((Self { proposals, process: Mutex::new(process) }, export)),
            Err(last_type) => Err(process.failure(name, last_type, &proposals)),
        }
    }

    /// Runs `value` through one of a table's payload types.
    pub fn try_value(
        &self,
        table: &str,
        payload: usize,
        value: &Value,
        reads_back: bool,
    ) -> Result<TrialResult> {
        let mut process = self.process.lock().unwrap_or_else(PoisonError::into_inner);
        let request = format!("{}\t{value}\n", serde_json::json!([table, payload, reads_back]));
        // An example that has stopped reading gives no reply either.
        let _ = process.input.write_all(request.as_bytes());
        while let Some(line) = process.line() {
            if let Some(Ok(result)) = line.strip_prefix(LINE_START).map(serde_json::from_str) {
                return Ok(result);
            }
        }
        let said = process.cargo.errors().unwrap_or_default();
        Err(Error::new(format!("the export example ended while it tried {value}:\n\n{said}\n")).help(
            "`Deserialize` and `Serialize` must return an error for a wrong value, and not end the process",
        ))
    }
}

impl Process {
    fn line(&mut self) -> Option<String> {
        let mut line = Vec::new();
        (self.output.read_until(b'\n', &mut line).ok()? > 0)
            .then(|| String::from_utf8_lossy(&line).into_owned())
    }

    /// The export or, if the example ends without one, the type that it was describing.
    fn export<T: DeserializeOwned>(&mut self, name: &str) -> Result<Result<T, Option<String>>> {
        let mut last_type = None;
        while let Some(line) = self.line() {
            if let Some(rust_name) = line.strip_prefix(LINE_START) {
                last_type = Some(rust_name.trim().to_owned());
            } else if let Ok(Answer { wiredrift_export, body }) = serde_json::from_str(line.trim_end()) {
                if wiredrift_export != VERSION {
                    return Err(Error::new("the crate's wiredrift-rpc is not compatible with this command")
                        .help("use the same release of both, as with `cargo update wiredrift-rpc`"));
                }
                let unreadable = |error| Error::new(format!("cannot read the export of `{name}`: {error}"));
                return serde_json::from_str(body.get()).map(Ok).map_err(unreadable);
            }
        }
        Ok(Err(last_type))
    }

    fn failure(mut self, name: &str, last_type: Option<String>, proposals: &Proposals) -> Error {
        let Some(said) = self.cargo.errors() else {
            return Error::new(format!("the example `{name}` printed no export")).help(
                "its `main` must return `wiredrift_rpc::export::main(..)`, as `wiredrift init` writes it",
            );
        };
        let recursive = Vec::from_iter(proposals.recursive_transparent.iter().cloned()).join("` or `");
        let error = match last_type {
            None => Error::new(format!("cargo could not build and run the example `{name}`:\n\n{said}\n")),
            Some(last) if recursive.is_empty() => {
                Error::new(format!("the example `{name}` failed while it described `{last}`:\n\n{said}\n"))
            }
            Some(last) => Error::new(format!(
                "schemars cannot describe `{last}`: `{recursive}` is transparent and contains itself"
            ))
            .help(
                "remove `#[serde(transparent)]`; a tuple struct of one field is written the same without it",
            ),
        };
        error.at(self.cargo.manifest.display())
    }
}

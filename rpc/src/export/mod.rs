//! Hands a crate's tables to the `wiredrift` command.
//!
//! A table with `export;` gets a function `export`. The example that `wiredrift init` writes passes it on:
//!
//! ```no_run
//! # mod my_crate { wiredrift_rpc::protocol! { export; client notifications { Ping = "ping"; } } }
//! fn main() -> std::process::ExitCode {
//!     wiredrift_rpc::export::main(&[("my-protocol", my_crate::export())])
//! }
//! ```
//!
//! This side only reports what schemars, serde and ts-rs say. The command makes the contract from that, so
//! that the code which each user must compile stays small.

use std::io::{self, Write};
use std::process::ExitCode;

use serde_json::{Map, json};

mod describe;
mod forms;
mod payload;
mod table;
mod trials;
#[cfg(feature = "ts-rs")]
mod ts;

pub use table::Table;

/// All that the expansions of `export;` and `#[wire]` name.
#[doc(hidden)]
pub mod private {
    pub use super::payload::{Probe, TypeArgument, Unable, payload};
    pub use super::table::{
        Answer, Jsonrpsee, Method, MethodEnum, Param, Selector, Subscription, WithoutAnswers, error, table,
    };
    pub use super::trials::Codec;
}

/// The version of what the example and the command say to each other.
const VERSION: u32 = 2;

/// Starts each line but the export itself, since the user's code may print too.
const LINE_START: &str = "wiredrift:";

/// The whole of an export example. Each table comes with the name that `wiredrift.toml` knows it by.
pub fn main(tables: &[(&str, Table)]) -> ExitCode {
    match answer(tables) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn answer(tables: &[(&str, Table)]) -> io::Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let with_ts_rs = match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [] => false,
        ["ts-rs"] => true,
        _ => return Err(io::Error::other("this example is run by the `wiredrift` command")),
    };
    let (mut body, mut payloads) = (Map::new(), Vec::new());
    for (name, table) in tables {
        let (described, listed) = describe::describe(table, with_ts_rs)?;
        if body.insert((*name).to_owned(), described).is_some() {
            return Err(io::Error::other(format!("the export example has two tables called `{name}`")));
        }
        payloads.push((*name, listed));
    }
    let mut answer = json!({ "wiredriftExport": VERSION });
    answer["body"] = body.into();
    // On a line of its own, whatever the user's code has printed.
    io::stdout().write_all(format!("\n{answer}\n").as_bytes())?;
    if std::env::var_os("WIREDRIFT_TRIALS").is_some() { trials::serve(&payloads) } else { Ok(()) }
}

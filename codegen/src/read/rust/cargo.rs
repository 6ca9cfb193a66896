//! Runs cargo in a user's crate.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::Crate;
use crate::{Error, Result};

/// Cargo's progress is shown only for a run that takes longer than this.
const PROGRESS_DELAY: Duration = Duration::from_secs(1);

/// The version of the format in which the export example talks to this command.
const EXPORT_VERSION: u32 = 1;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Answer<'a> {
    wiredrift_export: u32,
    #[serde(borrow)]
    body: &'a serde_json::value::RawValue,
}

impl Crate {
    /// Runs the export example and decodes its answer.
    pub(super) fn ask<T: DeserializeOwned>(&self, arguments: &[&str], input: &str) -> Result<T> {
        let mut run = vec!["run", "--example", &self.example];
        run.extend(self.features.iter().flat_map(|feature| ["--features", feature]));
        run.extend(["--"].iter().chain(arguments));
        let failure = format!("cargo could not build and run the example `{}`", self.example);
        let output = cargo(&self.folder, &run, input, &failure)?;

        let last_line = output.trim_ascii_end().rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
        let answer: Answer = serde_json::from_slice(last_line).map_err(|_| {
            Error::new(format!("the example `{}` printed no export", self.example)).help(
                "its `main` must return `wiredrift_rpc::export::main(..)`, as `wiredrift init` writes it",
            )
        })?;
        if answer.wiredrift_export != EXPORT_VERSION {
            return Err(Error::new("the crate's wiredrift-rpc is not compatible with this command")
                .help("use the same release of both"));
        }
        serde_json::from_str(answer.body.get())
            .map_err(|error| Error::new(format!("cannot read the export of `{}`: {error}", self.example)))
    }
}

/// Runs cargo in the folder of a crate, so that its own toolchain and settings apply, and gives its output.
/// If it fails, the error is `failure` with what cargo said.
pub(super) fn cargo(folder: &Path, arguments: &[&str], input: &str, failure: &str) -> Result<Vec<u8>> {
    let folder = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
    let manifest = folder.join("Cargo.toml");
    if !manifest.is_file() {
        return Err(Error::new("there is no crate here")
            .at(manifest.display())
            .help("name the folder that contains your crate's Cargo.toml"));
    }
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    command.args(arguments).current_dir(folder);
    match run(&mut command, input) {
        Ok(Ok(output)) => Ok(output),
        Ok(Err(errors)) => Err(Error::new(format!("{failure}:\n\n{errors}\n")).at(manifest.display())),
        Err(error) => Err(Error::new(format!("cannot run cargo: {error}"))
            .help("install Rust from https://rustup.rs, and put `cargo` on the PATH")),
    }
}

/// The standard output of a command that succeeds, or the errors of one that fails.
fn run(command: &mut Command, input: &str) -> io::Result<Result<Vec<u8>, String>> {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let (Some(mut stdin), Some(mut stdout), Some(stderr)) =
        (child.stdin.take(), child.stdout.take(), child.stderr.take())
    else {
        unreachable!("all three are piped")
    };
    let (sender, lines) = mpsc::channel();
    let mut output = Vec::new();
    let log = thread::scope(|scope| {
        // A child that stops reading has failed, which its status says.
        scope.spawn(move || stdin.write_all(input.as_bytes()));
        scope.spawn(move || {
            let mut lines = BufReader::new(stderr).split(b'\n').map_while(io::Result::ok);
            lines.try_for_each(|line| sender.send(String::from_utf8_lossy(&line).into_owned()))
        });
        let log = scope.spawn(move || collect_log(&lines));
        stdout.read_to_end(&mut output).map(|_| log.join().unwrap_or_default())
    })?;
    let status = child.wait()?;
    Ok(if status.success() {
        Ok(output)
    } else {
        Err(error_output(&log).unwrap_or_else(|| status.to_string()))
    })
}

/// Collects the lines, and prints the progress lines among them once `PROGRESS_DELAY` has passed.
fn collect_log(lines: &Receiver<String>) -> Vec<String> {
    let deadline = Instant::now() + PROGRESS_DELAY;
    let mut log = Vec::new();
    loop {
        match lines.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            Ok(line) => log.push(line),
            Err(RecvTimeoutError::Timeout) => break,
            Err(RecvTimeoutError::Disconnected) => return log,
        }
    }
    let show = |line: &String| {
        if is_progress(line) {
            let _ = writeln!(anstream::stderr(), "{line}");
        }
    };
    log.iter().for_each(show);
    log.extend(lines.iter().inspect(show));
    log
}

/// Cargo ends the verb of a status line, such as `Compiling`, at the twelfth column.
fn is_progress(line: &str) -> bool {
    let line = anstream::adapter::strip_str(line).to_string();
    let verb = line.get(..13).and_then(|start| start.strip_suffix(' ')).unwrap_or_default().trim_start();
    line.starts_with(' ') && verb.starts_with(char::is_uppercase) && verb.chars().all(char::is_alphabetic)
}

/// The log from its first error on, or all of it, without the progress.
fn error_output(log: &[String]) -> Option<String> {
    let plain = log
        .iter()
        .filter(|line| !is_progress(line))
        .map(|line| anstream::adapter::strip_str(line).to_string());
    let plain: Vec<_> = plain.collect();
    let first = plain.iter().position(|line| line.starts_with("error")).unwrap_or(0);
    Some(plain[first..].join("\n").trim().to_owned()).filter(|errors| !errors.is_empty())
}

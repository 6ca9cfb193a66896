//! Runs cargo in a user's crate.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crate::{Error, Result};

/// A run that ends sooner than this prints nothing.
const PROGRESS_DELAY: Duration = Duration::from_secs(1);

/// A cargo command that has started. Dropping it waits for its end.
#[derive(Debug)]
pub struct Running {
    pub manifest: PathBuf,
    child: Child,
    log: Option<JoinHandle<Vec<String>>>,
}

impl Running {
    /// Starts cargo in the folder of a crate, so that its own toolchain and settings apply.
    pub fn start(folder: &Path, arguments: &[&str], variables: &[(&str, &str)]) -> Result<Self> {
        let folder = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
        let manifest = folder.join("Cargo.toml");
        if !manifest.is_file() {
            return Err(Error::new("there is no crate here")
                .at(manifest.display())
                .help("name the folder that contains your crate's Cargo.toml"));
        }
        let mut command = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
        command.args(arguments).envs(variables.iter().copied()).current_dir(folder);
        let spawned = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child = spawned.map_err(|error| {
            Error::new(format!("cannot run cargo: {error}"))
                .help("install Rust from https://rustup.rs, and put `cargo` on the PATH")
        })?;
        let (stderr, (sender, lines)) = (child.stderr.take().expect("it is piped"), mpsc::channel());
        thread::spawn(move || {
            let mut lines = BufReader::new(stderr).split(b'\n').map_while(io::Result::ok);
            lines.try_for_each(|line| sender.send(String::from_utf8_lossy(&line).into_owned()))
        });
        Ok(Self { manifest, child, log: Some(thread::spawn(move || collect_log(&lines))) })
    }

    /// Its standard input and output, which can be taken once.
    pub fn pipes(&mut self) -> (ChildStdin, ChildStdout) {
        self.child.stdin.take().zip(self.child.stdout.take()).expect("both are piped")
    }

    /// Waits for its end, and gives what it said if it failed.
    pub fn errors(&mut self) -> Option<String> {
        let status = self.child.wait().ok().filter(|status| !status.success())?;
        let log = self.log.take().and_then(|log| log.join().ok()).unwrap_or_default();
        Some(error_output(&log).unwrap_or_else(|| status.to_string()))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.child.wait();
    }
}

/// Runs cargo to its end, and gives its output. If it fails, the error is `failure` with what cargo said.
pub(super) fn cargo(folder: &Path, arguments: &[&str], failure: &str) -> Result<Vec<u8>> {
    let (mut running, mut output) = (Running::start(folder, arguments, &[])?, Vec::new());
    // Output that is cut short shows in the status, or when it is parsed.
    _ = running.pipes().1.read_to_end(&mut output);
    match running.errors() {
        Some(said) => Err(Error::new(format!("{failure}:\n\n{said}\n")).at(running.manifest.display())),
        None => Ok(output),
    }
}

/// Collects the lines, and prints the progress lines among them once `PROGRESS_DELAY` has passed.
fn collect_log(lines: &Receiver<String>) -> Vec<String> {
    let deadline = Instant::now() + PROGRESS_DELAY;
    let mut log = Vec::new();
    loop {
        match lines.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            // The example itself may take longer, but cargo is done.
            Ok(line) if line.trim_start().starts_with("Running") => return lines.iter().collect(),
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

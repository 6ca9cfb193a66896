//! Runs a server behind this process where there are no Unix signals: bytes, the end of input and the exit code pass
//! through. A Windows console sends Ctrl-C to both processes.

use std::io::{self, ErrorKind, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;

use super::Recorder;
use crate::contract::Side;

/// A server that runs behind this process. Dropping it ends the server.
pub struct Relay(Child);

impl Relay {
    /// Starts the server, with our standard error.
    pub fn start(server: &mut Command) -> io::Result<Self> {
        server.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().map(Self)
    }

    /// Joins our standard input and output to the server's until it ends. Gives its status, and whether the
    /// recording is whole.
    #[cfg(not(unix))]
    pub fn run(self, recorder: Recorder) -> io::Result<(ExitStatus, io::Result<()>)> {
        self.join(io::stdin(), io::stdout(), recorder)
    }

    fn join(
        mut self,
        input: impl Read + Send + 'static,
        output: impl Write,
        recorder: Recorder,
    ) -> io::Result<(ExitStatus, io::Result<()>)> {
        let (to_server, from_server) =
            self.0.stdin.take().zip(self.0.stdout.take()).ok_or(ErrorKind::BrokenPipe)?;
        let recorder = Arc::new(Mutex::new(recorder));
        let shared = Arc::clone(&recorder);
        // Nobody waits for this one: the client may keep its end open after the server has gone.
        thread::Builder::new().spawn(move || pump(Side::Client, input, to_server, &shared))?;
        // A pump ends with an error when one of its peers has gone, and closing its ends tells the other.
        let _ = pump(Side::Server, from_server, output, &recorder);
        let status = self.0.wait()?;
        Ok((status, recorder.lock().unwrap_or_else(PoisonError::into_inner).finish()))
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// Ends this process with the server's exit code.
#[cfg(not(unix))]
pub fn exit_like(status: ExitStatus) -> ! {
    std::process::exit(status.code().unwrap_or(1))
}

fn pump(
    from: Side,
    mut source: impl Read,
    mut target: impl Write,
    recorder: &Mutex<Recorder>,
) -> io::Result<()> {
    let mut chunk = vec![0; 64 << 10];
    while let count @ 1.. = source.read(&mut chunk)? {
        recorder.lock().unwrap_or_else(PoisonError::into_inner).take(from, &chunk[..count]);
        target.write_all(&chunk[..count])?;
        target.flush()?;
    }
    Ok(())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn frames_the_end_of_input_and_the_exit_code_pass_through() {
        let (file, mut replies) = (tempfile::NamedTempFile::new().unwrap(), Vec::new());
        let relay = Relay::start(Command::new("sh").args(["-c", "tr 1 2; exit 3"])).unwrap();
        let recorder = Recorder::new(file.reopen().unwrap());
        let (status, recorded) = relay.join(&b"{\"id\":1}\r\n"[..], &mut replies, recorder).unwrap();
        recorded.unwrap();
        assert_eq!((status.code(), &replies[..]), (Some(3), &b"{\"id\":2}\r\n"[..]));
        assert_eq!(
            std::fs::read_to_string(file).unwrap(),
            "{\"from\":\"client\",\"message\":{\"id\":1}}\n{\"from\":\"server\",\"message\":{\"id\":2}}\n"
        );
    }
}

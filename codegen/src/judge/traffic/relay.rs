//! Runs a server behind this process: bytes, closed pipes, signals and the exit status all pass through.

use std::fs::File;
use std::io::{self, ErrorKind, PipeReader, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::process::ExitStatusExt;
use std::process::{self, Child, Command, ExitStatus, Stdio};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;

use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::retry_on_intr;
use rustix::process::{Pid, Resource, Rlimit, Signal, kill_process, setrlimit};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGXFSZ};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;

use super::Recorder;
use crate::contract::Side;

const PASSED_ON: [i32; 6] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2];
/// Linux's `si_code` for a signal from the terminal's keys, which the server gets without our help.
const SI_KERNEL: i32 = 0x80;
const CHUNK_SIZE: usize = 64 << 10;

/// A server that runs behind this process. Dropping it ends the server.
pub struct Relay {
    server: Child,
    signals: SignalsInfo<WithRawSiginfo>,
}

impl Relay {
    /// Starts the server, with our standard error.
    pub fn start(server: &mut Command) -> io::Result<Self> {
        let signals = SignalsInfo::new([SIGCHLD])?;
        let relay = Self { server: server.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?, signals };
        // Registered after the spawn, so that the server inherits ignored signals, such as SIGHUP under `nohup`.
        // Catching SIGXFSZ turns a file size limit into a write error.
        PASSED_ON.into_iter().chain([SIGXFSZ]).try_for_each(|signal| relay.signals.add_signal(signal))?;
        Ok(relay)
    }

    /// Joins our standard input and output to the server's until it ends. Gives its status, and whether the
    /// recording is whole.
    pub fn run(mut self, recorder: Recorder) -> io::Result<(ExitStatus, io::Result<()>)> {
        let (input, output) = take_standard_streams()?;
        let pipe = |end: Option<OwnedFd>| end.map(File::from).ok_or(ErrorKind::BrokenPipe);
        let to_server = pipe(self.server.stdin.take().map(Into::into))?;
        let from_server = pipe(self.server.stdout.take().map(Into::into))?;
        let (ended, still_running) = io::pipe()?;
        let recorder = Arc::new(Mutex::new(recorder));
        let start = |from, source, target| {
            let pump =
                Pump { from, source, target, ended: ended.try_clone()?, recorder: Arc::clone(&recorder) };
            thread::Builder::new().spawn(move || pump.run())
        };
        // Nobody waits for this one: a process that the server left behind may hold its input open, unread.
        start(Side::Client, input, to_server)?;
        let replies = start(Side::Server, from_server, output)?;

        let status = self.pass_on_signals()?;
        drop(still_running);
        // The client may never read the rest, and the server is gone, so from now on a signal ends this process.
        for signal in PASSED_ON {
            signal_hook::flag::register_conditional_default(signal, Arc::new(AtomicBool::new(true)))?;
        }
        // A pump ends with an error when one of its peers has gone, and closing its ends tells the other.
        let _ = replies.join();
        Ok((status, recorder.lock().unwrap_or_else(PoisonError::into_inner).finish()))
    }

    /// Waits for the server and forwards signals. Only this thread reaps it, so its pid cannot have been reused.
    fn pass_on_signals(&mut self) -> io::Result<ExitStatus> {
        loop {
            if let Some(status) = self.server.try_wait()? {
                return Ok(status);
            }
            for info in self.signals.wait() {
                let is_from_keys = info.si_code == SI_KERNEL && matches!(info.si_signo, SIGINT | SIGQUIT);
                if let Some(signal) = Signal::from_named_raw(info.si_signo)
                    && PASSED_ON.contains(&info.si_signo)
                    && !is_from_keys
                {
                    // A server that became another user refuses it, as it would refuse the client's.
                    let _ = kill_process(Pid::from_child(&self.server), signal);
                }
            }
        }
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        // Both do nothing to a server that has ended.
        let _ = self.server.kill().and_then(|()| self.server.wait());
    }
}

/// Ends this process in the way that the server ended.
pub fn exit_like(status: ExitStatus) -> ! {
    if let Some(signal) = status.signal() {
        // Our core dump would replace the server's. If either step fails, the shell's code for it will do.
        let _ = setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) });
        let _ = signal_hook::low_level::emulate_default_handler(signal);
        process::exit(128 + signal);
    }
    process::exit(status.code().unwrap_or(1))
}

/// Standard input and output as files with no buffer and no other handle, so that the client sees them close.
fn take_standard_streams() -> io::Result<(File, File)> {
    let input = io::stdin().as_fd().try_clone_to_owned()?;
    let output = io::stdout().as_fd().try_clone_to_owned()?;
    let nothing = File::options().read(true).write(true).open("/dev/null")?;
    rustix::stdio::dup2_stdin(&nothing)?;
    rustix::stdio::dup2_stdout(&nothing)?;
    Ok((input.into(), output.into()))
}

/// One direction. When it ends, both its files close.
struct Pump {
    from: Side,
    source: File,
    target: File,
    /// Closes when the server has ended.
    ended: PipeReader,
    recorder: Arc<Mutex<Recorder>>,
}

impl Pump {
    fn run(self) -> io::Result<()> {
        let mut chunk = vec![0; CHUNK_SIZE];
        loop {
            let mut events = [
                PollFd::new(&self.source, PollFlags::IN),
                PollFd::new(&self.target, PollFlags::empty()),
                PollFd::new(&self.ended, PollFlags::IN),
            ];
            retry_on_intr(|| poll(&mut events, None))?;
            let [source, target, ended] = events.map(|event| event.revents());
            if !ended.is_empty() {
                return if self.from == Side::Server { self.pass_remaining() } else { Ok(()) };
            } else if source.is_empty() && target.intersects(PollFlags::ERR | PollFlags::HUP) {
                return Ok(());
            }
            match (&self.source).read(&mut chunk) {
                Ok(0) => return Ok(()),
                Ok(count) => self.pass(&chunk[..count])?,
                Err(error) if matches!(error.kind(), ErrorKind::Interrupted | ErrorKind::WouldBlock) => {}
                Err(error) => return Err(error),
            }
        }
    }

    /// Passes on what is in the pipe now. A process that the server left behind may hold it open for ever.
    fn pass_remaining(&self) -> io::Result<()> {
        let mut rest = Vec::new();
        (&self.source).take(rustix::io::ioctl_fionread(&self.source)?).read_to_end(&mut rest)?;
        self.pass(&rest)
    }

    fn pass(&self, mut bytes: &[u8]) -> io::Result<()> {
        self.recorder.lock().unwrap_or_else(PoisonError::into_inner).take(self.from, bytes);
        while !bytes.is_empty() {
            match (&self.target).write(bytes) {
                Ok(count) => bytes = &bytes[count..],
                // The client may have handed us a pipe that does not block.
                Err(error) if matches!(error.kind(), ErrorKind::Interrupted | ErrorKind::WouldBlock) => {
                    retry_on_intr(|| poll(&mut [PollFd::new(&self.target, PollFlags::OUT)], None))?;
                }
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}

//! One session on standard input and output, in the contract's framing.

use std::io::{self, BufRead, BufReader, BufWriter, Read, Stdout, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;

use wiredrift_rpc::{Framing, Headers};

use super::{Mock, Session, TICK};
use crate::read::recording::{LARGEST_FRAME, Lines, TOO_LARGE};
use crate::{Error, Result};

const BUFFER_SIZE: usize = 64 << 10;

struct Connection<'c> {
    session: Session<'c>,
    framing: Framing,
    output: BufWriter<Stdout>,
}

/// Serves until the input ends or the session is over, and says whether the client kept to the recording.
pub fn serve<'c>(mock: &'c Mock<'c>) -> Result<bool> {
    let framing = mock.frames.contract.conventions.framing;
    let output = BufWriter::with_capacity(BUFFER_SIZE, io::stdout());
    let shared = &Mutex::new(Connection { session: Session::new(mock), framing, output });
    let served = thread::scope(|scope| {
        let (_running, stopped) = mpsc::channel::<()>();
        if mock.is_replay() {
            scope.spawn(move || {
                while stopped.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                    let mut connection = lock(shared);
                    connection.session.tick();
                    // The reader meets the same failure with its next reply.
                    _ = connection.write(true);
                }
            });
        }
        lock(shared).write(true)?;
        if framing.is_lines() { read_lines(shared) } else { read_after_headers(shared) }
    });
    let mut connection = lock(shared);
    let is_kept = connection.session.end();
    match served.and(connection.write(true)) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::new(format!("cannot serve the client: {error}")))
        }
        _ => Ok(is_kept),
    }
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Connection<'_> {
    /// Frames that came in one read are answered in one write, so only `flushes` hands them over.
    fn write(&mut self, flushes: bool) -> io::Result<()> {
        for output in self.session.outputs() {
            match self.framing.is_lines() {
                true => writeln!(self.output, "{}", output.text)?,
                false => write!(self.output, "Content-Length: {}\r\n\r\n{}", output.text.len(), output.text)?,
            }
        }
        if flushes { self.output.flush() } else { Ok(()) }
    }
}

fn read_lines(shared: &Mutex<Connection>) -> io::Result<()> {
    let mut lines = Lines::new(io::stdin());
    while let Some(line) = lines.read()? {
        let mut connection = lock(shared);
        match line.content {
            Ok([]) => {}
            Ok(text) if Headers::is_known(text) => {
                let why = "it sent a `Content-Length` header, but this protocol has one frame a line";
                return Err(io::Error::other(why));
            }
            content => _ = connection.session.receive(content),
        }
        connection.write(lines.may_wait())?;
        if connection.session.is_over() {
            break;
        }
    }
    Ok(())
}

fn read_after_headers(shared: &Mutex<Connection>) -> io::Result<()> {
    let (mut input, mut bytes) = (BufReader::with_capacity(BUFFER_SIZE, io::stdin()), Vec::new());
    let cut_short = || io::Error::other("its output ended in the middle of a frame");
    loop {
        bytes.clear();
        let length = loop {
            // A byte at a time, so that JSON with no headers and no line end is refused at once.
            let Some(&byte) = input.fill_buf()?.first() else {
                return if bytes.trim_ascii().is_empty() { Ok(()) } else { Err(cut_short()) };
            };
            input.consume(1);
            bytes.push(byte);
            if (matches!(byte, b'\n' | b'{' | b'[') || bytes.len() >= BUFFER_SIZE)
                && let Some(headers) =
                    Headers::parse(&bytes).map_err(|sent| io::Error::other(format!("it sent {sent}")))?
            {
                break headers.content_length;
            }
        };
        if length > LARGEST_FRAME {
            return Err(io::Error::other(TOO_LARGE));
        }
        bytes.clear();
        if input.by_ref().take(length as u64).read_to_end(&mut bytes)? < length {
            return Err(cut_short());
        }
        let mut connection = lock(shared);
        connection.session.receive(Ok(&bytes));
        connection.write(true)?;
        if connection.session.is_over() {
            return Ok(());
        }
    }
}

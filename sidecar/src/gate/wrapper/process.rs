//! The wrapper process: it asks the sidecar, then becomes the program or exits.

use std::convert::Infallible;
use std::ffi::{OsStr, OsString};
use std::io::{self, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use rustix::fs::{Access, access};
use wiredrift_protocol::sidecar::{ExecOrigin, WrapperExecAction, WrapperExecRequest, WrapperExecResponse};

use super::{ORIGIN_VARIABLE, SOCKET};
use crate::line;
use crate::program::show;

/// Runs as `wrapper FILE ARGV...`. Returns only if the program does not start, with a shell's status.
pub fn main(wrapper: &Path, arguments: &[OsString]) -> ExitCode {
    let [file, name, operands @ ..] = arguments else {
        eprintln!("usage: {} FILE ARGV...", wrapper.display());
        return ExitCode::from(2);
    };
    let Err(error) = run(&wrapper.with_file_name(SOCKET), file, name, operands);
    let _ = writeln!(io::stderr(), "zsh: {}: {error}", show(name));
    ExitCode::from(if error.kind() == io::ErrorKind::NotFound { 127 } else { 126 })
}

fn run(socket: &Path, file: &OsStr, name: &OsStr, operands: &[OsString]) -> io::Result<Infallible> {
    let file = locate(file, name)?;
    let resolved = file.canonicalize()?;
    let request = WrapperExecRequest {
        file: show(&resolved),
        argv: [show(name)].into_iter().chain(operands.iter().map(show)).collect(),
        cwd: show(std::env::current_dir()?),
        env: Some(
            std::env::vars_os().map(|(name, value)| format!("{}={}", show(name), show(value))).collect(),
        ),
        origin: origin(),
    };
    let response = ask(socket, &request)
        .map_err(|error| io::Error::other(format!("cannot ask the sidecar: {error}")))?;
    match response.action {
        WrapperExecAction::Deny => Err(io::Error::other(response.reason.unwrap_or_default())),
        WrapperExecAction::Run if file.canonicalize()? != resolved => {
            Err(io::ErrorKind::PermissionDenied.into())
        }
        WrapperExecAction::Run => Err(Command::new(file).arg0(name).args(operands).exec()),
    }
}

/// The file to run. zsh also hands over guesses from `PATH`, and cannot try the next once it has
/// become the wrapper, so the search goes on here.
fn locate(file: &OsStr, name: &OsStr) -> io::Result<PathBuf> {
    let has_folder = file.as_encoded_bytes().contains(&b'/');
    let file = if has_folder { file.into() } else { Path::new(".").join(file) };
    match check_executable(&file) {
        Ok(()) => Ok(file),
        Err(error) if file.file_name() == Some(name) => which::which(name).map_err(|_| error),
        Err(error) => Err(error),
    }
}

pub fn check_executable(file: &Path) -> io::Result<()> {
    access(file, Access::EXEC_OK)?;
    if file.is_file() { Ok(()) } else { Err(io::ErrorKind::PermissionDenied.into()) }
}

fn origin() -> Option<ExecOrigin> {
    use ExecOrigin::{LoginStartup, RcStartup, Subcommand, UserCommand};
    let number: usize = std::env::var(ORIGIN_VARIABLE).ok()?.parse().ok()?;
    [UserCommand, LoginStartup, RcStartup, Subcommand].get(number).copied()
}

fn ask(socket: &Path, request: &WrapperExecRequest) -> io::Result<WrapperExecResponse> {
    let mut socket = UnixStream::connect(socket)?;
    socket.write_all(&line::encode(request)?)?;
    line::read_blocking(&mut BufReader::new(socket))
}

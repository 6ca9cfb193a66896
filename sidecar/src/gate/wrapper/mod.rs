//! The gate for a patched zsh, which runs `$EXEC_WRAPPER FILE ARGV...` in place of each program.
//!
//! Each command gets a private folder with a socket and a link to this program. The link is the
//! wrapper, and finds the socket beside itself: no path is taken from the environment.

mod process;
mod resolve;

use std::convert::Infallible;
use std::ffi::OsString;
use std::fs::Permissions;
use std::io;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
pub use process::main;
use tempfile::TempDir;
use tokio::io::{AsyncWriteExt, BufReader};
use tokio::net::{UnixListener, UnixStream};
use tokio::process::Command;
use wiredrift_protocol::sidecar::{WrapperExecAction, WrapperExecRequest, WrapperExecResponse};

use super::Settings;
use crate::approver::{Approver, Verdict};
use crate::keeper::Launch;
use crate::line;
use crate::program::{Files, Program};

/// The file name that makes this program the wrapper.
pub const NAME: &str = "zsh-sidecar-wrapper";
const SOCKET: &str = "socket";
const VARIABLE: &str = "EXEC_WRAPPER";
/// Where a patched zsh says what starts a program.
pub const ORIGIN_VARIABLE: &str = "CODEX_ZSH_SIDECAR_WRAPPER_ORIGIN";

/// Fails unless `zsh` really hands its programs to the wrapper. Any other would run them all unasked.
pub async fn check(zsh: Option<&Path>) -> io::Result<()> {
    const NO_SUCH_PROGRAM: &str = "/dev/null/probe";
    const ADVICE: &str = "the wrapper gate needs a patched zsh; name one with --zsh-path";

    let zsh = zsh.ok_or_else(|| io::Error::other(format!("there is no zsh on PATH: {ADVICE}")))?;
    let mut probe = Command::new(zsh);
    probe.args(["-fc", NO_SUCH_PROGRAM]).env(VARIABLE, "/bin/echo").stdin(std::process::Stdio::null());
    if probe.output().await?.stdout.starts_with(NO_SUCH_PROGRAM.as_bytes()) {
        return Ok(());
    }
    Err(io::Error::other(format!("`{}` ignores {VARIABLE}: {ADVICE}", zsh.display())))
}

/// The gate of one command.
pub struct Gate {
    listener: UnixListener,
    _folder: TempDir,
}

impl Gate {
    /// Changes `launch` so that its shell uses the wrapper.
    pub fn new(launch: &mut Launch, settings: Settings) -> io::Result<Self> {
        if !settings.is_zsh {
            return Err(io::Error::other(
                "the wrapper gate works only in zsh, so `command` must begin with `zsh`",
            ));
        }
        Self::open(launch).map_err(|error| {
            let place = std::env::temp_dir();
            io::Error::other(format!(
                "cannot make the wrapper's socket in `{}` (TMPDIR): {error}",
                place.display()
            ))
        })
    }

    fn open(launch: &mut Launch) -> io::Result<Self> {
        let private = Permissions::from_mode(0o700);
        let folder = tempfile::Builder::new().prefix("zsh-sidecar-").permissions(private).tempdir()?;
        let wrapper = folder.path().join(NAME);
        symlink(std::env::current_exe()?, &wrapper)?;
        launch.env.insert(VARIABLE.into(), wrapper.to_str().ok_or(io::ErrorKind::InvalidFilename)?.into());
        launch.scratch = Some(folder.path().into());
        Ok(Self { listener: UnixListener::bind(folder.path().join(SOCKET))?, _folder: folder })
    }

    /// Answers the command's wrappers concurrently.
    pub async fn serve(self, approver: &Approver<'_>) -> io::Result<Infallible> {
        let mut open = FuturesUnordered::new();
        loop {
            tokio::select! {
                connection = self.listener.accept() => open.push(answer(connection?.0, approver)),
                // A wrapper that gets no answer runs nothing.
                Some(_) = open.next() => {}
            }
        }
    }
}

async fn answer(mut wrapper: UnixStream, approver: &Approver<'_>) -> io::Result<()> {
    let request = line::read(BufReader::new(&mut wrapper)).await?;
    let (action, reason) = match judge(request, approver).await {
        Ok(Verdict::Run) => (WrapperExecAction::Run, None),
        Ok(Verdict::Deny) => (WrapperExecAction::Deny, Some("permission denied".into())),
        Err(error) => (WrapperExecAction::Deny, Some(error.to_string())),
    };
    wrapper.write_all(&line::encode(&WrapperExecResponse { action, reason })?).await
}

async fn judge(request: WrapperExecRequest, approver: &Approver<'_>) -> io::Result<Verdict> {
    let WrapperExecRequest { file, argv, cwd, env, origin } = request;
    let (file, cwd) = (resolve::shown_path(&file), resolve::shown_path(&cwd));
    let inspect = || Files::read(resolve::executable(&file)?, |path| resolve::executable(&cwd.join(path)));
    let env =
        env.unwrap_or_else(|| approver.env.iter().map(|(name, value)| format!("{name}={value}")).collect());
    let [argv, env] = [argv, env].map(|strings| strings.into_iter().map(OsString::from).collect());
    let mut program = Program { files: inspect()?, argv, env, cwd: cwd.clone() };
    Ok(approver.decide(&mut program, origin, inspect).await?)
}

//! The sidecar of one turn.

use std::error::Error;
use std::os::fd::OwnedFd;
use std::os::unix::net;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, io};

use tokio::net::UnixStream;
use tokio::process::{Child, Command};
use wiredrift_protocol::sidecar::{self, client};
use wiredrift_rpc::peer::{Incoming, Limits, Peer};
use wiredrift_rpc::transport;

/// How long the sidecar or zsh may take to start or to stop.
pub const STEP_TIMEOUT: Duration = Duration::from_secs(10);

pub type Failure = Box<dyn Error + Send + Sync>;

pub struct SidecarCommand {
    program: PathBuf,
    zsh: Option<PathBuf>,
}

impl SidecarCommand {
    pub fn find(program: Option<PathBuf>, zsh: Option<PathBuf>) -> io::Result<Self> {
        let program = match program {
            Some(program) => std::path::absolute(program)?,
            None => env::current_exe()?.with_file_name("zsh-sidecar"),
        };
        if !program.is_file() {
            return Err(io::Error::other(format!(
                "there is no sidecar at {}; install zsh-sidecar there, or give its path with --sidecar",
                program.display()
            )));
        }
        Ok(Self { program, zsh })
    }

    pub fn zsh(&self) -> &Path {
        self.zsh.as_deref().unwrap_or(Path::new("zsh"))
    }

    /// The link is a socket, since a redirection could open a pipe through `/proc` and write approvals to it.
    fn spawn(&self) -> io::Result<(UnixStream, Child)> {
        let (ours, theirs) = net::UnixStream::pair()?;
        ours.set_nonblocking(true)?;
        let mut command = Command::new(&self.program);
        command.stdin(OwnedFd::from(theirs.try_clone()?)).stdout(OwnedFd::from(theirs));
        if let Some(zsh) = &self.zsh {
            command.arg("--zsh-path").arg(zsh);
        }
        // Ctrl-C then ends only the host. The sidecar sees its input close, and ends its commands.
        command.process_group(0);
        Ok((UnixStream::from_std(ours)?, command.spawn()?))
    }
}

pub struct Shell {
    peer: Peer,
    /// Ends when the sidecar exits.
    pub incoming: Incoming,
    process: Child,
}

impl Shell {
    pub async fn start(sidecar: &SidecarCommand, session_id: String) -> Result<Self, Failure> {
        let (socket, process) = sidecar
            .spawn()
            .map_err(|error| format!("cannot start the sidecar {}: {error}", sidecar.program.display()))?;
        let (reader, writer) = socket.into_split();
        let (peer, incoming) = transport::lines(reader, writer, Limits::default());

        let params = sidecar::InitializeParams { session_id };
        let greeting = peer.call_within::<client::Initialize>(&params, STEP_TIMEOUT).await;
        let problem = match greeting.map(|greeting| greeting.protocol_version) {
            Ok(sidecar::PROTOCOL_VERSION) => return Ok(Self { peer, incoming, process }),
            Ok(version) => format!("it speaks version {version}, not {}", sidecar::PROTOCOL_VERSION),
            Err(error) => format!("{error}; see the host's standard error"),
        };
        Self { peer, incoming, process }.stop().await;
        Err(format!("the sidecar {} did not start: {problem}", sidecar.program.display()).into())
    }

    /// Starts a command with the host's environment.
    pub async fn run(&self, exec_id: &str, command: &[String], cwd: &str) -> Result<(), Failure> {
        let env =
            env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        let params = sidecar::ExecStartParams {
            exec_id: exec_id.to_owned(),
            command: command.to_vec(),
            cwd: cwd.to_owned(),
            env: Some(env.collect()),
            ..Default::default()
        };
        self.peer.call::<client::ExecStart>(&params).await?;
        Ok(())
    }

    /// Ignores the reply, since `execExited` reports the result.
    pub fn interrupt(&self, exec_id: &str) {
        _ = self
            .peer
            .start::<client::ExecInterrupt>(&sidecar::ExecInterruptParams { exec_id: exec_id.to_owned() });
    }

    /// Ends the sidecar and all that it runs.
    pub async fn stop(self) {
        let Self { peer, incoming, mut process } = self;
        // Unread output would block the reply.
        drop(incoming);
        let exit = async {
            _ = peer.call::<client::Shutdown>(&sidecar::ShutdownParams { grace_ms: Some(0) }).await;
            _ = peer.close().await;
            process.wait().await
        };
        if tokio::time::timeout(STEP_TIMEOUT, exit).await.is_err() {
            _ = process.kill().await;
        }
    }
}

//! The command line. Each command is a module with its `Args` and a `run` that adds findings to a report.

mod accepted;
mod breaking;
mod config;
mod flags;
mod generate;
mod init;
mod load;
mod mock;
mod output;
mod record;
mod report;
mod roundtrip;
mod text_file;
mod validate;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand, ValueHint};

use self::config::Config;
use self::generate::Mode;
use self::report::{Format, Report};
use crate::read::paths;
use crate::{Error, Result};

/// JSON Schema, TypeScript, Python and Rust from a JSON-RPC protocol, with drift and breaking-change checks.
#[derive(Parser)]
#[command(
    name = "wiredrift",
    version,
    after_help = "\
Examples:
  wiredrift init               Set up a Rust crate that defines a protocol
  wiredrift init schema.json   Set up a client of somebody else's protocol
  wiredrift generate           Write the schemas and code that the config lists
  wiredrift check              Fail if they are out of date
  wiredrift breaking           Fail if old clients or servers would break

Exit codes: 0 fine, 1 findings that fail, 2 could not run."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    global: Global,
}

#[derive(Subcommand)]
enum Command {
    /// Write wiredrift.toml for a schema file or a Rust crate; a crate also gets an export example and dependencies
    #[command(after_help = "\
Examples:
  wiredrift init vendor/codex.json
  wiredrift init mcp/schema.json --python app/mcp_protocol --method 'tools/*'
  wiredrift init
  wiredrift init crates/protocol --config wiredrift.toml")]
    Init(init::Args),

    /// Write every output of every protocol in wiredrift.toml, or of one source
    #[command(after_help = "\
Examples:
  wiredrift generate
  wiredrift generate mcp/schema.json --typescript web/src/mcp --rust src/mcp")]
    Generate(generate::Args),

    /// Report the files that `generate` would change, and write nothing
    #[command(after_help = "\
Examples:
  wiredrift check --format github
  wiredrift check mcp/schema.json --typescript web/src/mcp")]
    Check(generate::Args),

    /// Report the changes that break old clients or servers, each with a message that shows it
    #[command(after_help = "\
Examples:
  wiredrift breaking
  wiredrift breaking --against v1.4.0 --protect clients
  wiredrift breaking new/schema.json --against old/schema.json --consumer client
  wiredrift breaking --accept \"Every server has sent it since 1.4.\"
  wiredrift breaking --explain required-member-added")]
    Breaking(breaking::Args),

    /// Run generated messages through the real Rust types, to catch a schema that disagrees with serde
    #[command(after_help = "\
Examples:
  wiredrift roundtrip
  wiredrift roundtrip --format github")]
    Roundtrip(roundtrip::Args),

    /// Check recorded traffic against a source
    #[command(after_help = "\
Examples:
  wiredrift validate schema/contract.json session.jsonl
  gzip -dc sessions.jsonl.gz | wiredrift validate mcp/schema.json --format json")]
    Validate(validate::Args),

    /// Stand between a client and a stdio server, and write a recording for `validate`
    #[command(after_help = "\
Examples:
  wiredrift record session.jsonl -- codex app-server
  wiredrift record --force session.jsonl -- node server.js")]
    Record(record::Args),

    /// Stand in for a server: answer each request with a valid example, or play a recording
    #[command(after_help = "\
Examples:
  wiredrift mock schema/contract.json
  wiredrift mock mcp/schema.json --listen 127.0.0.1:4500
  wiredrift mock schema/contract.json --replay session.jsonl")]
    Mock(mock::Args),

    /// Print a script that completes this command in a shell
    #[command(after_help = "\
Examples:
  wiredrift completions bash > ~/.local/share/bash-completion/completions/wiredrift
  wiredrift completions zsh > ~/.zfunc/_wiredrift    # a folder of $fpath
  wiredrift completions fish > ~/.config/fish/completions/wiredrift.fish")]
    Completions {
        /// The shell to write it for
        shell: clap_complete::Shell,
    },
}

/// The options that every command takes.
#[derive(clap::Args)]
#[command(next_help_heading = "Global options")]
struct Global {
    /// The form of the report
    #[arg(long, global = true, value_enum, default_value_t)]
    format: Format,

    /// The config to use, instead of the nearest wiredrift.toml in or above this folder
    #[arg(long, global = true, value_name = "FILE", value_hint = ValueHint::FilePath)]
    config: Option<PathBuf>,
}

impl Global {
    fn config(&self) -> Result<Config> {
        match &self.config {
            Some(path) => Config::read(path),
            None => Config::find(),
        }
    }
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let Cli { command, global } = Cli::parse();
    let mut report = Report::new(global.format);
    let outcome = crate::threads::with_deep_stack(|| match command {
        Command::Init(args) => init::run(args, &global, &mut report),
        Command::Generate(args) => generate::run(args, Mode::Write, &global, &mut report),
        Command::Check(args) => generate::run(args, Mode::Check, &global, &mut report),
        Command::Breaking(args) => breaking::run(args, &global, &mut report),
        Command::Roundtrip(args) => roundtrip::run(args, &global, &mut report),
        Command::Validate(args) => validate::run(args, &global, &mut report),
        Command::Record(args) => record::run(args),
        Command::Mock(args) => mock::run(args, &mut report),
        Command::Completions { shell } => completions(shell, &mut report),
    });
    report.finish(outcome)
}

/// A command for the user to run next, quoted for a shell. A copy that npm installed is not on the PATH.
fn command_line(arguments: &[impl AsRef<str>]) -> String {
    let is_from_npm =
        std::env::current_exe().is_ok_and(|path| path.iter().any(|part| part == "node_modules"));
    let arguments = shlex::try_join(arguments.iter().map(AsRef::as_ref)).unwrap_or_default();
    format!("{}wiredrift {arguments}", if is_from_npm { "npx " } else { "" })
}

fn completions(shell: clap_complete::Shell, report: &mut Report) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "wiredrift", &mut script);
    report.document(&String::from_utf8(script).map_err(|error| Error::new(error.to_string()))?);
    Ok(())
}

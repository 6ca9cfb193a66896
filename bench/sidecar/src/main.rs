//! A host that approves every program, and times a script with the sidecar and without.

use std::error::Error;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::time::Instant;

use serde_json::{Value, json};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

const PROGRAMS: usize = 500;
const ROUNDS: usize = 21;
const PATH: &str = "/usr/bin:/bin";

fn main() -> Result {
    let sidecar = std::env::args().nth(1).ok_or("usage: bench-sidecar SIDECAR")?;
    let script = format!("repeat {PROGRAMS} /usr/bin/true; :");
    // In turns, so that both see the same machine.
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        ours.push(milliseconds(|| gated(&sidecar, &script))?);
        theirs.push(milliseconds(|| bare(&script))?);
    }
    let (ours, theirs) = (median(ours), median(theirs));
    let ratio = ours / theirs;
    println!(
        "{PROGRAMS} approved programs | {ours:.0} ms | bare zsh {theirs:.0} ms | {ratio:.2} | at most 1.4"
    );
    Ok(())
}

fn bare(script: &str) -> Result {
    assert!(Command::new("zsh").args(["-fc", script]).env_clear().env("PATH", PATH).status()?.success());
    Ok(())
}

/// A whole session: the sidecar's start and exit count too.
fn gated(sidecar: &str, script: &str) -> Result {
    let mut sidecar = Command::new(sidecar).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let (mut input, output) = sidecar.stdin.take().zip(sidecar.stdout.take()).ok_or("no pipes")?;
    let mut send = |frame: Value| input.write_all(format!("{frame}\n").as_bytes());

    let params = json!({"execId": "e", "command": ["zsh", "-fc", script], "cwd": ".", "env": {"PATH": PATH}});
    send(json!({"jsonrpc": "2.0", "id": 1, "method": "zsh/execStart", "params": params}))?;
    let mut approved = 0;
    for line in BufReader::new(output).lines() {
        let frame: Value = serde_json::from_str(&line?)?;
        match frame["method"].as_str() {
            Some("zsh/requestApproval") => {
                send(json!({"jsonrpc": "2.0", "id": frame["id"], "result": {"decision": "approved"}}))?;
                approved += 1;
            }
            Some("zsh/event/execExited") => {
                send(json!({"jsonrpc": "2.0", "id": 2, "method": "zsh/shutdown"}))?
            }
            _ => assert!(frame["error"].is_null() && frame["params"]["chunkBase64"].is_null(), "{frame}"),
        }
    }
    assert!(sidecar.wait()?.success() && approved == PROGRAMS);
    Ok(())
}

fn milliseconds(work: impl FnOnce() -> Result) -> Result<f64> {
    let start = Instant::now();
    work()?;
    Ok(start.elapsed().as_secs_f64() * 1000.0)
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

//! Takes the `wiredrift` program and Codex bundles, oldest first, and times every pair of them.

use std::hint::black_box;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use serde_json::{Value, json};

fn median_milliseconds(rounds: usize, work: impl Fn()) -> f64 {
    let time = |_| {
        let start = Instant::now();
        work();
        start.elapsed().as_secs_f64() * 1000.0
    };
    let mut times: Vec<_> = (0..rounds).map(time).collect();
    times.sort_by(f64::total_cmp);
    times[rounds / 2]
}

/// Params only, since the unions hold no results.
fn covers(paths: [&String; 2]) {
    let mut bundles: [Value; 2] =
        paths.map(|path| serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap());
    for union in ["ClientRequest", "ServerRequest", "ServerNotification"] {
        let [old, new] = bundles.each_mut().map(|bundle| {
            bundle["allOf"] = json!([{"$ref": format!("#/definitions/{union}")}]);
            jsonschema::canonicalize(bundle).unwrap()
        });
        let _ = black_box([old.covers(&new), new.covers(&old)]);
    }
}

fn main() {
    let [_, program, releases @ ..] = &std::env::args().collect::<Vec<_>>()[..] else { panic!("see `run`") };
    for (index, old) in releases.iter().enumerate() {
        for new in &releases[index + 1..] {
            let ours = median_milliseconds(31, || {
                let arguments = ["breaking", new, "--against", old];
                let status = Command::new(program).args(arguments).stdout(Stdio::null()).status();
                assert_eq!(status.unwrap().code(), Some(1));
            });
            let theirs = median_milliseconds(5, || covers([old, new]));
            let [old, new] = [old, new].map(|path| Path::new(path).file_stem().unwrap().display());
            println!(
                "breaking, Codex {old} to {new} | {ours:.1} ms | jsonschema's covers {theirs:.0} ms | {:.1} times | 40",
                theirs / ours
            );
        }
    }
}

//! Takes the `wiredrift` program and two Codex bundles.

use std::hint::black_box;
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
    let [_, program, old, new] = &std::env::args().collect::<Vec<_>>()[..] else { panic!("see `run`") };
    let ours = median_milliseconds(31, || {
        let status =
            Command::new(program).args(["breaking", new, "--against", old]).stdout(Stdio::null()).status();
        assert_eq!(status.unwrap().code(), Some(1));
    });
    let theirs = median_milliseconds(5, || covers([old, new]));
    let ratio = theirs / ours;
    println!(
        "breaking, two Codex releases | {ours:.0} ms | jsonschema's covers {theirs:.0} ms | {ratio:.1} times | 20"
    );
}

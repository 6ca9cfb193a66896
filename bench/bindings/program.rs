//! The same program for either set of bindings, which are the crate's library.
//!
//! `echo` writes back each notification or request on standard input that it can decode.
//! `time` prints the nanoseconds that decoding one notification takes, in the best of many rounds.

use std::hint::black_box;
use std::time::{Duration, Instant};
use std::{env, io};

use bindings::{ClientRequest, ServerNotification};
use serde_json::{from_str, to_string};

const TIME_TO_MEASURE: Duration = Duration::from_secs(2);

fn main() -> io::Result<()> {
    let input = io::read_to_string(io::stdin())?;
    let frames = Vec::from_iter(input.lines());
    if env::args().any(|argument| argument == "time") {
        println!("{}", best_round(&frames)?.as_nanos() / frames.len() as u128);
        return Ok(());
    }
    for frame in frames {
        let notification = from_str::<ServerNotification>(frame).and_then(|frame| to_string(&frame));
        let request = || from_str::<ClientRequest>(frame).and_then(|frame| to_string(&frame));
        println!("{}", notification.or_else(|_| request()).unwrap_or_default());
    }
    Ok(())
}

fn best_round(frames: &[&str]) -> io::Result<Duration> {
    let (start, mut best) = (Instant::now(), Duration::MAX);
    while start.elapsed() < TIME_TO_MEASURE {
        let round = Instant::now();
        for frame in frames {
            black_box(from_str::<ServerNotification>(black_box(frame))?);
        }
        best = best.min(round.elapsed());
    }
    Ok(best)
}

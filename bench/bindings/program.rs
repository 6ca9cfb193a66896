//! The same program for either set of bindings, which are the crate's library. It reads a frame from each line.
//!
//! `echo` writes back each notification or request that it can decode. `decode` and `encode` print the nanoseconds
//! that all notifications take.

use std::hint::black_box;
use std::{env, io};

use bindings::{ClientRequest, ServerNotification};
use serde_json::{from_str, to_string};
use timing::best_round;

#[path = "../timing.rs"]
mod timing;

fn decode(frame: &str) -> ServerNotification {
    from_str(black_box(frame)).expect("`echo` has decoded it")
}

fn main() -> io::Result<()> {
    let input = io::read_to_string(io::stdin())?;
    let frames = Vec::from_iter(input.lines());
    match env::args().nth(1).as_deref() {
        Some("decode") => {
            println!("{}", best_round(|| frames.iter().for_each(|frame| _ = black_box(decode(frame)))));
        }
        Some("encode") => {
            let values = Vec::from_iter(frames.into_iter().map(decode));
            println!("{}", best_round(|| values.iter().for_each(|value| _ = black_box(to_string(value)))));
        }
        _ => {
            for frame in frames {
                let notification = from_str::<ServerNotification>(frame).and_then(|frame| to_string(&frame));
                let request = || from_str::<ClientRequest>(frame).and_then(|frame| to_string(&frame));
                println!("{}", notification.or_else(|_| request()).unwrap_or_default());
            }
        }
    }
    Ok(())
}

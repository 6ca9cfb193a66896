//! Reads a notification from each line, and prints the nanoseconds that one takes: as a `Value`, to decode, to encode,
//! and from the bytes of a stream through the peer to its decoded form.

use std::hint::black_box;
use std::io;

use bindings::ServerNotification;
use serde_json::{Value, from_str, to_string};
use wiredrift_rpc::peer::{Event, Limits};
use wiredrift_rpc::transport;

#[path = "../timing.rs"]
mod timing;

fn decode(frame: &str) -> ServerNotification {
    from_str(black_box(frame)).expect("the frame is valid")
}

/// Gives the number of notifications.
async fn receive(input: &'static str) -> usize {
    let (_, mut incoming) = transport::lines(input.as_bytes(), tokio::io::sink(), Limits::default());
    let mut count = 0;
    while let Some(Event::Notification(notification)) = incoming.next().await {
        black_box(notification.decode::<ServerNotification>().expect("the frame is valid"));
        count += 1;
    }
    count
}

fn main() -> io::Result<()> {
    let input = &*(io::read_to_string(io::stdin())? + "\n").leak();
    let frames = Vec::from_iter(input.lines());
    let values = Vec::from_iter(frames.iter().copied().map(decode));
    assert!(!values.iter().any(|value| matches!(value, ServerNotification::Unknown(..))));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let time = |round: &dyn Fn()| println!("{}", timing::best_round(round) / frames.len() as u128);
    time(&|| frames.iter().for_each(|frame| _ = black_box(from_str::<Value>(frame))));
    time(&|| frames.iter().for_each(|frame| _ = black_box(decode(frame))));
    time(&|| values.iter().for_each(|value| _ = black_box(to_string(value))));
    time(&|| assert_eq!(runtime.block_on(receive(input)), frames.len()));
    Ok(())
}

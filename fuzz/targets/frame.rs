//! Any bytes can be sent to a peer, and a frame that decodes encodes to one that decodes the same.

#![no_main]

use std::io::Cursor;

use wiredrift_protocol::app_server::{ClientRequest, ServerNotification, ServerRequest};
use wiredrift_rpc::peer::Limits;
use wiredrift_rpc::{Framing, Message};

macro_rules! is_stable {
    ($line:expr, $($frame:ty),*) => {$(
        if let Ok(frame) = serde_json::from_slice::<$frame>($line) {
            let written = serde_json::to_string(&frame).unwrap();
            assert_eq!(serde_json::to_string(&serde_json::from_str::<$frame>(&written).unwrap()).unwrap(), written);
        }
    )*};
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for line in bytes.split(|byte| *byte == b'\n') {
        is_stable!(line, Message, ClientRequest, ServerRequest, ServerNotification);
    }
    tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap().block_on(async {
        let limits = Limits { frame_bytes: 512, ..Limits::default() };
        for framing in [Framing::Lines, Framing::ContentLength] {
            let (_peer, mut incoming) =
                framing.streams(Cursor::new(bytes.to_vec()), tokio::io::sink(), limits);
            while incoming.next().await.is_some() {}
        }
    });
});

//! Decodes the params of a large request while finding their end.
//!
//! A link skips over params to classify a frame, and the router decodes them later. Skipping takes a quarter
//! of the time of a large call. An exchange knows its router from the start, so it can do without that pass.

use std::fmt;
use std::panic::catch_unwind;

use serde::Deserializer;
use serde::de::{IgnoredAny, MapAccess, Visitor};

use super::Link;
use super::classify::{self, Frame};
use crate::peer::decoded::Decoder;

/// Below this, reading the frame's other members twice costs more than is saved.
const MIN_BYTES: usize = 1024;

impl Link {
    /// Receives `frame` if it is a large request whose `method` comes before its `params`, and nothing is
    /// wrong with it. Otherwise gives `None`, and leaves it to the usual way, which reports errors.
    pub(super) fn receive_in_one_pass(
        &self,
        frame: &[u8],
        decoder_of: impl FnOnce(&str) -> Option<Decoder>,
    ) -> Option<()> {
        let text = std::str::from_utf8(Some(frame).filter(|frame| frame.len() >= MIN_BYTES)?).ok()?;
        let (method, rest) = method_and_rest(text)?;
        let decoder = decoder_of(method)?;
        let (decoded, length) = catch_unwind(|| decoder(rest)).ok()??;
        let (params, tail) = rest.split_at_checked(length)?;
        let without_params = [&text[..text.len() - rest.len()], "{}", tail].concat();
        let Frame::Request(id, mut call) = classify::frame(&without_params) else { return None };
        call.params = Some(params.into());
        call.decoded = Some(decoded);
        self.dispatch(Frame::Request(id, call), None);
        Some(())
    }
}

/// The method, and the text from the start of the params to the end of the frame.
fn method_and_rest(text: &str) -> Option<(&str, &str)> {
    let mut start = Start::default();
    // This stops before the end of the object, so it fails.
    _ = serde_json::Deserializer::from_str(text).deserialize_map(&mut start);
    let key = start.params_key?;
    let after_key = &text[key.as_ptr().addr() - text.as_ptr().addr() + key.len()..];
    let rest = after_key.strip_prefix('"')?.trim_start_matches(SPACE).strip_prefix(':')?;
    Some((start.method?, rest.trim_start_matches(SPACE)))
}

const SPACE: [char; 4] = [' ', '\t', '\r', '\n'];

/// Both are slices of the frame.
#[derive(Default)]
struct Start<'a> {
    method: Option<&'a str>,
    params_key: Option<&'a str>,
}

impl<'de> Visitor<'de> for &mut Start<'de> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a frame")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        while let Some(key) = members.next_key()? {
            match key {
                "method" => self.method = Some(members.next_value()?),
                "params" => {
                    self.params_key = Some(key);
                    break;
                }
                _ => _ = members.next_value::<IgnoredAny>()?,
            }
        }
        Ok(())
    }
}

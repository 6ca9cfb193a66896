//! Classifies an oversized frame by its first bytes, which are all that is kept of it.

use std::collections::HashMap;
use std::fmt;

use serde::Deserializer;
use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::classify::Id;
use crate::{FrameKind, Presence};

#[derive(Default)]
struct Head<'a> {
    id: Option<&'a RawValue>,
    members: HashMap<String, Presence>,
}

/// The frame's kind and id, as far as `start` shows them.
pub fn classify(start: &[u8]) -> (FrameKind, Option<Id<'_>>) {
    let mut head = Head::default();
    // The text is cut off, so this fails. What was read before the cut is still valid.
    _ = serde_json::Deserializer::from_slice(start).deserialize_map(&mut head);
    let kind = FrameKind::of(|name| head.members.get(name).copied().unwrap_or(Presence::Absent));
    (kind, head.id.and_then(|id| Id::parse(id.get())))
}

impl<'de> Visitor<'de> for &mut Head<'de> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a frame")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        let mut id = None;
        loop {
            let name: Option<String> = members.next_key()?;
            // A numeric id may have been cut short, so it counts only once something follows it.
            self.id = id;
            let Some(name) = name else { return Ok(()) };
            let is_id = name == "id";
            // A value that is cut off is not null.
            let presence = self.members.entry(name).insert_entry(Presence::Value).into_mut();
            if is_id {
                id = Some(members.next_value()?);
            } else if members.next_value::<Option<IgnoredAny>>()?.is_none() {
                *presence = Presence::Null;
            }
        }
    }
}

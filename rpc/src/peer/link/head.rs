//! What the first bytes of a frame say about it.

use std::fmt;

use serde::Deserializer;
use serde::de::{IgnoredAny, MapAccess, Visitor};

use crate::RequestId;

#[derive(Default)]
pub struct Head {
    pub id: Option<RequestId>,
    pub has_method: bool,
    /// Whether `result` or `error` has begun.
    pub has_outcome: bool,
}

impl Head {
    pub fn of(start: &[u8]) -> Self {
        let mut head = Self::default();
        // The text is cut off, so this fails; what it saw until then stands.
        _ = serde_json::Deserializer::from_slice(start).deserialize_map(&mut head);
        head
    }
}

impl<'de> Visitor<'de> for &mut Head {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a frame")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        let mut id = None;
        loop {
            let name: Option<String> = members.next_key()?;
            // Only what follows a number shows that it was not cut.
            self.id.clone_from(&id);
            match name.as_deref() {
                None => return Ok(()),
                Some("id") => id = Some(members.next_value()?),
                Some(name) => {
                    self.has_method |= name == "method";
                    self.has_outcome |= matches!(name, "result" | "error");
                    members.next_value::<IgnoredAny>()?;
                }
            }
        }
    }
}

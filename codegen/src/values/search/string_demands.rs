//! The demands on one string.

use foldhash::HashSet;

use crate::contract::Text;

/// The string must match every `required` shape and no `refused` one, and must not be `listed`.
pub struct StringDemands<'t> {
    pub required: &'t [&'t Text],
    pub refused: &'t [&'t Text],
    pub listed: &'t HashSet<&'t str>,
}

impl StringDemands<'_> {
    pub fn is_met_by(&self, text: &str) -> bool {
        self.test(text) == Some(true)
    }

    /// `None` if it depends on a pattern that cannot decide.
    pub fn test(&self, text: &str) -> Option<bool> {
        let mut verdict = Some(true);
        for (index, shape) in self.texts().enumerate() {
            match shape.test(text) {
                Ok(is_in) if is_in != (index < self.required.len()) => return Some(false),
                Ok(_) => {}
                Err(_) => verdict = None,
            }
        }
        if self.listed.contains(text) { Some(false) } else { verdict }
    }

    pub fn texts(&self) -> impl Iterator<Item = &Text> {
        self.required.iter().chain(self.refused).copied()
    }
}

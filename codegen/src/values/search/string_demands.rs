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
        !self.listed.contains(text)
            && self.required.iter().all(|required| required.contains(text))
            && !self.refused.iter().any(|refused| refused.contains(text))
    }

    pub fn texts(&self) -> impl Iterator<Item = &Text> {
        self.required.iter().chain(self.refused).copied()
    }
}

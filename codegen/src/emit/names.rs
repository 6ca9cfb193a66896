//! Distinct names for generated files and identifiers.

use std::collections::BTreeMap;

use foldhash::HashSet;

use crate::contract::free_number;

/// The longest name that [`ascii_identifier`] gives, well under what file systems allow.
const LONGEST_NAME: usize = 120;

/// Hands out names that differ in more than case, so that they are distinct on every disk too.
#[derive(Debug, Clone, Default)]
pub struct Scope {
    taken: HashSet<String>,
}

impl Scope {
    pub fn reserving<'a>(reserved: impl IntoIterator<Item = &'a str>) -> Self {
        Self { taken: reserved.into_iter().map(str::to_lowercase).collect() }
    }

    /// A scope for file names, in which the device names of Windows and `reserved` are taken.
    pub fn of_files<'a>(reserved: impl IntoIterator<Item = &'a str>) -> Self {
        let mut scope = Self::reserving(reserved.into_iter().chain(["con", "prn", "aux", "nul"]));
        scope.taken.extend((0..10).flat_map(|n| [format!("com{n}"), format!("lpt{n}")]));
        scope
    }

    /// Takes `wanted` or, if that is taken, `wanted` with a free number after it.
    pub fn claim(&mut self, wanted: &str) -> String {
        let lowercase = wanted.to_lowercase();
        if self.taken.insert(lowercase.clone()) {
            return wanted.to_owned();
        }
        let number = free_number(|number| self.taken.contains(&format!("{lowercase}{number}")));
        self.taken.insert(format!("{lowercase}{number}"));
        format!("{wanted}{number}")
    }

    /// Names every key. Numbers go to the later keys of a clash, and never take a name that another key wants.
    pub fn claim_all<K: Ord>(
        &mut self,
        wanted: impl IntoIterator<Item = (K, String)>,
    ) -> BTreeMap<K, String> {
        let mut named: BTreeMap<K, String> = wanted.into_iter().collect();
        let clashing: Vec<_> =
            named.values_mut().filter(|name| !self.taken.insert(name.to_lowercase())).collect();
        for name in clashing {
            *name = self.claim(name);
        }
        named
    }
}

/// `text` as ASCII letters, digits and underscores, not empty and not starting with a digit.
pub fn ascii_identifier(text: &str) -> String {
    let kept = text.chars().take(LONGEST_NAME).map(|c| if c.is_ascii_alphanumeric() { c } else { '_' });
    let name: String = kept.collect();
    if name.starts_with(|c: char| !c.is_ascii_digit()) { name } else { format!("_{name}") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_never_takes_a_wanted_name() {
        let wanted = ["ID", "Id", "Id2", "con", "../x"].map(|name| (name, ascii_identifier(name)));
        let named = Scope::of_files([]).claim_all(wanted);
        assert_eq!(named.into_values().collect::<Vec<_>>(), ["___x", "ID", "Id3", "Id2", "con2"]);
    }
}

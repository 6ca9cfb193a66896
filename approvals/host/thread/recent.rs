//! A list that forgets its oldest entries.

use std::collections::VecDeque;

use serde::Serialize;

/// Far below the largest frame, since a client that resumes gets a whole list in one frame.
const KEPT_BYTES: usize = 16 << 20;

/// The latest entries whose JSON fits in [`KEPT_BYTES`], and always the very latest.
#[derive(Clone)]
pub struct Recent<T> {
    entries: VecDeque<(T, usize)>,
    bytes: usize,
}

impl<T: Serialize> Recent<T> {
    pub fn new() -> Self {
        Self { entries: VecDeque::new(), bytes: 0 }
    }

    pub fn push(&mut self, entry: T) {
        let bytes = serde_json::to_vec(&entry).map_or(0, |json| json.len());
        self.bytes += bytes;
        while self.bytes > KEPT_BYTES
            && let Some((_, freed)) = self.entries.pop_front()
        {
            self.bytes -= freed;
        }
        self.entries.push_back((entry, bytes));
    }

    /// The latest entry that matches, for a change that keeps its size about the same.
    pub fn find_mut(&mut self, matches: impl Fn(&T) -> bool) -> Option<&mut T> {
        self.entries.iter_mut().rev().map(|(entry, _)| entry).find(|entry| matches(entry))
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Oldest first.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &T> + ExactSizeIterator {
        self.entries.iter().map(|(entry, _)| entry)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_oldest_entries_make_room_and_the_latest_always_stays() {
        let mut recent = Recent::new();
        let mut push = |number: u8, bytes| {
            recent.push((number, "x".repeat(bytes)));
            recent.iter().map(|entry| entry.0).collect::<Vec<_>>()
        };
        assert_eq!(push(1, KEPT_BYTES / 2), [1]);
        assert_eq!(push(2, 0), [1, 2]);
        assert_eq!(push(3, KEPT_BYTES / 2), [2, 3]);
        assert_eq!(push(4, KEPT_BYTES), [4]);
        assert_eq!(push(5, 0), [5]);
    }
}

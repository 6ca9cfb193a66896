//! Matches a pattern that has back-references as ECMAScript does, up to a limit of steps.

use super::program::{Action, Entry, Program, Step};

/// The limit is low because a recording or an enum can have many texts that each reach it.
const MOST_STEPS: usize = 300_000;
const STEPS_PER_CHARACTER: usize = 32;

type Slots = Vec<Option<usize>>;

/// What to do when a path fails.
enum Undo {
    /// Go on from a step and a position.
    Resume(usize, usize),
    Restore(usize, Option<usize>),
}

/// `None` if it takes too many steps.
pub fn matches(program: &Program, text: &[char]) -> Option<bool> {
    let mut run = Run { program, text, budget: MOST_STEPS + STEPS_PER_CHARACTER * text.len() };
    let mut slots = vec![None; program.slots];
    for position in 0..=text.len() {
        if run.matches_at(program.main, position, &mut slots)? {
            return Some(true);
        }
    }
    Some(false)
}

struct Run<'a> {
    program: &'a Program,
    text: &'a [char],
    budget: usize,
}

impl Run<'_> {
    fn spend(&mut self, steps: usize) -> Option<()> {
        self.budget.checked_sub(steps).map(|left| self.budget = left)
    }

    /// Leaves the captures of the match in `slots`. Without a match they stay as they were.
    fn matches_at(&mut self, entry: Entry, position: usize, slots: &mut Slots) -> Option<bool> {
        let mut undo = vec![Undo::Resume(entry.start, position)];
        while let Some(last) = undo.pop() {
            let (at, position) = match last {
                Undo::Resume(at, position) => (at, position),
                Undo::Restore(slot, earlier) => {
                    slots[slot] = earlier;
                    continue;
                }
            };
            self.spend(1)?;
            let Step { action, next } = &self.program.steps[at];
            let mut store = |slots: &mut Slots, slot: usize, value| {
                undo.push(Undo::Restore(slot, std::mem::replace(&mut slots[slot], value)));
            };
            // The text that the step would take, if that has this length.
            let upcoming = |length: usize| {
                let start = if entry.is_backward { position.checked_sub(length)? } else { position };
                self.text.get(start..start + length)
            };
            let taken = match *action {
                Action::Accept => return Some(true),
                Action::Class(class) => self.program.takes(class, upcoming(1).map(|c| c[0])).then_some(1),
                Action::Fork(other) => {
                    undo.push(Undo::Resume(other, position));
                    Some(0)
                }
                Action::Start => (position == 0).then_some(0),
                Action::End => (position == self.text.len()).then_some(0),
                Action::Advanced(slot) => (slots[slot] != Some(position)).then_some(0),
                Action::Save(slot) => {
                    store(slots, slot, Some(position));
                    Some(0)
                }
                Action::Forget(ref range) => {
                    self.spend(range.len())?;
                    range.clone().for_each(|slot| store(slots, slot, None));
                    Some(0)
                }
                Action::BackReference(group) => {
                    let bounds = slots[2 * group].zip(slots[2 * group + 1]);
                    let captured =
                        bounds.and_then(|(start, end)| self.text.get(start..end)).unwrap_or_default();
                    let is_repeated = upcoming(captured.len()) == Some(captured);
                    self.spend(captured.len() / 16)?;
                    is_repeated.then_some(captured.len())
                }
                Action::Look { index, is_negated } => {
                    self.spend(slots.len())?;
                    let mut inner = slots.clone();
                    let holds =
                        self.matches_at(self.program.looks[index], position, &mut inner)? != is_negated;
                    inner.into_iter().enumerate().for_each(|(slot, value)| store(slots, slot, value));
                    holds.then_some(0)
                }
            };
            let moved = |length| if entry.is_backward { position - length } else { position + length };
            undo.extend(taken.map(|length| Undo::Resume(*next, moved(length))));
        }
        Some(false)
    }
}

//! Matches in linear time, by following all paths through a program at once.
//!
//! Each look-around takes one more pass over the text. `runtime/pattern.ts` does the same for TypeScript.

use super::program::{Action, Entry, Program, Step};

/// `None` if it takes more than `budget` steps.
pub fn matches(program: &Program, text: &[char], budget: usize) -> Option<bool> {
    let mut sweep =
        Sweep { program, text, budget, holds: Vec::new(), seen: vec![0; program.steps.len()], round: 0 };
    for look in &program.looks {
        let ends = sweep.ends(*look)?;
        sweep.holds.push(ends);
    }
    Some(sweep.ends(program.main)?.contains(&true))
}

struct Sweep<'a> {
    program: &'a Program,
    text: &'a [char],
    budget: usize,
    /// For each look-around so far, the positions at which it matches.
    holds: Vec<Vec<bool>>,
    /// For each step, the last round that visited it.
    seen: Vec<usize>,
    round: usize,
}

impl Sweep<'_> {
    /// For each position, whether a match that starts anywhere ends there.
    fn ends(&mut self, entry: Entry) -> Option<Vec<bool>> {
        let length = self.text.len();
        let (mut ends, mut pending, mut later) = (vec![false; length + 1], Vec::new(), Vec::new());
        for count in 0..=length {
            let position = if entry.is_backward { length - count } else { count };
            let c = self.text.get(position.wrapping_sub(entry.is_backward.into())).copied();
            self.round += 1;
            pending.push(entry.start);
            while let Some(at) = pending.pop() {
                self.budget = self.budget.checked_sub(1)?;
                if std::mem::replace(&mut self.seen[at], self.round) == self.round {
                    continue;
                }
                let Step { ref action, next } = self.program.steps[at];
                match *action {
                    Action::Accept => ends[position] = true,
                    Action::Class(class) if self.program.takes(class, c) => later.push(next),
                    Action::Fork(other) => pending.extend([other, next]),
                    Action::Start if position == 0 => pending.push(next),
                    Action::End if position == length => pending.push(next),
                    Action::Look { index, is_negated } if self.holds[index][position] != is_negated => {
                        pending.push(next);
                    }
                    _ => {}
                }
            }
            std::mem::swap(&mut pending, &mut later);
        }
        Some(ends)
    }
}

//! Whether a backtracking engine may need more than linear time for a pattern.
//!
//! Such an engine tries each path on its own. So it is linear if, whatever the text, only a few paths reach the same
//! step at the same position. This counts them, for every text.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::program::{Action, Engine, Program, Step};
use super::{Expr, classes};

const MOST_PATHS: usize = 32;
/// A pattern that takes more steps than this to examine counts as risky.
const MOST_STEPS: usize = 1 << 20;
/// Paths through a look-behind are not counted, so only a short one is safe.
const LARGEST_LOOK_BEHIND: usize = 24;

/// The paths after some text.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Paths {
    /// The step of each, and whether it is sure to be a match if it ends: no look-around is on it or around it.
    steps: Vec<(usize, bool)>,
    is_start: bool,
    /// Whether a match was found, so that the engine will try no later start.
    has_matched: bool,
}

pub fn is_risky(expr: &Expr) -> bool {
    let is_long_look_behind = |expr: &Expr| {
        matches!(expr, Expr::Look { is_behind: true, .. })
            && (expr.size() > LARGEST_LOOK_BEHIND
                || expr.any(&|e| matches!(e, Expr::Repeat { most: None, .. })))
    };
    expr.any(&is_long_look_behind)
        || Program::new(expr, Engine::Automaton).and_then(|program| explore(&program)).is_none()
}

/// `None` if some text has too many paths, or the budget runs out.
fn explore(program: &Program) -> Option<()> {
    let alphabet = classes::representatives(&Vec::from_iter(&program.classes), &BTreeSet::new());
    let mut pending = vec![Paths { steps: Vec::new(), is_start: true, has_matched: false }];
    let (mut seen, mut budget) = (HashSet::default(), MOST_STEPS);
    while let Some(Paths { mut steps, is_start, mut has_matched }) = pending.pop() {
        steps.extend((!has_matched).then_some((program.main.start, true)));
        let (mut visits, mut waiting) = (HashMap::default(), Vec::new());
        while let Some((at, is_sure)) = steps.pop() {
            budget = budget.checked_sub(1)?;
            let Step { ref action, next } = program.steps[at];
            if !matches!(action, Action::Accept)
                && *visits.entry(at).and_modify(|n| *n += 1).or_insert(1) > MOST_PATHS
            {
                return None;
            }
            match *action {
                Action::Accept => has_matched |= is_sure,
                Action::Class(class) => waiting.push((class, (next, is_sure))),
                Action::Fork(other) => steps.extend([(other, is_sure), (next, is_sure)]),
                Action::Start if is_start => steps.push((next, is_sure)),
                Action::End => steps.push((next, false)),
                Action::Look { index, .. } => {
                    let look = program.looks[index];
                    steps.extend(
                        [(next, false)].into_iter().chain((!look.is_behind).then_some((look.start, false))),
                    );
                }
                _ => {}
            }
        }
        waiting.sort_unstable_by_key(|(_, path)| *path);
        for &c in &alphabet {
            budget = budget.checked_sub(1 + waiting.len() / 8)?;
            let taken = waiting.iter().filter(|(class, _)| program.takes(*class, Some(c)));
            let paths = Paths { steps: taken.map(|(_, path)| *path).collect(), is_start: false, has_matched };
            if seen.insert(paths.clone()) {
                pending.push(paths);
            }
        }
    }
    Some(())
}

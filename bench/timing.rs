//! What the programs around generated bindings share.

use std::time::{Duration, Instant};

const TIME_TO_MEASURE: Duration = Duration::from_secs(2);

/// The nanoseconds of the fastest of many rounds.
pub fn best_round(mut round: impl FnMut()) -> u128 {
    let (start, mut best) = (Instant::now(), Duration::MAX);
    while start.elapsed() < TIME_TO_MEASURE {
        let round_start = Instant::now();
        round();
        best = best.min(round_start.elapsed());
    }
    best.as_nanos()
}

//! Runs work on threads whose stacks are large enough for the most deeply nested source.

use std::thread::{self, Scope, ScopedJoinHandle};

/// Readers, emitters and the checker recurse. Only the pages that they touch take memory.
const STACK_SIZE: usize = 64 << 20;

/// Runs `work`, with the same stack on every platform.
pub fn with_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    thread::scope(|scope| join(spawn(scope, work)))
}

/// Runs `first` and `second` at the same time.
pub fn both<A, B: Send>(first: impl FnOnce() -> A, second: impl FnOnce() -> B + Send) -> (A, B) {
    thread::scope(|scope| {
        let second = spawn(scope, second);
        (first(), join(second))
    })
}

/// Maps a few large items at the same time, and keeps their order.
pub fn map<I: Sync, T: Send>(items: &[I], work: &(impl Fn(&I) -> T + Sync)) -> Vec<T> {
    let Some((first, others)) = items.split_first() else { return Vec::new() };
    thread::scope(|scope| {
        let others: Vec<_> = others.iter().map(|item| spawn(scope, move || work(item))).collect();
        [work(first)].into_iter().chain(others.into_iter().map(join)).collect()
    })
}

/// Maps many small items, on every core if they are enough to pay for the threads, and keeps their order.
pub fn map_many<I: Sync, T: Send>(items: &[I], work: impl Fn(&I) -> T + Sync) -> Vec<T> {
    const FEWEST_FOR_A_THREAD: usize = 128;
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let shares: Vec<_> = items.chunks(items.len().div_ceil(cores).max(FEWEST_FOR_A_THREAD)).collect();
    map(&shares, &|share| share.iter().map(&work).collect::<Vec<_>>()).into_iter().flatten().collect()
}

fn spawn<'scope, T: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    work: impl FnOnce() -> T + Send + 'scope,
) -> ScopedJoinHandle<'scope, T> {
    let builder = thread::Builder::new().stack_size(STACK_SIZE);
    builder.spawn_scoped(scope, work).unwrap_or_else(|error| {
        // Every thread starts before any file is written, so there is nothing to clean up.
        eprintln!("error: cannot start a thread: {error}\n   = help: raise the limit on memory or processes");
        std::process::exit(2)
    })
}

fn join<T>(thread: ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

//! Recognising that a process is retrying a program, so that the host is asked once.
//!
//! After a denial a shell goes on along `PATH`. After an approved file turns out to have no `#!`
//! line, it hands that file to `/bin/sh`.

use std::collections::VecDeque;
use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use libc::seccomp_notif;
use rustix::time::{ClockId, clock_gettime};

use super::caller::Caller;
use crate::approver::Verdict;
use crate::program::{Files, Program};

/// A retry comes at once, so few verdicts are kept. A forgotten one only means asking again.
const REMEMBERED: usize = 256;

/// The latest verdicts of one command.
#[derive(Default)]
pub struct Retries {
    attempts: VecDeque<Attempt>,
    /// Arguments can be megabytes, so only hashes are kept, under a key that the command cannot know.
    hasher: RandomState,
}

struct Attempt {
    /// The thread, and the address that it called from. An exec that succeeds moves that code.
    site: (u32, u64),
    /// When, in clock ticks since the system started. A thread that started later has reused the id.
    tick: u64,
    files: Files,
    argv: u64,
    /// The hash of the arguments after the zeroth, with the folder and the environment.
    operands: u64,
    verdict: Verdict,
}

impl Retries {
    pub fn record(&mut self, call: &seccomp_notif, program: &Program, verdict: Verdict) {
        self.attempts.truncate(REMEMBERED - 1);
        self.attempts.push_front(Attempt {
            site: site(call),
            tick: current_tick(),
            files: program.files.clone(),
            argv: self.hasher.hash_one(&program.argv),
            operands: self.operands(program, 1),
            verdict,
        });
    }

    /// The verdict that already covers `program`, if any.
    pub fn recall(&self, call: &seccomp_notif, caller: &Caller, program: &Program) -> Option<Verdict> {
        let last = self.attempts.iter().find(|earlier| earlier.site == site(call))?;
        let same_argv = last.argv == self.hasher.hash_one(&program.argv);
        let same_program =
            || same_argv && last.files == program.files && last.operands == self.operands(program, 1);
        let through_sh = || {
            last.operands == self.operands(program, 2)
                && last.files.leading_arguments == ["/bin/sh"]
                && last.files.binary() == &program.files.program
                && program.files.script.as_ref() == Some(&last.files.program)
        };
        let is_retry = match last.verdict {
            Verdict::Deny => same_argv,
            Verdict::Run => same_program() || through_sh(),
        };
        (is_retry && caller.start().is_ok_and(|start| start.tick <= last.tick)).then_some(last.verdict)
    }

    fn operands(&self, program: &Program, from: usize) -> u64 {
        self.hasher.hash_one((program.argv.get(from..).unwrap_or_default(), &program.cwd, &program.env))
    }
}

fn site(call: &seccomp_notif) -> (u32, u64) {
    (call.pid, call.data.instruction_pointer)
}

fn current_tick() -> u64 {
    let uptime = Duration::try_from(clock_gettime(ClockId::Boottime)).unwrap_or_default();
    (uptime.as_secs_f64() * procfs::ticks_per_second() as f64) as u64
}

//! Recognising a process's further tries at one program, so that the host is asked once.
//!
//! After a denial a shell goes on along `PATH`. After an approved file turns out to have no `#!`
//! line, it hands that file to `/bin/sh`.

use std::collections::VecDeque;
use std::ffi::OsStr;
use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;

use super::caller::Image;
use crate::approver::Verdict;
use crate::program::Program;

/// A retry comes at once, so a short memory does. What is forgotten is only asked again.
const REMEMBERED: usize = 256;

/// The latest verdicts of one command.
#[derive(Default)]
pub struct Retries {
    tries: VecDeque<Try>,
    /// Arguments can be megabytes, so only hashes are kept, under a key that the command cannot know.
    hasher: RandomState,
}

struct Try {
    image: Image,
    file: PathBuf,
    argv: u64,
    /// The hash of the arguments after the zeroth, with the folder.
    operands: u64,
    verdict: Verdict,
}

impl Retries {
    /// Notes the verdict on what `image` tried to start.
    pub fn record(&mut self, image: Image, program: &Program, verdict: Verdict) {
        self.tries.truncate(REMEMBERED - 1);
        let (argv, operands) = (self.hasher.hash_one(&program.argv), self.operands(program, 1));
        self.tries.push_front(Try { image, file: program.file.clone(), argv, operands, verdict });
    }

    /// The verdict that already covers `program`, if any. `resolve` finds a file as the caller would.
    pub fn recall(
        &self,
        image: Image,
        program: &Program,
        resolve: impl Fn(&OsStr) -> Option<PathBuf>,
    ) -> Option<Verdict> {
        let last = self.tries.iter().find(|earlier| earlier.image == image)?;
        let same_argv = last.argv == self.hasher.hash_one(&program.argv);
        let same_program =
            || same_argv && last.file == program.file && last.operands == self.operands(program, 1);
        let through_sh = || {
            last.operands == self.operands(program, 2)
                && resolve("/bin/sh".as_ref()).is_some_and(|sh| sh == program.file)
                && program
                    .argv
                    .get(1)
                    .and_then(|script| resolve(script))
                    .is_some_and(|file| file == last.file)
        };
        let is_retry = match last.verdict {
            Verdict::Deny => same_argv,
            Verdict::Run => same_program() || through_sh(),
        };
        is_retry.then_some(last.verdict)
    }

    fn operands(&self, program: &Program, from: usize) -> u64 {
        self.hasher.hash_one((program.argv.get(from..).unwrap_or_default(), &program.cwd))
    }
}

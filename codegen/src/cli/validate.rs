//! `wiredrift validate`: checks recorded traffic against a source.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use clap::ValueHint;

use super::Global;
use super::flags::{SourceFlags, source_help};
use super::report::{Coverage, Format, Gap, Report, count};
use crate::contract::Contract;
use crate::finding::Level;
use crate::judge::traffic::{Checker, Groups, LazyFinding, Quoting, Tally};
use crate::read::recording::Lines;
use crate::values::Frames;
use crate::{Error, Result};

const STANDARD_INPUT: &str = "-";

/// What to check, and against what.
#[derive(clap::Args)]
pub struct Args {
    #[arg(help = source_help("The protocol to validate against"), value_hint = ValueHint::AnyPath)]
    source: PathBuf,

    /// The recordings; `-` is standard input
    #[arg(value_name = "RECORDING", default_value = STANDARD_INPUT, value_hint = ValueHint::FilePath)]
    recordings: Vec<PathBuf>,

    #[command(flatten)]
    reading: SourceFlags,
}

pub fn run(args: Args, global: &Global, report: &mut Report) -> Result<()> {
    let contract = args.reading.source(&args.source).read()?;
    let contract = contract.with_params_as_read(true);
    if contract.root.is_some() && contract.standalone.len() > 1 {
        return Err(Error::new("the schema has only definitions, so it does not say what a message must be")
            .at(args.source.display())
            .help("give it a root, such as `\"$ref\": \"#/definitions/Message\"`"));
    }
    let frames = Frames::of(&contract);
    let quoting =
        if global.format.is_published() { Quoting::only_names_of(&contract) } else { Quoting::Everything };
    let mut checker = Checker::new(&frames, &quoting);
    let name = |path: &PathBuf| match path == Path::new(STANDARD_INPUT) {
        true => "<stdin>".to_owned(),
        false => path.display().to_string(),
    };
    let names: Vec<_> = args.recordings.iter().map(name).collect();

    let groups = (global.format != Format::Json).then(Groups::default);
    let mut findings = Findings { report, groups, errors: 0, notes: 0 };
    let outcome = args.recordings.iter().zip(&names).try_for_each(|(path, name)| {
        check(path, name, &mut checker, &mut findings)
            .map_err(|error| Error::new(format!("cannot read the recording: {error}")).at(name))
    });
    let Findings { report, groups, errors, notes } = findings;
    groups.into_iter().flat_map(Groups::into_findings).for_each(|finding| report.add(finding));
    outcome?;

    let verdict = if errors == 0 { "valid" } else { "invalid" };
    let (errors, notes, lines) =
        (count(errors, "error"), count(notes, "note"), count(checker.tally().lines, "line"));
    report.cover(coverage(&contract, &checker));
    report.conclude(format!(
        "{verdict}: {errors} and {notes} in {lines} of {}",
        count(names.len(), "recording")
    ));
    Ok(())
}

fn coverage(contract: &Contract, checker: &Checker) -> Coverage {
    let Tally {
        lines,
        unknown_frames,
        extension_frames,
        unpaired_replies,
        unchecked_values,
        empty_recordings,
    } = checker.tally();
    let (seen, methods) = (checker.methods_seen(), contract.methods.len());
    let words = match &contract.root {
        Some(root) => format!("{} checked against `{root}`", count(lines, "line")),
        None => format!("{seen} of {} seen", count(methods, "method")),
    };
    let mut coverage = Coverage::new("", contract);
    coverage.judged(words, &[("methods", methods), ("methods_seen", seen), ("lines", lines)]);
    for (gap, number) in [
        (
            Gap("unknown_method_frames", "frame of an unknown method", "frames of unknown methods"),
            unknown_frames,
        ),
        (Gap("extension_frames", "frame of an extension", "frames of extensions"), extension_frames),
        (Gap("unpaired_replies", "unpaired reply", "unpaired replies"), unpaired_replies),
        (
            Gap("unchecked_values", "value that cannot be checked", "values that cannot be checked"),
            unchecked_values,
        ),
        (Gap("empty_recordings", "empty recording", "empty recordings"), empty_recordings),
    ] {
        coverage.not_judged(gap, number);
    }
    coverage
}

fn check<'f>(
    path: &Path,
    name: &'f str,
    checker: &mut Checker,
    findings: &mut Findings<'f>,
) -> io::Result<()> {
    let input: Box<dyn Read> =
        if path == Path::new(STANDARD_INPUT) { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let mut lines = Lines::new(input);
    while let Some(line) = lines.read()? {
        checker.line(&line, &mut |occurrence| findings.add(&occurrence, name, line.number));
        if findings.groups.is_none() && lines.may_wait() {
            findings.report.flush();
        }
    }
    checker.end_recording(&mut |occurrence| findings.add(&occurrence, name, 1));
    Ok(())
}

/// Findings on their way to the report: at once for a program, and grouped at the end for people.
struct Findings<'f> {
    report: &'f mut Report,
    groups: Option<Groups<'f>>,
    errors: usize,
    notes: usize,
}

impl<'f> Findings<'f> {
    fn add(&mut self, occurrence: &LazyFinding, file: &'f str, line: u64) {
        *(if occurrence.rule.level() == Level::Error { &mut self.errors } else { &mut self.notes }) += 1;
        match &mut self.groups {
            Some(groups) => groups.add(occurrence, file, line),
            None => self.report.add(occurrence.finding(file, line)),
        }
    }
}

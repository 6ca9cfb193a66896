//! `breaking` on generated pairs of Rust types, with serde as the judge.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::process::Command;

use serde_json::Value;
use wiredrift::internals::contract::{Contract, Form, Shape};
use wiredrift::internals::judge::breaking::{Options, compare};
use wiredrift::internals::read::rust::{Crate, Examples, ExportOptions, NOT_TRIED, Table, TrialResult};
use wiredrift::{Finding, Level, Version};
use wiredrift_tests::{repository, scratch_target};

use crate::pairs;
use crate::support::Written;

const PAIRS_PER_CRATE: usize = 250;
/// Compiling the pairs is slow, so `.ci/run` runs the rest of the first crate.
const QUICK_PAIRS: usize = 50;

const DEPENDENCIES: &str = r#"
chrono = { version = "0.4", default-features = false, features = ["alloc", "serde"] }
fastrand = "2"
indexmap = { version = "2", features = ["serde"] }
schemars = { version = "1", features = ["chrono04", "indexmap2", "url2", "uuid1"] }
serde = { version = "1", features = ["derive"] }
serde_json = "1"
serde_repr = "0.1"
serde_with = { version = "3", features = ["base64", "chrono_0_4", "hex", "schemars_1"] }
url = { version = "2", features = ["serde"] }
uuid = { version = "1", features = ["serde"] }
"#;

const IMPORTS: &str = "#![allow(warnings)]
mod support;
use std::{collections::*, net::*, num::*, time::Duration};
use {chrono::{DateTime, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime, Utc}, indexmap::IndexMap, url::Url, uuid::Uuid};
use {schemars::{JsonSchema, JsonSchema_repr}, serde::{Deserialize, Serialize}, serde_json::Value, serde_repr::*};
use serde_with::{base64::Base64, hex::Hex, *};
use support::*;
";

#[test]
fn no_pair_that_serde_breaks_passes_and_serde_refuses_every_example() {
    // CONTRIBUTING.md says how to run more. A list of numbers runs only those.
    let chosen = std::env::var("WIREDRIFT_PAIRS").unwrap_or(format!("0..{QUICK_PAIRS}"));
    let numbers: Vec<usize> = match chosen.split_once("..") {
        Some((start, end)) => (start.parse().unwrap()..end.parse().unwrap()).collect(),
        None => chosen.split(',').map(|number| number.parse().unwrap()).collect(),
    };
    let mut tally = Tally::default();
    numbers.chunks(PAIRS_PER_CRATE).for_each(|numbers| tally.add(numbers));
    let Tally { broken, lying, untried, examples, respelled, values, faults } = tally;
    println!(
        "{} pairs, {lying} lie, {untried} not fully tried, serde breaks {broken}; {values} values, {examples} examples, {respelled} read in another spelling",
        numbers.len()
    );
    for (number, fault) in &faults {
        let [old, new] = pairs::pair(*number).map(|version| declarations(&version.source));
        println!("\nP{number}: {fault}\n--- old\n{old}\n--- new\n{new}");
    }
    assert_eq!(faults.len(), 0);
    assert!(broken > 0 || numbers.len() < QUICK_PAIRS);
    let is_varied =
        (numbers.len() / 4..numbers.len() * 3 / 4).contains(&broken) && examples >= broken && lying > 0;
    assert!(is_varied || numbers.len() < PAIRS_PER_CRATE - QUICK_PAIRS);
}

#[derive(Default)]
struct Tally {
    broken: usize,
    lying: usize,
    untried: usize,
    examples: usize,
    /// The examples that serde reads, in a spelling that it never writes.
    respelled: usize,
    values: usize,
    faults: Vec<(usize, String)>,
}

impl Tally {
    fn add(&mut self, numbers: &[usize]) {
        let project = write_crate(numbers);
        let export = project.export(ExportOptions::default()).unwrap_or_else(|error| panic!("{error}"));
        let tables = ["old", "new"].map(|name| export.table(Some(name), "").unwrap());
        let tried = tables.map(|table| table.try_types("pairs", &Examples::new()).unwrap());
        let findings = compare(&tried[0].contract, &tried[1].contract, &Options::default());
        let written = written_values(&project);
        for &number in numbers {
            let lies = pairs::pair(number).map(|version| version.lies);
            let written: Vec<_> = written.iter().filter(|written| written.pair == number).collect();
            let (mut is_honest, mut is_tried) = (true, true);
            for (side, tried) in tried.iter().enumerate() {
                let mut noted = tried.findings.iter().filter(|finding| is_about(finding, number));
                let error = noted.clone().find(|finding| finding.level == Level::Error);
                let is_untried = noted.any(|finding| finding.rule == NOT_TRIED);
                is_tried &= !is_untried;
                let own = written.iter().filter(|written| written.is_by_old == (side == 0));
                let unfit = own.map(|own| &own.value).find(|own| !fits(&tried.contract, number, own));
                match (error, unfit) {
                    (Some(error), None) if !lies[side] => {
                        self.faults.push((number, format!("no lie: {error:?}")))
                    }
                    (None, Some(value)) if !is_untried => {
                        self.faults.push((number, format!("the schema refuses {value}")));
                    }
                    _ => {}
                }
                is_honest &= error.is_none() && unfit.is_none();
            }
            if is_honest {
                let findings: Vec<_> = findings.iter().filter(|finding| is_about(finding, number)).collect();
                self.judge_verdict(number, &written, &findings, is_tried);
                findings.iter().for_each(|finding| self.judge_example(number, tables, finding));
            }
            self.lying += usize::from(!is_honest);
            self.untried += usize::from(!is_tried);
            self.values += written.len();
        }
    }

    fn judge_verdict(&mut self, number: usize, written: &[&Written], findings: &[&Finding], is_tried: bool) {
        let reads = |value: &Written, is_old| if is_old { value.old_reads } else { value.new_reads };
        let mut is_broken = false;
        for (writer, is_old) in [(Version::Old, true), (Version::New, false)] {
            // Where both versions refuse some of their own values, no change may be to blame.
            let is_reader_sound = written.iter().all(|v| v.is_by_old == is_old || reads(v, !is_old));
            let mut own = written.iter().filter(|value| value.is_by_old == is_old);
            let Some(refused) = own.find(|v| !reads(v, !is_old) && (is_reader_sound || reads(v, is_old)))
            else {
                continue;
            };
            is_broken = true;
            // The pair must fail. If all its types were tried, it must fail for this writer.
            if !findings.iter().any(|f| f.level <= Level::Unknown && (f.writer == Some(writer) || !is_tried))
            {
                self.faults.push((number, format!("passes, but {writer} writes {}", refused.value)));
            }
        }
        self.broken += usize::from(is_broken);
    }

    fn judge_example(&mut self, number: usize, tables: [&Table; 2], finding: &Finding) {
        let (Level::Break, Some(writer), Some(example)) = (finding.level, finding.writer, &finding.example)
        else {
            return;
        };
        let (reader, value) = (writer.other(), if is_result(number) { &example["result"] } else { example });
        let table = tables[usize::from(reader == Version::New)];
        let index = table.index_of(&format!("pairs::{reader}::P{number}")).unwrap();
        self.examples += 1;
        // serde may read a struct from an array, and `()` from `{}`. The contract leaves those out on purpose.
        let has = |words| finding.message.contains(words);
        let may_be_respelled =
            finding.rule == "type-changed" && has("an object") && (has("an array") || has("be null"));
        match table.try_value(index, value, false).unwrap() {
            TrialResult::Refused { .. } => {}
            _ if may_be_respelled => self.respelled += 1,
            _ => self.faults.push((number, format!("{reader} reads {value}: {}", finding.message))),
        }
    }
}

/// Whether the pair's type is the result of a method. The others are stored types.
///
/// A stored type is known by its name, and a transparent one has none of its own.
fn is_result(number: usize) -> bool {
    let is_transparent = |version: &pairs::Version| version.source.contains("transparent");
    !number.is_multiple_of(4) || pairs::pair(number).iter().any(is_transparent)
}

fn is_about(finding: &Finding, number: usize) -> bool {
    let root = finding.type_name.as_deref().and_then(|name| name.split('x').next());
    let mut methods = finding.affects.iter().flatten().map(|affected| affected.method.as_str());
    let name = format!("P{number}");
    root == Some(&name)
        || methods.any(|method| method == name)
        || finding.message.contains(&format!("`{name}`"))
}

fn fits(contract: &Contract, number: usize, value: &Value) -> bool {
    let name = format!("P{number}");
    let result = || contract.methods.iter().find(|method| method.name == name)?.result.clone();
    let shape = contract.type_named(&name).cloned().map(Shape::Ref).or_else(result);
    shape.is_none_or(|shape| contract.accepts(&shape, Form::Written, value))
}

fn declarations(source: &str) -> String {
    let derives = "#[derive(Serialize, Deserialize, JsonSchema)]";
    let lines = source.lines().filter(|line| !line.starts_with("impl"));
    lines.collect::<Vec<_>>().join("\n").replace(derives, "").replace("#[serde_as] ", "")
}

/// The crate is in the target folder, so that a second run has nothing to build.
fn write_crate(numbers: &[usize]) -> Crate {
    let (mut text, mut judged) = (IMPORTS.to_owned(), String::new());
    for (side, name) in ["old", "new"].into_iter().enumerate() {
        let (mut items, mut methods, mut stored) = (String::new(), String::new(), String::new());
        for &n in numbers {
            items += &pairs::pair(n)[side].source;
            match is_result(n) {
                true => write!(methods, "M{n} = \"P{n}\" -> P{n}; ").unwrap(),
                false => write!(stored, "P{n}, ").unwrap(),
            }
        }
        let table = format!("export; client requests {{ {methods} }} types {{ {stored} }}");
        writeln!(text, "mod {name} {{\nuse super::*;\n{items}wiredrift_rpc::protocol! {{ {table} }}\n}}")
            .unwrap();
    }
    numbers.iter().for_each(|n| writeln!(judged, "judge::<old::P{n}, new::P{n}>({n});").unwrap());
    let export = r#"wiredrift_rpc::export::main(&[("old", old::export()), ("new", new::export())])"#;
    let judge = format!("if std::env::var_os(\"JUDGE\").is_some() {{\n{judged}return 0.into();\n}}");
    writeln!(text, "fn main() -> std::process::ExitCode {{\n{judge}\n{export}\n}}").unwrap();

    let rpc = format!("wiredrift-rpc = {{ path = {:?}, features = [\"export\"] }}", repository().join("rpc"));
    let package = "[package]\nname = \"pairs\"\nedition = \"2024\"\n[workspace]\n";
    let profile = "[profile.dev]\ndebug = false\nincremental = false\n";
    let folder = repository().join("target/pairs");
    ["examples/pairs", ".cargo"].iter().for_each(|path| std::fs::create_dir_all(folder.join(path)).unwrap());
    for (path, text) in [
        ("Cargo.toml", format!("{package}{profile}[dependencies]{DEPENDENCIES}{rpc}\n")),
        (".cargo/config.toml", format!("build.target-dir = {:?}\n", scratch_target())),
        ("examples/pairs/main.rs", text),
        ("examples/pairs/support.rs", include_str!("support.rs").to_owned()),
    ] {
        if std::fs::read_to_string(folder.join(path)).ok().as_ref() != Some(&text) {
            std::fs::write(folder.join(path), text).unwrap();
        }
    }
    std::fs::copy(repository().join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
    Crate { folder, example: "pairs".into(), features: Vec::new() }
}

fn written_values(project: &Crate) -> Vec<Written> {
    let mut cargo = Command::new(env!("CARGO"));
    let output =
        cargo.args(["run", "--example=pairs"]).env("JUDGE", "1").current_dir(&project.folder).output();
    let output = output.unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let written: Vec<Written> =
        serde_json::Deserializer::from_slice(&output.stdout).into_iter().map(Result::unwrap).collect();
    assert!(written.iter().map(|written| written.pair).collect::<BTreeSet<_>>().len() > 1);
    written
}

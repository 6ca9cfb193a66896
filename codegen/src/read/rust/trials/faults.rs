//! Disagreements between serde and the schema, each reported once at the type that has it.

use foldhash::HashMap;
use serde_json::{Value, json};

use crate::contract::{Channel, Contract, Form, Shape};
use crate::finding::{Affected, Finding, Level, Part};
use crate::read::rust::payload_types::PayloadType;
use crate::values::locations::{self, LocationKey};
use crate::values::{Matcher, ValuePath};

pub const WRITES_UNDECLARED: &str = "writes-undeclared";

pub struct Fault<'v> {
    pub level: Level,
    pub rule: &'static str,
    pub message: String,
    pub help: &'static str,
    /// The payload that shows it.
    pub value: &'v Value,
    /// The form that `value` is a value of.
    pub form: Form,
    /// Where in the value, as a JSON pointer.
    pub path: String,
    /// What distinguishes it from other faults with the same rule and location.
    pub cause: String,
}

impl<'v> Fault<'v> {
    pub fn new(
        rule: &'static str,
        message: impl Into<String>,
        help: &'static str,
        value: &'v Value,
        path: String,
    ) -> Self {
        Self {
            level: Level::Error,
            rule,
            message: message.into(),
            help,
            value,
            form: Form::Read,
            path,
            cause: String::new(),
        }
    }

    /// Adds what serde said. Its words up to the first quoted value are the cause.
    pub fn saying(self, error: &str) -> Self {
        let cause = error.split(['`', '"']).next().unwrap_or(error).to_owned();
        Self { message: format!("{}: {error}", self.message), cause, ..self }
    }
}

pub struct Faults<'a> {
    contract: &'a Contract,
    written: Matcher<'a>,
    findings: Vec<Finding>,
    /// The index of the finding for each rule, location and cause.
    known: HashMap<(&'static str, LocationKey<'a>, String), usize>,
}

impl<'a> Faults<'a> {
    pub fn new(contract: &'a Contract) -> Self {
        Self {
            contract,
            written: Matcher::new(contract, Form::Written),
            findings: Vec::new(),
            known: HashMap::default(),
        }
    }

    /// Validates what a type wrote for `input`, and says whether it fits the schema.
    pub fn add_written(&mut self, ty: &'a PayloadType, input: &Value, output: &Value) -> bool {
        let fault = |rule, message, help, path| Fault {
            form: Form::Written,
            ..Fault::new(rule, message, help, output, path)
        };
        let mut mismatches = self.written.mismatches(&ty.shape, output, &ValuePath::Root);
        mismatches.retain(|mismatch| !is_misread_float(input, output, &mismatch.pointer()));
        let mut faults = Vec::new();
        for mismatch in &mismatches {
            let (path, expected) = (mismatch.pointer(), mismatch.wanted(self.contract));
            let found = output.pointer(&path);
            let help = match (self.contract.resolve(mismatch.expected), found) {
                (Shape::Enum(_), Some(Value::Number(_))) => {
                    "derive `schemars::JsonSchema_repr` in place of `JsonSchema`"
                }
                (_, Some(Value::String(_))) => {
                    "tell schemars what is on the wire, with `#[schemars(with = \"String\")]`"
                }
                _ => "tell schemars what is on the wire, with `#[schemars(with = \"TYPE\")]`",
            };
            // A type that keeps raw JSON may borrow the schema of one that skips `None`. No output refuses this.
            if found == Some(&Value::Null)
                && input.pointer(&path) == found
                && self.contract.accepts(&ty.shape, Form::Published, output)
            {
                let message = "serde passes on a `null` that this type never writes itself".into();
                let help = "nothing to do if the message keeps raw JSON here";
                faults.push(Fault { level: Level::Note, ..fault("passes-on-null", message, help, path) });
                continue;
            }
            let found = found.map_or("nothing".to_owned(), Value::to_string);
            faults.push(fault(
                "writes-invalid",
                format!("serde writes {found} where the schema says {expected}"),
                help,
                path,
            ));
        }
        if mismatches.is_empty() {
            self.written.undeclared(output, &ValuePath::Root, &mut |path| {
                // Where variants overlap, a member that came in may belong to another than the first that fits.
                if input.pointer(&path.to_string()).is_some() {
                    return;
                }
                let help = "give schemars the member too, with `#[schemars(with = \"TYPE\")]` on the type";
                faults.push(fault(
                    WRITES_UNDECLARED,
                    "serde writes a member that the schema lacks".into(),
                    help,
                    path.to_string(),
                ));
            });
        }
        faults.into_iter().for_each(|fault| self.add(ty, fault));
        mismatches.is_empty()
    }

    pub fn add(&mut self, ty: &'a PayloadType, mut fault: Fault) {
        let location = locations::locate(self.contract, &ty.shape, fault.form, fault.value, &fault.path);
        let uses = ty.uses(fault.value);
        // serde may not say where in a frame it fails. The methods of one enum then still have a finding each.
        if let (Some(_), [used], "") = (ty.channel, &uses[..], fault.path.as_str()) {
            fault.message = format!("for `{}`, {}", used.method, fault.message);
            fault.cause += &used.method;
        }
        let index =
            *self.known.entry((fault.rule, location.key(), fault.cause)).or_insert(self.findings.len());
        if index == self.findings.len() {
            let used = uses.first().filter(|_| ty.channel.is_none());
            let example = used.and_then(|used| frame(self.contract, used, fault.value));
            self.findings.push(Finding {
                type_name: location.owner.map(ToString::to_string),
                path: Some(location.pointer()),
                example: example.or_else(|| Some(fault.value.clone())),
                help: Some(fault.help.into()),
                ..Finding::new(fault.level, fault.rule, fault.message)
            });
        }
        let affects = self.findings[index].affects.get_or_insert_default();
        let further: Vec<_> = uses.iter().filter(|used| !affects.contains(used)).cloned().collect();
        affects.extend(further);
    }

    /// Errors come first.
    pub fn into_findings(mut self) -> Vec<Finding> {
        self.findings.sort_by_key(|finding| finding.level);
        self.findings
    }
}

/// Without its feature `float_roundtrip`, serde_json may read the end of a range as a neighbour that is outside it.
fn is_misread_float(input: &Value, output: &Value, pointer: &str) -> bool {
    let float = |value: &Value| value.pointer(pointer).filter(|number| number.is_f64())?.as_f64();
    float(input)
        .zip(float(output))
        .is_some_and(|(sent, written)| (1..=4).contains(&sent.to_bits().abs_diff(written.to_bits())))
}

fn frame(contract: &Contract, used: &Affected, payload: &Value) -> Option<Value> {
    let method = [true, false]
        .iter()
        .find_map(|&kind| contract.method(Channel::new(used.sender, kind), &used.method))?;
    match used.part {
        Part::Result => Some(contract.example_reply(method, payload.clone())),
        Part::Params if method.params.is_some() => {
            Some(contract.example_call(method, json!({ "method": method.name, "params": payload })))
        }
        // A subscription's item or an error's data is shown alone.
        _ => None,
    }
}

//! Turns the result of a trial into disagreements between serde and the schema.

use serde_json::Value;

use super::locations;
use super::trials::{Expectation, Trial};
use crate::contract::{Contract, Form};
use crate::finding::Level;
use crate::read::rust::TrialResult;

const STATE_THE_WIRE_TYPE: &str =
    "tell schemars what is on the wire, as with `#[schemars(with = \"String\")]`";

/// One disagreement between serde and the schema.
pub struct Fault {
    pub level: Level,
    pub rule: &'static str,
    pub message: String,
    pub help: &'static str,
    /// The value that shows it.
    pub value: Value,
    /// The form that the value is validated against.
    pub form: Form,
    /// Where in the value, as a JSON pointer.
    pub path: String,
    /// What distinguishes it from other faults with the same rule and location.
    pub cause: String,
}

impl Fault {
    fn new(rule: &'static str, message: String, help: &'static str, value: &Value, path: String) -> Self {
        let (level, form, cause) = (Level::Error, Form::Read, String::new());
        Self { level, rule, message, help, value: value.clone(), form, path, cause }
    }

    /// Adds what serde said. Its words up to the first quoted value are the cause.
    fn saying(mut self, error: &str) -> Self {
        self.message = format!("{}: {error}", self.message);
        self.cause = error.split(['`', '"']).next().unwrap_or(error).to_owned();
        self
    }
}

pub fn judge(contract: &Contract, trial: &Trial, outcome: TrialResult) -> Vec<Fault> {
    let fault = |rule, message: &str, help, path| Fault::new(rule, message.into(), help, &trial.value, path);
    if let (Expectation::Read, Err(mismatch)) =
        (&trial.expectation, contract.check(&trial.tried_type.shape, Form::Read, &trial.value))
    {
        let message =
            format!("an example does not fit the schema, which wants {}", mismatch.wanted(contract));
        return vec![fault("example-invalid", &message, "correct the example", mismatch.pointer())];
    }
    let one = match (outcome, &trial.expectation) {
        (TrialResult::Panicked { error }, _) => {
            fault("panics", "the type panics on this message", "return an error instead", String::new())
                .saying(&error)
        }
        (TrialResult::Refused { .. }, Expectation::MayBeRead | Expectation::Refused(_)) => return Vec::new(),
        (TrialResult::Refused { path, error }, Expectation::Read) => {
            let help = "if the type checks its own content, give it `#[schemars(example = ..)]` or `examples` in \
                        the config; otherwise state what it reads with `#[schemars(with = \"..\")]`";
            fault("refuses-valid", "serde refuses what the schema allows", help, path).saying(&error)
        }
        (_, Expectation::Refused(path)) => {
            let help = "`#[wire]` shows a `#[serde(other)]` that was missed; a flattened `Option` always hides errors";
            Fault {
                level: Level::Note,
                ..fault("reads-invalid", "serde reads what the schema refuses", help, path.clone())
            }
        }
        (TrialResult::NotWritten { error }, _) => {
            let help = "change the type, or mark the variant `#[serde(skip)]`";
            fault("cannot-write", "serde reads this message and cannot write it", help, String::new())
                .saying(&error)
        }
        (TrialResult::Written { written }, _) => return judge_written(contract, trial, &written, None),
        (TrialResult::NotReadBack { written, path, error }, _) => {
            return judge_written(contract, trial, &written, Some((path, error)));
        }
    };
    vec![one]
}

/// `refusal` is where and why the type does not read `text` back.
fn judge_written(
    contract: &Contract,
    trial: &Trial,
    text: &str,
    refusal: Option<(String, String)>,
) -> Vec<Fault> {
    let (written, shape) =
        (serde_json::from_str(text).unwrap_or_else(|_| Value::from(text)), &trial.tried_type.shape);
    let fault = |rule, message, help, path| Fault {
        form: Form::Written,
        ..Fault::new(rule, message, help, &written, path)
    };
    if let Err(mismatch) = contract.check(shape, Form::Written, &written) {
        let (path, expected) = (mismatch.pointer(), mismatch.wanted(contract));
        let found = written.pointer(&path).map_or("nothing".to_owned(), Value::to_string);
        let message = format!("serde writes {found} where the schema says {expected}");
        return vec![fault("writes-invalid", message, STATE_THE_WIRE_TYPE, path)];
    }
    let mut faults = Vec::new();
    locations::visit(contract, shape, Form::Written, &written, &mut |location, path| {
        if location.is_undeclared() {
            let help = "add `#[wire]` if it is the tag of a struct; otherwise give schemars the member too";
            faults.push(fault(
                "writes-undeclared",
                "serde writes a member that the schema lacks".into(),
                help,
                path.into(),
            ));
        }
    });
    faults.extend(refusal.map(|(path, error)| {
        let help =
            "a member that is skipped or renamed in one direction needs `default` or `alias` in the other";
        fault("cannot-read-back", "the type cannot read what it writes".into(), help, path).saying(&error)
    }));
    faults
}

//! A program's details as text, for clients that have no layout of their own for them.

use wiredrift_protocol::ProgramDetails;

/// One line for each fact in `details`. Names and values are quoted and escaped, because the command chooses
/// them and could otherwise forge a line.
pub fn describe(details: &ProgramDetails) -> Vec<String> {
    let changed = details.changed.iter().map(|file| format!("{file:?} has changed since it was approved"));
    let interpreter = (!details.interpreter.is_empty())
        .then(|| format!("It is a script for the interpreter {:?}", shell_words::join(&details.interpreter)));
    let environment = details.environment.iter().map(|change| match &change.value {
        Some(value) => format!("Its environment sets {:?} to {value:?}", change.name),
        None => format!("Its environment lacks {:?}", change.name),
    });
    changed.chain(interpreter).chain(environment).collect()
}

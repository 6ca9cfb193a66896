//! How a program's environment differs from its command's.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::LazyLock;

use super::Program;
use crate::gate::wrapper::ORIGIN_VARIABLE;
use crate::sys;

/// A variable's name, and its value for the program. `None` if the program does not get it.
pub type Change<'a> = (&'a OsStr, Option<&'a OsStr>);

/// What zsh sets `LOGNAME` to, if the command has none.
static LOGIN_NAME: LazyLock<OsString> = LazyLock::new(|| sys::login_name().unwrap_or_default());

/// The changes from `command` to `program`, sorted by name. A variable that the program gets twice is listed
/// with both values, since `getenv` takes the first and the dynamic loader the last.
pub fn difference<'a>(command: &'a BTreeMap<String, String>, program: &'a Program) -> Vec<Change<'a>> {
    let mut variables: BTreeMap<&OsStr, Vec<&OsStr>> =
        command.keys().map(|name| (name.as_ref(), Vec::new())).collect();
    for (name, value) in program.env.iter().map(|entry| split(entry)) {
        variables.entry(name).or_default().push(value);
    }
    let mut changes = Vec::new();
    for (name, values) in variables {
        let before = name.to_str().and_then(|name| command.get(name)).map(OsStr::new);
        match values[..] {
            [value] if Some(value) == before || is_bookkeeping(name, before, value, program) => {}
            // bash drops it when it starts.
            [] if name == "OLDPWD" => {}
            [] => changes.push((name, None)),
            _ => changes.extend(values.into_iter().map(|value| (name, Some(value)))),
        }
    }
    changes
}

/// Whether a shell sets this variable by itself. The value must fit too, or these names could carry anything.
fn is_bookkeeping(name: &OsStr, before: Option<&OsStr>, value: &OsStr, program: &Program) -> bool {
    let (path, cwd) = (Path::new(value), program.cwd.as_path());
    match name.to_str() {
        Some("PWD") => path == cwd || path.is_absolute() && path.canonicalize().is_ok_and(|real| real == cwd),
        Some("OLDPWD") => path == cwd || path.is_absolute() && path.is_dir(),
        // The program that a shell started last.
        Some("_") => value == program.files.program.path || cwd.join(path).is_file(),
        Some("SHLVL" | ORIGIN_VARIABLE) => value.to_str().is_some_and(|number| number.parse::<u16>().is_ok()),
        Some("LOGNAME") => before.is_none() && value == *LOGIN_NAME,
        _ => false,
    }
}

fn split(entry: &OsStr) -> (&OsStr, &OsStr) {
    let mut parts = entry.as_bytes().splitn(2, |&byte| byte == b'=').map(OsStr::from_bytes);
    (parts.next().unwrap_or_default(), parts.next().unwrap_or_default())
}

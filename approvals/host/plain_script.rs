//! Whether a script is plain: nothing but programs and their words, joined by pipes and lists.
//!
//! The sidecar gates programs, but zsh can also write files by itself. A plain script gives it no way to, so
//! any other needs an approval as a whole. This reads only a small part of zsh's grammar, and whatever is
//! outside that part is not plain.

use std::collections::HashMap;
use std::iter::Peekable;
use std::path::Path;
use std::process::Stdio;
use std::str::Chars;

use tokio::process::Command;

use crate::shell::{Failure, STEP_TIMEOUT};

/// Punctuation that zsh takes literally in any word.
const LITERAL: &str = "_-./+,:@";
/// Punctuation that is literal in an argument, or expands to file names there. In a command's name it could
/// make an assignment or a job, or expand to the name of a builtin.
const ARGUMENT_ONLY: &str = "=%^~*?";

/// Says what keeps `script` from being plain, such as "`>`", or `None` if it is plain.
pub async fn obstacle(script: &str, zsh: &Path) -> Result<Option<String>, Failure> {
    let names = match command_names(script) {
        Ok(names) => names,
        Err(syntax) => return Ok(Some(syntax)),
    };
    let kinds = kinds(&names, zsh).await?;
    let own = names.iter().zip(kinds).find(|(_, kind)| !matches!(kind.as_str(), "command" | "none"));
    Ok(own.map(|(name, kind)| match kind.as_str() {
        "reserved" => format!("the reserved word `{name}`"),
        _ => format!("the {kind} `{name}`"),
    }))
}

/// Asks zsh what each name is, since that depends on its version, its build and the system's `zshenv`.
async fn kinds(names: &[String], zsh: &Path) -> Result<Vec<String>, Failure> {
    let mut whence = Command::new(zsh);
    whence.args(["-fc", r#"builtin whence -w -- "$@""#, "zsh"]).args(names);
    let output = tokio::time::timeout(STEP_TIMEOUT, whence.stdin(Stdio::null()).kill_on_drop(true).output());
    let output = output.await.unwrap_or_else(|late| Err(late.into()));
    let output = output.map_err(|error| format!("cannot run {}: {error}", zsh.display()))?;

    let text = String::from_utf8_lossy(&output.stdout);
    let kinds: HashMap<_, _> = text.lines().filter_map(|line| line.rsplit_once(": ")).collect();
    Ok(names.iter().map(|name| kinds.get(name.as_str()).unwrap_or(&"unknown name").to_string()).collect())
}

/// The first word of each command, without its quotes. The error names the syntax that is not plain.
fn command_names(script: &str) -> Result<Vec<String>, String> {
    let mut rest = script.chars().peekable();
    let mut names = Vec::new();
    let mut has_name = false;
    while let Some(&next) = rest.peek() {
        match next {
            ' ' | '\t' => _ = rest.next(),
            '\n' | ';' | '|' | '&' => {
                rest.next();
                // This refuses the operators that only begin like ours, such as `|&` and `;;`.
                if !has_name && next != '\n' {
                    return Err(describe(next));
                }
                rest.next_if(|&second| second == next && matches!(next, '|' | '&'));
                has_name = false;
            }
            _ if has_name => _ = word(&mut rest, ARGUMENT_ONLY)?,
            _ => {
                let name = word(&mut rest, "")?;
                // zsh looks up a name after it has removed the quotes, so those protect nothing here.
                match name.chars().find(|&each| !is_literal(each) && each != ' ') {
                    Some(odd) => return Err(describe(odd)),
                    None if name.is_empty() => return Err("an empty name".to_owned()),
                    None => names.push(name),
                }
                has_name = true;
            }
        }
    }
    names.sort();
    names.dedup();
    Ok(names)
}

/// Reads one word, in which the characters of `also` may stand without quotes.
fn word(rest: &mut Peekable<Chars>, also: &str) -> Result<String, String> {
    let mut text = String::new();
    while let Some(next) = rest.next_if(|next| !" \t\n;|&".contains(*next)) {
        match next {
            '\'' | '"' => loop {
                match rest.next().ok_or("a quote that is not closed")? {
                    end if end == next => break,
                    special @ ('$' | '`' | '\\') if next == '"' => return Err(describe(special)),
                    quoted => text.push(quoted),
                }
            },
            '\\' => text.push(rest.next().filter(|&escaped| escaped != '\n').ok_or_else(|| describe(next))?),
            _ if is_literal(next) || also.contains(next) => text.push(next),
            _ => return Err(describe(next)),
        }
    }
    Ok(text)
}

fn is_literal(character: char) -> bool {
    character.is_alphanumeric() || LITERAL.contains(character)
}

fn describe(character: char) -> String {
    match character {
        '`' => "a backquote".to_owned(),
        _ if character.is_ascii_graphic() => format!("`{character}`"),
        _ => format!("the character U+{:04X}", u32::from(character)),
    }
}

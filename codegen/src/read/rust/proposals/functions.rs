//! Which functions ask the clock or the machine. No trial can tell: such a function gives the same value twice in a row.

use std::collections::{HashMap, HashSet};

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use super::tokens::{is_punct, split_at_commas};

/// Functions, and the modules of functions, whose result depends on when and where they run.
const VARYING: &[&str] = &[
    "available_parallelism",
    "current_dir",
    "current_exe",
    "dirs",
    "dirs_next",
    "env",
    "gethostname",
    "home_dir",
    "hostname",
    "iana_time_zone",
    "now",
    "now_local",
    "now_utc",
    "num_cpus",
    "process",
    "temp_dir",
    "today",
    "whoami",
];

/// What `cfg` tests of the machine.
const PLATFORMS: [&str; 5] = ["target_arch", "target_family", "target_os", "unix", "windows"];

/// The calls in each function, by its name: `home`, or `Config::default` for one of a type.
#[derive(Debug, Default)]
pub struct Functions(HashMap<String, Vec<Call>>);

#[derive(Debug)]
struct Call {
    /// As in [`Functions`]. `None` for one that is known to vary.
    callee: Option<String>,
    /// The field that it gives a value to, in a literal of the function's own type.
    field: Option<String>,
}

impl Functions {
    /// Adds the functions in `tokens`. `owner` is the type whose `impl` they are in.
    pub fn read(&mut self, tokens: TokenStream, owner: Option<&str>) {
        let mut head = Vec::<TokenTree>::new();
        for token in tokens {
            match token {
                TokenTree::Group(body) if body.delimiter() == Delimiter::Brace => {
                    let after = |word: &str| {
                        let mut rest = head
                            .iter()
                            .skip_while(|token| !matches!(token, TokenTree::Ident(own) if own == word));
                        rest.nth(1).map(ToString::to_string)
                    };
                    if let Some(name) = after("fn") {
                        let name = owner.map_or(name.clone(), |owner| format!("{owner}::{name}"));
                        collect_calls(body.stream(), owner, None, self.0.entry(name).or_default());
                    } else {
                        self.read(body.stream(), after("for").or_else(|| after("impl")).as_deref());
                    }
                    head.clear();
                }
                end if is_punct(&end, ';') => head.clear(),
                token => head.push(token),
            }
        }
    }

    pub fn has(&self, path: &str) -> bool {
        self.0.contains_key(&name_of(path))
    }

    /// Whether the result of the function at `path`, or that one `field` of it, may vary.
    pub fn varies(&self, path: &str, field: Option<&str>) -> bool {
        let calls = |name: &str| self.0.get(name).into_iter().flatten();
        let counts = |call: &&Call| field.zip(call.field.as_deref()).is_none_or(|(a, b)| a == b);
        let (mut pending, mut seen) = (Vec::from_iter(calls(&name_of(path)).filter(counts)), HashSet::new());
        while let Some(call) = pending.pop() {
            let Some(callee) = &call.callee else { return true };
            pending.extend(seen.insert(callee).then(|| calls(callee)).into_iter().flatten());
        }
        is_varying(path)
    }
}

fn is_varying(path: &str) -> bool {
    path.split("::").any(|word| VARYING.contains(&word))
}

/// A path without its modules: `app::Config::new` gives `Config::new`.
fn name_of(path: &str) -> String {
    let mut words = path.rsplit("::");
    let name = words.next().unwrap_or(path);
    match words.next().filter(|owner| owner.starts_with(char::is_uppercase)) {
        Some(owner) => format!("{owner}::{name}"),
        None => name.to_owned(),
    }
}

fn collect_calls(tokens: TokenStream, owner: Option<&str>, field: Option<&str>, calls: &mut Vec<Call>) {
    let add = |calls: &mut Vec<Call>, callee| calls.push(Call { callee, field: field.map(str::to_owned) });
    // The path that ends at the current token. A method's starts with a dot, and names no known function.
    let mut path = String::new();
    for token in tokens {
        match token {
            TokenTree::Ident(word) => {
                if !path.ends_with("::") && path != "." {
                    path.clear();
                }
                path += &owner.filter(|_| word == "Self").map_or_else(|| word.to_string(), str::to_owned);
                if PLATFORMS.contains(&path.as_str()) || path.ends_with("env::consts") {
                    add(calls, None);
                }
            }
            sign if is_punct(&sign, ':') => path.push(':'),
            sign if is_punct(&sign, '.') => path = ".".into(),
            TokenTree::Group(group) => {
                let path = std::mem::take(&mut path);
                if group.delimiter() == Delimiter::Brace && field.is_none() && Some(&*path) == owner {
                    for part in split_at_commas(group.stream()) {
                        let name = part.first().filter(|first| matches!(first, TokenTree::Ident(_)));
                        let name = name.map(ToString::to_string);
                        collect_calls(part.into_iter().collect(), owner, name.as_deref(), calls);
                    }
                    continue;
                }
                if group.delimiter() == Delimiter::Parenthesis && path.ends_with(char::is_alphanumeric) {
                    add(calls, (!is_varying(&path)).then(|| name_of(&path)));
                }
                collect_calls(group.stream(), owner, field, calls);
            }
            _ => path.clear(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_function_varies_if_any_call_under_it_does() {
        let source = r#"
            fn home() -> String { std::env::var("HOME").unwrap() }
            fn cache() -> String { format!("{}/cache", crate::paths::home()) }
            fn shell() -> &'static str { if cfg!(windows) { "cmd" } else { "sh" } }
            fn version() -> String { env!("CARGO_PKG_VERSION").to_owned() }
            fn again() -> u8 { let env = Clock::new(); env.now(); again() }
            impl Default for Job { fn default() -> Self { Self { at: Self::stamp(), tries: again() } } }
            impl Job { fn stamp() -> i64 { chrono::Utc::now().timestamp() } }
        "#;
        let mut functions = Functions::default();
        functions.read(source.parse().unwrap(), None);
        let varies = |path| functions.varies(path, None);
        assert_eq!(["home", "a::cache", "shell", "Utc::now", "Job::default"].map(varies), [true; 5]);
        assert_eq!(["version", "again", "String::new"].map(varies), [false; 3]);
        assert_eq!(["at", "tries"].map(|field| functions.varies("Job::default", Some(field))), [true, false]);
    }
}

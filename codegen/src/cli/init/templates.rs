//! The two files that `init` writes.

use crate::read::rust::DEFAULT_EXAMPLE;

pub struct NewProtocol {
    /// Its name in the config and in the example.
    pub name: String,
    /// The path of its table's `export` function.
    pub export: String,
}

const PURPOSE: &str = "//! Hands this crate's protocols to the `wiredrift` command.\n";

pub fn config(protocols: &[NewProtocol], folder: &str, example: &str) -> String {
    let example =
        if example == DEFAULT_EXAMPLE { String::new() } else { format!("example = \"{example}\"\n") };
    let section = |NewProtocol { name, .. }: &NewProtocol| {
        let own = if protocols.len() == 1 { String::new() } else { format!("/{name}") };
        let (key, folder) = (toml_key(name), toml::Value::from(folder));
        format!(
            "\n[protocols.{key}]\ncrate = {folder}\n{example}schema = \"schema{own}\"\ntypescript = \"typescript{own}\"\n"
        )
    };
    let sections: String = protocols.iter().map(section).collect();
    format!(
        "# `wiredrift generate` writes these outputs, and `wiredrift check` fails if they are stale.\n{sections}"
    )
}

fn toml_key(name: &str) -> String {
    if name.is_ascii() { name.to_owned() } else { toml::Value::from(name).to_string() }
}

/// The export example for tables of the library.
pub fn example(protocols: &[NewProtocol]) -> String {
    format!("{PURPOSE}\n{}", main(protocols))
}

/// The export example for a library with no table yet. It has a table of its own, which lists `types`.
pub fn example_with_table(protocols: &[NewProtocol], types: &[String]) -> String {
    let types: String = types.iter().map(|path| format!("        {path},\n")).collect();
    format!(
        "{PURPOSE}
// Declare your methods here. To use them from Rust too, move the table into your library.
wiredrift_rpc::protocol! {{
    export;
    client requests {{
        // Start = \"start\" (StartParams) -> StartResult;
    }}
    types {{
{types}    }}
}}

{}",
        main(protocols)
    )
}

fn main(protocols: &[NewProtocol]) -> String {
    let entries: Vec<_> =
        protocols.iter().map(|NewProtocol { name, export }| format!("({name:?}, {export}())")).collect();
    let tables = match entries.as_slice() {
        [only] => only.clone(),
        several => several.iter().map(|entry| format!("\n        {entry},")).collect::<String>() + "\n    ",
    };
    format!("fn main() -> std::process::ExitCode {{\n    wiredrift_rpc::export::main(&[{tables}])\n}}\n")
}

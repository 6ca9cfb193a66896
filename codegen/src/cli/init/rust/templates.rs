//! The files that `init` writes.

use heck::ToSnakeCase;

use super::plan::{Methods, NewProtocol};
use crate::cli::init::CONFIG_HEADER;
use crate::contract::Channel;
use crate::read::rust::DEFAULT_EXAMPLE;

const PURPOSE: &str = "//! Hands this crate's protocols to the `wiredrift` command.\n";

pub fn config(protocols: &[NewProtocol], folder: &str, example: &str, features: &[String]) -> String {
    let features = if features.is_empty() {
        String::new()
    } else {
        format!("features = {}\n", toml::Value::from(features.to_vec()))
    };
    let example =
        if example == DEFAULT_EXAMPLE { String::new() } else { format!("example = \"{example}\"\n") };
    let section = |NewProtocol { name, .. }: &NewProtocol| {
        let own = if protocols.len() == 1 { String::new() } else { format!("/{name}") };
        let (key, folder) = (toml_key(name), toml::Value::from(folder));
        format!(
            "\n[protocols.{key}]\ncrate = {folder}\n{example}{features}schema = \"schema{own}\"\ntypescript = \"typescript{own}\"\n"
        )
    };
    let sections: String = protocols.iter().map(section).collect();
    format!("{CONFIG_HEADER}{sections}")
}

fn toml_key(name: &str) -> String {
    if name.is_ascii() { name.to_owned() } else { toml::Value::from(name).to_string() }
}

pub fn example(protocols: &[NewProtocol]) -> String {
    let (mut tables, mut entries) = (String::new(), Vec::new());
    for NewProtocol { name, methods } in protocols {
        let (comment, sections) = match methods {
            Methods::Functions(paths) => {
                let calls = paths.iter().map(|path| format!("{path}()"));
                let merged = calls
                    .reduce(|all, next| format!("{all}\n            .merge({next})"))
                    .unwrap_or_default();
                entries.push(format!("({name:?}, {merged})"));
                continue;
            }
            Methods::Enums(enums) => {
                ("Each variant is a method. Name the result of each request here.", enum_sections(enums))
            }
            Methods::OnlyTypes(types) => (
                "Declare your methods here. To use them from Rust too, move the table into your library.",
                format!(
                    "    client requests {{\n        // Start = \"start\" (StartParams) -> StartResult;\n    }}\n    types {{\n{}    }}\n",
                    String::from_iter(types.iter().map(|path| format!("        {path},\n")))
                ),
            ),
        };
        let table = format!("// {comment}\nwiredrift_rpc::protocol! {{\n    export;\n{sections}}}\n");
        if protocols.len() == 1 {
            tables += &format!("{table}\n");
            entries.push(format!("({name:?}, export())"));
        } else {
            let module = format!("{}_table", name.to_snake_case());
            tables += &format!(
                "mod {module} {{\n{}}}\n\n",
                String::from_iter(table.lines().map(|line| format!("    {line}\n")))
            );
            entries.push(format!("({name:?}, {module}::export())"));
        }
    }
    let entries = match entries.as_slice() {
        [only] if !only.contains('\n') => only.clone(),
        several => several.iter().map(|entry| format!("\n        {entry},")).collect::<String>() + "\n    ",
    };
    format!(
        "{PURPOSE}\n{tables}fn main() -> std::process::ExitCode {{\n    wiredrift_rpc::export::main(&[{entries}])\n}}\n"
    )
}

fn enum_sections(enums: &[(Channel, String)]) -> String {
    let section = |(channel, path): &(Channel, String)| match channel.is_request() {
        true => format!(
            "    {} requests from {path} {{\n        // \"method\" -> ResultType;\n    }}\n",
            channel.sender()
        ),
        false => format!("    {} notifications from {path};\n", channel.sender()),
    };
    enums.iter().map(section).collect()
}

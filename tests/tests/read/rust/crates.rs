//! New crates outside the repository.

use serde_json::{Value, json};
use wiredrift_tests::repository;
use wiredrift_tests::scratch::Scratch;

pub fn manifest(name: &str) -> String {
    let rpc = json!(repository().join("rpc"));
    format!(
        "[package]\nname = \"{name}\"\nedition = \"2021\"\n\n[dependencies]\nschemars = \"1\"\n\
         serde = {{ version = \"1\", features = [\"derive\"] }}\nwiredrift-rpc = {{ path = {rpc} }}\n"
    )
}

pub fn new_crate(name: &str, library: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.copy("Cargo.lock");
    scratch.write("Cargo.toml", &manifest(name));
    scratch.write("src/lib.rs", library);
    scratch
}

/// An export example for tables in these modules of the library, and a config with a contract file for each.
pub fn export_modules(scratch: &Scratch, library: &str, function: &str, modules: &[String]) {
    let entries = modules.iter().map(|name| format!("({name:?}, {library}::{name}::{function}()),"));
    let main = format!("wiredrift_rpc::export::main(&[{}])", String::from_iter(entries));
    scratch.write("examples/wiredrift.rs", &format!("fn main() -> std::process::ExitCode {{ {main} }}"));
    let section = |name| format!("[protocols.{name}]\ncrate = '.'\ncontract = '{name}.json'\n");
    scratch.write("wiredrift.toml", &String::from_iter(modules.iter().map(section)));
    scratch.expect(0, ".", "cargo add wiredrift-rpc --features export --offline; wiredrift generate");
}

/// The findings that fail `breaking` from one contract file to another, for old clients.
pub fn breaks_for_old_clients(scratch: &Scratch, old: &str, new: &str) -> Vec<Value> {
    let outcome = scratch.run(
        ".",
        &format!("wiredrift breaking {new}.json --against {old}.json --protect clients --format json"),
    );
    let report: Value =
        serde_json::from_str(&outcome.stdout).unwrap_or_else(|_| panic!("{}", outcome.stderr));
    let findings = report["findings"].as_array().unwrap().iter();
    findings.filter(|finding| finding["level"] != "note").cloned().collect()
}

//! What the cross-crate tests share: where things are, and the workspace's programs.

pub mod bundled;
pub mod combinations;
pub mod hostile;
pub mod lenient;
pub mod loss;
pub mod messages;
pub mod node;
pub mod python;
pub mod random;
pub mod schemas;
pub mod scratch;
pub mod shapes;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

/// The root of this repository.
pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the tests crate is in a workspace")
}

/// A path under `../shared`, for tests behind the `corpus` feature.
pub fn shared(path: &str) -> PathBuf {
    let path = repository().join("../shared").join(path);
    assert!(path.exists(), "{} is missing; the corpus tests need it", path.display());
    path
}

/// Every well-formed protocol source of the corpus.
pub fn corpus_sources() -> Vec<PathBuf> {
    let is_source = |path: &PathBuf| {
        let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
        let is_in = |folder: &&str| path.starts_with(shared(&format!("corpus/{folder}")));
        let is_listed = ["acp-unstable", "codex", "dap", "metamask", "starknet"].iter().any(is_in);
        let has_errors = ["starknet_api_openrpc.json", "0.15.0.json"].contains(&name);
        let is_lsp = path.parent().is_some_and(|folder| folder.ends_with("lsp")) && name.starts_with("3.");
        has_errors
            || is_lsp
            || name == "schema.json"
            || name.ends_with("-openrpc.json")
            || (is_listed && name.ends_with(".json") && name != "0.105.0.json")
    };
    let entries = walkdir::WalkDir::new(shared("corpus")).sort_by_file_name();
    entries
        .into_iter()
        .map(|entry| entry.expect("the corpus is readable").into_path())
        .filter(is_source)
        .collect()
}

/// Reads a source of the corpus. Starknet's documents refer to each other from the root of their release.
pub fn read_corpus(path: &Path) -> wiredrift::Result<wiredrift::internals::contract::Contract> {
    use wiredrift::internals::read::Source;
    let release =
        path.ancestors().find(|folder| folder.parent().is_some_and(|parent| parent.ends_with("starknet")));
    Source { ref_base: release.map(Path::to_owned), ..Source::at(path) }.read()
}

/// The source of a small protocol with declared errors, and two subscriptions that share a notification.
pub fn bank_source() -> serde_json::Value {
    serde_json::from_str(include_str!("../cases/bank.json")).expect("it is JSON")
}

/// The contract of [`bank_source`].
pub fn bank() -> wiredrift::internals::contract::Contract {
    wiredrift::internals::read::from_value(&bank_source()).expect("it is a contract file")
}

/// A small meta model of LSP that has every construct.
pub fn lsp_source() -> serde_json::Value {
    serde_json::from_str(include_str!("../cases/lsp.json")).expect("it is JSON")
}

/// The contract of [`lsp_source`].
pub fn lsp() -> wiredrift::internals::contract::Contract {
    wiredrift::internals::read::from_value(&lsp_source()).expect("it is a meta model")
}

/// One of the sources that the bindings of Rust and of Python are both tested on.
pub fn fixture(name: &str) -> wiredrift::internals::contract::Contract {
    let path = repository().join(format!("tests/tests/emit/rust/fixtures/{name}.json"));
    wiredrift::internals::read::from_path(&path).expect("it is a source")
}

/// Reads a JSON file.
pub fn read_json(path: &Path) -> serde_json::Value {
    serde_json::from_slice(&std::fs::read(path).expect("the file is there")).expect("it is JSON")
}

/// Writes a file, and the folders on the way to it.
pub fn write_file(path: &Path, text: &str) {
    std::fs::create_dir_all(path.parent().expect("it is in a folder")).expect("the folder is writable");
    std::fs::write(path, text).expect("the folder is writable");
}

/// Runs a command that must succeed, and gives its output.
pub fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?} does not start: {error}"));
    let printed = String::from_utf8_lossy(&output.stdout).into_owned();
    assert!(output.status.success(), "{command:?}\n{printed}{}", String::from_utf8_lossy(&output.stderr));
    printed
}

/// The seed of a property test of generated code: `WIREDRIFT_SEED`, or 0.
pub fn seed() -> u64 {
    std::env::var("WIREDRIFT_SEED").map_or(0, |seed| seed.parse().expect("the seed is a number"))
}

/// The target folder of the crates that tests make. It is the workspace's, so that shared dependencies build once.
pub fn scratch_target() -> PathBuf {
    repository().join("target")
}

/// Builds one of the workspace's programs, once for each test process, and gives its path.
pub fn program(name: &str) -> PathBuf {
    static BUILT: Mutex<BTreeMap<String, PathBuf>> = Mutex::new(BTreeMap::new());
    let mut built = BUILT.lock().expect("an earlier build failed");
    built.entry(name.to_owned()).or_insert_with(|| build(name)).clone()
}

/// The `wiredrift` command, with any crate that it builds going to [`scratch_target`].
pub fn wiredrift() -> Command {
    outside_ci(program("wiredrift"))
}

/// A command that does not see the pull request for which these tests run, and builds crates in [`scratch_target`].
pub fn outside_ci(program: impl AsRef<std::ffi::OsStr>) -> Command {
    let mut command = Command::new(program);
    command.env("CARGO_TARGET_DIR", scratch_target()).env("CARGO_PROFILE_DEV_DEBUG", "false");
    command.env_remove("GITHUB_BASE_REF").env_remove("CI_MERGE_REQUEST_TARGET_BRANCH_NAME");
    command
}

fn build(name: &str) -> PathBuf {
    let output = Command::new(env!("CARGO"))
        .args(["program", name, "--message-format=json-render-diagnostics"])
        .current_dir(repository())
        .output()
        .expect("cargo starts");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::Deserializer::from_slice(&output.stdout)
        .into_iter::<serde_json::Value>()
        .filter_map(|message| message.ok()?["executable"].as_str().map(PathBuf::from))
        .find(|path| path.ends_with(name))
        .expect("cargo names the program")
}

#[cfg(doctest)]
#[doc = include_str!("../../docs/serde.md")]
struct SerdePage;

#[cfg(doctest)]
#[doc = include_str!("../../docs/runtime.md")]
#[doc = include_str!("../../docs/http.md")]
struct RuntimePage;

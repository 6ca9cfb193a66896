//! Runs Python and the tools that `scripts/python-tools` installs.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use crate::repository;
use crate::succeed;

/// The oldest Python that generated packages run on.
const OLDEST: &str = "3.10";

fn installed(version: &[&str]) -> PathBuf {
    let printed = succeed(Command::new(repository().join("scripts/python-tools")).args(version));
    PathBuf::from(printed.trim_end())
}

/// An installed tool, such as `python`, `mypy` or `ruff`.
pub fn tool(name: &str) -> Command {
    static FOLDER: OnceLock<PathBuf> = OnceLock::new();
    Command::new(FOLDER.get_or_init(|| installed(&[])).join(name))
}

/// The oldest Python, with only msgspec. It may have to be downloaded, so it is for tests behind `corpus`.
pub fn oldest() -> Command {
    static FOLDER: OnceLock<PathBuf> = OnceLock::new();
    Command::new(FOLDER.get_or_init(|| installed(&[OLDEST])).join("python"))
}

/// Runs `script` in `folder`, whose packages it can import, and gives what it printed. Panics if it fails or warns.
pub fn run(folder: &Path, script: &str) -> String {
    run_with(tool("python"), folder, script)
}

/// The same, with this `python`.
pub fn run_with(mut python: Command, folder: &Path, script: &str) -> String {
    let file = tempfile::Builder::new().suffix(".py").tempfile_in(folder).expect("the folder is writable");
    std::fs::write(&file, script).expect("the folder is writable");
    succeed(python.args(["-X", "utf8", "-W", "error"]).arg(file.path()).current_dir(folder))
}

/// Panics unless every file under `folder` passes ruff, `mypy --strict` and pyright, as code for the oldest Python.
pub fn lint(folder: &Path) {
    let target = format!("py{}", OLDEST.replace('.', ""));
    let ruff = ["check", "--isolated", "--no-cache", "--output-format=concise", "--target-version", &target];
    succeed(tool("ruff").args(ruff).current_dir(folder));
    let (python, mut pyright) = (tool("python"), tool("pyright"));
    pyright.args(["--warnings", "--pythonversion", OLDEST, "--pythonpath"]).arg(python.get_program());
    std::thread::scope(|scope| {
        scope.spawn(|| succeed(pyright.args(distinct_files(folder)).current_dir(folder)));
        succeed(tool("mypy").args(["--strict", "--python-version", OLDEST, "."]).current_dir(folder));
    });
}

/// The Python files under `folder`, with one of each text. pyright is slow, and every package has the same runtime.
fn distinct_files(folder: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter();
    let paths = entries.map(|entry| entry.expect("the folder is readable").into_path());
    let mut texts = HashSet::new();
    paths
        .filter(|path| path.extension().is_some_and(|extension| extension == "py"))
        .filter(|path| texts.insert(std::fs::read(path).expect("the file is readable")))
        .collect()
}

//! Runs Node and the tools that `npm ci` installs in `typescript/`.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::repository;

/// The installed packages of `typescript/`.
pub fn node_modules() -> PathBuf {
    let folder = repository().join("typescript/node_modules");
    assert!(folder.exists(), "{} is missing; run `npm ci` in typescript/", folder.display());
    folder
}

/// An installed tool, such as `tsc`, `esbuild` or `oxlint`.
pub fn tool(name: &str) -> Command {
    Command::new(node_modules().join(".bin").join(name))
}

/// Compiles every `.ts` file under `folder` with `tsc --strict`, as ES modules, to a `.js` file beside it.
///
/// No `@types` package is in sight. `flags` override the defaults. The error is what `tsc` printed.
pub fn tsc(folder: &Path, flags: &[&str]) -> Result<(), String> {
    let options = serde_json::json!({"compilerOptions": {
        "strict": true, "target": "es2022", "module": "nodenext", "types": [], "skipLibCheck": true,
    }});
    std::fs::write(folder.join("tsconfig.json"), options.to_string()).expect("the folder is writable");
    std::fs::write(folder.join("package.json"), r#"{"type": "module"}"#).expect("the folder is writable");
    let output = tool("tsc").args(flags).current_dir(folder).output().expect("tsc starts");
    assert!(output.status.success() || !output.stdout.is_empty(), "tsc crashed: {output:?}");
    if output.status.success() { Ok(()) } else { Err(String::from_utf8_lossy(&output.stdout).into_owned()) }
}

/// Runs `script` as an ES module in `folder`, and gives what it printed. Panics if it fails.
pub fn run(folder: &Path, script: &str) -> String {
    let file = tempfile::Builder::new().suffix(".mjs").tempfile_in(folder).expect("the folder is writable");
    std::fs::write(&file, script).expect("the folder is writable");
    let output = Command::new("node").arg(file.path()).current_dir(folder).output().expect("node starts");
    let printed = String::from_utf8_lossy(&output.stdout).into_owned();
    assert!(output.status.success(), "{printed}{}", String::from_utf8_lossy(&output.stderr));
    printed
}

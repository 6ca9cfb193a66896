//! The outputs that suit a project, judged by the files in its folder.

use std::fs;
use std::path::{Path, PathBuf};

use heck::ToSnakeCase;

use crate::emit::outputs::{Output, PYTHON, RUST, TYPESCRIPT};
use crate::emit::typescript::ImportExtension;

const TYPESCRIPT_FILES: [&str; 3] = ["package.json", "tsconfig.json", "deno.json"];
const PYTHON_FILES: [&str; 4] = ["pyproject.toml", "requirements.txt", "setup.py", "Pipfile"];

/// One output for each language of the project in `root`, or TypeScript if none is recognised.
pub fn outputs(root: &Path, name: &str) -> Vec<(&'static Output, PathBuf)> {
    let has_any = |files: &[&str]| files.iter().any(|file| root.join(file).is_file());
    let code = Some(root.join("src")).filter(|folder| folder.is_dir()).unwrap_or(root.to_owned());
    // The suffix keeps it from being a keyword, or from hiding a library such as `mcp`.
    let module = format!("{}_protocol", name.to_snake_case());

    let mut outputs = Vec::new();
    if has_any(&PYTHON_FILES) || root.join(".venv").is_dir() {
        outputs.push((&PYTHON, python_package(root).unwrap_or(root.to_owned()).join(&module)));
    }
    if read_toml(&root.join("Cargo.toml")).is_some_and(|manifest| manifest.contains_key("package")) {
        outputs.push((&RUST, root.join("src").join(&module)));
    }
    if has_any(&TYPESCRIPT_FILES) || outputs.is_empty() {
        outputs.insert(0, (&TYPESCRIPT, code.join("generated").join(name)));
    }
    outputs
}

/// The project's own import package, in the `src` layout or the flat one.
fn python_package(root: &Path) -> Option<PathBuf> {
    let manifest = read_toml(&root.join("pyproject.toml"))?;
    let project = manifest.get("project").or_else(|| manifest.get("tool")?.get("poetry"))?;
    let name = project.get("name")?.as_str()?.to_lowercase().replace(['-', '.'], "_");
    [root.join("src").join(&name), root.join(&name)].into_iter().find(|folder| folder.is_dir())
}

/// No extension, if the project has a tool that does not find `a.ts` by the name `a.js`.
pub fn import_extension(root: &Path) -> Option<ImportExtension> {
    let text = fs::read_to_string(root.join("package.json")).ok()?;
    let manifest: serde_json::Value = serde_json::from_str(text.trim_start_matches('\u{feff}')).ok()?;
    let uses =
        |tool| ["dependencies", "devDependencies"].iter().any(|list| manifest[list].get(tool).is_some());
    // Without a bundler, an ES module needs its extensions, whatever runs the tests.
    let needs_none = ["next", "react-scripts", "webpack"].into_iter().any(uses)
        || uses("jest") && manifest["type"] != "module";
    needs_none.then_some(ImportExtension::None)
}

fn read_toml(path: &Path) -> Option<toml::Table> {
    fs::read_to_string(path).ok()?.parse().ok()
}

//! ts-rs's own declarations, and a file that `tsc` compiles only if they fit the contract's types.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::{MAIN_SEPARATOR, Path};

use super::Files;
use super::names::{Scope, ascii_identifier};
use super::typescript::exports::{ExportKind, Face};
use super::typescript::names::Names;
use super::typescript::syntax::{marked, string};
use crate::contract::{Contract, TypeName};
use crate::read::rust::{Table, TsRsDeclaration, TsRsDeclarations};
use crate::{Error, Result};

const AGREEMENT: &str = "agreement";

const CHECKS: &str = "\
/** Compiles if every value of ts-rs's type is one of the contract's. */
type Fits<Declared extends Published, Published> = Declared;

/** Compiles if there is no name in `Names`. */
type None<Names extends never> = Names;

/** The members that ts-rs's type has and the contract's lacks. */
type Extra<Declared, Published> = unknown extends Published ? never : Exclude<Keys<Declared>, Keys<Published>>;

type Keys<T> = T extends object ? keyof T & string : never;
";

/// The declarations, and the file that compares them with the contract's TypeScript.
pub fn files(contract: &Contract, table: Option<&Table>, imported: Option<&Path>) -> Result<Files> {
    let (table, typescript_path) = table
        .zip(imported)
        .ok_or_else(|| Error::new("ts-rs needs a crate, and a `typescript` folder on the same drive"))?;
    let (declarations, typescript_path) =
        (&table.ts_rs()?, &typescript_path.to_string_lossy().replace(MAIN_SEPARATOR, "/"));
    let needed = needed(contract, declarations);
    let paths = paths(&needed)?;
    let mut files = Files::new();
    for (rust_path, declaration) in &needed {
        let text = format!(
            "{}{}export {}\n",
            imports(rust_path, &needed, &paths)?,
            declaration.docs,
            declaration.text
        );
        files.insert(format!("{}.ts", paths[rust_path]), marked(&text));
    }
    files.insert(format!("{AGREEMENT}.ts"), agreement(contract, &needed, &paths, typescript_path));
    Ok(files)
}

type Needed<'a> = BTreeMap<&'a str, &'a TsRsDeclaration>;

/// Each file's path from the folder, without the extension, by Rust path.
type Paths<'a> = BTreeMap<&'a str, String>;

fn twin<'a>(contract: &Contract, declaration: &'a TsRsDeclaration) -> Option<&'a TypeName> {
    declaration
        .twin
        .as_ref()
        .filter(|name| contract.types.contains_key(name) && !contract.is_frame_union(name))
}

/// The declarations that the contract still uses: methods may have been filtered out since the export.
fn needed<'a>(contract: &Contract, declarations: &'a TsRsDeclarations) -> Needed<'a> {
    let mut pending: Vec<_> = declarations.iter().filter(|(_, d)| twin(contract, d).is_some()).collect();
    let mut needed = Needed::new();
    while let Some((path, declaration)) = pending.pop() {
        if needed.insert(path, declaration).is_none() {
            pending.extend(declaration.uses.iter().filter_map(|path| declarations.get_key_value(path)));
        }
    }
    needed
}

fn paths<'a>(needed: &Needed<'a>) -> Result<Paths<'a>> {
    let mut owners = BTreeMap::new();
    for (rust_path, declaration) in needed {
        if let Some(first) = owners.insert(&declaration.name, *rust_path) {
            return Err(clash(&declaration.name.name, first, rust_path));
        }
    }
    let mut scopes = BTreeMap::new();
    let place = |(name, rust_path): (&TypeName, _)| {
        let folder =
            name.namespace.as_deref().map_or(String::new(), |namespace| ascii_identifier(namespace) + "/");
        let scope = scopes.entry(folder.to_lowercase()).or_insert_with(|| Scope::of_files([AGREEMENT]));
        (rust_path, folder + &scope.claim(&ascii_identifier(&name.name)))
    };
    Ok(owners.into_iter().map(place).collect())
}

fn imports(own: &str, needed: &Needed, paths: &Paths) -> Result<String> {
    let declaration = needed[own];
    let mut in_scope = BTreeMap::from([(&declaration.name.name, own)]);
    let mut lines = BTreeSet::new();
    for (used, other) in
        declaration.uses.iter().filter(|used| *used != own).filter_map(|used| needed.get_key_value(&**used))
    {
        // ts-rs's text has bare names, so it cannot tell two of one name apart.
        if let Some(first) = in_scope.insert(&other.name.name, used) {
            return Err(clash(&other.name.name, first, used).at(format_args!("type `{own}`")));
        }
        let path = match paths[own].split_once('/') {
            None => format!("./{}.js", paths[used]),
            Some((folder, _)) => match paths[used].strip_prefix(&format!("{folder}/")) {
                Some(stem) => format!("./{stem}.js"),
                None => format!("../{}.js", paths[used]),
            },
        };
        lines.insert(format!("import type {{ {} }} from {};\n", other.name.name, string(&path)));
    }
    let gap = (!lines.is_empty()).then(|| "\n".to_owned());
    Ok(lines.into_iter().chain(gap).collect())
}

fn clash(name: &str, first: &str, second: &str) -> Error {
    Error::new(format!("ts-rs calls two types `{name}`: `{first}` and `{second}`"))
        .help("give one another name with `#[ts(rename = \"..\")]`")
}

fn agreement(contract: &Contract, needed: &Needed, paths: &Paths, typescript_path: &str) -> String {
    let names = Names::new(contract);
    let pairs =
        needed.iter().filter_map(|(path, d)| Some((twin(contract, d)?, (&paths[path], &d.name.name))));
    let mut text = format!("// This file compiles only while ts-rs and the contract agree.\n\n{CHECKS}");
    for (twin, (path, declared)) in pairs.collect::<BTreeMap<_, _>>() {
        let declared = format!("import({}).{declared}", string(&format!("./{path}.js")));
        let published = format!(
            "import({}).{}{}",
            string(&format!("./{typescript_path}/{}.js", names.path(twin)).replacen("./../", "../", 1)),
            names.exported(twin, ExportKind::Input),
            names.type_arguments(twin, Face::Wire)
        );
        let pair = format!("{declared}, {published}");
        let _ = write!(
            text,
            "\nexport type {}$agrees = [\n  Fits<{pair}>,\n  None<Extra<{pair}>>,\n];\n",
            path.replace('/', "$")
        );
    }
    marked(&text)
}

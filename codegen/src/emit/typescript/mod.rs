//! TypeScript: for each type a file with its declaration, its guard and its parser.
//!
//! A guard is a plain function that only says yes or no, so that it is fast and small. A parser runs the guard, and
//! only if that fails walks the rules that locate the error. Those rules take their tests of single values from the
//! guard's emitter, so each constraint is translated once. For a Rust type that the client receives, the parser then
//! fills in what serde would.

mod bigints;
mod condition;
mod constants;
mod examples;
pub(super) mod exports;
mod fills;
mod guards;
mod indexes;
mod methods;
mod module;
pub(super) mod names;
mod object_guards;
mod parsers;
mod patterns;
mod peer;
mod switch;
pub(super) mod syntax;
mod tooling;
mod types;

use self::exports::ExportKind;
use self::module::TsModule;
use self::names::Names;
use self::syntax::marked;
pub use self::tooling::{ImportExtension, without_final_semicolons};
use super::Files;
use crate::contract::{Contract, Definition, TypeName};
use crate::{Error, Result, threads};

const RUNTIME: &[(&str, &str)] = runtime!("runtime/", ".ts": "json" "parse" "rules" "tags");

/// The TypeScript of a contract. It fails on a constraint that no guard could check.
pub fn files(contract: &Contract) -> Result<Files> {
    if let Some((name, opaque)) = contract.first_opaque() {
        return Err(Error::new(format!("a TypeScript guard cannot check the keyword `{}`", opaque.keyword))
            .at(format_args!("type {name}"))
            .help("state the constraint with other keywords, or leave out the methods that use this type"));
    }
    let contract = contract.for_code();
    let contract = contract.with_long_values_as_bigints();
    let contract = contract.with_constraints_on_bigints();
    let contract = &*contract.without_unchecked_patterns();
    let names = Names::new(contract);
    let mut files: Files = RUNTIME.iter().map(|&(path, source)| (path.into(), marked(source))).collect();
    if patterns::has_risky_pattern(contract) {
        files.insert("runtime/pattern.ts".into(), marked(include_str!("runtime/pattern.ts")));
    }
    if !names.faces.is_empty() {
        files.insert("runtime/fill.ts".into(), marked(include_str!("runtime/fill.ts")));
    }
    if names.reads_exactly() {
        files.insert("runtime/bigint.ts".into(), marked(include_str!("runtime/bigint.ts")));
    }
    let type_files = || {
        threads::map_many(&Vec::from_iter(&contract.types), |(name, definition)| {
            (format!("{}.ts", names.path(name)), type_file(&names, name, definition))
        })
    };
    let (type_files, examples) = threads::both(type_files, || examples::files(&names));
    files.extend(type_files.into_iter().chain(examples));
    if contract.root.is_none() {
        files.insert("methods.ts".into(), methods::file(&names));
        files.extend(peer::files(&names));
    }
    files.extend(indexes::files(&names));
    Ok(files)
}

fn type_file(names: &Names, name: &TypeName, definition: &Definition) -> String {
    let mut module = TsModule::new(names, Some(name));
    let declaration = module.declare_type(name, definition);
    let guard = module.declare_guard(name, &definition.shape);
    let parser = module.declare_parser(name, &definition.shape);
    let constants = constants::declare(&names.exported(name, ExportKind::Type), definition);
    let parts = [declaration].into_iter().chain(constants).chain([guard, parser]);
    module.finish(&Vec::from_iter(parts).join("\n"))
}

//! One file being written: what it imports, and the local functions that its guard needs.

use std::collections::BTreeMap;
use std::fmt::Write;

use foldhash::HashMap;

use super::exports::{ExportKind, Face};
use super::names::Names;
use super::syntax::{self, marked};
use crate::contract::{Contract, TypeName};

#[derive(Debug, Clone, Copy)]
pub enum Runtime {
    Bigint,
    Fill,
    Json,
    Pattern,
    Rules,
    Tags,
}

/// What each file of the runtime is imported as, and its stem.
const RUNTIME_IMPORTS: [(&str, &str); 6] = [
    ("* as big", "bigint"),
    ("* as fill", "fill"),
    ("* as json", "json"),
    ("{ linearPattern }", "pattern"),
    ("* as rule", "rules"),
    ("type * as tags", "tags"),
];

pub struct TsModule<'a> {
    pub contract: &'a Contract,
    pub names: &'a Names<'a>,
    /// The face that references in types lead to.
    pub face: Face,
    /// The labels for the next tuple.
    pub labels: &'a [String],
    /// The type that it declares.
    own: Option<&'a TypeName>,
    runtime: [bool; RUNTIME_IMPORTS.len()],
    imports: BTreeMap<&'a TypeName, [bool; 4]>,
    /// The name of each local, by the text after that name.
    locals: HashMap<String, String>,
    uses_of_name: HashMap<String, usize>,
    local_text: String,
}

impl<'a> TsModule<'a> {
    /// The file of the type `own`, or else some other file at the root.
    pub fn new(names: &'a Names<'a>, own: Option<&'a TypeName>) -> Self {
        Self {
            contract: names.contract,
            names,
            own,
            face: Face::Received,
            labels: &[],
            runtime: [false; RUNTIME_IMPORTS.len()],
            imports: BTreeMap::new(),
            locals: HashMap::default(),
            uses_of_name: HashMap::default(),
            local_text: String::new(),
        }
    }

    /// Whether a long integer in this file's type arrives as a `bigint`, whatever its type.
    pub fn is_read_exactly(&self) -> bool {
        self.own.is_some_and(|own| self.names.faces.bigints.read_exactly.contains(own))
    }

    /// Imports a file of the runtime.
    pub fn uses(&mut self, runtime: Runtime) {
        self.runtime[runtime as usize] = true;
    }

    /// Imports one export of a type, and gives its name in this file.
    pub fn import(&mut self, name: &TypeName, export: ExportKind) -> String {
        if self.own != Some(name) {
            self.imports.entry(self.names.key(name)).or_default()[export as usize] = true;
        }
        self.names.seen_from(self.own, name, export)
    }

    /// Declares `{keyword} {name}{rest}` once, and gives the name, which is numbered if it was taken.
    pub fn local(&mut self, keyword: &str, name: String, rest: String) -> String {
        let name = self.locals.entry(rest).or_insert_with_key(|rest| {
            let uses = self.uses_of_name.entry(name.clone()).and_modify(|uses| *uses += 1).or_insert(1);
            let name = if *uses == 1 { name } else { format!("{name}${uses}") };
            let _ = writeln!(self.local_text, "\n{keyword} {name}{rest}");
            name
        });
        name.clone()
    }

    /// The whole file around `body`.
    pub fn finish(self, body: &str) -> String {
        let folder = self.own.and_then(|own| self.names.folder(own));
        let root = if folder.is_some() { "../" } else { "./" };
        let mut text = String::new();
        for ((clause, stem), _) in RUNTIME_IMPORTS.iter().zip(self.runtime).filter(|(_, is_used)| *is_used) {
            let _ = writeln!(text, "import {clause} from \"{root}runtime/{stem}.js\";");
        }
        for (name, used) in &self.imports {
            let path = if self.names.folder(name) == folder {
                format!("./{}.js", self.names.stem(name))
            } else {
                format!("{root}{}.js", self.names.path(name))
            };
            let _ =
                writeln!(text, "import {} from {};", self.import_clause(name, *used), syntax::string(&path));
        }
        let gap = if text.is_empty() { "" } else { "\n" };
        marked(&[&text, gap, body, &self.local_text].concat())
    }

    fn import_clause(&self, name: &TypeName, used: [bool; 4]) -> String {
        let is_type_only = matches!(used, [_, _, false, false]);
        let item = |export: ExportKind| {
            let (exported, local) =
                (self.names.exported(name, export), self.names.seen_from(self.own, name, export));
            let is_type = matches!(export, ExportKind::Type | ExportKind::Input);
            let modifier = if is_type && !is_type_only { "type " } else { "" };
            let alias = if exported == local { String::new() } else { format!(" as {local}") };
            format!("{modifier}{exported}{alias}")
        };
        let items: Vec<_> =
            ExportKind::ALL.into_iter().filter(|&export| used[export as usize]).map(item).collect();
        format!("{}{{ {} }}", if is_type_only { "type " } else { "" }, items.join(", "))
    }
}

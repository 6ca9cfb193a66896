//! The `examples.ts` of the root and of each namespace. No other file imports them.

use std::collections::BTreeMap;
use std::fmt::Write;

use serde_json::Value;

use super::exports::ExportKind;
use super::names::Names;
use super::syntax::{self, indented, marked};
use crate::contract::{TypeName, is_long_integer};
use crate::emit::Files;
use crate::values::examples::{Examples, Template};

pub fn files(names: &Names) -> Files {
    let examples = Examples::of(names.contract);
    let templates = examples.templates();
    let mut files =
        Files::from([("runtime/examples.ts".into(), marked(include_str!("runtime/examples.ts")))]);
    for types in Vec::from_iter(names.contract.types.keys()).chunk_by(|a, b| a.namespace == b.namespace) {
        let mut file = ExamplesFile {
            names,
            folder: names.folder(types[0]),
            imports: BTreeMap::new(),
            has_examples: false,
            has_bigints: false,
        };
        let body: String = types.iter().map(|name| file.declare(name, templates.get(name))).collect();
        files.insert(format!("{}examples.ts", prefix(file.folder)), file.finish(&body));
    }
    files
}

fn prefix(folder: Option<&str>) -> String {
    folder.map(|folder| format!("{folder}/")).unwrap_or_default()
}

struct ExamplesFile<'a> {
    names: &'a Names<'a>,
    folder: Option<&'a str>,
    /// The name that the examples of each other folder are imported as.
    imports: BTreeMap<Option<&'a str>, String>,
    has_examples: bool,
    /// Whether the type that is being declared can have a `bigint`.
    has_bigints: bool,
}

impl ExamplesFile<'_> {
    fn declare(&mut self, name: &TypeName, template: Option<&Template>) -> String {
        self.has_bigints = self.names.faces.bigints.holders.contains(name);
        let [declared, parser] =
            [ExportKind::Type, ExportKind::Parser].map(|kind| self.names.exported(name, kind));
        let Some(template) = template.map(|template| self.template(template)) else {
            return format!("\n// `{declared}` has no example, since no value of it was found.\n");
        };
        self.has_examples = true;
        let template = if template.starts_with('{') { format!("({template})") } else { template };
        format!(
            "\n/** A new, valid {{@link types.{declared}}}. */\n\
             export const example{declared}: make.Example<types.{declared}> = /* @__PURE__ */ make.example(\n  \
             () => types.{parser},\n  () => {},\n);\n",
            indented(&template)
        )
    }

    fn template(&mut self, template: &Template) -> String {
        match template {
            Template::Value(value) => self.literal(value),
            Template::Type(name) => self.reference(name),
            Template::Instead(value, name) => {
                format!("make.instead({}, {})", self.template(value), self.reference(name))
            }
            Template::Tag(values) => {
                format!("make.tag({})", syntax::array(values.iter().map(syntax::literal)))
            }
            Template::Absent(None) => "undefined".into(),
            Template::Absent(Some(inner)) => format!("make.absent({})", self.template(inner)),
            Template::Array(items) => self.list(items),
            Template::Object(members) => self.object(members),
            Template::Map { members, entries, entry } => {
                format!(
                    "make.map({}, {}, {})",
                    self.object(members),
                    self.object(entries),
                    self.template(entry)
                )
            }
            Template::Variants(variants) => format!("make.variants({})", self.list(variants)),
        }
    }

    fn literal(&self, value: &Value) -> String {
        syntax::literal_with(value, &mut |part| {
            part.as_number().filter(|n| self.has_bigints && is_long_integer(n)).map(|n| format!("{n}n"))
        })
    }

    fn list(&mut self, items: &[Template]) -> String {
        syntax::array(items.iter().map(|item| self.template(item)))
    }

    fn object(&mut self, members: &[(String, Template)]) -> String {
        syntax::object(members.iter().map(|(name, member)| (name, self.template(member))))
    }

    fn reference(&mut self, name: &TypeName) -> String {
        let (folder, own) = (self.names.folder(name), self.names.exported(name, ExportKind::Type));
        if folder == self.folder {
            return format!("example{own}");
        }
        let module = self.imports.entry(folder).or_insert_with(|| format!("${}", folder.unwrap_or_default()));
        format!("{module}.example{own}")
    }

    fn finish(self, body: &str) -> String {
        let root = if self.folder.is_some() { "../" } else { "./" };
        let mut text = String::new();
        if self.has_examples {
            let _ = writeln!(text, "import * as make from \"{root}runtime/examples.js\";");
            text += "import * as types from \"./index.js\";\n";
        }
        for (folder, module) in &self.imports {
            let path = syntax::string(&format!("{root}{}examples.js", prefix(*folder)));
            let _ = writeln!(text, "import * as {module} from {path};");
        }
        let _ = writeln!(text, "\nexport type {{ Overrides }} from \"{root}runtime/examples.js\";");
        marked(&(text + body))
    }
}

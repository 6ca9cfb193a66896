//! The `index.ts` of the root and of each namespace.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::exports::{OF_BIGINT, OF_PARSE, map_name};
use super::names::Names;
use super::syntax::{self, marked};
use crate::contract::Channel;
use crate::emit::Files;

pub fn files(names: &Names) -> Files {
    let mut root = extras(names);
    let mut nested: BTreeMap<&str, String> = BTreeMap::new();
    for name in names.contract.types.keys() {
        let index = match names.folder(name) {
            Some(folder) => nested.entry(folder).or_default(),
            None => &mut root,
        };
        let _ = writeln!(index, "export * from {};", syntax::string(&format!("./{}.js", names.stem(name))));
    }
    for (identifier, folder) in names.namespaces() {
        let path = syntax::string(&format!("./{folder}/index.js"));
        let _ = writeln!(root, "export * as {identifier} from {path};");
    }
    let nested = nested.into_iter().map(|(folder, text)| (format!("{folder}/index.ts"), marked(&text)));
    nested.chain([("index.ts".into(), marked(&root))]).collect()
}

fn extras(names: &Names) -> String {
    let of_parse = OF_PARSE.iter().filter(|(_, name)| !names.is_root_type(name));
    let of_parse: Vec<_> = of_parse.map(|(modifier, name)| format!("{modifier}{name}")).collect();
    let mut text = format!("export {{ {} }} from \"./runtime/parse.js\";\n", of_parse.join(", "));
    if names.reads_exactly() {
        let _ = writeln!(text, "export {{ {} }} from \"./runtime/bigint.js\";", OF_BIGINT.join(", "));
    }
    if names.contract.root.is_none() {
        let maps = Channel::ALL.map(map_name).into_iter().filter(|name| !names.is_root_type(name));
        let _ = writeln!(
            text,
            "export type {{ {} }} from \"./methods.js\";",
            maps.collect::<Vec<_>>().join(", ")
        );
    }
    text
}

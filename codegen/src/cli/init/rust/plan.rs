//! Chooses the protocols that the example exports, from the items found in the library.

use std::collections::BTreeMap;

use heck::ToKebabCase;

use super::survey::{Found, Kind};
use crate::cli::init::{here, seen_from};
use crate::cli::report::count;
use crate::contract::Channel;
use crate::emit::names::Scope;
use crate::{Error, Result};

const MARK_TRAIT: &str = "put `#[wiredrift_rpc::wire]` above its `#[rpc(..)]`, with wiredrift-rpc among the crate's `[dependencies]`";

pub struct NewProtocol {
    /// Its name in the config and in the example.
    pub name: String,
    pub methods: Methods,
}

pub enum Methods {
    /// The paths of export functions in the library, whose tables are merged.
    Functions(Vec<String>),
    /// The library's own enums, for a table in the example.
    Enums(Vec<(Channel, String)>),
    /// None yet. A table in the example lists these types.
    OnlyTypes(Vec<String>),
}

#[derive(Default)]
pub struct Plan {
    pub protocols: Vec<NewProtocol>,
    /// What the example has, and what was found but left out.
    pub notes: Vec<String>,
}

impl Plan {
    /// A single protocol is named after the crate, and several after their modules.
    pub fn of(package: &str, found: &[Found]) -> Result<Self> {
        let has_table = found.iter().any(|found| found.kind == Kind::Table { is_exported: true });
        let (mut sources, mut traits, mut enums, mut left_out) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for found in found {
            let Found { name, .. } = found;
            let lacks = |what: String, help: &str| {
                Error::new(what).at(seen_from(&here(), &found.file)).help(help.to_owned())
            };
            let unreachable =
                |what: &str| lacks(format!("an example cannot reach {what}"), "make its module `pub`");
            match (found.kind, &found.path) {
                (Kind::Type, _) => {}
                (Kind::Table { is_exported: true }, Some(path)) => {
                    sources.push((module(path), Methods::Functions(vec![path.clone()])))
                }
                (Kind::Table { is_exported: true }, None) => {
                    return Err(unreachable("this `protocol!` table"));
                }
                (Kind::Table { .. }, _) => {}
                (Kind::Trait { is_marked: false, .. }, _) => {
                    left_out.push(lacks(format!("the jsonrpsee trait `{name}` is not exported"), MARK_TRAIT));
                }
                (Kind::Trait { .. }, None) => left_out.push(unreachable(&format!("the trait `{name}`"))),
                (Kind::Trait { is_generic: true, .. }, Some(path)) => {
                    traits.push(format!("{path}::</* the trait's type arguments */>"));
                }
                (Kind::Trait { .. }, Some(path)) => traits.push(path.clone()),
                // The table may name it already.
                (Kind::MethodEnum { .. }, _) if has_table => {}
                (Kind::MethodEnum { has_schema: false, .. }, _) => left_out.push(lacks(
                    format!("the enum of methods `{name}` has no schema"),
                    "add `#[derive(schemars::JsonSchema)]` to it and to its params",
                )),
                (Kind::MethodEnum { .. }, None) => {
                    left_out.push(
                        unreachable(&format!("the enum `{name}`")).help("make it and its module `pub`"),
                    );
                }
                (Kind::MethodEnum { channel: Some(channel), .. }, Some(path)) => {
                    enums.push((channel, path.clone()))
                }
                (Kind::MethodEnum { channel: None, .. }, Some(_)) => {}
            }
        }

        let mut plan = Self::default();
        if !enums.is_empty() {
            plan.notes.push(format!(
                "its table takes the methods from {}; name their results there",
                count(enums.len(), "enum")
            ));
        }
        sources.extend(by_version(enums).into_iter().map(|(module, enums)| (module, Methods::Enums(enums))));
        sources.extend(traits.first().map(|path| (module(path), Methods::Functions(traits.clone()))));
        if sources.is_empty() {
            sources.push((String::new(), plan.only_types(found, &mut left_out)?));
        }
        let is_unplaced =
            |found: &&Found| !has_table && found.kind == Kind::MethodEnum { channel: None, has_schema: true };
        for path in found.iter().filter(is_unplaced).filter_map(|found| found.path.as_ref()) {
            plan.notes.push(format!(
                "the name of `{path}` does not say who sends it; add a line such as `client requests from {path};` to a table"
            ));
        }
        plan.notes.extend(left_out.iter().map(|error| format!("left out: {error}")));

        let (mut names, is_single) = (Scope::default(), sources.len() == 1);
        for (module, methods) in sources {
            let name = if is_single || module.is_empty() { package.to_owned() } else { module };
            plan.protocols.push(NewProtocol { name: names.claim(&name), methods });
        }
        Ok(plan)
    }

    /// A table that lists only types. It is refused if one edit would let `init` find methods, because a second
    /// run would not overwrite it.
    fn only_types(&mut self, found: &[Found], left_out: &mut Vec<Error>) -> Result<Methods> {
        if !left_out.is_empty() {
            return Err(left_out.remove(0));
        }
        if let Some(table) = found.iter().find(|found| matches!(found.kind, Kind::Table { .. })) {
            return Err(Error::new("no `protocol!` table of this crate is exported")
                .at(seen_from(&here(), &table.file))
                .help("add `export;` as the table's first line"));
        }
        let types =
            found.iter().filter(|found| found.kind == Kind::Type).filter_map(|found| found.path.clone());
        let types: Vec<_> = types.collect();
        self.notes.push(format!(
            "its table lists {} with serde and JsonSchema; add your methods there",
            count(types.len(), "public type")
        ));
        Ok(Methods::OnlyTypes(types))
    }
}

/// The innermost module of an item's path, as a protocol's name. It is empty for the crate's root.
fn module(path: &str) -> String {
    let segments: Vec<_> = path.split("::<").next().unwrap_or(path).split("::").collect();
    if let [_, .., module, _] = segments[..] {
        module.trim_start_matches("r#").to_kebab_case()
    } else {
        String::new()
    }
}

/// Enums of one name in several modules are versions of a protocol, so each module is then a protocol of its own.
fn by_version(enums: Vec<(Channel, String)>) -> BTreeMap<String, Vec<(Channel, String)>> {
    let names: Vec<_> = enums.iter().filter_map(|(_, path)| path.rsplit("::").next()).collect();
    let has_versions = names.iter().enumerate().any(|(at, name)| names[..at].contains(name));
    let mut protocols = BTreeMap::<_, Vec<_>>::new();
    for (channel, path) in enums {
        protocols
            .entry(if has_versions { module(&path) } else { String::new() })
            .or_default()
            .push((channel, path));
    }
    protocols
}

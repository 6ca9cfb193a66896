//! The keys of `wiredrift.toml`, and the checks that go beyond their types.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use toml::Spanned;

use super::{Config, Named, Origin, Policy, ProtocolConfig, Selection};
use crate::cli::text_file::TextFile;
use crate::contract::words::did_you_mean;
use crate::contract::{EVERY_TYPE, ParamForm};
use crate::emit::outputs::{CONTRACT, OUTPUTS, Output, SCHEMA};
use crate::emit::typescript::ImportExtension;
use crate::read::rust::{Crate, DEFAULT_EXAMPLE, Examples};
use crate::read::{Reader, Source};
use crate::{Error, Result};

const DEFAULT_ACCEPTED_BREAKS: &str = "wiredrift-accepted.toml";

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct ProjectKeys {
    main_branch: Option<String>,
    accepted_breaks: Option<PathBuf>,
    #[serde(default)]
    protocols: BTreeMap<Spanned<String>, ProtocolKeys>,
}

/// Declares the fixed keys of a protocol. Its other keys are those of [`OUTPUTS`], which serde's `flatten` could
/// read only by losing their lines.
macro_rules! protocol_keys {
    ($($key:literal => $field:ident: $type:ty,)*) => {
        #[derive(Default)]
        struct ProtocolKeys {
            $($field: $type,)*
            outputs: Vec<(&'static Output, PathBuf)>,
            unknown: Option<Spanned<String>>,
        }

        const FIXED_KEYS: &[&str] = &[$($key),*];

        impl<'de> Visitor<'de> for ProtocolKeys {
            type Value = Self;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a table `[protocols.NAME]`")
            }

            fn visit_map<A: MapAccess<'de>>(mut self, mut table: A) -> Result<Self, A::Error> {
                while let Some(key) = table.next_key::<Spanned<String>>()? {
                    match key.get_ref().as_str() {
                        $($key => self.$field = table.next_value()?,)*
                        key if let Some(output) = Output::named(key) => self.outputs.push((output, table.next_value()?)),
                        _ => self.unknown = table.next_value().map(|IgnoredAny| Some(key))?,
                    }
                }
                Ok(self)
            }
        }
    };
}

protocol_keys! {
    "crate" => crate_folder: Option<PathBuf>,
    "example" => example: Option<String>,
    "table" => table: Option<String>,
    "features" => features: Option<Vec<String>>,
    "source" => source: Option<PathBuf>,
    "kind" => kind: Option<String>,
    "ref-base" => ref_base: Option<PathBuf>,
    "experimental" => experimental: bool,
    "methods" => methods: Option<Vec<Spanned<String>>>,
    "experimental-methods" => experimental_methods: Vec<Spanned<String>>,
    "params" => params: Option<ParamForm>,
    "results" => results: BTreeMap<Spanned<String>, String>,
    "bigint" => bigint: Option<Spanned<BigintKey>>,
    "import-extension" => import_extension: ImportExtension,
    "breaking" => breaking: Policy,
    "examples" => examples: Examples,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected `true`, or a list such as `[\"Note.id\"]`")]
enum BigintKey {
    Everywhere(bool),
    Listed(Vec<String>),
}

impl BigintKey {
    fn named(self, place: &str) -> Vec<Named> {
        let names = match self {
            Self::Everywhere(is_on) => Vec::from_iter(is_on.then(|| EVERY_TYPE.to_owned())),
            Self::Listed(names) => names,
        };
        Named::all_at(place, &names)
    }
}

impl<'de> Deserialize<'de> for ProtocolKeys {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_map(Self::default())
    }
}

impl Config {
    pub fn parse(path: &Path, file: &TextFile) -> Result<Self> {
        let keys: ProjectKeys = file.parse()?;
        if keys.protocols.is_empty() {
            return Err(Error::new("the config names no protocol")
                .at(path.display())
                .help("add a table `[protocols.NAME]` with `crate = \".\"` or `source = \"FILE\"`"));
        }
        let root = path.parent().unwrap_or(Path::new(""));
        let protocols = keys.protocols.into_iter().map(|(name, keys)| {
            if let Some(key) = &keys.unknown {
                let known = FIXED_KEYS.iter().copied().chain(OUTPUTS.iter().map(|output| output.key));
                let all = || format!("expected one of `{}`", Vec::from_iter(known.clone()).join("`, `"));
                let help = did_you_mean(key.get_ref(), known.clone()).unwrap_or_else(all);
                return Err(Error::new(format!("unknown key `{key}`")).at(file.place(key.span())).help(help));
            }
            let span = name.span();
            keys.protocol(name.into_inner(), root, file).map_err(|error| error.at(file.place(span)))
        });
        Ok(Self {
            path: path.to_owned(),
            main_branch: keys.main_branch,
            accepted_breaks: root.join(keys.accepted_breaks.unwrap_or(DEFAULT_ACCEPTED_BREAKS.into())),
            protocols: protocols.collect::<Result<_>>()?,
        })
    }
}

impl ProtocolKeys {
    fn protocol(mut self, name: String, root: &Path, file: &TextFile) -> Result<ProtocolConfig> {
        if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c)) {
            return Err(Error::new(format!("`{name}` cannot name a protocol"))
                .help("use letters, digits, `-`, `_` and `.`"));
        }
        if self.methods.as_ref().is_some_and(Vec::is_empty) {
            return Err(Error::new(format!("`methods` of the protocol `{name}` is empty"))
                .help("list the methods that you use, or remove the key to use them all"));
        }
        let origin = self.origin(&name, root)?;

        let has = |wanted: &Output| self.outputs.iter().any(|(output, _)| *output == wanted);
        for (Output { key, imports, .. }, _) in &self.outputs {
            if let Some(Output { key: other, .. }) = imports.filter(|other| !has(other)) {
                return Err(Error::new(format!("the protocol `{name}` has `{key}` but no `{other}`"))
                    .help(format!("add `{other} = \"DIR\"`: the `{key}` output imports those files")));
            }
        }
        // `breaking` reads a crate's baseline from its contract file, so a crate always gets one.
        if matches!(origin, Origin::Crate(..)) && !has(&SCHEMA) && !has(&CONTRACT) {
            self.outputs.push((&CONTRACT, format!("{name}.{}", super::CONTRACT_FILE_NAME).into()));
        }
        let outputs = self.outputs.into_iter().map(|(output, path)| (output, root.join(path)));
        let outputs = super::with_contract_file(outputs.collect());

        let named = |name: Spanned<String>| Named { place: file.place(name.span()), name: name.into_inner() };
        let bigints = self.bigint.map(|key| (file.place(key.span()), key.into_inner()));
        let selection = Selection {
            bigints: bigints.map(|(place, key)| key.named(&place)).unwrap_or_default(),
            params: self.params,
            methods: self.methods.into_iter().flatten().map(named).collect(),
            experimental: self.experimental_methods.into_iter().map(named).collect(),
            results: self.results.into_iter().map(|(method, result)| (named(method), result)).collect(),
        };
        Ok(ProtocolConfig {
            name,
            origin,
            outputs,
            experimental: self.experimental,
            import_extension: self.import_extension,
            selection,
            policy: self.breaking,
            examples: self.examples,
        })
    }

    fn origin(&mut self, name: &str, root: &Path) -> Result<Origin> {
        let source_keys = [("kind", self.kind.is_some()), ("ref-base", self.ref_base.is_some())];
        match (self.crate_folder.take(), self.source.take()) {
            (Some(_), None) if let Some((key, _)) = source_keys.iter().find(|(_, is_set)| *is_set) => {
                Err(Error::new(format!("`{key}` needs a `source`, but `{name}` has a `crate`"))
                    .help(format!("remove `{key}`")))
            }
            (Some(folder), None) => {
                let example = self.example.take().unwrap_or(DEFAULT_EXAMPLE.into());
                let features = self.features.take().unwrap_or_default();
                Ok(Origin::Crate(Crate { folder: root.join(folder), example, features }, self.table.take()))
            }
            (None, Some(source)) => {
                let crate_keys = [
                    ("example", self.example.is_some()),
                    ("table", self.table.is_some()),
                    ("features", self.features.is_some()),
                    ("examples", !self.examples.is_empty()),
                ];
                let outputs = self.outputs.iter().map(|(output, _)| (output.key, output.needs_crate));
                match crate_keys.into_iter().chain(outputs).find(|(_, is_set)| *is_set) {
                    Some((key, _)) => {
                        Err(Error::new(format!("`{key}` needs a `crate`, but `{name}` has a `source`"))
                            .help(format!("remove `{key}`")))
                    }
                    None => {
                        let kind = self.kind.as_deref().map(Reader::of_kind).transpose()?;
                        let ref_base = self.ref_base.take().map(|folder| root.join(folder));
                        Ok(Origin::Source(Source { path: root.join(source), kind, ref_base }))
                    }
                }
            }
            _ => Err(Error::new(format!("the protocol `{name}` needs either `crate` or `source`"))
                .help("`crate = \"DIR\"` names a Rust crate, and `source = \"FILE\"` a schema")),
        }
    }
}

//! ts-rs's declarations, each paired with the same type in the contract.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::{Table, names};
use crate::contract::TypeName;
use crate::{Error, Result};

/// The declarations of a table's types and of all that those need, by Rust path.
pub type TsRsDeclarations = BTreeMap<String, TsRsDeclaration>;

/// What ts-rs says of one type.
#[derive(Debug, Clone)]
pub struct TsRsDeclaration {
    /// ts-rs's name for it, in the namespace of its module.
    pub name: TypeName,
    /// The same type in the contract. A generic or transparent type has none.
    pub twin: Option<TypeName>,
    /// Its JSDoc, with the line end.
    pub docs: String,
    /// `type Name = ..;`
    pub text: String,
    /// The Rust paths of the declarations that the text names.
    pub uses: BTreeSet<String>,
}

#[derive(Debug, Deserialize)]
pub(super) struct ReportedDeclaration {
    name: String,
    docs: Option<String>,
    text: String,
    uses: BTreeSet<String>,
}

impl Table {
    /// What ts-rs declares for its types, if the export was asked for that.
    pub fn ts_rs(&self) -> Result<TsRsDeclarations> {
        let names = self.names()?;
        if let Some(payload) = self.named_payloads().find(|payload| !payload.has_ts) {
            return Err(Error::new(format!("ts-rs has no declaration for `{}`", payload.rust_name))
                .help("derive `ts_rs::TS` for it, and turn on the feature `ts-rs` of wiredrift-rpc"));
        }
        let pair = |(path, reported): (&String, &ReportedDeclaration)| {
            // schemars and ts-rs both follow `#[serde(rename)]`.
            let module = path.rsplit_once("::").map_or("", |(module, _)| module);
            let twin =
                names.get(path).or_else(|| names.get(&format!("{module}::{}", reported.name))).cloned();
            let namespace =
                twin.as_ref().map_or_else(|| names::namespace_of(path), |twin| twin.namespace.clone());
            let declaration = TsRsDeclaration {
                name: TypeName { namespace, name: reported.name.clone() },
                twin,
                docs: reported.docs.clone().unwrap_or_default(),
                // ts-rs ends some lines with a space, which editors and hooks would remove.
                text: reported.text.lines().map(str::trim_end).collect::<Vec<_>>().join("\n"),
                uses: reported.uses.clone(),
            };
            (path.clone(), declaration)
        };
        Ok(self.declarations.iter().map(pair).collect())
    }
}

//! Types of which schemars says too little or the wrong thing, so that only trials on them give the right contract.

#![allow(missing_docs, dead_code)]

use std::collections::BTreeMap;
use std::process::ExitCode;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};

macro_rules! derive {
    ($($item:item)*) => {$(
        #[serde_with::serde_as]
        #[derive(Serialize, Deserialize, JsonSchema)]
        $item
    )*};
}

mod changes;
mod checked;
mod hidden;
mod lies;
mod own_code;

fn as_text<S: Serializer>(number: &u8, output: S) -> Result<S::Ok, S::Error> {
    output.collect_str(number)
}

fn main() -> ExitCode {
    wiredrift_rpc::export::main(&[
        ("old", changes::old::export()),
        ("new", changes::new::export()),
        ("checked", checked::export()),
        ("hidden", hidden::export()),
        ("lies", lies::export()),
        ("own-code", own_code::export()),
        ("untriable", own_code::untriable::export()),
    ])
}

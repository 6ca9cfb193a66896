//! What schemars says of a table's types, in one form: as they are read, or as they are written.

use std::borrow::Cow;
use std::io;

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Map, Value};

use super::LINE_START;
use super::payload::Payload;
use crate::RequestId;

/// The schema of each payload, the definitions by schemars' names for them, and the id behind each name.
/// A payload that lacks this form is `None`, and gets `null`.
pub fn describe<'a>(
    payloads: impl Iterator<Item = Option<&'a Payload>>,
    mut settings: SchemaSettings,
) -> io::Result<Value> {
    settings.untagged_enum_variant_titles = true;
    let mut generator = settings.into_generator();
    let schemas = payloads.map(|payload| {
        let Some(payload) = payload else { return Value::Null };
        // If schemars overflows the stack, the command can still say on which type.
        println!("\n{LINE_START}{}", payload.rust_name);
        (payload.schema)(&mut generator).to_value()
    });
    let schemas = schemas.collect();
    let definitions = generator.take_definitions(false);
    let ids = ids(&generator).filter(|ids| !ids.is_empty() || definitions.is_empty()).ok_or_else(|| {
        io::Error::other("this release of schemars does not show its types' ids; update wiredrift-rpc")
    })?;
    Ok(Value::from_iter([
        ("payloads", schemas),
        ("definitions", definitions.into()),
        ("ids", Value::from(ids)),
    ]))
}

/// A name such as `Item2` depends on the order of visits, but an id such as `app::v2::Item` does not. The
/// generator shows its ids only through `Debug`, as `SchemaUid("app::v2::Item", Serialize): "Item2"`.
fn ids(generator: &SchemaGenerator) -> Option<Map<String, Value>> {
    let quoted = |text: &str| serde_json::Deserializer::from_str(text).into_iter::<String>().next()?.ok();
    let pair = |entry: &str| Some((quoted(entry.split_once("erialize): ")?.1)?, quoted(entry)?.into()));
    format!("{generator:?}").split("SchemaUid(").skip(1).map(pair).collect()
}

/// The ids that a contract's frames have. Any other is only ever echoed.
impl JsonSchema for RequestId {
    fn schema_name() -> Cow<'static, str> {
        "RequestId".into()
    }

    fn schema_id() -> Cow<'static, str> {
        "wiredrift_rpc::RequestId".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "description": "What pairs a reply with its request.",
            "anyOf": [{ "type": "string" }, { "type": "integer", "format": "int64" }],
        })
    }
}

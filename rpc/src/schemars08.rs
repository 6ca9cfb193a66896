//! Describes a type that knows only schemars 0.8 to schemars 1.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use schemars::transform::{RecursiveTransform, Transform};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use schemars08::r#gen::SchemaGenerator as OldGenerator;
use schemars08::schema::Schema as OldSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// A `T` that implements the `JsonSchema` of schemars 0.8, as a type that implements that of schemars 1.
///
/// It is `T` on the wire, and has `T`'s name in every output. Use it in a table, or as
/// `#[schemars(with = "Schemars08<T>")]` on a member.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Schemars08<T>(pub T);

impl<T: schemars08::JsonSchema> JsonSchema for Schemars08<T> {
    fn inline_schema() -> bool {
        !T::is_referenceable()
    }

    fn schema_name() -> Cow<'static, str> {
        T::schema_name().into()
    }

    fn schema_id() -> Cow<'static, str> {
        new_id(&T::schema_id(), &T::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let mut old = OldGenerator::default();
        let schema = T::json_schema(&mut old);
        let schema = convert(&schema, &Rc::new(Definitions::of(old)), generator);
        if T::is_referenceable() { marked(schema, Self::schema_id()) } else { schema }
    }
}

/// All that a schema of 0.8 refers to, by name.
struct Definitions {
    schemas: schemars08::Map<String, OldSchema>,
    ids: BTreeMap<String, String>,
}

impl Definitions {
    fn of(mut generator: OldGenerator) -> Self {
        let schemas = generator.take_definitions();
        // The generator shows its ids only through `Debug`, as `schema_id_to_name: {"app::v2::Item": "Item2"}`.
        let shown = format!("{generator:?}");
        let map = shown.split_once("schema_id_to_name: ").map_or("", |(_, map)| map);
        let names = serde_json::Deserializer::from_str(map).into_iter::<BTreeMap<String, String>>().next();
        let ids = names.and_then(Result::ok).into_iter().flatten().map(|(id, name)| (name, id)).collect();
        Self { schemas, ids }
    }
}

thread_local! {
    /// The definition that [`Definition`] stands for at the moment.
    static CURRENT: RefCell<Option<(String, Rc<Definitions>)>> = const { RefCell::new(None) };
}

/// Each definition in turn. A generator learns of a definition and its id only from a type, and reads the name and
/// the id before it asks for the schema.
struct Definition;

fn current() -> (String, Rc<Definitions>) {
    CURRENT.with_borrow(Clone::clone).expect("`convert` sets it before it uses `Definition`")
}

impl JsonSchema for Definition {
    fn schema_name() -> Cow<'static, str> {
        current().0.into()
    }

    fn schema_id() -> Cow<'static, str> {
        let (name, definitions) = current();
        new_id(definitions.ids.get(&name).unwrap_or(&name), &name).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let (name, definitions) = current();
        let id = Self::schema_id();
        marked(convert(&definitions.schemas[&name], &definitions, generator), id)
    }
}

/// Tells the command to correct what 0.8 gets wrong of the type with this id.
fn marked(mut schema: Schema, id: Cow<'_, str>) -> Schema {
    schema.insert("x-schemars08".into(), id.into());
    schema
}

/// An instance of a generic type has the id `app::Page_for_app::Item` in 0.8, and `app::Page<app::Item>` in 1.
fn new_id(id: &str, name: &str) -> String {
    let split = name
        .split_once("_for_")
        .and_then(|(base, _)| Some((base, id.split_once(&format!("::{base}_for_"))?)));
    match split {
        Some((base, (module, arguments))) => {
            format!("{module}::{base}<{}>", arguments.replace("_for_", " ").replace("_and_", " "))
        }
        None => id.to_owned(),
    }
}

/// The schema as schemars 1 would write it, with each definition that it refers to added to `generator`.
fn convert(schema: &OldSchema, definitions: &Rc<Definitions>, generator: &mut SchemaGenerator) -> Schema {
    let value = serde_json::to_value(schema).ok();
    let mut schema = value.and_then(|value| Schema::try_from(value).ok()).unwrap_or_default();
    let absent = if generator.contract().is_serialize() { "writeOnly" } else { "readOnly" };
    let update = |schema: &mut Schema| {
        let Some(keywords) = schema.as_object_mut() else { return };
        respell(keywords);
        remove_members(keywords, absent);
        let name =
            keywords.get("$ref").and_then(Value::as_str).and_then(|to| to.strip_prefix("#/definitions/"));
        if let Some(name) = name.filter(|name| definitions.schemas.contains_key(*name)) {
            CURRENT.set(Some((name.to_owned(), definitions.clone())));
            keywords.append(generator.subschema_for::<Definition>().ensure_object());
        }
    };
    RecursiveTransform(update).transform(&mut schema);
    schema
}

/// Tuples, single values and whole bounds.
fn respell(keywords: &mut Map<String, Value>) {
    let mut rename = |from: &str, to: &str, convert: fn(&Value) -> Option<Value>| {
        if let Some(value) = keywords.get(from).and_then(convert) {
            keywords.remove(from);
            keywords.insert(to.to_owned(), value);
        }
    };
    rename("items", "prefixItems", |items| items.is_array().then(|| items.clone()));
    rename("additionalItems", "items", |items| Some(items.clone()));
    rename("enum", "const", |values| values.as_array().filter(|values| values.len() == 1)?.first().cloned());
    for bound in ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"] {
        rename(bound, bound, |bound| {
            bound.as_f64().filter(|&n| n == n as i64 as f64).map(|n| (n as i64).into())
        });
    }
}

/// 0.8 has one schema for reading and writing, in which it marks the members that only one of them has.
fn remove_members(keywords: &mut Map<String, Value>, mark: &str) {
    let Some(Value::Object(members)) = keywords.get_mut("properties") else { return };
    // It requires a member with `skip_serializing` even if that has a default, as nearly all do.
    let unwritten = members.iter().filter(|(_, schema)| schema["writeOnly"] == true);
    let unwritten: Vec<_> = unwritten.map(|(name, _)| Value::from(name.as_str())).collect();
    members.retain(|_, schema| schema.get(mark).is_none());
    if let Some(Value::Array(required)) = keywords.get_mut("required") {
        required.retain(|name| !unwritten.contains(name));
    }
}

//! An OpenRPC 1.3 document.
//!
//! OpenRPC knows only calls from a client, with a flat list of params. The rest of the contract goes in `x-` members,
//! which other tools skip and `read/openrpc.rs` reads back.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde_json::{Value, json};

use super::MARKER;
use super::names::{Scope, ascii_identifier};
use super::schema::{self, Keywords, SchemaWriter, annotations, one, set, set_list};
use crate::Result;
use crate::contract::{
    Contract, Conventions, DeclaredError, ExampleCall, Member, Method, Shape, Side, TypeName,
};
use crate::read::contract_file::VERSION;

pub fn file(contract: &Contract) -> Result<String> {
    schema::refuse_opaque(contract)?;
    // The unions of frames follow from the methods, so they are written only where a type needs them.
    let is_own = |name: &&TypeName| !contract.is_frame_union(name);
    let payloads = contract.methods.iter().flat_map(Method::shapes).flat_map(Shape::references);
    let names = contract.reachable(contract.types.keys().filter(is_own).chain(payloads));
    let key = |name: &TypeName| {
        name.namespace.iter().chain([&name.name]).map(|part| ascii_identifier(part)).collect::<Vec<_>>()
    };
    let keys = Scope::default().claim_all(names.into_iter().map(|name| (name, key(name).join("."))));
    let address = |name: &TypeName| format!("#/components/schemas/{}", keys[name]);
    let writer = SchemaWriter(&address);
    let reference = |name: &TypeName| writer.schema(&Shape::Ref(name.clone()));
    let errors = contract.errors();
    let error_keys = Scope::default().claim_all(errors.keys().map(|&name| (name, ascii_identifier(name))));

    // A name may appear only once in `methods`, but both sides can send it.
    let mut seen = HashSet::new();
    let (first, same_named): (Vec<_>, Vec<_>) =
        contract.methods.iter().partition(|m| !m.name.is_empty() && seen.insert(&m.name));
    let entries = |methods: Vec<&Method>| {
        Value::from_iter(methods.into_iter().map(|m| method(contract, &writer, &error_keys, m)))
    };

    let mut info = one("title", contract.name.as_str());
    set(&mut info, "description", contract.docs.clone());
    // The format needs a version, and a contract has none.
    set(&mut info, "version", Some("0.0.0"));

    let mut document = one("x-generated", MARKER);
    set(&mut document, "x-wiredrift", (!contract.lacks_newer_facts).then_some(VERSION));
    set(&mut document, "openrpc", Some("1.3.2"));
    set(&mut document, "info", Some(info));
    set(&mut document, "methods", Some(entries(first)));
    set(&mut document, "x-more-methods", (!same_named.is_empty()).then(|| entries(same_named)));
    let implied = contract.implied_conventions(&Conventions::default());
    set(&mut document, "x-conventions", schema::conventions(contract, &implied));
    set(&mut document, "x-envelopes", schema::envelopes(contract, &writer, true));
    let standalone = &contract.standalone;
    set(
        &mut document,
        "x-standalone",
        (!standalone.is_empty()).then(|| Value::from_iter(standalone.iter().map(reference))),
    );
    set(&mut document, "x-root", contract.root.as_ref().map(reference));
    let mut components = one("schemas", schemas(contract, &writer, &keys));
    let (mut objects, mut notes) = (Keywords::new(), Keywords::new());
    for (name, key) in &error_keys {
        objects.insert(key.clone(), error(&writer, errors[name]).into());
        // An error object may have no `x-` members.
        let mut note = annotations(&errors[name].about);
        set(&mut note, "x-name", (name != key).then_some(*name));
        notes.extend((!note.is_empty()).then(|| (key.clone(), note.into())));
    }
    set(&mut components, "errors", (!objects.is_empty()).then_some(objects));
    set(&mut document, "x-error-notes", (!notes.is_empty()).then_some(notes));
    set(&mut document, "components", Some(components));
    Ok(format!("{:#}\n", Value::from(document)))
}

fn schemas(contract: &Contract, writer: &SchemaWriter<'_>, keys: &BTreeMap<&TypeName, String>) -> Keywords {
    let component = |(name, key): (&&TypeName, &String)| {
        let definition = &contract.types[*name];
        let mut notes = annotations(&definition.about);
        set(&mut notes, "x-namespace", name.namespace.clone());
        set(&mut notes, "x-name", (name.name != *key).then_some(name.name.as_str()));
        if let Some(forms) = &definition.forms {
            set(&mut notes, "x-reads", (forms.read != definition.shape).then(|| writer.schema(&forms.read)));
            set(&mut notes, "x-writes", Some(writer.schema(&forms.written)));
        }
        (key.clone(), writer.annotated(notes, &definition.shape).into())
    };
    keys.iter().map(component).collect()
}

fn method(
    contract: &Contract,
    writer: &SchemaWriter<'_>,
    error_keys: &BTreeMap<&str, String>,
    method: &Method,
) -> Keywords {
    let mut entry = one("name", method.name.as_str());
    entry.append(&mut annotations(&method.about));
    if method.channel.sender() == Side::Server {
        set(&mut entry, "x-sender", Some(json!(Side::Server)));
        set(&mut entry, "tags", Some(json!([{"name": "sent by the server"}])));
    }
    let (structure, params) = listed_params(contract, method);
    set(&mut entry, "paramStructure", Some(structure));
    set(&mut entry, "params", Some(Value::from_iter(params.iter().map(|param| descriptor(writer, param)))));
    let whole = method.params.clone().map(|shape| Member::new("params", shape, method.params_required));
    set(&mut entry, "x-params", whole.map(|whole| descriptor(writer, &whole)));
    set_list(&mut entry, "x-positions", method.positions.clone());
    if method.channel.is_request() {
        let mut result =
            descriptor(writer, &Member::new("result", method.result.clone().unwrap_or_default(), false));
        set(&mut result, "x-untyped", method.result.is_none().then_some(true));
        set(&mut entry, "result", Some(result));
    }
    let reference = |error: &DeclaredError| {
        one("$ref", format!("#/components/errors/{}", error_keys[error.name.as_str()]))
    };
    set_list(&mut entry, "errors", method.errors.iter().map(reference));
    set_list(&mut entry, "x-unread-errors", method.unread_errors.clone());
    set(&mut entry, "x-subscription", schema::subscription(method, writer));
    set_list(&mut entry, "examples", method.examples.iter().map(pairing));
    entry
}

fn pairing(call: &ExampleCall) -> Keywords {
    let example = |name: &str, value: &Value| json!({ "name": name, "value": value });
    let mut entry = one("name", call.name.as_str());
    set(
        &mut entry,
        "params",
        Some(Value::from_iter(call.params.iter().map(|(name, value)| example(name, value)))),
    );
    set(&mut entry, "result", call.result.as_ref().map(|result| example("result", result)));
    entry
}

fn error(writer: &SchemaWriter<'_>, error: &DeclaredError) -> Keywords {
    let mut entry = one("code", error.code);
    set(&mut entry, "message", Some(error.message.as_str()));
    // A bare `true` or `false` would be read as a value.
    let schema = error.data.as_ref().map(|data| match writer.schema(data) {
        flag @ Value::Bool(_) => json!({ "allOf": [flag] }),
        schema => schema,
    });
    set(&mut entry, "data", error.data_value.clone().or(schema));
    entry
}

fn descriptor(writer: &SchemaWriter<'_>, member: &Member) -> Keywords {
    let mut descriptor = one("name", member.name.as_str());
    descriptor.append(&mut annotations(&member.about));
    set(&mut descriptor, "required", member.required.then_some(true));
    let mut notes = Keywords::new();
    set(&mut notes, "default", member.default.clone());
    // A content descriptor may not have these.
    set(&mut notes, "examples", descriptor.shift_remove("examples"));
    set(&mut descriptor, "schema", Some(writer.annotated(notes, &member.shape)));
    descriptor
}

/// The `paramStructure` and the flat list that come nearest to the params without refusing a valid call.
fn listed_params(contract: &Contract, method: &Method) -> (&'static str, Vec<Member>) {
    let mut forms = Vec::new();
    alternatives(contract, method.params.as_ref().unwrap_or(&Shape::Never), &mut HashSet::new(), &mut forms);
    let objects: Vec<_> =
        forms.iter().filter_map(|form| if let Shape::Object(o) = form { Some(o) } else { None }).collect();
    let array = forms.iter().find_map(|form| if let Shape::Array(array) = form { Some(array) } else { None });

    let members = objects.iter().flat_map(|object| &object.members).filter(|member| !member.name.is_empty());
    let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
    members.clone().for_each(|member| by_name.entry(&member.name).or_default().push(member));
    let members = members.filter_map(|member| Some((member, by_name.remove(&member.name)?))).map(
        |(member, same_named)| {
            let required = same_named.len() == objects.len() && same_named.iter().all(|other| other.required);
            let is_same = same_named.iter().all(|other| other.shape == member.shape);
            let shape = if is_same {
                member.shape.clone()
            } else {
                Shape::any_of(same_named.iter().map(|other| other.shape.clone()))
            };
            Member { shape, required, ..member.clone() }
        },
    );
    let mut members: Vec<_> = members.collect();
    match array {
        Some(array) if objects.is_empty() => {
            let item = |(index, shape): (usize, &Shape)| {
                let label =
                    method.positions.get(index).cloned().unwrap_or_else(|| format!("param{}", index + 1));
                Member::new(label, shape.clone(), (index as u64) < array.min_items)
            };
            ("by-position", array.prefix.iter().enumerate().map(item).collect())
        }
        Some(array) if array.prefix.iter().eq(members.iter().map(|member| &member.shape)) => {
            ("either", members)
        }
        _ => {
            // The format wants optional params last.
            members.sort_by_key(|member| !member.required);
            ("by-name", members)
        }
    }
}

/// Collects the shapes that `shape` is a choice between.
fn alternatives(contract: &Contract, shape: &Shape, seen: &mut HashSet<TypeName>, found: &mut Vec<Shape>) {
    if matches!(shape, Shape::Ref(name) if !seen.insert(name.clone())) {
        return;
    }
    match contract.merged(contract.resolve(shape)) {
        Shape::Union(union) => {
            union.variants.iter().for_each(|v| alternatives(contract, &v.shape, seen, found))
        }
        // What could not be folded only narrows the first part.
        Shape::All(parts) => parts.iter().take(1).for_each(|part| alternatives(contract, part, seen, found)),
        shape => found.push(shape),
    }
}

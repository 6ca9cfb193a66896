//! What the expansions of `#[wire]` and `export;` name. Without the `export` feature it all does nothing.

/// Lists all values of an enum of names. schemars looks for that list to limit the keys of a map, but leaves it
/// out once a variant has docs.
#[cfg(feature = "export")]
pub fn list_names(schema: &mut schemars::Schema) {
    let Some(variants) = schema.get("oneOf").and_then(serde_json::Value::as_array) else { return };
    let names = variants.iter().map(|variant| match variant.get("const") {
        Some(name) => Some(vec![name.clone()]),
        None => variant.get("enum")?.as_array().cloned(),
    });
    if let Some(names) = names.collect::<Option<Vec<_>>>() {
        schema.insert("type".into(), "string".into());
        schema.insert("enum".into(), names.concat().into());
    }
}

#[cfg(not(feature = "export"))]
pub fn list_names<S>(_schema: &mut S) {}

#[cfg(feature = "export")]
#[doc(hidden)]
#[macro_export]
macro_rules! __if_export {
    ($item:item) => {
        $item
    };
}

#[cfg(not(feature = "export"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __if_export {
    ($item:item) => {};
}

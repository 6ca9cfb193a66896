//! The edits to Cargo.toml that `cargo add` cannot make. Comments and layout stay as they are.

use std::path::Path;

use toml_edit::{Array, ArrayOfTables, DocumentMut, InlineTable, Item, Table, value};

use crate::cli::output;
use crate::cli::text_file::with_line_ends_of;
use crate::{Error, Result};

/// Turns on a feature of `dependency` for examples and tests alone, so that the crate's own build does not pay for it.
pub fn add_dev_feature(manifest: &Path, dependency: &str, feature: &str) -> Result<()> {
    edit(manifest, |document| {
        let entry = ["dev-dependencies", "dependencies"]
            .iter()
            .find_map(|table| document.get(table)?.get(dependency));
        let mut entry = match entry?.clone().into_value().ok()? {
            toml_edit::Value::InlineTable(entry) => entry,
            version => InlineTable::from_iter([("version", version)]),
        };
        entry.remove("optional");
        entry.get_or_insert("features", Array::new()).as_array_mut()?.push(feature);
        entry.set_dotted(false);
        entry.fmt();
        let table = document.entry("dev-dependencies").or_insert(Table::new().into()).as_table_like_mut()?;
        *table.entry(dependency).or_insert(Item::None) = value(entry);
        Some(())
    })
    .map_err(|error| error.help(format!("run `cargo add {dependency} --dev --features {feature}`")))
}

/// Without this entry, `cargo test` would build the example without its features, and fail.
pub fn add_example(manifest: &Path, name: &str, features: &[String]) -> Result<()> {
    edit(manifest, |document| {
        let entry = [("name", value(name)), ("required-features", value(Array::from_iter(features)))];
        let examples = document.entry("example").or_insert(ArrayOfTables::new().into());
        examples.as_array_of_tables_mut()?.push(Table::from_iter(entry));
        Some(())
    })
    .map_err(|error| error.help(format!("add an `[[example]]` called `{name}`, with `required-features`")))
}

fn edit(manifest: &Path, change: impl FnOnce(&mut DocumentMut) -> Option<()>) -> Result<()> {
    let failed = || Error::new("cannot edit this manifest").at(manifest.display());
    let text = std::fs::read_to_string(manifest).map_err(|_| failed())?;
    let mut document = text.parse().map_err(|_| failed())?;
    change(&mut document).ok_or_else(failed)?;
    output::replace(manifest, &with_line_ends_of(&text, &document.to_string()))
}

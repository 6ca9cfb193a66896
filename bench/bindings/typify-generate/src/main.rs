//! `typify-generate SCHEMA OUTPUT`

use std::error::Error;
use std::{env, fs};

use typify::TypeSpace;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, schema, output] = Vec::from_iter(env::args()).try_into().map_err(|_| "expected two paths")?;
    let mut types = TypeSpace::default();
    types.add_root_schema(serde_json::from_slice(&fs::read(schema)?)?)?;
    Ok(fs::write(output, prettyplease::unparse(&syn::parse2(types.to_stream())?))?)
}

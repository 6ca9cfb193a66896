//! What a table with `export;` adds.

use proc_macro2::TokenStream;

use super::Table;

pub fn expand(_table: &Table) -> TokenStream {
    TokenStream::new()
}

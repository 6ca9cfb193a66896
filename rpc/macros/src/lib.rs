//! The macros of `wiredrift-rpc`, which documents them.

use proc_macro::TokenStream;

mod table;

/// Declares the methods of a protocol.
#[proc_macro]
pub fn protocol(input: TokenStream) -> TokenStream {
    table::expand(&syn::parse_macro_input!(input)).into()
}

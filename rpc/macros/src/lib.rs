//! The macros of `wiredrift-rpc`, which documents them.

use proc_macro::TokenStream;

mod about;
mod export;
mod json;
mod table;
mod wire;

/// Declares the methods of a protocol.
#[proc_macro]
pub fn protocol(input: TokenStream) -> TokenStream {
    table::expand(&syn::parse_macro_input!(input)).into()
}

/// Records what schemars does not see of a type, or the methods of a jsonrpsee trait.
#[proc_macro_attribute]
pub fn wire(arguments: TokenStream, item: TokenStream) -> TokenStream {
    wire::expand(&arguments.into(), item.into()).into()
}

/// Implements `Serialize` and `Deserialize` for a generated type.
#[proc_macro_derive(Json, attributes(json))]
pub fn json(input: TokenStream) -> TokenStream {
    json::expand(&syn::parse_macro_input!(input)).unwrap_or_else(syn::Error::into_compile_error).into()
}

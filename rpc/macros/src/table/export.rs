//! What a table with `export;` adds: the function `export`, which describes it.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Meta, Type};

use super::{Method, Table};

pub fn expand(table: &Table) -> TokenStream {
    if table.export.is_none() {
        return TokenStream::new();
    }
    let methods = table.methods.iter().map(method);
    let types = table.types.iter().map(payload);
    quote! {
        ::wiredrift_rpc::__if_export! {
            /// Describes this table to `wiredrift_rpc::export::main`.
            // Inline, so that only the export example compiles its code.
            #[inline]
            #[allow(dead_code, deprecated, unreachable_pub)]
            pub fn export() -> ::wiredrift_rpc::export::Table {
                #[allow(unused_imports)]
                use ::wiredrift_rpc::export::private::WithoutTs as _;
                ::wiredrift_rpc::export::Table::new([#(#methods),*], [#(#types),*])
            }
        }
    }
}

fn method(method: &Method) -> TokenStream {
    let Method { name, experimental, .. } = method;
    let (sender, deprecated) = (method.sender.lowercase(), method.deprecated.is_some());
    let docs = method.docs.iter().filter_map(|attribute| match &attribute.meta {
        Meta::NameValue(pair) => Some(&pair.value),
        _ => None,
    });
    let [params, result] = [&method.params, &method.result].map(|ty| match ty.as_ref().map(payload) {
        Some(payload) => quote!(::core::option::Option::Some(#payload)),
        None => quote!(::core::option::Option::None),
    });
    quote! {
        ::wiredrift_rpc::export::private::Method {
            name: #name,
            sender: #sender,
            docs: &[#(#docs),*],
            deprecated: #deprecated,
            experimental: #experimental,
            params: #params,
            result: #result,
        }
    }
}

/// Spanned, so that a missing derive is reported at the type in the table.
fn payload(ty: &Type) -> TokenStream {
    let private = quote!(::wiredrift_rpc::export::private);
    quote_spanned!(ty.span()=> #private::payload::<#ty>(#private::Probe::<#ty>::TS))
}

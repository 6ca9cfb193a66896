//! The expressions that describe types and errors to `wiredrift_rpc::export`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::Path;
use syn::spanned::Spanned;

/// A function that only a build with the feature `export` has. `body` can name the module `__export`.
pub fn function(attributes: &TokenStream, signature: &TokenStream, body: &TokenStream) -> TokenStream {
    quote! {
        ::wiredrift_rpc::__if_export! {
            #attributes
            // Inline, so that only the export example compiles its code.
            #[inline]
            #[allow(dead_code, deprecated, unreachable_pub, clippy::all, clippy::pedantic)]
            pub fn #signature {
                use ::wiredrift_rpc::export::private as __export;
                #[allow(unused_imports)]
                use __export::{Unable as _, WithoutAnswers as _};
                #body
            }
        }
    }
}

/// Spanned, so that a missing derive is reported at the user's type.
pub fn payload(ty: &impl ToTokens) -> TokenStream {
    let probe = quote!(__export::Probe::<#ty>);
    let codec = quote!(const { __export::Codec::new(#probe::READ, #probe::WRITE, #probe::SHOW) });
    let function = quote_spanned!(ty.span()=> payload::<#ty, _>);
    quote!(__export::#function(#codec, #probe::TS, #probe::RELEASE))
}

pub fn optional_payload(ty: Option<&impl ToTokens>) -> TokenStream {
    match ty.map(payload) {
        Some(payload) => quote!(::core::option::Option::Some(#payload)),
        None => quote!(::core::option::Option::None),
    }
}

pub fn errors<'a>(paths: impl IntoIterator<Item = &'a Path>) -> TokenStream {
    let errors = paths.into_iter().map(|path| {
        let data = payload(&quote_spanned!(path.span()=> <#path as ::wiredrift_rpc::DeclaredError>::Data));
        quote!(__export::error::<#path>(#data))
    });
    quote!(::std::vec![#(#errors),*])
}

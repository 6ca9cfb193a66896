//! The module `errors`, with a struct for each declared error.

use std::collections::HashMap;

use proc_macro2::TokenStream;
use quote::quote;

use super::DeclaredError;

pub fn expand(errors: &[DeclaredError]) -> TokenStream {
    if errors.is_empty() {
        return TokenStream::new();
    }
    let structs = errors.iter().map(|error| {
        let DeclaredError { ident, code, message, .. } = error;
        let attributes = error.about.attributes(&format!("The error {code}, {:?}.", message.value()));
        // Through the trait, since inside the module this struct would shadow a data type of the same name.
        let data =
            error.data.as_ref().map(|_| quote!((pub <#ident as ::wiredrift_rpc::DeclaredError>::Data)));
        quote!(#attributes pub struct #ident #data;)
    });
    let mut prefixes = HashMap::<_, Vec<_>>::new();
    for error in errors {
        prefixes.entry(error.code).or_default().push(prefix(error));
    }
    let impls = errors.iter().map(|error| implement(error, &prefixes[&error.code]));
    quote! {
        /// A struct for each declared error. It converts into an `ErrorObject`.
        #[allow(dead_code, deprecated, unreachable_pub, clippy::upper_case_acronyms)]
        pub mod errors {
            #[allow(unused_imports, clippy::wildcard_imports)]
            use super::*;
            #(#structs)*
        }

        #[allow(deprecated, clippy::all, clippy::pedantic)]
        const _: () = {
            use ::wiredrift_rpc::__private as __rpc;
            #(#impls)*
        };
    }
}

/// An error's message up to its first placeholder.
fn prefix(error: &DeclaredError) -> String {
    let message = error.message.value();
    let before = message.split_once('{').map(|(start, _)| start.strip_suffix('$').unwrap_or(start));
    before.unwrap_or(&message).to_owned()
}

/// `prefixes` are those of all errors with its code.
fn implement(error: &DeclaredError, prefixes: &[String]) -> TokenStream {
    let prefix = if prefixes.len() > 1 { prefix(error) } else { String::new() };
    let longer =
        prefixes.iter().filter(|other| prefixes.len() > 1 && **other != prefix && other.starts_with(&prefix));
    let DeclaredError { ident, code, message, about, .. } = error;
    let (name, has_data, about) = (ident.to_string(), error.data.is_some(), about.fields());
    let ty = error.data.as_ref().map_or(quote!(()), |data| quote!(#data));
    let field = has_data.then(|| quote!((data)));
    let data = if has_data { quote!(&error.0) } else { quote!(&()) };
    let shown = has_data.then(|| quote!(.field(&self.0)));
    // `for<'a>` makes an unmet bound disable the impl, where a plain bound would be a compile error.
    quote! {
        impl ::wiredrift_rpc::DeclaredError for errors::#ident {
            const CODE: i64 = #code;
            const MESSAGE: &'static str = #message;
            type Data = #ty;
            const ABOUT: ::wiredrift_rpc::__errors::About =
                ::wiredrift_rpc::__errors::About {
                    name: #name, has_data: #has_data, prefix: #prefix, longer_prefixes: &[#(#longer),*], #about
                };

            #[allow(unused_variables)]
            fn from_data(data: #ty) -> Self { Self #field }
        }

        impl ::core::convert::From<errors::#ident> for ::wiredrift_rpc::ErrorObject where for<'__a> #ty: __rpc::Serialize {
            #[allow(unused_variables)]
            fn from(error: errors::#ident) -> Self { ::wiredrift_rpc::__errors::to_object::<errors::#ident>(#data) }
        }

        impl __rpc::fmt::Debug for errors::#ident where for<'__a> #ty: __rpc::fmt::Debug {
            fn fmt(&self, f: &mut __rpc::fmt::Formatter<'_>) -> __rpc::fmt::Result {
                f.debug_tuple(#name) #shown .finish()
            }
        }
    }
}

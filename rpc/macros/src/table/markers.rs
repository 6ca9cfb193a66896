//! The modules `client` and `server`, with a marker type for each method.

use proc_macro2::TokenStream;
use quote::quote;

use super::{Method, Side};

pub fn expand(sender: Side, methods: &[&Method], has_conventions: bool) -> TokenStream {
    if methods.is_empty() {
        return TokenStream::new();
    }
    let module = sender.module();
    let docs = format!("A marker type for each method that the {} sends.", sender.lowercase());
    let attributes = methods.iter().map(|method| method.attributes());
    let idents = methods.iter().map(|method| &method.ident);
    let impls = methods.iter().map(|method| implement(method, has_conventions));
    quote! {
        #[doc = #docs]
        #[allow(dead_code, unreachable_pub, clippy::upper_case_acronyms)]
        pub mod #module {
            // Links in the methods' docs resolve as they would beside the table.
            #[allow(unused_imports, clippy::wildcard_imports)]
            use super::*;
            #(#attributes #[allow(missing_debug_implementations)] pub enum #idents {})*
        }

        // Outside the module, where a marker cannot shadow a payload type of the same name.
        #[allow(deprecated)]
        const _: () = { #(#impls)* };
    }
}

fn implement(method: &Method, has_conventions: bool) -> TokenStream {
    let (marker, name, sender) = (method.marker(), &method.name, method.sender.variant());
    let params = match &method.params {
        Some(params) => quote!(type Params = #params;),
        None => quote!(
            type Params = ();
            const TAKES_PARAMS: bool = false;
        ),
    };
    let kind = match &method.result {
        Some(result) => quote!(impl ::wiredrift_rpc::Request for #marker { type Result = #result; }),
        None => quote!(impl ::wiredrift_rpc::Notification for #marker {}),
    };
    let task = method
        .task
        .as_ref()
        .map(|task| quote!(impl ::wiredrift_rpc::TaskRequest for #marker { type Task = #task; }));
    let conventions = has_conventions.then(|| {
        quote!(
            const CONVENTIONS: ::wiredrift_rpc::__private::MaybeConventions =
                ::wiredrift_rpc::__private::Some(&CONVENTIONS);
        )
    });
    quote! {
        impl ::wiredrift_rpc::Method for #marker {
            const NAME: &'static str = #name;
            const SENDER: ::wiredrift_rpc::Side = ::wiredrift_rpc::Side::#sender;
            #conventions
            #params
        }
        #kind
        #task
    }
}

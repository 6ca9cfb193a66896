//! `#[wire]` above a jsonrpsee trait: a function that describes its methods. The trait itself stays as it is.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{GenericArgument, Meta, PathArguments, PathSegment, Result, Type, parse_quote};

use self::parse::{Method, Trait};
use super::options::{Options, Target};
use crate::export;

mod parse;

pub fn expand(arguments: &TokenStream, tokens: TokenStream) -> Result<TokenStream> {
    let outer: Meta = parse_quote!(wire(#arguments));
    let shared = Options::parse(&[outer.into()], Target::Rpc)?;
    let mut api: Trait = syn::parse2(tokens)?;
    for method in &mut api.methods {
        method.options.experimental = method.options.experimental.or(&shared.experimental);
        method.options.bigint = method.options.bigint.or(&shared.bigint);
        method.options.throws.extend(shared.throws.iter().cloned());
    }
    for parameter in api.generics.type_params_mut() {
        parameter.bounds.push(parse_quote!(::wiredrift_rpc::export::private::TypeArgument));
    }
    let methods = api.methods.iter().map(|method| describe(&api, method));
    let name = format_ident!("export_{}", heck::ToSnakeCase::to_snake_case(&*api.ident.unraw().to_string()));
    let docs = format!(" Describes the methods of `{}` to `wiredrift_rpc::export::main`.", api.ident);
    let (parameters, _, bounds) = api.generics.split_for_impl();
    Ok(export::function(
        &quote!(#[doc = #docs]),
        &quote!(#name #parameters() -> ::wiredrift_rpc::export::Table #bounds),
        &quote!(__export::table(::std::vec![#(#methods),*], ::std::vec![], ::std::vec![])),
    ))
}

fn describe(api: &Trait, method: &Method) -> TokenStream {
    let Method { aliases, unsubscribe_aliases, .. } = method;
    // An alias has no namespace.
    let full = |name: &str| format!("{}{name}", api.prefix);
    let name = full(&method.name);
    let types = method.params.iter().map(|param| &param.ty);
    let span = method.params.first().map_or(api.ident.span(), |first| first.ty.span());
    let params = (!method.params.is_empty()).then(|| quote_spanned!(span=> (#(#types,)*)));
    let params = export::optional_payload(params.as_ref());
    let labels = method.params.iter().map(|param| {
        let (name, is_optional) =
            (&param.name, last_segment(&param.ty).is_some_and(|last| last.ident == "Option"));
        quote!(__export::Param { name: #name, is_optional: #is_optional })
    });
    let (result, subscription) = match &method.item {
        None => (Some(result(api, method.returns.as_ref())), quote!(::core::option::Option::None)),
        Some(item) => {
            let notification = method.notification.as_deref().map_or(name.clone(), full);
            let unsubscribe =
                full(&method.unsubscribe.clone().unwrap_or_else(|| format!("un{}", method.name)));
            let item = export::payload(item);
            let subscription = quote! {
                ::core::option::Option::Some(__export::Subscription {
                    notification: #notification,
                    unsubscribe: #unsubscribe,
                    unsubscribe_aliases: &[#(#unsubscribe_aliases),*],
                    item: #item,
                })
            };
            (None, subscription)
        }
    };
    let (result, errors) =
        (export::optional_payload(result.as_ref()), export::errors(&method.options.throws));
    let param_kind = method.param_kind.as_deref().unwrap_or("either");
    let (bigint, experimental) = (method.options.bigint.condition(), method.options.experimental.condition());
    let about = method.about.fields_with(quote!(::core::cfg!(#experimental)));
    quote! {
        __export::Method {
            name: #name,
            channel: "ClientRequest",
            params: #params,
            result: #result,
            errors: #errors,
            jsonrpsee: ::core::option::Option::Some(__export::Jsonrpsee {
                aliases: &[#(#aliases),*],
                bigint: ::core::cfg!(#bigint),
                param_kind: #param_kind,
                params: &[#(#labels),*],
                subscription: #subscription,
            }),
            #about
        }
    }
}

/// The type of a reply's `result`. A server answers even a method that returns nothing, and ignores notifications.
fn result(api: &Trait, returns: Option<&Type>) -> TokenStream {
    let Some(returns) = returns else { return quote!(()) };
    let wrapped = last_segment(returns)
        .filter(|last| {
            ["RpcResult", "ResponsePayload"].iter().any(|name| last.ident == name) || !api.has_server
        })
        .and_then(first_type_argument);
    match wrapped {
        Some(ty) => quote!(#ty),
        None => quote_spanned!(returns.span()=> <#returns as ::jsonrpsee::IntoResponse>::Output),
    }
}

fn last_segment(ty: &Type) -> Option<&PathSegment> {
    if let Type::Path(ty) = ty { ty.path.segments.last() } else { None }
}

fn first_type_argument(segment: &PathSegment) -> Option<&Type> {
    let PathArguments::AngleBracketed(arguments) = &segment.arguments else { return None };
    arguments
        .args
        .iter()
        .find_map(|argument| if let GenericArgument::Type(ty) = argument { Some(ty) } else { None })
}

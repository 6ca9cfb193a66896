//! What a table with `export;` adds: the function `export`, which describes it.

use proc_macro2::TokenStream;
use quote::quote;

use super::{Answer, Kind, Method, MethodEnum, Side, Table};
use crate::export::{self, errors, optional_payload, payload};

pub fn expand(table: &Table) -> TokenStream {
    if table.export.is_none() {
        return TokenStream::new();
    }
    let methods = table.methods.iter().map(method);
    let enums = table.enums.iter().map(method_enum);
    let types = table.types.iter().map(payload);
    export::function(
        &quote!(#[doc = " Describes this table to `wiredrift_rpc::export::main`."]),
        &quote!(export() -> ::wiredrift_rpc::export::Table),
        &quote!(__export::table(
            ::std::vec![#(#methods),*],
            ::std::vec![#(#enums),*],
            ::std::vec![#(#types),*]
        )),
    )
}

fn method(method: &Method) -> TokenStream {
    let (name, channel, about) = (&method.name, channel(method.sender, method.kind()), method.about.fields());
    let [params, result] = [&method.params, &method.result].map(|ty| optional_payload(ty.as_ref()));
    let errors = errors(&method.throws);
    quote! {
        __export::Method {
            name: #name,
            channel: #channel,
            params: #params,
            result: #result,
            errors: #errors,
            jsonrpsee: ::core::option::Option::None,
            #about
        }
    }
}

fn method_enum(source: &MethodEnum) -> TokenStream {
    let MethodEnum { ty, .. } = source;
    let channel = channel(source.sender, source.kind);
    let answers = source.answers.iter().map(|Answer { name, result, throws }| {
        let (result, errors) = (optional_payload(result.as_ref()), errors(throws));
        quote!(__export::Answer { to: __export::Selector::Method(#name), result: #result, errors: #errors })
    });
    let (frames, errors) = (payload(ty), errors(&source.throws));
    quote! {
        __export::MethodEnum {
            channel: #channel,
            frames: #frames,
            beside_variants: <#ty>::wire_answers(),
            in_table: ::std::vec![#(#answers),*],
            errors: #errors,
        }
    }
}

fn channel(sender: Side, kind: Kind) -> String {
    format!("{sender:?}{kind:?}")
}

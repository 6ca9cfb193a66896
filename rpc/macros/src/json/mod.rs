//! `#[derive(Json)]`. A protocol can have thousands of types, so the expansion is as small as it can be:
//! a table, and calls into `wiredrift_rpc::bindings::__private`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::meta::ParseNestedMeta;
use syn::{Attribute, Data, DeriveInput, Error, Fields, Lit, Result};

mod enums;
mod structs;

pub fn expand(input: &DeriveInput) -> Result<TokenStream> {
    let ident = &input.ident;
    let body = match &input.data {
        Data::Enum(data) => enums::expand(input, data)?,
        Data::Struct(data) => match &data.fields {
            Fields::Named(fields) => structs::expand(input, fields)?,
            Fields::Unnamed(fields) if fields.unnamed.len() == 1 => structs::newtype(ident),
            fields => return Err(Error::new_spanned(fields, "expected named fields, or one with no name")),
        },
        Data::Union(_) => return Err(Error::new(ident.span(), "expected a struct or an enum")),
    };
    Ok(quote! {
        #[allow(deprecated, clippy::all, clippy::pedantic)]
        const _: () = {
            use ::wiredrift_rpc::bindings::__private as __json;

            #body

            impl __json::Serialize for #ident {
                fn serialize<__S: __json::Serializer>(&self, output: __S) -> __json::Result<__S::Ok, __S::Error> {
                    __json::serialize(self, output)
                }
            }

            impl<'de> __json::Deserialize<'de> for #ident {
                fn deserialize<__D: __json::Deserializer<'de>>(input: __D) -> __json::Result<Self, __D::Error> {
                    __json::deserialize(input)
                }
            }
        };
    })
}

/// An `impl Codec` with these method bodies, and `more` methods. `#[inline]` leaves them uncompiled until a program uses the type.
fn codec(
    ident: &syn::Ident,
    blank: TokenStream,
    read: TokenStream,
    view: TokenStream,
    more: Option<TokenStream>,
) -> TokenStream {
    quote! {
        impl __json::Codec for #ident {
            #[inline]
            fn blank() -> Self { #blank }

            #[inline]
            fn read(&mut self, token: __json::Token<'_>) -> __json::ReadResult { #read }

            #[inline]
            fn view(&self) -> __json::View<'_> { #view }

            #more
        }
    }
}

/// Calls `take` with the name of each option in `#[json(..)]`. `take` returns false for an unknown one.
fn options(
    attributes: &[Attribute],
    mut take: impl FnMut(&str, &ParseNestedMeta) -> Result<bool>,
) -> Result<()> {
    attributes.iter().filter(|attribute| attribute.path().is_ident("json")).try_for_each(|attribute| {
        attribute.parse_nested_meta(|meta| {
            let name = meta.path.require_ident()?.to_string();
            if take(&name, &meta)? { Ok(()) } else { Err(meta.error("this option does not belong here")) }
        })
    })
}

fn constant(literal: Lit) -> Result<TokenStream> {
    match literal {
        Lit::Str(_) => Ok(quote!(__json::Constant::Str(#literal))),
        Lit::Int(_) => Ok(quote!(__json::Constant::Integer(#literal))),
        Lit::Bool(_) => Ok(quote!(__json::Constant::Bool(#literal))),
        _ => Err(Error::new(literal.span(), "expected a string, an integer or a boolean")),
    }
}

/// The last segment of a type's path: `Option` and its arguments for `Option<T>`.
fn last_segment(ty: &syn::Type) -> Option<&syn::PathSegment> {
    match ty {
        syn::Type::Path(ty) => ty.path.segments.last(),
        _ => None,
    }
}

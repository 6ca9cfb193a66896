//! The derive for structs: their codec, constructor and setters.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{DeriveInput, FieldsNamed, GenericArgument, Ident, LitStr, PathArguments, Result, Token, Type};

use super::{codec, constant, last_segment, options};

struct Field<'a> {
    ident: &'a Ident,
    ty: &'a Type,
    name: String,
    role: Role<'a>,
    default: Option<LitStr>,
}

enum Role<'a> {
    Required,
    /// With the variant that holds a value, and that value's type.
    Optional(TokenStream, &'a Type),
    Rest,
}

pub fn newtype(ident: &Ident) -> TokenStream {
    let read = quote!(__json::Codec::read(&mut self.0, token));
    codec(ident, quote!(Self(__json::Codec::blank())), read, quote!(__json::Codec::view(&self.0)), None)
}

pub fn expand(input: &DeriveInput, fields: &FieldsNamed) -> Result<TokenStream> {
    let (mut is_array, mut constants) = (false, Vec::new());
    options(&input.attrs, |option, meta| {
        match option {
            "array" => is_array = true,
            "constant" => {
                let arguments;
                syn::parenthesized!(arguments in meta.input);
                let (name, _): (LitStr, Token![,]) = (arguments.parse()?, arguments.parse()?);
                let value = constant(arguments.parse()?)?;
                constants.push(quote!((#name, #value)));
            }
            _ => return Ok(false),
        }
        Ok(true)
    })?;
    let fields = fields.named.iter().filter_map(|field| Some(Field::parse(field, field.ident.as_ref()?)));
    let fields = fields.collect::<Result<Vec<_>>>()?;
    let (rest, own): (Vec<_>, Vec<_>) = fields.iter().partition(|field| matches!(field.role, Role::Rest));

    let (layout, seen) = if is_array {
        let required = own.iter().filter(|field| field.is_required()).count();
        (quote!(const LAYOUT: &__json::Array = &__json::Array { required: #required };), None)
    } else {
        let names = own.iter().map(|field| &field.name);
        let required = own.iter().map(|field| field.is_required());
        let count = own.len() + constants.len();
        let layout = quote! {
            const LAYOUT: &__json::Object =
                &__json::Object { constants: &[#(#constants),*], fields: &[#((#names, #required)),*] };
        };
        (layout, Some(quote!(&mut [false; #count],)))
    };
    let (rest_mut, rest) = match rest.first().map(|field| field.ident) {
        Some(rest) => (quote!(__json::Some(&mut self.#rest)), quote!(__json::Some(&self.#rest))),
        None => (quote!(__json::None), quote!(__json::None)),
    };
    let all = fields.iter().map(|field| field.ident);
    let own: Vec<_> = own.iter().map(|field| field.ident).collect();
    let codec = codec(
        &input.ident,
        quote!(Self { #(#all: __json::Codec::blank()),* }),
        quote!(LAYOUT.read(token, &mut [#(&mut self.#own),*], #seen #rest_mut)),
        if is_array { quote!(__json::View::Tuple(LAYOUT, self)) } else { quote!(__json::View::Struct(LAYOUT, self)) },
        (!is_array && constants.is_empty()).then(|| quote! {
            #[inline]
            fn json_type(&self) -> __json::Option<__json::JsonType> { __json::Some(__json::JsonType::Object) }
        }),
    );
    let (ident, new, methods) = (&input.ident, constructor(&fields), fields.iter().map(Field::methods));
    Ok(quote! {
        #layout
        #codec

        impl __json::Record for #ident {
            #[inline]
            fn with_fields(&self, then: __json::WithFields<'_>) { then(&[#(__json::Codec::view(&self.#own)),*], #rest) }
        }

        impl #ident { #new #(#methods)* }
    })
}

fn constructor(fields: &[Field]) -> TokenStream {
    let (mut parameters, mut values) = (Vec::new(), Vec::new());
    for field @ Field { ident, .. } in fields {
        if field.is_required() {
            let (parameter, value) = argument(ident, field.ty);
            parameters.push(parameter);
            values.push(quote!(#ident: #value));
        } else {
            values.push(quote!(#ident: __json::Codec::blank()));
        }
    }
    quote! {
        /// Makes one from its required members. The others are absent.
        #[inline]
        pub fn new(#(#parameters),*) -> Self { Self { #(#values),* } }
    }
}

/// A parameter and its value. `Into` would get in the way of inference for most types, but helps with these.
fn argument(ident: &Ident, ty: &Type) -> (TokenStream, TokenStream) {
    let name = last_segment(ty).map(|segment| segment.ident.to_string());
    match name.as_deref() {
        Some("String" | "Number" | "Value" | "Box") => {
            (quote!(#ident: impl __json::Into<#ty>), quote!(__json::Into::into(#ident)))
        }
        _ => (quote!(#ident: #ty), quote!(#ident)),
    }
}

/// For `Option<T>` and `Maybe<T>`, the role of an optional `T`.
fn optional(ty: &Type) -> Option<Role<'_>> {
    let segment = last_segment(ty)?;
    let PathArguments::AngleBracketed(generics) = &segment.arguments else { return None };
    let Some(GenericArgument::Type(inner)) = generics.args.first() else { return None };
    match segment.ident.to_string().as_str() {
        "Option" => Some(Role::Optional(quote!(__json::Some), inner)),
        "Maybe" => Some(Role::Optional(quote!(__json::Maybe::Value), inner)),
        _ => None,
    }
}

impl<'a> Field<'a> {
    fn parse(field: &'a syn::Field, ident: &'a Ident) -> Result<Self> {
        let (ty, name) = (&field.ty, ident.unraw().to_string());
        let mut this = Self { ident, ty, name, role: optional(ty).unwrap_or(Role::Required), default: None };
        options(&field.attrs, |option, meta| {
            match option {
                "name" => this.name = meta.value()?.parse::<LitStr>()?.value(),
                "default" => this.default = Some(meta.value()?.parse()?),
                "required" => this.role = Role::Required,
                "rest" => this.role = Role::Rest,
                _ => return Ok(false),
            }
            Ok(true)
        })?;
        Ok(this)
    }

    fn is_required(&self) -> bool {
        matches!(self.role, Role::Required)
    }

    fn methods(&self) -> Option<TokenStream> {
        let Role::Optional(present, ty) = &self.role else { return None };
        let ident = self.ident;
        let stem = ident.unraw().to_string();
        let setter = format_ident!("with_{stem}");
        let docs = format!("Sets `{stem}`.");
        let (parameter, value) = argument(ident, ty);
        let getter = self.default.as_ref().map(|default| {
            let getter = format_ident!("{}_or_default", stem.trim_end_matches('_'));
            let docs = format!("The value of `{stem}`, or its default if it has none.");
            quote! {
                #[doc = #docs]
                #[inline]
                pub fn #getter(&self) -> #ty {
                    match &self.#ident {
                        #present(value) => __json::Clone::clone(value),
                        _ => __json::from_default(#default),
                    }
                }
            }
        });
        Some(quote! {
            #[doc = #docs]
            #[inline]
            #[must_use]
            pub fn #setter(mut self, #parameter) -> Self {
                self.#ident = #present(#value);
                self
            }

            #getter
        })
    }
}

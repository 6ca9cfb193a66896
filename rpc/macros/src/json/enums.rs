//! The derive for enums.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{DataEnum, DeriveInput, Error, Ident, LitStr, Result};

use super::{codec, constant, last_segment, options};

struct Variant<'a> {
    ident: &'a Ident,
    has_payload: bool,
    /// Its entry in the table.
    layout: TokenStream,
    keeps_unknown: bool,
}

pub fn expand(input: &DeriveInput, data: &DataEnum) -> Result<TokenStream> {
    let ident = &input.ident;
    let (mut tag, mut overlapping) = (quote!(__json::None), false);
    options(&input.attrs, |option, meta| {
        match option {
            "tag" => tag = meta.value()?.parse().map(|tag: LitStr| quote!(__json::Some(#tag)))?,
            "overlapping" => overlapping = true,
            _ => return Ok(false),
        }
        Ok(true)
    })?;
    let variants = data.variants.iter().map(Variant::parse).collect::<Result<Vec<_>>>()?;
    // The variant for unknown values holds no generated type, so making a blank one cannot recurse.
    let blank = variants.last().filter(|variant| variant.keeps_unknown).or(variants.first());
    let blank = blank.ok_or_else(|| Error::new(ident.span(), "expected at least one variant"))?.blank();

    let layouts = variants.iter().map(|variant| &variant.layout);
    let views = variants.iter().enumerate().map(|(index, Variant { ident, has_payload, .. })| {
        if *has_payload {
            quote!(Self::#ident(payload) => (#index, payload))
        } else {
            quote!(Self::#ident => (#index, &()))
        }
    });
    let view = quote! {
        let (index, payload): (usize, &dyn __json::Codec) = match self { #(#views,)* };
        LAYOUT.view(index, payload)
    };
    let codec = codec(ident, blank.clone(), quote!(LAYOUT.read(token, self)), view, None);
    let (indices, blanks) = (0..variants.len(), variants.iter().map(Variant::blank));
    let with_payload = variants.iter().filter(|variant| variant.has_payload).map(|variant| variant.ident);
    let strings = is_of_strings(data).then(|| string_methods(ident));
    Ok(quote! {
        static LAYOUT: __json::Union =
            __json::Union { tag: #tag, overlapping: #overlapping, variants: &[#(#layouts),*] };

        #codec

        impl __json::Enum for #ident {
            #[inline]
            #[allow(unreachable_patterns)]
            fn select(&mut self, index: usize) -> __json::Option<&mut dyn __json::Codec> {
                *self = match index { #(#indices => #blanks,)* _ => #blank };
                match self { #(Self::#with_payload(payload) => __json::Some(payload),)* _ => __json::None }
            }
        }

        #strings
    })
}

/// Whether only its last variant has a payload, which is a string.
fn is_of_strings(data: &DataEnum) -> bool {
    let mut variants = data.variants.iter().rev();
    let last = variants.next().filter(|variant| variant.ident == "Unknown");
    let payload = last.and_then(|variant| last_segment(&variant.fields.iter().next()?.ty));
    payload.is_some_and(|ty| ty.ident == "String") && variants.all(|variant| variant.fields.is_empty())
}

fn string_methods(ident: &Ident) -> TokenStream {
    quote! {
        impl #ident {
            /// The value on the wire.
            #[inline]
            pub fn as_str(&self) -> &str { __json::Codec::view(self).text() }
        }

        impl __json::fmt::Display for #ident {
            #[inline]
            fn fmt(&self, f: &mut __json::fmt::Formatter<'_>) -> __json::fmt::Result { f.pad(self.as_str()) }
        }

        impl __json::From<&str> for #ident {
            #[inline]
            fn from(text: &str) -> Self {
                let mut value: Self = __json::Codec::blank();
                // Every string is some variant.
                let _ = LAYOUT.read(__json::Token::Str(text), &mut value);
                value
            }
        }
    }
}

impl<'a> Variant<'a> {
    fn parse(variant: &'a syn::Variant) -> Result<Self> {
        let (mut layout, mut tags, mut keeps_unknown) = (quote!(Untagged), Vec::<LitStr>::new(), false);
        options(&variant.attrs, |option, meta| {
            keeps_unknown = matches!(option, "unknown" | "other");
            layout = match option {
                "value" => constant(meta.value()?.parse()?).map(|value| quote!(Value(#value)))?,
                "case" => meta.value()?.parse().map(|case: LitStr| quote!(Case(#case)))?,
                "member" => meta.value()?.parse().map(|name: LitStr| quote!(Member(#name)))?,
                "holding" => {
                    tags.push(meta.value()?.parse()?);
                    quote!(Holding(&[#(#tags),*]))
                }
                "unknown" => quote!(Unknown),
                "other" => quote!(Other),
                _ => return Ok(false),
            };
            Ok(true)
        })?;
        let layout = quote!(__json::Variant::#layout);
        Ok(Self { ident: &variant.ident, has_payload: !variant.fields.is_empty(), layout, keeps_unknown })
    }

    fn blank(&self) -> TokenStream {
        let ident = self.ident;
        if self.has_payload { quote!(Self::#ident(__json::Codec::blank())) } else { quote!(Self::#ident) }
    }
}

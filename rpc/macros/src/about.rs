//! The docs and status of a method or an error.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Attribute, Meta};

#[derive(Default)]
pub struct About {
    /// The `#[doc = ..]` attributes.
    docs: Vec<Attribute>,
    deprecated: Option<Attribute>,
    pub experimental: bool,
}

impl About {
    /// Also gives the attributes that are about something else.
    pub fn of(attributes: Vec<Attribute>) -> (Self, Vec<Attribute>) {
        let (mut about, mut others) = (Self::default(), Vec::new());
        for attribute in attributes {
            match &attribute.meta {
                Meta::NameValue(meta) if meta.path.is_ident("doc") => about.docs.push(attribute),
                Meta::Path(path) if path.is_ident("experimental") => about.experimental = true,
                meta if meta.path().is_ident("deprecated") => about.deprecated = Some(attribute),
                _ => others.push(attribute),
            }
        }
        (about, others)
    }

    /// The attributes of a generated item. `summary` stands in for missing docs.
    pub fn attributes(&self, summary: &str) -> TokenStream {
        let Self { docs, deprecated, .. } = self;
        let summary = docs.is_empty().then(|| quote!(#[doc = #summary]));
        let note = self.experimental.then(|| quote!(#[doc = ""] #[doc = " This is experimental."]));
        quote!(#(#docs)* #summary #note #deprecated)
    }

    /// The fields `docs`, `deprecated` and `experimental` of a struct expression.
    pub fn fields(&self) -> TokenStream {
        self.fields_with(self.experimental)
    }

    /// The same, with an expression for `experimental`.
    pub fn fields_with(&self, experimental: impl ToTokens) -> TokenStream {
        let docs =
            self.docs.iter().filter_map(|attribute| Some(&attribute.meta.require_name_value().ok()?.value));
        let deprecated = self.deprecated.is_some();
        quote!(docs: &[#(#docs),*], deprecated: #deprecated, experimental: #experimental,)
    }
}

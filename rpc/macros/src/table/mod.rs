//! `protocol!`: the parsed table, and its expansion.

use std::collections::HashMap;

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{Attribute, Ident, LitStr, Type};

mod export;
mod markers;
mod parse;
mod unions;

pub struct Table {
    /// The span of `export;`, if the table opts in to export.
    pub export: Option<Span>,
    /// In the order of declaration.
    pub methods: Vec<Method>,
    /// The entries of `types { .. }`.
    pub types: Vec<Type>,
    /// The type after `with`, for each section that has one.
    pub envelopes: HashMap<(Side, Kind), Type>,
}

pub struct Method {
    pub sender: Side,
    /// The name of the marker type and of the enum variant.
    pub ident: Ident,
    /// The name on the wire.
    pub name: LitStr,
    pub params: Option<Type>,
    /// `None` for a notification.
    pub result: Option<Type>,
    /// The `#[doc = ..]` attributes.
    pub docs: Vec<Attribute>,
    pub deprecated: Option<Attribute>,
    pub experimental: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Client,
    Server,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    Request,
    Notification,
}

pub fn expand(table: &Table) -> TokenStream {
    let mut output = export::expand(table);
    for sender in [Side::Client, Side::Server] {
        let sent: Vec<_> = table.methods.iter().filter(|method| method.sender == sender).collect();
        output.extend(markers::expand(sender, &sent));
        for kind in [Kind::Request, Kind::Notification] {
            let methods: Vec<_> = sent.iter().copied().filter(|method| method.kind() == kind).collect();
            output.extend(unions::expand(sender, kind, &methods, table.envelopes.get(&(sender, kind))));
        }
    }
    output
}

impl Method {
    pub fn kind(&self) -> Kind {
        if self.result.is_some() { Kind::Request } else { Kind::Notification }
    }

    /// The path of the marker type, from the module that holds the table.
    pub fn marker(&self) -> TokenStream {
        let (module, ident) = (self.sender.module(), &self.ident);
        quote!(#module::#ident)
    }

    /// The attributes of both the marker type and the enum variant.
    fn attributes(&self) -> TokenStream {
        let Self { docs, deprecated, .. } = self;
        let name = docs.is_empty().then(|| format!("The method `{}`.", self.name.value().escape_debug()));
        let name = name.iter();
        let note = self.experimental.then(|| quote!(#[doc = ""] #[doc = " This method is experimental."]));
        quote!(#(#docs)* #(#[doc = #name])* #note #deprecated)
    }
}

impl Side {
    pub fn lowercase(self) -> &'static str {
        match self {
            Self::Client => "client",
            Self::Server => "server",
        }
    }

    /// The variant of `wiredrift_rpc::Side`.
    pub fn variant(self) -> Ident {
        Ident::new(&format!("{self:?}"), Span::call_site())
    }

    fn module(self) -> Ident {
        Ident::new(self.lowercase(), Span::call_site())
    }
}

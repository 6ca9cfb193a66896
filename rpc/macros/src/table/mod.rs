//! `protocol!`: the parsed table, and its expansion.

use std::collections::HashMap;

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{Ident, LitStr, Path, Type};

use crate::about::About;

mod errors;
mod export;
mod markers;
mod parse;
mod unions;

#[derive(Default)]
pub struct Table {
    /// The span of `export;`, if the table opts in to export.
    pub export: Option<Span>,
    /// In the order of declaration.
    pub methods: Vec<Method>,
    /// The sections with `from`.
    pub enums: Vec<MethodEnum>,
    pub errors: Vec<DeclaredError>,
    /// The entries of `types { .. }`.
    pub types: Vec<Type>,
    /// The type after `with`, for each section that has one.
    pub envelopes: HashMap<(Side, Kind), Type>,
    /// The fields in `conventions { .. }`.
    pub conventions: Option<TokenStream>,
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
    /// The result of a call that asks to run as a task.
    pub task: Option<Type>,
    pub throws: Vec<Path>,
    pub about: About,
}

/// An enum of the user's, with a variant for each method.
pub struct MethodEnum {
    pub sender: Side,
    pub kind: Kind,
    pub ty: Type,
    pub answers: Vec<Answer>,
    /// The errors of all its methods.
    pub throws: Vec<Path>,
}

/// What one method of a [`MethodEnum`] is answered with.
pub struct Answer {
    pub name: LitStr,
    pub result: Option<Type>,
    pub throws: Vec<Path>,
}

pub struct DeclaredError {
    pub ident: Ident,
    pub code: i64,
    pub message: LitStr,
    pub data: Option<Type>,
    pub about: About,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Client,
    Server,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Request,
    Notification,
}

pub fn expand(table: &Table) -> TokenStream {
    let mut output = export::expand(table);
    output.extend(errors::expand(&table.errors));
    output.extend(table.conventions.as_ref().map(conventions));
    // A table of only `from` enums or errors gets no unions, whose names would probably clash with the user's.
    if table.methods.is_empty() && !(table.enums.is_empty() && table.errors.is_empty()) {
        return output;
    }
    for sender in [Side::Client, Side::Server] {
        let sent: Vec<_> = table.methods.iter().filter(|method| method.sender == sender).collect();
        output.extend(markers::expand(sender, &sent, table.conventions.is_some()));
        for kind in [Kind::Request, Kind::Notification] {
            let methods: Vec<_> = sent.iter().copied().filter(|method| method.kind() == kind).collect();
            if methods.is_empty() && table.enums.iter().any(|own| (own.sender, own.kind) == (sender, kind)) {
                continue;
            }
            output.extend(unions::expand(sender, kind, &methods, table.envelopes.get(&(sender, kind))));
        }
    }
    output
}

fn conventions(fields: &TokenStream) -> TokenStream {
    quote! {
        /// The rules of this protocol that are not in its types.
        #[allow(unused_imports, unreachable_pub, clippy::needless_update)]
        pub const CONVENTIONS: ::wiredrift_rpc::conventions::Conventions = {
            use ::wiredrift_rpc::conventions::{Cancellation, Conventions, StreamableHttp};
            Conventions { #fields ..Conventions::NONE }
        };
    }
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
        self.about.attributes(&format!("The method `{}`.", self.name.value().escape_debug()))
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

//! Reads a trait as jsonrpsee's `#[rpc]` does. It skips method bodies, so it needs only syn's default features.

use proc_macro2::{Group, TokenTree};
use syn::meta::ParseNestedMeta;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{
    Attribute, Error, Generics, Ident, LitStr, Meta, Result, ReturnType, Token, Type, Visibility, braced,
    bracketed, parenthesized,
};

use crate::about::About;
use crate::wire::attributes::{named, with_conditions};
use crate::wire::options::{Options, Target};

pub struct Trait {
    pub ident: Ident,
    pub generics: Generics,
    /// The namespace with its separator, or nothing.
    pub prefix: String,
    pub has_server: bool,
    pub methods: Vec<Method>,
}

/// A `#[method]` or a `#[subscription]`. No name has the namespace yet.
#[derive(Default)]
pub struct Method {
    pub name: String,
    pub aliases: Vec<String>,
    /// `array` or `map`, if it says.
    pub param_kind: Option<String>,
    pub params: Vec<Param>,
    pub returns: Option<Type>,
    /// The rest of the names and the item are a subscription's.
    pub notification: Option<String>,
    pub unsubscribe: Option<String>,
    pub unsubscribe_aliases: Vec<String>,
    pub item: Option<Type>,
    pub options: Options,
    pub about: About,
}

pub struct Param {
    pub name: String,
    pub ty: Type,
}

impl Parse for Trait {
    fn parse(input: ParseStream) -> Result<Self> {
        let attributes = input.call(Attribute::parse_outer)?;
        input.parse::<Visibility>()?;
        input.parse::<Token![trait]>()?;
        let (ident, mut generics): (Ident, Generics) = (input.parse()?, input.parse()?);
        while !(input.is_empty() || input.peek(Token![where]) || input.peek(syn::token::Brace)) {
            input.parse::<TokenTree>()?;
        }
        generics.where_clause = input.parse()?;

        let Some(rpc) = named("rpc", &attributes).pop() else {
            return Err(Error::new(ident.span(), "put `#[wire]` above this trait's `#[rpc(..)]`"));
        };
        let (mut namespace, mut separator, mut has_server) = (None, "_".to_owned(), false);
        each_argument(&rpc, |name, argument| {
            match name {
                "namespace" => namespace = Some(string(argument)?),
                "namespace_separator" => separator = string(argument)?,
                "server" => has_server = true,
                "client" => {}
                "client_bounds" | "server_bounds" => _ = argument.input.parse::<Group>()?,
                _ => return Err(unknown(argument)),
            }
            Ok(())
        })?;

        let body;
        braced!(body in input);
        let mut methods = Vec::new();
        while !body.is_empty() {
            methods.push(body.parse()?);
        }
        let prefix = namespace.map(|namespace| namespace + &separator).unwrap_or_default();
        Ok(Self { ident, generics, prefix, has_server, methods })
    }
}

impl Parse for Method {
    fn parse(input: ParseStream) -> Result<Self> {
        let (about, attributes) = About::of(input.call(Attribute::parse_outer)?);
        let options = Options::parse(&with_conditions("wire", &attributes), Target::Rpc)?;
        let mut method = Self { about, options, ..Self::default() };
        for attribute in ["method", "subscription"].iter().flat_map(|name| named(name, &attributes)) {
            each_argument(&attribute, |name, argument| method.read_argument(name, argument))?;
        }

        input.parse::<Option<Token![async]>>()?;
        input.parse::<Token![fn]>()?;
        input.parse::<Ident>()?;
        input.parse::<Generics>()?;
        let list;
        parenthesized!(list in input);
        // `&self`
        while !list.is_empty() && list.parse::<Option<Token![,]>>()?.is_none() {
            list.parse::<TokenTree>()?;
        }
        method.params = Punctuated::<Param, Token![,]>::parse_terminated(&list)?.into_iter().collect();
        if let ReturnType::Type(_, ty) = input.parse()? {
            method.returns = Some(*ty);
        }
        input.parse::<Option<syn::WhereClause>>()?;
        // A semicolon, or a body.
        input.parse::<TokenTree>()?;
        Ok(method)
    }
}

impl Method {
    fn read_argument(&mut self, name: &str, argument: &ParseNestedMeta) -> Result<()> {
        match name {
            "name" => {
                self.name = string(argument)?;
                if argument.input.parse::<Option<Token![=>]>>()?.is_some() {
                    self.notification = Some(argument.input.parse::<LitStr>()?.value());
                }
            }
            "aliases" => self.aliases = strings(argument)?,
            "param_kind" => self.param_kind = Some(argument.value()?.parse::<Ident>()?.to_string()),
            "unsubscribe" => self.unsubscribe = Some(string(argument)?),
            "unsubscribe_aliases" => self.unsubscribe_aliases = strings(argument)?,
            "item" => self.item = Some(argument.value()?.parse()?),
            "blocking" | "with_extensions" => {}
            _ => return Err(unknown(argument)),
        }
        Ok(())
    }
}

impl Parse for Param {
    fn parse(input: ParseStream) -> Result<Self> {
        let attributes = input.call(Attribute::parse_outer)?;
        input.parse::<Option<Token![mut]>>()?;
        // jsonrpsee keeps the `r#` of a raw name.
        let mut name = input.parse::<Ident>()?.to_string();
        for attribute in named("argument", &attributes) {
            each_argument(&attribute, |key, argument| {
                name = if key == "rename" { string(argument)? } else { return Err(unknown(argument)) };
                Ok(())
            })?;
        }
        input.parse::<Token![:]>()?;
        Ok(Self { name, ty: input.parse()? })
    }
}

fn each_argument(attribute: &Meta, mut read: impl FnMut(&str, &ParseNestedMeta) -> Result<()>) -> Result<()> {
    attribute
        .require_list()?
        .parse_nested_meta(|argument| read(&argument.path.require_ident()?.to_string(), &argument))
}

fn string(argument: &ParseNestedMeta) -> Result<String> {
    Ok(argument.value()?.parse::<LitStr>()?.value())
}

fn strings(argument: &ParseNestedMeta) -> Result<Vec<String>> {
    let (value, list);
    value = argument.value()?;
    bracketed!(list in value);
    Ok(Punctuated::<LitStr, Token![,]>::parse_terminated(&list)?.iter().map(LitStr::value).collect())
}

/// An argument of a later jsonrpsee may change the wire, so it is not passed over.
fn unknown(argument: &ParseNestedMeta) -> Error {
    argument.error("`#[wire]` does not know this argument of jsonrpsee; update wiredrift-rpc")
}

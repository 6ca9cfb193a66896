//! The syntax of the table, and the errors for its misuse.

use std::collections::{HashMap, HashSet};

use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Error, Ident, LitStr, Meta, Result, Token, Type, braced, parenthesized};

use super::{Kind, Method, Side, Table};

const SECTIONS: &str = "expected `client requests`, `server requests`, `client notifications`, \
                        `server notifications`, `types` or `export;`";

syn::custom_keyword!(with);

impl Parse for Table {
    fn parse(input: ParseStream) -> Result<Self> {
        let mut table =
            Table { export: None, methods: Vec::new(), types: Vec::new(), envelopes: HashMap::new() };
        while !input.is_empty() {
            let word: Ident = input.parse().map_err(|error| Error::new(error.span(), SECTIONS))?;
            match word.to_string().as_str() {
                "export" => {
                    input.parse::<Token![;]>()?;
                    table.export = Some(word.span());
                }
                "types" => {
                    let body;
                    braced!(body in input);
                    table.types.extend(body.parse_terminated(Type::parse, Token![,])?);
                }
                "client" => section(input, Side::Client, &mut table)?,
                "server" => section(input, Side::Server, &mut table)?,
                _ => return Err(Error::new(word.span(), SECTIONS)),
            }
        }
        refuse_repeats(&table.methods)?;
        if let Some(export) = table.export.filter(|_| !table.envelopes.is_empty()) {
            return Err(Error::new(export, "an envelope is not exported; move its members into the params"));
        }
        Ok(table)
    }
}

fn section(input: ParseStream, sender: Side, table: &mut Table) -> Result<()> {
    let span = input.span();
    let kind = match input.parse::<Ident>() {
        Ok(word) if word == "requests" => Kind::Request,
        Ok(word) if word == "notifications" => Kind::Notification,
        _ => return Err(Error::new(span, "expected `requests` or `notifications`")),
    };
    if input.parse::<Option<with>>()?.is_some()
        && let Some(first) = table.envelopes.insert((sender, kind), input.parse()?)
    {
        return Err(Error::new_spanned(first, "these frames have an envelope twice; remove one `with`"));
    }
    let body;
    braced!(body in input);
    while !body.is_empty() {
        table.methods.push(method(&body, sender, kind)?);
    }
    Ok(())
}

fn method(input: ParseStream, sender: Side, kind: Kind) -> Result<Method> {
    let (mut docs, mut deprecated, mut experimental) = (Vec::new(), None, false);
    for attribute in input.call(Attribute::parse_outer)? {
        match &attribute.meta {
            Meta::NameValue(meta) if meta.path.is_ident("doc") => docs.push(attribute),
            Meta::Path(path) if path.is_ident("experimental") => experimental = true,
            meta if meta.path().is_ident("deprecated") => deprecated = Some(attribute),
            _ => {
                let message = "a method takes only doc comments, `#[deprecated]` and `#[experimental]`";
                return Err(Error::new_spanned(attribute, message));
            }
        }
    }

    let ident: Ident = input.parse()?;
    if ident == "Unknown" {
        let message = "the variant `Unknown` holds methods that are not in the table; choose another name";
        return Err(Error::new(ident.span(), message));
    }
    input.parse::<Token![=]>()?;
    let name: LitStr = input.parse()?;
    let params = params(input)?;
    let result = match (kind, input.parse::<Option<Token![->]>>()?) {
        (Kind::Request, Some(_)) => Some(input.parse()?),
        (Kind::Notification, None) => None,
        (Kind::Request, None) => {
            return Err(input.error("a request needs a result type: add `-> Type`, or `-> ()` for null"));
        }
        (Kind::Notification, Some(arrow)) => {
            let message = "a notification has no result: remove it, or move the method to `requests`";
            return Err(Error::new_spanned(arrow, message));
        }
    };
    input.parse::<Token![;]>()?;
    Ok(Method { sender, ident, name, params, result, docs, deprecated, experimental })
}

fn params(input: ParseStream) -> Result<Option<Type>> {
    if !input.peek(syn::token::Paren) {
        return Ok(None);
    }
    let body;
    parenthesized!(body in input);
    if body.is_empty() {
        return Ok(None);
    }
    let params = body.parse()?;
    if !body.is_empty() {
        return Err(body.error("params are one type: use a struct, or a tuple for params by position"));
    }
    Ok(Some(params))
}

fn refuse_repeats(methods: &[Method]) -> Result<()> {
    let (mut names, mut idents) = (HashMap::new(), HashSet::new());
    for Method { sender, ident, name, .. } in methods {
        let (side, text) = (sender.lowercase(), name.value());
        if let Some(first) = names.insert((*sender, text.clone()), ident) {
            let message = format!(
                "the {side} already sends {text:?}, as `{first}`; each sender may declare a method only once"
            );
            return Err(Error::new(name.span(), message));
        }
        if !idents.insert((*sender, ident)) {
            let message = format!("the {side} already has a method named `{ident}`; rename one of them");
            return Err(Error::new(ident.span(), message));
        }
    }
    Ok(())
}

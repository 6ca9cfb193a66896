//! The syntax of the table, and the errors for its misuse.

use std::collections::{HashMap, HashSet};

use proc_macro2::{TokenStream, TokenTree};
use quote::quote;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{
    Attribute, Error, Ident, LitInt, LitStr, Path, Result, Token, Type, braced, parenthesized, parse_quote,
};

use super::{Answer, DeclaredError, Kind, Method, MethodEnum, Side, Table};
use crate::about::About;

const SECTIONS: &str = "expected `client requests`, `server requests`, `client notifications`, \
                        `server notifications`, `errors`, `conventions`, `types` or `export;`";

mod keyword {
    syn::custom_keyword!(from);
    syn::custom_keyword!(task);
    syn::custom_keyword!(throws);
    syn::custom_keyword!(with);
}

impl Parse for Table {
    fn parse(input: ParseStream) -> Result<Self> {
        let mut table = Table::default();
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
                "conventions" => {
                    table.conventions.get_or_insert_with(TokenStream::new).extend(fields(input)?)
                }
                "errors" => table.errors.extend(rows(input, error)?),
                "client" => section(input, Side::Client, &mut table)?,
                "server" => section(input, Side::Server, &mut table)?,
                _ => return Err(Error::new(word.span(), SECTIONS)),
            }
        }
        refuse_repeats(&table.methods)?;
        resolve_errors(&mut table)?;
        match (table.export, table.enums.first()) {
            (Some(export), _) if !table.envelopes.is_empty() => {
                Err(Error::new(export, "an envelope is not exported; move its members into the params"))
            }
            (Some(export), _)
                if table.conventions.is_some()
                    || table.methods.iter().any(|method| method.task.is_some()) =>
            {
                Err(Error::new(export, "conventions and tasks are not exported; remove them, or `export;`"))
            }
            (None, Some(own)) => {
                Err(Error::new_spanned(&own.ty, "`from` only describes an enum: add `export;` to the table"))
            }
            _ => Ok(table),
        }
    }
}

fn section(input: ParseStream, sender: Side, table: &mut Table) -> Result<()> {
    let span = input.span();
    let kind = match input.parse::<Ident>() {
        Ok(word) if word == "requests" => Kind::Request,
        Ok(word) if word == "notifications" => Kind::Notification,
        _ => return Err(Error::new(span, "expected `requests` or `notifications`")),
    };
    if input.parse::<Option<keyword::from>>()?.is_some() {
        let (ty, throws) = (input.parse()?, throws(input, kind)?);
        let answers = match input.parse::<Option<Token![;]>>()? {
            Some(_) => Vec::new(),
            None => rows(input, |row| answer(row, kind))?,
        };
        table.enums.push(MethodEnum { sender, kind, ty, answers, throws });
        return Ok(());
    }
    if input.parse::<Option<keyword::with>>()?.is_some() {
        if let Some(first) = table.envelopes.insert((sender, kind), input.parse()?) {
            return Err(Error::new_spanned(first, "these frames have an envelope twice; remove one `with`"));
        }
    }
    let shared = throws(input, kind)?;
    for mut method in rows(input, |row| method(row, sender, kind))? {
        method.throws.extend(shared.iter().cloned());
        table.methods.push(method);
    }
    Ok(())
}

/// The fields of a struct between braces, with a comma after the last.
fn fields(input: ParseStream) -> Result<TokenStream> {
    let body;
    braced!(body in input);
    let fields: TokenStream = body.parse()?;
    Ok(match fields.clone().into_iter().last() {
        Some(TokenTree::Punct(comma)) if comma.as_char() == ',' => fields,
        Some(_) => quote!(#fields,),
        None => fields,
    })
}

/// The rows between braces, each of which ends in a semicolon.
fn rows<T>(input: ParseStream, row: impl Fn(ParseStream) -> Result<T>) -> Result<Vec<T>> {
    let body;
    braced!(body in input);
    let mut rows = Vec::new();
    while !body.is_empty() {
        rows.push(row(&body)?);
        body.parse::<Token![;]>()?;
    }
    Ok(rows)
}

fn about(input: ParseStream, noun: &str) -> Result<About> {
    let (about, others) = About::of(input.call(Attribute::parse_outer)?);
    let message = format!("{noun} takes only doc comments, `#[deprecated]` and `#[experimental]`");
    others.first().map_or(Ok(about), |other| Err(Error::new_spanned(other, message)))
}

fn method(input: ParseStream, sender: Side, kind: Kind) -> Result<Method> {
    let about = about(input, "a method")?;
    let ident: Ident = input.parse()?;
    if ident == "Unknown" {
        let message = "the variant `Unknown` holds methods that are not in the table; choose another name";
        return Err(Error::new(ident.span(), message));
    }
    input.parse::<Token![=]>()?;
    let name: LitStr = input.parse()?;
    let params = one_type(input, "params are one type: use a struct, or a tuple for params by position")?;
    let result = result(input, kind)?;
    if kind == Kind::Request && result.is_none() {
        return Err(input.error("a request needs a result type: add `-> Type`, or `-> ()` for null"));
    }
    let has_task = kind == Kind::Request && input.parse::<Option<keyword::task>>()?.is_some();
    let task = has_task.then(|| input.parse()).transpose()?;
    Ok(Method { sender, ident, name, params, result, task, throws: throws(input, kind)?, about })
}

fn answer(input: ParseStream, kind: Kind) -> Result<Answer> {
    let expected = "expected a method's name on the wire, as in `\"notes/add\" -> Note;`";
    let name = input.parse().map_err(|error| Error::new(error.span(), expected))?;
    Ok(Answer { name, result: result(input, kind)?, throws: throws(input, kind)? })
}

fn result(input: ParseStream, kind: Kind) -> Result<Option<Type>> {
    match (input.parse::<Option<Token![->]>>()?, kind) {
        (None, _) => Ok(None),
        (Some(_), Kind::Request) => input.parse().map(Some),
        (Some(arrow), Kind::Notification) => {
            let message = "a notification has no result: remove it, or move the method to `requests`";
            Err(Error::new_spanned(arrow, message))
        }
    }
}

fn throws(input: ParseStream, kind: Kind) -> Result<Vec<Path>> {
    match (input.parse::<Option<keyword::throws>>()?, kind) {
        (None, _) => Ok(Vec::new()),
        (Some(_), Kind::Request) => {
            Punctuated::<Path, Token![,]>::parse_separated_nonempty(input).map(Vec::from_iter)
        }
        (Some(word), Kind::Notification) => {
            Err(Error::new(word.span, "a notification is never answered, so it has no errors"))
        }
    }
}

fn error(input: ParseStream) -> Result<DeclaredError> {
    let (about, ident) = (about(input, "an error")?, input.parse()?);
    let expected = |error: Error| {
        Error::new(
            error.span(),
            "expected a code and a message, as in `NotFound = 404 \"not found\" (Data);`",
        )
    };
    input.parse::<Token![=]>().map_err(expected)?;
    let code = input.parse::<LitInt>().map_err(expected)?.base10_parse()?;
    let message = input.parse().map_err(expected)?;
    let data = one_type(input, "an error's data is one type: use a struct")?;
    Ok(DeclaredError { ident, code, message, data, about })
}

/// A plain name after `throws` is one of the table's own errors. A path leads to another table's.
fn resolve_errors(table: &mut Table) -> Result<()> {
    let mut own = HashSet::new();
    if let Some(twice) = table.errors.iter().find(|error| !own.insert(&error.ident)) {
        return Err(Error::new(twice.ident.span(), "there already is an error of this name"));
    }
    let of_enums = table.enums.iter_mut().flat_map(|source| {
        source.answers.iter_mut().flat_map(|answer| &mut answer.throws).chain(&mut source.throws)
    });
    for path in table.methods.iter_mut().flat_map(|method| &mut method.throws).chain(of_enums) {
        match path.get_ident() {
            Some(ident) if own.contains(ident) => *path = parse_quote!(errors::#ident),
            Some(ident) => {
                let message = format!(
                    "this table has no error `{ident}`: add it to `errors {{ .. }}`, or give the path of another table's"
                );
                return Err(Error::new(ident.span(), message));
            }
            None => {}
        }
    }
    Ok(())
}

/// A type in parentheses, if there is one.
fn one_type(input: ParseStream, if_several: &str) -> Result<Option<Type>> {
    if !input.peek(syn::token::Paren) {
        return Ok(None);
    }
    let body;
    parenthesized!(body in input);
    if body.is_empty() {
        return Ok(None);
    }
    let ty = body.parse()?;
    if body.is_empty() { Ok(Some(ty)) } else { Err(body.error(if_several)) }
}

fn refuse_repeats(methods: &[Method]) -> Result<()> {
    let (mut names, mut idents) = (HashMap::new(), HashSet::new());
    for Method { sender, ident, name, result, .. } in methods {
        let (side, text) = (sender.lowercase(), name.value());
        if let Some(first) = names.insert((*sender, result.is_some(), text.clone()), ident) {
            let message = format!(
                "the {side} already sends {text:?}, as `{first}`; a name may be one request and one notification"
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

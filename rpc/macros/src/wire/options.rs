//! The arguments of `#[wire(..)]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Error, LitStr, Path, Result, Type};

use super::attributes::Conditional;

/// What an attribute stands on.
#[derive(Clone, Copy)]
pub enum Target {
    Type,
    Variant,
    Field,
    /// A jsonrpsee trait, or one of its methods.
    Rpc,
}

impl Target {
    /// The names of the arguments that it takes, and those in words.
    fn arguments(self) -> (&'static [&'static str], &'static str) {
        match self {
            Self::Type => (
                &["bigint", "experimental", "finite", "namespace"],
                "`experimental`, `bigint`, `finite` or `namespace = \"..\"`",
            ),
            Self::Variant => (
                &["bigint", "experimental", "finite", "result", "throws"],
                "`experimental`, `bigint`, `finite`, `result = Type` or `throws(..)`",
            ),
            Self::Field => (&["bigint", "experimental", "finite"], "`experimental`, `bigint` or `finite`"),
            Self::Rpc => (&["bigint", "experimental", "throws"], "`experimental`, `bigint` or `throws(..)`"),
        }
    }
}

/// An argument with no value. A macro cannot evaluate `cfg_attr`, so this keeps the conditions under which it is given.
#[derive(Clone, Default)]
pub struct Flag(Vec<TokenStream>);

impl Flag {
    pub fn is_given(&self) -> bool {
        !self.0.is_empty()
    }

    pub fn or(&self, other: &Self) -> Self {
        Self([&self.0[..], &other.0].concat())
    }

    /// The predicate for `cfg!` or `cfg_attr`.
    pub fn condition(&self) -> TokenStream {
        let conditions = &self.0;
        quote!(any(#(#conditions),*))
    }
}

#[derive(Default)]
pub struct Options {
    pub bigint: Flag,
    pub experimental: Flag,
    pub finite: Flag,
    pub namespace: Option<LitStr>,
    pub result: Option<Type>,
    pub throws: Vec<Path>,
}

impl Options {
    /// Reads the `#[wire(..)]` attributes of one target.
    pub fn parse(attributes: &[Conditional], target: Target) -> Result<Self> {
        let (mut options, (allowed, expected)) = (Self::default(), target.arguments());
        for Conditional { meta, conditions } in attributes {
            let condition = quote!(all(#(#conditions),*));
            meta.require_list()?.parse_nested_meta(|item| {
                match allowed.iter().copied().find(|name| item.path.is_ident(name)) {
                    Some("bigint") => options.bigint.0.push(condition.clone()),
                    Some("experimental") => options.experimental.0.push(condition.clone()),
                    Some("finite") => options.finite.0.push(condition.clone()),
                    Some("namespace") => options.namespace = Some(namespace(item.value()?.parse()?)?),
                    Some("result") => options.result = Some(item.value()?.parse()?),
                    Some("throws") => item.parse_nested_meta(|error| {
                        options.throws.push(error.path);
                        Ok(())
                    })?,
                    _ => return Err(item.error(format_args!("expected {expected}"))),
                }
                Ok(())
            })?;
        }
        Ok(options)
    }
}

fn namespace(name: LitStr) -> Result<LitStr> {
    if name.value().chars().all(|c| c.is_alphanumeric() || c == '_') {
        return Ok(name);
    }
    Err(Error::new(name.span(), "a namespace is one word, such as \"admin\", or \"\" for the root"))
}

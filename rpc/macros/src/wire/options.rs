//! The arguments of `#[wire(..)]`.

use syn::{Error, LitStr, Meta, Path, Result, Type};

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

#[derive(Default)]
pub struct Options {
    pub bigint: bool,
    pub experimental: bool,
    pub finite: bool,
    pub namespace: Option<LitStr>,
    pub result: Option<Type>,
    pub throws: Vec<Path>,
}

impl Options {
    /// Reads the `#[wire(..)]` attributes of one target.
    pub fn parse(attributes: &[Meta], target: Target) -> Result<Self> {
        let (mut options, (allowed, expected)) = (Self::default(), target.arguments());
        for attribute in attributes {
            attribute.require_list()?.parse_nested_meta(|item| {
                match allowed.iter().copied().find(|name| item.path.is_ident(name)) {
                    Some("bigint") => options.bigint = true,
                    Some("experimental") => options.experimental = true,
                    Some("finite") => options.finite = true,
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

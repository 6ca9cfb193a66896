//! The arguments of `#[wire(..)]`.

use syn::{Error, LitStr, Meta, Result};

#[derive(Default)]
pub struct Options {
    pub experimental: bool,
    pub finite: bool,
    pub namespace: Option<LitStr>,
}

impl Options {
    /// Reads the `#[wire(..)]` attributes of a type, or of a part of one.
    pub fn parse(attributes: &[Meta], on_type: bool) -> Result<Self> {
        let mut options = Self::default();
        for attribute in attributes {
            attribute.require_list()?.parse_nested_meta(|item| {
                if item.path.is_ident("experimental") {
                    options.experimental = true;
                } else if item.path.is_ident("finite") {
                    options.finite = true;
                } else if on_type && item.path.is_ident("namespace") {
                    options.namespace = Some(namespace(item.value()?.parse()?)?);
                } else if on_type {
                    return Err(item.error("expected `experimental`, `finite` or `namespace = \"..\"`"));
                } else {
                    return Err(item.error("expected `experimental` or `finite`"));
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

//! `#[wire]`: passes its arguments on as schemars extensions.
//!
//! The `wiredrift` command reads these `x-` keywords and turns them into plain JSON Schema.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{Attribute, Data, DeriveInput, Error, Field, Result, Variant, parse_quote};

mod attributes;
mod options;

use attributes::{Items, take_wire};
use options::Options;

pub fn expand(arguments: &TokenStream, mut item: DeriveInput) -> TokenStream {
    // The item is kept on an error, so that its uses do not fail too.
    let error = annotate(arguments, &mut item).err().map(Error::into_compile_error);
    quote!(#error #item)
}

/// What a type hands down to its variants and fields.
#[derive(Clone, Copy)]
struct Context {
    /// Without this, `#[schemars]` would not compile.
    derives_schema: bool,
    finite: bool,
}

impl Context {
    fn note(self, attributes: &mut Vec<Attribute>, keyword: &str, value: impl ToTokens) {
        if self.derives_schema {
            attributes.push(parse_quote!(#[schemars(extend(#keyword = #value))]));
        }
    }
}

fn annotate(arguments: &TokenStream, item: &mut DeriveInput) -> Result<()> {
    let mut own = take_wire(&mut item.attrs);
    own.push(parse_quote!(wire(#arguments)));
    let Options { experimental, finite, namespace } = Options::parse(&own, true)?;
    let (derives, serde) = (Items::of("derive", &item.attrs), Items::of("serde", &item.attrs));
    let context = Context { derives_schema: derives.has("JsonSchema"), finite };

    if experimental || namespace.is_some() {
        // schemars copies a flattened type's keywords to its parent, so these say whose they are.
        let id = quote!(<Self as schemars::JsonSchema>::schema_id());
        let namespace = namespace.map_or(quote!(null), ToTokens::into_token_stream);
        let about = quote!({ "id": (#id), "namespace": #namespace, "experimental": #experimental });
        context.note(&mut item.attrs, "x-type", about);
    }
    match &mut item.data {
        Data::Struct(data) => {
            // Beside `tag`, `rename` gives the tag's value, which makes a poor name for the type.
            if serde.has("tag") && context.derives_schema && !Items::of("schemars", &item.attrs).has("rename")
            {
                let ident = item.ident.unraw().to_string();
                item.attrs.push(parse_quote!(#[schemars(rename = #ident)]));
            }
            data.fields.iter_mut().try_for_each(|field| annotate_field(field, context))?;
        }
        Data::Enum(data) => {
            data.variants.iter_mut().try_for_each(|variant| annotate_variant(variant, context))?
        }
        Data::Union(_) => return Err(Error::new(item.ident.span(), "`#[wire]` takes a struct or an enum")),
    }
    if derives.is_empty() {
        return Err(Error::new(item.ident.span(), "put `#[wire]` above this type's `#[derive(..)]`"));
    }
    Ok(())
}

fn annotate_variant(variant: &mut Variant, context: Context) -> Result<()> {
    let options = Options::parse(&take_wire(&mut variant.attrs), false)?;
    if options.experimental {
        context.note(&mut variant.attrs, "x-experimental", true);
    }
    let context = Context { finite: context.finite || options.finite, ..context };
    variant.fields.iter_mut().try_for_each(|field| annotate_field(field, context))
}

fn annotate_field(field: &mut Field, context: Context) -> Result<()> {
    let wire = take_wire(&mut field.attrs);
    let options = Options::parse(&wire, false)?;
    let serde = Items::of("serde", &field.attrs);
    if let Some(attribute) = wire.first() {
        if serde.has("flatten") {
            return Err(Error::new_spanned(attribute, "mark the members of the flattened type instead"));
        } else if options.experimental && field.ident.is_none() {
            return Err(Error::new_spanned(attribute, "mark the whole variant or type instead"));
        }
    }
    if options.experimental {
        context.note(&mut field.attrs, "x-experimental", true);
    }
    if options.finite || context.finite {
        context.note(&mut field.attrs, "x-finite", true);
    }
    Ok(())
}

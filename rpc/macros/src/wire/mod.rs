//! `#[wire]`: passes its arguments on as schemars extensions, and describes a jsonrpsee trait.
//!
//! The `wiredrift` command reads these `x-` keywords and turns them into plain JSON Schema.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{Attribute, Data, DeriveInput, Error, Field, Meta, Result, Variant, parse_quote};

mod attributes;
mod jsonrpsee;
mod options;

use attributes::{Items, take_wire};
use options::{Flag, Options, Target};

use crate::export;

pub fn expand(arguments: &TokenStream, tokens: TokenStream) -> TokenStream {
    // The item is kept on an error, so that its uses do not fail too.
    if tokens.clone().into_iter().any(|token| matches!(token, TokenTree::Ident(word) if word == "trait")) {
        let export = jsonrpsee::expand(arguments, tokens.clone()).unwrap_or_else(Error::into_compile_error);
        return quote!(#tokens #export);
    }
    match syn::parse2::<DeriveInput>(tokens.clone()) {
        Ok(mut item) => {
            let answers = annotate(arguments, &mut item).unwrap_or_else(Error::into_compile_error);
            quote!(#answers #item)
        }
        Err(error) => {
            let error = Error::new(error.span(), TARGETS).into_compile_error();
            quote!(#error #tokens)
        }
    }
}

const TARGETS: &str = "`#[wire]` takes a struct, an enum or a jsonrpsee trait";

/// What a type hands down to its variants and fields.
struct Context {
    /// Without this, `#[schemars]` would not compile.
    derives_schema: bool,
    bigint: Flag,
    finite: Flag,
}

impl Context {
    fn note(&self, attributes: &mut Vec<Attribute>, keyword: &str, value: impl ToTokens) {
        if self.derives_schema {
            attributes.push(parse_quote!(#[schemars(extend(#keyword = #value))]));
        }
    }

    fn note_flag(&self, attributes: &mut Vec<Attribute>, keyword: &str, flag: &Flag) {
        if self.derives_schema && flag.is_given() {
            let condition = flag.condition();
            attributes.push(parse_quote!(#[cfg_attr(#condition, schemars(extend(#keyword = true)))]));
        }
    }
}

/// Gives the code that describes the results and errors of its variants, if any has some.
fn annotate(arguments: &TokenStream, item: &mut DeriveInput) -> Result<TokenStream> {
    let mut own = take_wire(&mut item.attrs);
    let outer: Meta = parse_quote!(wire(#arguments));
    own.push(outer.into());
    let Options { bigint, experimental, finite, namespace, .. } = Options::parse(&own, Target::Type)?;
    let (derives, serde) = (Items::of("derive", &item.attrs), Items::of("serde", &item.attrs));
    let context = &Context { derives_schema: derives.has("JsonSchema"), bigint, finite };
    // The compiler has evaluated the `cfg_attr`s of the type itself.
    let experimental = experimental.is_given();

    if experimental || namespace.is_some() {
        // schemars copies a flattened type's keywords to its parent, so these say whose they are.
        let id = quote!(<Self as schemars::JsonSchema>::schema_id());
        let namespace = namespace.map_or(quote!(null), ToTokens::into_token_stream);
        let about = quote!({ "id": (#id), "namespace": #namespace, "experimental": #experimental });
        context.note(&mut item.attrs, "x-type", about);
    }
    let mut answers = TokenStream::new();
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
            for variant in &mut data.variants {
                answers.extend(annotate_variant(variant, context)?);
            }
        }
        Data::Union(_) => return Err(Error::new(item.ident.span(), TARGETS)),
    }
    if derives.is_empty() {
        return Err(Error::new(item.ident.span(), "put `#[wire]` above this type's `#[derive(..)]`"));
    }
    if answers.is_empty() {
        return Ok(answers);
    }
    let function = export::function(
        &quote!(#[doc(hidden)]),
        &quote!(wire_answers() -> ::std::vec::Vec<::wiredrift_rpc::export::private::Answer>),
        &quote!(::std::vec![#answers]),
    );
    let (ident, (parameters, arguments, bounds)) = (&item.ident, item.generics.split_for_impl());
    Ok(quote!(impl #parameters #ident #arguments #bounds { #function }))
}

/// Gives the variant's entry in the list of answers, if it names a result or errors.
fn annotate_variant(variant: &mut Variant, context: &Context) -> Result<Option<TokenStream>> {
    let options = Options::parse(&take_wire(&mut variant.attrs), Target::Variant)?;
    context.note_flag(&mut variant.attrs, "x-experimental", &options.experimental);
    let (bigint, finite) = (context.bigint.or(&options.bigint), context.finite.or(&options.finite));
    let context = &Context { bigint, finite, ..*context };
    variant.fields.iter_mut().try_for_each(|field| annotate_field(field, context))?;
    if options.result.is_none() && options.throws.is_empty() {
        return Ok(None);
    }
    // Only serde knows the variant's name on the wire, so the command looks for this mark in the schema.
    let name = variant.ident.to_string();
    context.note(&mut variant.attrs, "x-variant", &name);
    let conditions = variant.attrs.iter().filter(|attribute| attribute.path().is_ident("cfg"));
    let (result, errors) =
        (export::optional_payload(options.result.as_ref()), export::errors(&options.throws));
    Ok(Some(quote! {
        #(#conditions)*
        __export::Answer { to: __export::Selector::Variant(#name), result: #result, errors: #errors },
    }))
}

fn annotate_field(field: &mut Field, context: &Context) -> Result<()> {
    let wire = take_wire(&mut field.attrs);
    let options = Options::parse(&wire, Target::Field)?;
    let serde = Items::of("serde", &field.attrs);
    if let Some(attribute) = wire.first().map(|first| &first.meta) {
        if serde.has("flatten") {
            return Err(Error::new_spanned(attribute, "mark the members of the flattened type instead"));
        } else if options.experimental.is_given() && field.ident.is_none() {
            return Err(Error::new_spanned(attribute, "mark the whole variant or type instead"));
        }
    }
    context.note_flag(&mut field.attrs, "x-experimental", &options.experimental);
    context.note_flag(&mut field.attrs, "x-bigint", &options.bigint.or(&context.bigint));
    context.note_flag(&mut field.attrs, "x-finite", &options.finite.or(&context.finite));
    Ok(())
}

//! `#[wire]`: copies what schemars does not see of a type into schemars extensions.
//!
//! The `wiredrift` command reads these `x-` keywords and turns them into plain JSON Schema.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{
    Attribute, Data, DataEnum, DeriveInput, Error, Field, Fields, GenericArgument, PathArguments, Result,
    Type, Variant, parse_quote,
};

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
    /// Whether the type or variant supplies every absent member.
    has_default: bool,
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
    let context =
        Context { derives_schema: derives.has("JsonSchema"), finite, has_default: serde.has("default") };

    if experimental || namespace.is_some() {
        // schemars copies a flattened type's keywords to its parent, so these say whose they are.
        let id = quote!(<Self as schemars::JsonSchema>::schema_id());
        let namespace = namespace.map_or(quote!(null), ToTokens::into_token_stream);
        let about = quote!({ "id": (#id), "namespace": #namespace, "experimental": #experimental });
        context.note(&mut item.attrs, "x-type", about);
    }
    match &mut item.data {
        Data::Struct(data) => {
            if let Some(tag) = serde.text("tag") {
                let ident = item.ident.unraw().to_string();
                let value = serde.text("rename").unwrap_or_else(|| ident.clone());
                context.note(&mut item.attrs, &format!("x-tag:{tag}"), value);
                // Here `rename` gives the tag's value, which makes a poor name for the type.
                if context.derives_schema && !Items::of("schemars", &item.attrs).has("rename") {
                    item.attrs.push(parse_quote!(#[schemars(rename = #ident)]));
                }
            }
            data.fields.iter_mut().try_for_each(|field| annotate_field(field, context))?;
        }
        Data::Enum(data) => {
            if context.derives_schema && is_list_of_names(data, &serde) {
                item.attrs
                    .push(parse_quote!(#[schemars(transform = ::wiredrift_rpc::wire_support::list_names)]));
            }
            data.variants.iter_mut().try_for_each(|variant| annotate_variant(variant, &serde, context))?;
        }
        Data::Union(_) => return Err(Error::new(item.ident.span(), "`#[wire]` takes a struct or an enum")),
    }
    if derives.is_empty() {
        return Err(Error::new(item.ident.span(), "put `#[wire]` above this type's `#[derive(..)]`"));
    }
    Ok(())
}

/// Whether every value is one of the variants' own names, as a map's key can be.
fn is_list_of_names(data: &DataEnum, serde: &Items) -> bool {
    let is_plain = |variant: &Variant| {
        let serde = Items::of("serde", &variant.attrs);
        let is_stable = !Items::of("wire", &variant.attrs).has("experimental");
        is_stable
            && matches!(variant.fields, Fields::Unit)
            && !["alias", "other", "untagged"].iter().any(|n| serde.has(n))
    };
    !serde.has("tag") && !serde.has("untagged") && data.variants.iter().all(is_plain)
}

fn annotate_variant(variant: &mut Variant, container: &Items, context: Context) -> Result<()> {
    let options = Options::parse(&take_wire(&mut variant.attrs), false)?;
    let serde = Items::of("serde", &variant.attrs);
    if options.experimental {
        context.note(&mut variant.attrs, "x-experimental", true);
    }
    let is_tagged = !serde.has("untagged") && !container.has("untagged");
    let (tag, content) = (container.text("tag"), container.text("content"));
    let (aliases, other) = (serde.texts("alias"), serde.has("other"));
    if is_tagged && (tag.is_some() || other || !aliases.is_empty()) {
        let (tag, content) = (tag.iter(), content.iter());
        let about =
            quote!({ #("tag": #tag,)* #("content": #content,)* "aliases": [#(#aliases),*], "other": #other });
        context.note(&mut variant.attrs, "x-variant", about);
    }
    if let Fields::Unnamed(fields) = &mut variant.fields
        && (is_tagged && tag.is_some() && content.is_none())
    {
        fields.unnamed.iter_mut().for_each(|field| note_content(field, context));
    }
    let context = Context { finite: context.finite || options.finite, has_default: false, ..context };
    variant.fields.iter_mut().try_for_each(|field| annotate_field(field, context))
}

/// An internal tag makes any content look like an object, so this records what it was.
fn note_content(field: &mut Field, context: Context) {
    let replaces_type = |items: Items| ["with", "schema_with", "skip"].iter().any(|name| items.has(name));
    if !["serde", "schemars"].iter().any(|name| replaces_type(Items::of(name, &field.attrs))) {
        let ty = &field.ty;
        let name = quote!((<#ty as schemars::JsonSchema>::inline_schema().then(<#ty as schemars::JsonSchema>::schema_name)));
        context.note(&mut field.attrs, "x-content", name);
    }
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
    let wrapped = option_content(&field.ty);
    let has_default = context.has_default || serde.has("default");
    let is_left_out = serde.text("skip_serializing_if").is_some_and(|test| test.ends_with("Option::is_none"));
    let flags = [
        ("x-experimental", options.experimental),
        ("x-may-be-absent", field.ident.is_none() && has_default),
        ("x-finite", options.finite || context.finite),
        // A function of the user's is never asked for an absent member, even if that is an `Option`.
        (
            "x-required",
            wrapped.is_some() && !has_default && (serde.has("with") || serde.has("deserialize_with")),
        ),
        (
            "x-never-null",
            is_left_out
                && wrapped.is_some_and(|inner| option_content(inner).is_none())
                && !(serde.has("with") || serde.has("serialize_with")),
        ),
    ];
    for (keyword, _) in flags.into_iter().filter(|(_, is_set)| *is_set) {
        context.note(&mut field.attrs, keyword, true);
    }
    let aliases = serde.texts("alias");
    if !aliases.is_empty() {
        context.note(&mut field.attrs, "x-aliases", quote!([#(#aliases),*]));
    }
    Ok(())
}

/// The `T` of a type that is spelt `Option<T>`.
fn option_content(ty: &Type) -> Option<&Type> {
    let last = match ty {
        Type::Group(group) => return option_content(&group.elem),
        Type::Path(path) => path.path.segments.last().filter(|last| last.ident == "Option")?,
        _ => return None,
    };
    let PathArguments::AngleBracketed(generics) = &last.arguments else { return None };
    match generics.args.first()? {
        GenericArgument::Type(inner) => Some(inner),
        _ => None,
    }
}

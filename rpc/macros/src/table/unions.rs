//! The four enums. A table may have hundreds of methods, so each gets one short match arm for each
//! job, and everything else is in `wiredrift_rpc::__private`.

use std::collections::HashSet;

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};

use super::{Kind, Method, Side};

struct Union<'a> {
    ident: Ident,
    kind: Kind,
    methods: &'a [&'a Method],
}

pub fn expand(sender: Side, kind: Kind, methods: &[&Method]) -> TokenStream {
    let noun = if kind == Kind::Request { "Request" } else { "Notification" };
    let docs =
        format!("Any {} that the {} sends, as a whole frame.", noun.to_lowercase(), sender.lowercase());
    let union = Union { ident: format_ident!("{}{noun}", sender.variant()), kind, methods };
    let (ident, raw) = (&union.ident, format_ident!("Raw{noun}"));
    let variants = methods.iter().map(|method| variant(method));
    let impls = [union.accessors(), union.codec(), union.standard_traits()];
    quote! {
        #[doc = #docs]
        #[allow(dead_code, deprecated, unreachable_pub)]
        #[allow(clippy::enum_variant_names, clippy::large_enum_variant, clippy::upper_case_acronyms)]
        pub enum #ident {
            #(#variants,)*
            /// A method that is not in the table. It is written back as it was read.
            Unknown(::wiredrift_rpc::#raw),
        }

        #[allow(dead_code, deprecated, unreachable_patterns, clippy::all, clippy::pedantic)]
        const _: () = {
            use ::wiredrift_rpc::__private as __rpc;
            #(#impls)*
        };
    }
}

fn variant(method: &Method) -> TokenStream {
    let (attributes, ident, params) = (method.attributes(), &method.ident, method.params.iter());
    match method.kind() {
        Kind::Request => quote! {
            #attributes
            #ident {
                /// The id that the reply carries.
                id: ::wiredrift_rpc::RequestId,
                #(#[doc = " The params."] params: #params,)*
            }
        },
        Kind::Notification => quote!(#attributes #ident #((#params))*),
    }
}

/// The variant of `method` with these values, as a pattern or an expression.
fn shape(method: &Method, id: impl ToTokens, params: impl ToTokens) -> TokenStream {
    let ident = &method.ident;
    match (method.kind(), method.params.is_some()) {
        (Kind::Request, true) => quote!(Self::#ident { id: #id, params: #params }),
        (Kind::Request, false) => quote!(Self::#ident { id: #id }),
        (Kind::Notification, true) => quote!(Self::#ident(#params)),
        (Kind::Notification, false) => quote!(Self::#ident),
    }
}

/// The last segment of a type's path, or else the type as it is written.
fn short_name(ty: &syn::Type) -> String {
    match ty {
        syn::Type::Path(ty) => ty.path.segments.last().to_token_stream(),
        ty => ty.to_token_stream(),
    }
    .to_string()
    .replace(' ', "")
}

impl Union<'_> {
    fn each(&self, arm: impl Fn(&Method) -> TokenStream) -> TokenStream {
        self.methods.iter().map(|method| arm(method)).collect()
    }

    /// A match that gives a reference to the id of `self`.
    fn id(&self) -> TokenStream {
        let idents = self.methods.iter().map(|method| &method.ident);
        quote! {
            match self { #(Self::#idents { id, .. } |)* Self::Unknown(::wiredrift_rpc::RawRequest { id, .. }) => id }
        }
    }

    fn accessors(&self) -> TokenStream {
        let ident = &self.ident;
        let idents: Vec<_> = self.methods.iter().map(|method| &method.ident).collect();
        let names: Vec<_> = self.methods.iter().map(|method| &method.name).collect();
        let of_requests = (self.kind == Kind::Request).then(|| {
            let id = self.id();
            let results = self.methods.iter().filter_map(|method| method.result.as_ref().map(short_name));
            quote! {
                /// The id that the reply carries.
                #[inline]
                pub fn id(&self) -> &::wiredrift_rpc::RequestId { #id }

                /// The name of the result's type, without its module. `None` for an unknown method.
                #[inline]
                pub fn result_type(&self) -> __rpc::Option<&'static str> {
                    match self { #(Self::#idents { .. } => __rpc::Some(#results),)* Self::Unknown(_) => __rpc::None }
                }
            }
        });
        quote! {
            impl #ident {
                /// The names of the methods, in the order of the table.
                pub const METHODS: &'static [&'static str] = &[#(#names),*];

                /// The method's name on the wire.
                #[inline]
                pub fn method(&self) -> &str {
                    match self { #(Self::#idents { .. } => #names,)* Self::Unknown(frame) => &frame.method }
                }

                #of_requests
            }
        }
    }

    fn codec(&self) -> TokenStream {
        let ident = &self.ident;
        let read = self.each(|method| {
            let (name, marker) = (&method.name, method.marker());
            let value = shape(method, quote!(__rpc::NO_ID), quote!(params));
            match (&method.params, method.kind()) {
                (None, _) => quote!(#name => input.skip(#value),),
                (Some(_), Kind::Request) => quote!(#name => input.read::<#marker, Self>(|params| #value),),
                (Some(_), Kind::Notification) => {
                    let variant = &method.ident;
                    quote!(#name => input.read::<#marker, Self>(Self::#variant),)
                }
            }
        });
        let write = self.each(|method| {
            let (pattern, marker) = (shape(method, quote!(_), quote!(params)), method.marker());
            match method.params {
                Some(_) => quote! {
                    #pattern => __rpc::write_params::<#marker, __M>(frame, params, __rpc::Probe(params).is_null()),
                },
                None => quote!(#pattern => __rpc::Ok(()),),
            }
        });
        let (unknown, id, id_mut) = match self.kind {
            Kind::Request => {
                let id = self.id();
                let id_mut = quote! {
                    #[inline]
                    fn id_mut(&mut self) -> __rpc::Option<&mut ::wiredrift_rpc::RequestId> { __rpc::Some(#id) }
                };
                (quote!(unknown_request), quote!(__rpc::Some(self.id())), Some(id_mut))
            }
            Kind::Notification => (quote!(unknown_notification), quote!(__rpc::None), None),
        };
        quote! {
            impl ::wiredrift_rpc::Union for #ident {
                fn read_params<'de, __D: __rpc::Deserializer<'de>>(
                    method: &str,
                    input: __rpc::Params<__D>,
                ) -> __rpc::Result<Self, __D::Error> {
                    match method { #read _ => input.#unknown(method).map(Self::Unknown) }
                }

                fn write_params<__M: __rpc::SerializeMap>(&self, frame: &mut __M) -> __rpc::Result<(), __M::Error> {
                    #[allow(unused_imports)]
                    use __rpc::NeverNull as _;
                    match self { #write Self::Unknown(raw) => __rpc::write_unknown(frame, &raw.params) }
                }

                #id_mut
            }

            impl<'de> __rpc::Deserialize<'de> for #ident {
                fn deserialize<__D: __rpc::Deserializer<'de>>(input: __D) -> __rpc::Result<Self, __D::Error> {
                    __rpc::read_frame(input)
                }
            }

            impl __rpc::Serialize for #ident {
                fn serialize<__S: __rpc::Serializer>(&self, output: __S) -> __rpc::Result<__S::Ok, __S::Error> {
                    __rpc::write_frame(self, #id, self.method(), output)
                }
            }
        }
    }

    /// `Clone`, `Debug` and `PartialEq`, each only if all params have it. `for<'a>` makes a bound that
    /// does not hold switch the impl off, where a plain one would be an error.
    fn standard_traits(&self) -> TokenStream {
        let ident = &self.ident;
        let mut seen = HashSet::new();
        let types = self.methods.iter().filter_map(|method| method.params.as_ref());
        let types: Vec<_> = types.filter(|ty| seen.insert(ty.to_token_stream().to_string())).collect();

        let clone = self.each(|method| {
            let pattern = shape(method, quote!(id), quote!(params));
            let copy = shape(method, quote!(__rpc::Clone::clone(id)), quote!(__rpc::Clone::clone(params)));
            quote!(#pattern => #copy,)
        });
        let debug = self.each(|method| {
            let (pattern, name) = (shape(method, quote!(id), quote!(params)), method.ident.to_string());
            let id = if self.kind == Kind::Request { quote!(__rpc::Some(id)) } else { quote!(__rpc::None) };
            let params =
                if method.params.is_some() { quote!(__rpc::Some(params)) } else { quote!(__rpc::None) };
            quote!(#pattern => __rpc::debug(f, #name, #id, #params),)
        });
        let equal = self.each(|method| {
            let (left, right) = (shape(method, quote!(_), quote!(a)), shape(method, quote!(_), quote!(b)));
            let equal =
                if method.params.is_some() { quote!(__rpc::PartialEq::eq(a, b)) } else { quote!(true) };
            quote!((#left, #right) => #equal,)
        });
        let same_id = (self.kind == Kind::Request).then(|| quote!(self.id() == other.id() &&));
        quote! {
            impl __rpc::Clone for #ident where #(for<'__a> #types: __rpc::Clone,)* {
                #[inline]
                fn clone(&self) -> Self {
                    match self { #clone Self::Unknown(raw) => Self::Unknown(__rpc::Clone::clone(raw)) }
                }
            }

            impl __rpc::fmt::Debug for #ident where #(for<'__a> #types: __rpc::fmt::Debug,)* {
                #[inline]
                fn fmt(&self, f: &mut __rpc::fmt::Formatter<'_>) -> __rpc::fmt::Result {
                    match self { #debug Self::Unknown(raw) => __rpc::debug(f, "Unknown", __rpc::None, __rpc::Some(raw)) }
                }
            }

            impl __rpc::PartialEq for #ident where #(for<'__a> #types: __rpc::PartialEq,)* {
                #[inline]
                fn eq(&self, other: &Self) -> bool {
                    #same_id match (self, other) { #equal (Self::Unknown(a), Self::Unknown(b)) => a == b, _ => false }
                }
            }
        }
    }
}

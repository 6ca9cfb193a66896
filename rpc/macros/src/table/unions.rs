//! The four enums. A table may have hundreds of methods, so each gets one short match arm for each
//! job, and everything else is in `wiredrift_rpc::__private`.

use std::collections::HashSet;

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::Type;

use super::{Kind, Method, Side};

struct Union<'a> {
    ident: Ident,
    kind: Kind,
    methods: &'a [&'a Method],
    envelope: Option<&'a Type>,
}

pub fn expand(sender: Side, kind: Kind, methods: &[&Method], envelope: Option<&Type>) -> TokenStream {
    let noun = if kind == Kind::Request { "Request" } else { "Notification" };
    let docs =
        format!("Any {} that the {} sends, as a whole frame.", noun.to_lowercase(), sender.lowercase());
    let union = Union { ident: format_ident!("{}{noun}", sender.variant()), kind, methods, envelope };
    let (ident, raw) = (&union.ident, format_ident!("Raw{noun}"));
    let variants = methods.iter().map(|method| union.variant(method));
    let envelope = envelope.iter();
    let impls = [union.accessors(), union.codec(), union.standard_traits()];
    quote! {
        #[doc = #docs]
        #[allow(dead_code, deprecated, unreachable_pub)]
        #[allow(clippy::enum_variant_names, clippy::large_enum_variant, clippy::upper_case_acronyms)]
        pub enum #ident {
            #(#variants,)*
            /// A method that is not in the table. It is written back as it was read.
            Unknown(::wiredrift_rpc::#raw #(, #envelope)*),
        }

        #[allow(dead_code, deprecated, unreachable_patterns, clippy::all, clippy::pedantic)]
        const _: () = {
            use ::wiredrift_rpc::__private as __rpc;
            #(#impls)*
        };
    }
}

/// The fields of a tuple variant, or nothing for a unit one.
fn tuple(fields: impl Iterator<Item = impl ToTokens>) -> Option<TokenStream> {
    let fields: Vec<_> = fields.collect();
    (!fields.is_empty()).then(|| quote!((#(#fields),*)))
}

/// The last segment of a type's path, or else the type as it is written.
fn short_name(ty: &Type) -> String {
    match ty {
        Type::Path(ty) => ty.path.segments.last().to_token_stream(),
        ty => ty.to_token_stream(),
    }
    .to_string()
    .replace(' ', "")
}

impl Union<'_> {
    fn variant(&self, method: &Method) -> TokenStream {
        let (attributes, ident) = (method.attributes(), &method.ident);
        let (params, envelope) = (method.params.iter(), self.envelope.iter());
        match self.kind {
            Kind::Request => quote! {
                #attributes
                #ident {
                    /// The id that the reply carries.
                    id: ::wiredrift_rpc::RequestId,
                    #(#[doc = " The params."] params: #params,)*
                    #(#[doc = " The frame's other members."] envelope: #envelope,)*
                }
            },
            Kind::Notification => {
                let fields = tuple(method.params.iter().chain(self.envelope));
                quote!(#attributes #ident #fields)
            }
        }
    }

    /// The variant of `method` with this id, params and envelope, as a pattern or an expression.
    fn shape(&self, method: &Method, [id, params, envelope]: [TokenStream; 3]) -> TokenStream {
        let ident = &method.ident;
        let (params, envelope) = (method.params.as_ref().map(|_| params), self.envelope.map(|_| envelope));
        if self.kind == Kind::Notification {
            let fields = tuple(params.iter().chain(&envelope));
            return quote!(Self::#ident #fields);
        }
        let (params, envelope) = (params.iter(), envelope.iter());
        quote!(Self::#ident { id: #id, #(params: #params,)* #(envelope: #envelope,)* })
    }

    /// `tokens`, if the frames have an envelope.
    fn with_envelope(&self, tokens: TokenStream) -> Option<TokenStream> {
        self.envelope.map(|_| tokens)
    }

    /// A match that gives a reference to the envelope of `self`.
    fn envelope(&self) -> TokenStream {
        let fields =
            if self.kind == Kind::Request { quote!({ envelope, .. }) } else { quote!((.., envelope)) };
        let idents = self.methods.iter().map(|method| &method.ident);
        quote!(match self { #(Self::#idents #fields |)* Self::Unknown(_, envelope) => envelope })
    }

    fn each(&self, arm: impl Fn(&Method) -> TokenStream) -> TokenStream {
        self.methods.iter().map(|method| arm(method)).collect()
    }

    /// A match that gives a reference to the id of `self`.
    fn id(&self) -> TokenStream {
        let idents = self.methods.iter().map(|method| &method.ident);
        quote! {
            match self { #(Self::#idents { id, .. } |)* Self::Unknown(::wiredrift_rpc::RawRequest { id, .. }, ..) => id }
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
                    match self { #(Self::#idents { .. } => __rpc::Some(#results),)* Self::Unknown(..) => __rpc::None }
                }
            }
        });
        let envelope = self.envelope.map(|ty| {
            let envelope = self.envelope();
            quote! {
                /// The frame's other members.
                #[inline]
                pub fn envelope(&self) -> &#ty { #envelope }
            }
        });
        quote! {
            impl #ident {
                /// The names of the methods, in the order of the table.
                pub const METHODS: &'static [&'static str] = &[#(#names),*];

                /// The method's name on the wire.
                #[inline]
                pub fn method(&self) -> &str {
                    match self { #(Self::#idents { .. } => #names,)* Self::Unknown(frame, ..) => &frame.method }
                }

                #of_requests
                #envelope
            }
        }
    }

    fn codec(&self) -> TokenStream {
        let ident = &self.ident;
        let empty = quote!(__rpc::Default::default());
        let read = self.each(|method| {
            let (name, marker) = (&method.name, method.marker());
            let value = self.shape(method, [quote!(__rpc::NO_ID), quote!(params), empty.clone()]);
            match (&method.params, method.kind()) {
                (None, _) => quote!(#name => input.skip(#value),),
                (Some(_), Kind::Notification) if self.envelope.is_none() => {
                    let variant = &method.ident;
                    quote!(#name => input.read::<#marker, Self>(Self::#variant),)
                }
                (Some(_), _) => quote!(#name => input.read::<#marker, Self>(|params| #value),),
            }
        });
        let write = self.each(|method| {
            let (pattern, marker) = (self.shape(method, [quote!(_), quote!(params), quote!(_)]), method.marker());
            match method.params {
                Some(_) => quote! {
                    #pattern =>
                        __rpc::write_params::<#marker, __M>(frame, params, __rpc::NullCheck(params).is_null()),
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
        let (empty, envelope) = (self.with_envelope(empty), self.envelope());
        let read_envelope = self.with_envelope(quote! {
            const HAS_ENVELOPE: bool = true;

            #[inline]
            fn read_envelope(&mut self, members: __rpc::OtherMembers<'_>) -> __rpc::JsonResult<()> {
                __rpc::read_envelope(#envelope, members)
            }
        });
        let written_envelope = self.with_envelope(quote!(self.envelope())).unwrap_or(quote!(&()));
        let [readable, writable] =
            [quote!(DeserializeOwned), quote!(Serialize)].map(|name| self.if_all(&name));
        quote! {
            impl ::wiredrift_rpc::Union for #ident #readable {
                fn read_params<'de, __D: __rpc::Deserializer<'de>>(
                    method: &str,
                    input: __rpc::Params<__D>,
                ) -> __rpc::Result<Self, __D::Error> {
                    match method { #read _ => input.#unknown(method).map(|raw| Self::Unknown(raw, #empty)) }
                }

                #id_mut
                #read_envelope
            }

            impl __rpc::WriteUnion for #ident #writable {
                fn write_params<__M: __rpc::SerializeMap>(&self, frame: &mut __M) -> __rpc::Result<(), __M::Error> {
                    #[allow(unused_imports)]
                    use __rpc::NeverNull as _;
                    match self { #write Self::Unknown(raw, ..) => __rpc::write_unknown(frame, &raw.params) }
                }
            }

            impl<'de> __rpc::Deserialize<'de> for #ident #readable {
                fn deserialize<__D: __rpc::Deserializer<'de>>(input: __D) -> __rpc::Result<Self, __D::Error> {
                    __rpc::read_frame(input)
                }
            }

            impl __rpc::Serialize for #ident #writable {
                fn serialize<__S: __rpc::Serializer>(&self, output: __S) -> __rpc::Result<__S::Ok, __S::Error> {
                    __rpc::write_frame(self, #id, self.method(), #written_envelope, output)
                }
            }
        }
    }

    /// The `where` clause of an impl that exists only if all params, and the envelope, have the trait `name`.
    /// `for<'a>` makes an unmet bound disable the impl, where a plain bound would be a compile error.
    fn if_all(&self, name: &TokenStream) -> TokenStream {
        let mut seen = HashSet::new();
        let types = self.methods.iter().filter_map(|method| method.params.as_ref()).chain(self.envelope);
        let types = types.filter(|ty| seen.insert(ty.to_token_stream().to_string()));
        quote!(where #(for<'__a> #types: __rpc::#name,)*)
    }

    /// `Clone`, `Debug` and `PartialEq`.
    fn standard_traits(&self) -> TokenStream {
        let ident = &self.ident;
        let [if_clone, if_debug, if_equal] =
            [quote!(Clone), quote!(fmt::Debug), quote!(PartialEq)].map(|name| self.if_all(&name));
        let names = || [quote!(id), quote!(params), quote!(envelope)];
        let envelope = self.with_envelope(quote!(envelope));
        let cloned_envelope = self.with_envelope(quote!(__rpc::Clone::clone(envelope)));
        let shown_envelope = self.with_envelope(quote!(__rpc::Some(envelope))).unwrap_or(quote!(__rpc::None));
        let clone = self.each(|method| {
            let pattern = self.shape(method, names());
            let copy = self.shape(method, names().map(|name| quote!(__rpc::Clone::clone(#name))));
            quote!(#pattern => #copy,)
        });
        let debug = self.each(|method| {
            let (pattern, name) = (self.shape(method, names()), method.ident.to_string());
            let id = if self.kind == Kind::Request { quote!(__rpc::Some(id)) } else { quote!(__rpc::None) };
            let params =
                if method.params.is_some() { quote!(__rpc::Some(params)) } else { quote!(__rpc::None) };
            quote!(#pattern => __rpc::debug(f, #name, #id, #params, #shown_envelope),)
        });
        let equal = self.each(|method| {
            let [left, right] =
                [quote!(a), quote!(b)].map(|name| self.shape(method, [quote!(_), name, quote!(_)]));
            let equal =
                if method.params.is_some() { quote!(__rpc::PartialEq::eq(a, b)) } else { quote!(true) };
            quote!((#left, #right) => #equal,)
        });
        let same_id = (self.kind == Kind::Request).then(|| quote!(self.id() == other.id() &&));
        let same_envelope =
            self.with_envelope(quote!(__rpc::PartialEq::eq(self.envelope(), other.envelope()) &&));
        quote! {
            impl __rpc::Clone for #ident #if_clone {
                #[inline]
                fn clone(&self) -> Self {
                    match self {
                        #clone
                        Self::Unknown(raw, #envelope) => Self::Unknown(__rpc::Clone::clone(raw), #cloned_envelope),
                    }
                }
            }

            impl __rpc::fmt::Debug for #ident #if_debug {
                #[inline]
                fn fmt(&self, f: &mut __rpc::fmt::Formatter<'_>) -> __rpc::fmt::Result {
                    match self {
                        #debug
                        Self::Unknown(raw, #envelope) => {
                            __rpc::debug(f, "Unknown", __rpc::None, __rpc::Some(raw), #shown_envelope)
                        }
                    }
                }
            }

            impl __rpc::PartialEq for #ident #if_equal {
                #[inline]
                fn eq(&self, other: &Self) -> bool {
                    #same_id #same_envelope match (self, other) {
                        #equal
                        (Self::Unknown(a, ..), Self::Unknown(b, ..)) => a == b,
                        _ => false,
                    }
                }
            }
        }
    }
}

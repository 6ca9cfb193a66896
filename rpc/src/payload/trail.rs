//! Finds the path of a decoding error in one pass.
//!
//! `serde_path_to_error` allocates for every key, which good input would pay for. Here a key is only
//! borrowed, and the path is built as an error travels outwards.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::fmt;

use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, Error, MapAccess, SeqAccess, VariantAccess, Visitor,
};

#[derive(Default)]
pub(super) struct Trail<'de> {
    /// Whether the next string or integer is a key or a variant's name.
    wants_key: Cell<bool>,
    key: Cell<Cow<'de, str>>,
    /// The path of the error, innermost step first.
    steps: RefCell<Vec<String>>,
}

impl<'de> Trail<'de> {
    pub(super) fn into_pointer(self) -> String {
        let steps = self.steps.into_inner();
        steps
            .iter()
            .rev()
            .flat_map(|step| ["/".to_owned(), step.replace('~', "~0").replace('/', "~1")])
            .collect()
    }

    #[inline]
    fn offer(&self, key: impl FnOnce() -> Cow<'de, str>) {
        if self.wants_key.replace(false) {
            self.key.set(key());
        }
    }

    #[inline]
    fn take_key(&self) -> Cow<'de, str> {
        self.wants_key.set(false);
        self.key.take()
    }

    #[cold]
    fn failed_in(&self, step: &dyn fmt::Display) {
        self.steps.borrow_mut().push(step.to_string());
    }
}

/// A deserializer, a visitor, a seed or an enum that hands the trail on to all that it reaches.
pub(super) struct Tracked<'t, 'de, T> {
    inner: T,
    trail: &'t Trail<'de>,
}

impl<'t, 'de, T> Tracked<'t, 'de, T> {
    pub(super) fn new(inner: T, trail: &'t Trail<'de>) -> Self {
        Self { inner, trail }
    }
}

/// A map, a sequence or a variant, and the step that leads to its current value.
pub(super) struct Inside<'t, 'de, T, S> {
    inner: T,
    trail: &'t Trail<'de>,
    step: S,
}

/// Gives back `$result`, adding `$step` to the path if it is an error. A function would be
/// instantiated for every type in a protocol.
macro_rules! at_step {
    ($trail:expr, $step:expr, $result:expr) => {{
        let result = $result;
        if let Err(_) = &result {
            $trail.failed_in(&$step);
        }
        result
    }};
}

macro_rules! forward_deserialize {
    ($($method:ident($($name:ident: $type:ty),*))*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, $($name: $type,)* visitor: V) -> Result<V::Value, D::Error> {
            self.inner.$method($($name,)* Tracked { inner: visitor, trail: self.trail })
        }
    )*};
}

impl<'de, D: Deserializer<'de>> Deserializer<'de> for Tracked<'_, 'de, D> {
    type Error = D::Error;

    forward_deserialize! {
        deserialize_any() deserialize_bool() deserialize_char() deserialize_f32() deserialize_f64()
        deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64() deserialize_i128()
        deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64() deserialize_u128()
        deserialize_str() deserialize_string() deserialize_bytes() deserialize_byte_buf()
        deserialize_option() deserialize_unit() deserialize_seq() deserialize_map()
        deserialize_identifier() deserialize_ignored_any()
        deserialize_unit_struct(name: &'static str)
        deserialize_newtype_struct(name: &'static str)
        deserialize_tuple(len: usize)
        deserialize_tuple_struct(name: &'static str, len: usize)
        deserialize_struct(name: &'static str, fields: &'static [&'static str])
        deserialize_enum(name: &'static str, variants: &'static [&'static str])
    }

    fn is_human_readable(&self) -> bool {
        self.inner.is_human_readable()
    }
}

macro_rules! forward_visit {
    ($($method:ident($($value:ident: $type:ty)?) $(=> $key:expr)?;)*) => {$(
        #[inline]
        fn $method<E: Error>(self, $($value: $type)?) -> Result<V::Value, E> {
            $(self.trail.offer(|| $key);)?
            self.inner.$method($($value)?)
        }
    )*};
}

impl<'de, V: Visitor<'de>> Visitor<'de> for Tracked<'_, 'de, V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.inner.expecting(f)
    }

    forward_visit! {
        visit_borrowed_str(value: &'de str) => Cow::Borrowed(value);
        visit_str(value: &str) => Cow::Owned(value.to_owned());
        visit_string(value: String) => Cow::Owned(value.clone());
        visit_i64(value: i64) => Cow::Owned(value.to_string());
        visit_u64(value: u64) => Cow::Owned(value.to_string());
        visit_i128(value: i128);
        visit_u128(value: u128);
        visit_f32(value: f32);
        visit_f64(value: f64);
        visit_bool(value: bool);
        visit_borrowed_bytes(value: &'de [u8]);
        visit_bytes(value: &[u8]);
        visit_byte_buf(value: Vec<u8>);
        visit_none();
        visit_unit();
    }

    #[inline]
    fn visit_some<D: Deserializer<'de>>(self, inner: D) -> Result<V::Value, D::Error> {
        self.inner.visit_some(Tracked { inner, trail: self.trail })
    }

    #[inline]
    fn visit_newtype_struct<D: Deserializer<'de>>(self, inner: D) -> Result<V::Value, D::Error> {
        self.inner.visit_newtype_struct(Tracked { inner, trail: self.trail })
    }

    #[inline]
    fn visit_seq<A: SeqAccess<'de>>(self, inner: A) -> Result<V::Value, A::Error> {
        self.inner.visit_seq(Inside { inner, trail: self.trail, step: 0 })
    }

    #[inline]
    fn visit_map<A: MapAccess<'de>>(self, inner: A) -> Result<V::Value, A::Error> {
        self.inner.visit_map(Inside { inner, trail: self.trail, step: Cow::Borrowed("") })
    }

    #[inline]
    fn visit_enum<A: EnumAccess<'de>>(self, inner: A) -> Result<V::Value, A::Error> {
        self.inner.visit_enum(Tracked { inner, trail: self.trail })
    }
}

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for Tracked<'_, 'de, S> {
    type Value = S::Value;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, inner: D) -> Result<S::Value, D::Error> {
        self.inner.deserialize(Tracked { inner, trail: self.trail })
    }
}

impl<'de, A: SeqAccess<'de>> SeqAccess<'de> for Inside<'_, 'de, A, usize> {
    type Error = A::Error;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, inner: S) -> Result<Option<S::Value>, A::Error> {
        let index = self.step;
        self.step += 1;
        at_step!(self.trail, index, self.inner.next_element_seed(Tracked { inner, trail: self.trail }))
    }

    fn size_hint(&self) -> Option<usize> {
        self.inner.size_hint()
    }
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Inside<'_, 'de, A, Cow<'de, str>> {
    type Error = A::Error;

    #[inline]
    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, inner: S) -> Result<Option<S::Value>, A::Error> {
        self.trail.wants_key.set(true);
        let key = self.inner.next_key_seed(Tracked { inner, trail: self.trail });
        self.step = self.trail.take_key();
        key
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, inner: S) -> Result<S::Value, A::Error> {
        at_step!(self.trail, self.step, self.inner.next_value_seed(Tracked { inner, trail: self.trail }))
    }

    fn size_hint(&self) -> Option<usize> {
        self.inner.size_hint()
    }
}

impl<'t, 'de, A: EnumAccess<'de>> EnumAccess<'de> for Tracked<'t, 'de, A> {
    type Error = A::Error;
    type Variant = Variant<'t, 'de, A::Variant>;

    #[inline]
    fn variant_seed<S: DeserializeSeed<'de>>(self, inner: S) -> Result<(S::Value, Self::Variant), A::Error> {
        let trail = self.trail;
        trail.wants_key.set(true);
        let (name, inner) = self.inner.variant_seed(Tracked { inner, trail })?;
        Ok((name, Inside { inner, trail, step: trail.take_key() }))
    }
}

type Variant<'t, 'de, A> = Inside<'t, 'de, A, Cow<'de, str>>;

impl<'de, A: VariantAccess<'de>> VariantAccess<'de> for Variant<'_, 'de, A> {
    type Error = A::Error;

    fn unit_variant(self) -> Result<(), A::Error> {
        self.inner.unit_variant()
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, inner: S) -> Result<S::Value, A::Error> {
        at_step!(self.trail, self.step, self.inner.newtype_variant_seed(Tracked { inner, trail: self.trail }))
    }

    fn tuple_variant<V: Visitor<'de>>(self, len: usize, inner: V) -> Result<V::Value, A::Error> {
        at_step!(self.trail, self.step, self.inner.tuple_variant(len, Tracked { inner, trail: self.trail }))
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &'static [&'static str],
        inner: V,
    ) -> Result<V::Value, A::Error> {
        at_step!(
            self.trail,
            self.step,
            self.inner.struct_variant(fields, Tracked { inner, trail: self.trail })
        )
    }
}

//! Finds the JSON pointer of a deserialization error in one pass.
//!
//! Params are streamed, so a second pass would mean buffering them, and `serde_path_to_error` allocates for
//! every key. Either slows valid frames by a quarter or more. Here keys are borrowed, and the path is built
//! only as an error propagates.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::fmt;

use serde::Deserialize;
use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, Error, MapAccess, SeqAccess, VariantAccess, Visitor,
};

/// Deserializes a `T`. On failure, calls `fail` with the JSON pointer of the invalid value and the error.
#[inline]
pub fn deserialize<'de, T: Deserialize<'de>, D: Deserializer<'de>, E>(
    inner: D,
    fail: impl FnOnce(String, D::Error) -> E,
) -> Result<T, E> {
    let path = Path::default();
    T::deserialize(Tracked { inner, path: &path }).map_err(|error| fail(pointer(&path.steps.take()), error))
}

/// The JSON pointer of `steps`, which are given innermost first.
pub fn pointer(steps: &[String]) -> String {
    steps.iter().rev().map(|step| format!("/{}", step.replace('~', "~0").replace('/', "~1"))).collect()
}

/// The message of an error, and where in the value it is.
pub struct Located {
    pub pointer: String,
    pub message: String,
}

thread_local! {
    /// The last error of a generated type. It tracks its own path, and serde's errors carry only text.
    static LAST_RAISED: Cell<Option<Located>> = const { Cell::new(None) };
}

impl Located {
    /// Makes a serde error, whose pointer [`Located::new`] can recover.
    pub fn raise<E: Error>(self) -> E {
        let error = E::custom(&self);
        _ = LAST_RAISED.try_with(|last| last.set(Some(self)));
        error
    }

    /// Locates an error from [`deserialize`]. If a generated type raised it, appends the path inside that type.
    pub fn new(pointer: String, error: &dyn fmt::Display) -> Self {
        let message = error.to_string();
        match LAST_RAISED.try_with(Cell::take) {
            // The last error may be another one, which an untagged enum discarded.
            Ok(Some(inner)) if message.starts_with(&inner.to_string()) => {
                Self { pointer: pointer + &inner.pointer, ..inner }
            }
            _ => Self { pointer, message },
        }
    }
}

impl fmt::Display for Located {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { pointer, message } = self;
        if pointer.is_empty() { f.write_str(message) } else { write!(f, "at {pointer}: {message}") }
    }
}

#[derive(Default)]
struct Path<'de> {
    /// Whether the next string or integer is a key or a variant's name.
    wants_key: Cell<bool>,
    key: Cell<Cow<'de, str>>,
    /// The path of the error, innermost step first.
    steps: RefCell<Vec<String>>,
}

impl<'de> Path<'de> {
    #[inline]
    fn take_key(&self) -> Cow<'de, str> {
        self.wants_key.set(false);
        self.key.take()
    }

    #[cold]
    fn push(&self, step: &dyn fmt::Display) {
        self.steps.borrow_mut().push(step.to_string());
    }
}

/// Wraps a deserializer, visitor, seed or enum, and in turn wraps those that it passes on.
struct Tracked<'t, 'de, T> {
    inner: T,
    path: &'t Path<'de>,
}

/// Wraps a map, sequence or variant. `step` is the key or index of its current value.
struct Inside<'t, 'de, T, S = Cow<'de, str>> {
    inner: T,
    path: &'t Path<'de>,
    step: S,
}

/// Calls `$method` of the wrapped value with `$inner` tracked, and adds `$step` to the path if that fails.
/// A function would be instantiated for every type in a protocol.
macro_rules! at_step {
    ($this:ident, $step:expr, $method:ident, $inner:ident $(, $argument:ident)?) => {{
        let result = $this.inner.$method($($argument,)? Tracked { inner: $inner, path: $this.path });
        if result.is_err() {
            $this.path.push(&$step);
        }
        result
    }};
}

macro_rules! forward_deserialize {
    ($($method:ident($($name:ident: $type:ty),*))*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, $($name: $type,)* visitor: V) -> Result<V::Value, D::Error> {
            self.inner.$method($($name,)* Tracked { inner: visitor, path: self.path })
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
            $(if self.path.wants_key.replace(false) {
                self.path.key.set($key);
            })?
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
        visit_i128(value: i128); visit_u128(value: u128); visit_f32(value: f32); visit_f64(value: f64);
        visit_borrowed_bytes(value: &'de [u8]); visit_bytes(value: &[u8]); visit_byte_buf(value: Vec<u8>);
        visit_bool(value: bool); visit_none(); visit_unit();
    }

    #[inline]
    fn visit_some<D: Deserializer<'de>>(self, inner: D) -> Result<V::Value, D::Error> {
        self.inner.visit_some(Tracked { inner, path: self.path })
    }

    #[inline]
    fn visit_newtype_struct<D: Deserializer<'de>>(self, inner: D) -> Result<V::Value, D::Error> {
        self.inner.visit_newtype_struct(Tracked { inner, path: self.path })
    }

    #[inline]
    fn visit_seq<A: SeqAccess<'de>>(self, inner: A) -> Result<V::Value, A::Error> {
        self.inner.visit_seq(Inside { inner, path: self.path, step: 0 })
    }

    #[inline]
    fn visit_map<A: MapAccess<'de>>(self, inner: A) -> Result<V::Value, A::Error> {
        self.inner.visit_map(Inside { inner, path: self.path, step: Cow::Borrowed("") })
    }

    #[inline]
    fn visit_enum<A: EnumAccess<'de>>(self, inner: A) -> Result<V::Value, A::Error> {
        self.inner.visit_enum(Tracked { inner, path: self.path })
    }
}

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for Tracked<'_, 'de, S> {
    type Value = S::Value;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, inner: D) -> Result<S::Value, D::Error> {
        self.inner.deserialize(Tracked { inner, path: self.path })
    }
}

impl<'de, A: SeqAccess<'de>> SeqAccess<'de> for Inside<'_, 'de, A, usize> {
    type Error = A::Error;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, inner: S) -> Result<Option<S::Value>, A::Error> {
        let index = self.step;
        self.step += 1;
        at_step!(self, index, next_element_seed, inner)
    }

    fn size_hint(&self) -> Option<usize> {
        self.inner.size_hint()
    }
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Inside<'_, 'de, A> {
    type Error = A::Error;

    #[inline]
    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, inner: S) -> Result<Option<S::Value>, A::Error> {
        self.path.wants_key.set(true);
        let key = self.inner.next_key_seed(Tracked { inner, path: self.path });
        self.step = self.path.take_key();
        key
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, inner: S) -> Result<S::Value, A::Error> {
        at_step!(self, self.step, next_value_seed, inner)
    }

    fn size_hint(&self) -> Option<usize> {
        self.inner.size_hint()
    }
}

impl<'t, 'de, A: EnumAccess<'de>> EnumAccess<'de> for Tracked<'t, 'de, A> {
    type Error = A::Error;
    type Variant = Inside<'t, 'de, A::Variant>;

    #[inline]
    fn variant_seed<S: DeserializeSeed<'de>>(self, inner: S) -> Result<(S::Value, Self::Variant), A::Error> {
        let path = self.path;
        path.wants_key.set(true);
        let (name, inner) = self.inner.variant_seed(Tracked { inner, path })?;
        Ok((name, Inside { inner, path, step: path.take_key() }))
    }
}

impl<'de, A: VariantAccess<'de>> VariantAccess<'de> for Inside<'_, 'de, A> {
    type Error = A::Error;

    fn unit_variant(self) -> Result<(), A::Error> {
        self.inner.unit_variant()
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, inner: S) -> Result<S::Value, A::Error> {
        at_step!(self, self.step, newtype_variant_seed, inner)
    }

    fn tuple_variant<V: Visitor<'de>>(self, len: usize, inner: V) -> Result<V::Value, A::Error> {
        at_step!(self, self.step, tuple_variant, inner, len)
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &'static [&'static str],
        inner: V,
    ) -> Result<V::Value, A::Error> {
        at_step!(self, self.step, struct_variant, inner, fields)
    }
}

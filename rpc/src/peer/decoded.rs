//! Params that were decoded as their frame was read, on their way to the handler that knows their type.

use std::any::Any;

use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};

use crate::{Method, payload};

/// The mutex is never locked. It keeps a request `Sync`.
#[derive(Debug)]
pub struct Decoded(Mutex<Box<dyn Any + Send>>);

/// Decodes the params that a text starts with, and gives their length.
pub(crate) type Decoder = fn(&str) -> Option<(Decoded, usize)>;

impl Decoded {
    pub fn decoder<M: Method<Params: DeserializeOwned + Send>>() -> Option<Decoder> {
        M::TAKES_PARAMS.then_some(|text| {
            let mut values = serde_json::Deserializer::from_str(text).into_iter::<ParamsOf<M>>();
            let ParamsOf(params) = values.next()?.ok()?;
            Some((Self(Mutex::new(Box::new(params))), values.byte_offset()))
        })
    }

    pub fn into_params<M: Method>(self) -> Option<M::Params> {
        self.0.into_inner().downcast().ok().map(|params| *params)
    }
}

/// Goes through `payload::read`, so that the type's `Deserialize` is compiled only once.
struct ParamsOf<M: Method>(M::Params);

impl<'de, M: Method<Params: DeserializeOwned>> Deserialize<'de> for ParamsOf<M> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        payload::read(input, "params", M::NAME).map(Self)
    }
}

//! The `tracing` span of a call. Without that feature it is nothing.

use super::encoded::Outcome;
use crate::RequestId;

pub(super) struct CallSpan(#[cfg(feature = "tracing")] tracing::Span);

#[cfg(feature = "tracing")]
impl CallSpan {
    /// Params and results may hold secrets, so no field has them.
    pub fn new(method: &str, id: Option<&RequestId>) -> Self {
        let (id, error_code) = (id.map(tracing::field::display), tracing::field::Empty);
        Self(tracing::info_span!(target: "wiredrift_rpc", "rpc", method, id, error_code))
    }

    pub fn around<F: Future>(&self, work: F) -> impl Future<Output = F::Output> + use<F> {
        tracing::Instrument::instrument(work, self.0.clone())
    }

    pub fn record(&self, outcome: &Outcome) {
        if let Err(error) = outcome {
            self.0.record("error_code", error.code);
        }
    }
}

#[cfg(not(feature = "tracing"))]
impl CallSpan {
    pub fn new(_method: &str, _id: Option<&RequestId>) -> Self {
        Self()
    }

    pub fn around<F: Future>(&self, work: F) -> F {
        work
    }

    pub fn record(&self, _outcome: &Outcome) {}
}

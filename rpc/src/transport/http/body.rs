//! Checks and reads the body of a request.

use std::pin::pin;

use http::header::{CONTENT_ENCODING, CONTENT_TYPE};
use http::{HeaderMap, StatusCode};
use http_body::{Body, Frame};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use tokio_util::bytes::BufMut;

use super::{BoxError, Refusal};

/// A browser sends none of these to another origin without asking it first, unlike the types of a form.
const JSON_TYPES: [&str; 3] = ["application/json", "application/json-rpc", "application/jsonrequest"];

/// The room that a request gets for its declared length, before it has sent anything.
const MOST_RESERVED: u64 = 1 << 20;

pub(super) fn check_type(headers: &HeaderMap) -> Result<(), Refusal> {
    let content_type = headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let media_type = content_type.split(';').next().unwrap_or_default().trim();
    let reason = if !JSON_TYPES.iter().any(|json| json.eq_ignore_ascii_case(media_type)) {
        "send the header `Content-Type: application/json`"
    } else if headers
        .get(CONTENT_ENCODING)
        .is_some_and(|name| !name.as_bytes().eq_ignore_ascii_case(b"identity"))
    {
        "send the body without compression"
    } else {
        return Ok(());
    };
    Err(Refusal::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, reason))
}

/// Buffers no more than `limit`, and nothing if the request says that it is longer.
pub(super) async fn read(body: impl Body<Error: Into<BoxError>>, limit: usize) -> Result<Vec<u8>, Refusal> {
    let too_large = || {
        Refusal::new(
            StatusCode::PAYLOAD_TOO_LARGE,
            format!("the body is larger than the limit of {limit} bytes"),
        )
    };
    if body.size_hint().lower() > limit as u64 {
        return Err(too_large());
    }
    // `collect` would keep each chunk apart, which for chunks of one byte takes 37 times the limit.
    let mut bytes = Vec::with_capacity(body.size_hint().lower().min(MOST_RESERVED) as usize);
    let mut body = pin!(Limited::new(body, limit));
    while let Some(frame) = body.frame().await {
        match frame.map(Frame::into_data) {
            Ok(Ok(chunk)) => bytes.put(chunk),
            Ok(Err(_trailers)) => {}
            Err(error) if error.is::<LengthLimitError>() => return Err(too_large()),
            Err(error) => {
                return Err(Refusal::new(
                    StatusCode::BAD_REQUEST,
                    format!("the body cannot be read: {error}"),
                ));
            }
        }
    }
    Ok(bytes)
}

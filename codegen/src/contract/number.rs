//! Numbers: bounds, integer widths and exact comparison.

use std::cmp::Ordering;

use strum_macros::{Display, EnumString};

use super::BigintMark;

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Number {
    /// Whether it must be whole. `1.0` is.
    pub integer: bool,
    /// The machine type that the source names. Its range is already in the bounds.
    pub width: Option<Width>,
    pub minimum: Option<Bound>,
    pub maximum: Option<Bound>,
    /// Positive numbers that must each divide it.
    pub multiple_of: Vec<serde_json::Number>,
    /// The narrower range that a Rust type really reads. See `enforced.rs`.
    pub enforced: Option<Box<Self>>,
    /// Whether TypeScript holds it as a `bigint`. See `bigints.rs`.
    pub bigint: BigintMark,
}

/// One end of a range.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Bound {
    pub value: serde_json::Number,
    /// Whether that number itself is out of range.
    pub exclusive: bool,
}

/// A machine type, displayed as its JSON Schema `format`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Width {
    Int8,
    Int16,
    Int32,
    #[strum(to_string = "int64", serialize = "int")]
    Int64,
    Int128,
    Uint8,
    Uint16,
    Uint32,
    #[strum(to_string = "uint64", serialize = "uint")]
    Uint64,
    Uint128,
    Float,
    Double,
}

impl Width {
    /// The minimum and maximum, where they fit in 64 bits.
    pub fn range(self) -> (Option<i64>, Option<u64>) {
        let signed = |bits: u32| (Some(i64::MIN >> (64 - bits)), Some(u64::MAX >> (65 - bits)));
        let unsigned = |bits: u32| (Some(0), Some(u64::MAX >> (64 - bits)));
        match self {
            Self::Int8 => signed(8),
            Self::Int16 => signed(16),
            Self::Int32 => signed(32),
            Self::Int64 => signed(64),
            Self::Uint8 => unsigned(8),
            Self::Uint16 => unsigned(16),
            Self::Uint32 => unsigned(32),
            Self::Uint64 => unsigned(64),
            Self::Uint128 => (Some(0), None),
            Self::Int128 | Self::Float | Self::Double => (None, None),
        }
    }
}

impl Number {
    /// The numbers in the range of a machine type.
    pub fn of_width(width: Width) -> Self {
        let inclusive = |value| Bound { value, exclusive: false };
        let (least, greatest) = width.range();
        Self {
            integer: !matches!(width, Width::Float | Width::Double),
            width: Some(width),
            minimum: least.map(|n| inclusive(n.into())),
            maximum: greatest.map(|n| inclusive(n.into())),
            ..Self::default()
        }
    }

    /// The numbers that meet both sets of constraints.
    pub fn and(mut self, other: Self) -> Self {
        self.integer |= other.integer;
        self.bigint = if other.is_bigint() { other.bigint } else { self.bigint };
        self.width = self.width.or(other.width);
        self.enforced = self.enforced.or(other.enforced);
        self.minimum = tighter(self.minimum, other.minimum, Ordering::Greater);
        self.maximum = tighter(self.maximum, other.maximum, Ordering::Less);
        self.multiple_of.extend(other.multiple_of);
        self.multiple_of.dedup();
        self
    }

    pub fn contains(&self, n: &serde_json::Number) -> bool {
        let within = |bound: &Option<Bound>, inside: Ordering| {
            bound.as_ref().is_none_or(|bound| match compare(n, &bound.value) {
                // The integers just below the range of an `i64` are read as this float.
                Ordering::Equal if self.integer && n.is_f64() && bound.value.as_i64() == Some(i64::MIN) => {
                    false
                }
                Ordering::Equal => !bound.exclusive,
                side => side == inside,
            })
        };
        (!self.integer || !n.is_f64() || float(n).fract() == 0.0)
            && within(&self.minimum, Ordering::Greater)
            && within(&self.maximum, Ordering::Less)
            && self.multiple_of.iter().all(|divisor| is_multiple(n, divisor))
    }
}

fn tighter(a: Option<Bound>, b: Option<Bound>, inward: Ordering) -> Option<Bound> {
    let (Some(x), Some(y)) = (&a, &b) else { return a.or(b) };
    match compare(&x.value, &y.value) {
        Ordering::Equal if y.exclusive => b,
        Ordering::Equal => a,
        side if side == inward => a,
        _ => b,
    }
}

pub(crate) fn float(n: &serde_json::Number) -> f64 {
    n.as_f64().unwrap_or_default()
}

/// The value, if it is a whole number that fits. As in JSON Schema, `7.0` is one, unless it may have been rounded.
pub fn whole(value: &serde_json::Value) -> Option<i64> {
    let is_exact = |n: &f64| n.fract() == 0.0 && n.abs() < 2_f64.powi(53);
    value.as_i64().or_else(|| value.as_f64().filter(is_exact).map(|n| n as i64))
}

/// A copy of `value` in which a [`whole`] number is an integer, so that `7.0` and `7` hash and print alike.
pub fn normalized(value: &serde_json::Value) -> serde_json::Value {
    whole(value).map_or_else(|| value.clone(), Into::into)
}

/// Orders two numbers exactly, also above 2^53 where a float would round.
pub fn compare(a: &serde_json::Number, b: &serde_json::Number) -> Ordering {
    let by_float = || float(a).partial_cmp(&float(b)).unwrap_or(Ordering::Equal);
    match (a.as_i128(), b.as_i128()) {
        (Some(a), Some(b)) => a.cmp(&b),
        (Some(a), None) => by_float().then(a.cmp(&(float(b) as i128))),
        (None, Some(b)) => by_float().then((float(a) as i128).cmp(&b)),
        (None, None) => by_float(),
    }
}

/// Divides in decimal, since 0.0075 is a multiple of 0.0001 but float division leaves a remainder.
fn is_multiple(n: &serde_json::Number, divisor: &serde_json::Number) -> bool {
    let ((digits, exponent), (by, by_exponent)) = (decimal(n), decimal(divisor));
    match u32::try_from(exponent - by_exponent) {
        _ if digits == 0 || by == 0 => digits == 0,
        Ok(zeros) => (0..zeros).fold(digits % by, |rest, _| rest * 10 % by) == 0,
        Err(_) => {
            let scale = 10u128.checked_pow(by_exponent.abs_diff(exponent));
            scale.and_then(|scale| scale.checked_mul(by)).is_some_and(|by| digits % by == 0)
        }
    }
}

/// The magnitude of `n` as `digits * 10^exponent`.
pub(crate) fn decimal(n: &serde_json::Number) -> (u128, i32) {
    if let Some(whole) = n.as_i128() {
        return (whole.unsigned_abs(), 0);
    }
    let text = format!("{:e}", float(n).abs());
    let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    let places = mantissa.split_once('.').map_or(0, |(_, fraction)| fraction.len() as i32);
    (mantissa.replace('.', "").parse().unwrap_or(0), exponent.parse().unwrap_or(0) - places)
}

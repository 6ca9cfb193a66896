//! Picks a number. Between two neighbouring bounds only divisibility varies, so a few candidates around each bound
//! represent all numbers.

use serde_json::Number as Json;

use super::{Search, SearchResult};
use crate::contract::Number;
use crate::contract::number::{compare, decimal, float};

/// If any multiple avoids `MOST_DIVISORS` refused divisors, then one among this many in a row does.
const MULTIPLES_TO_TRY: i128 = 48;
const MOST_DIVISORS: usize = 10;

pub fn pick(search: &mut Search, wanted: &Number, refused: &[Number], listed: &[&Json]) -> SearchResult {
    let ends = refused.iter().chain([wanted]).flat_map(|number| number.minimum.iter().chain(&number.maximum));
    let mut excluded = listed.to_vec();
    excluded.sort_by(|a, b| compare(a, b));
    let mut points: Vec<Json> =
        ends.map(|end| &end.value).chain(excluded.iter().copied()).cloned().chain([0.into()]).collect();
    points.sort_by(compare);
    points.dedup();

    let divisors = refused.iter().map(|number| number.multiple_of.len()).sum::<usize>();
    let reach = if divisors == 0 { 2 } else { MULTIPLES_TO_TRY };
    let step = common_multiple(wanted);
    if let Some(outcome) = search.spend(points.len() * reach as usize * (2 + refused.len())) {
        return outcome;
    }
    let mut candidates = points.clone();
    for (at, point) in points.iter().enumerate() {
        candidates.extend(step.iter().flat_map(|step| multiples_near(point, *step, reach)));
        let here = float(point);
        let gap = points.get(at + 1).map_or(1.0, |next| float(next) - here);
        let offsets = [0.5, -0.5, gap / 2.0, gap * 0.371_373_1, -0.371_373_1, here];
        let nearby =
            offsets.map(|offset| here + offset).into_iter().chain([here.next_up(), here.next_down()]);
        candidates.extend(nearby.filter(|n| n.fract() != 0.0 || n.abs() > 9e18).filter_map(Json::from_f64));
    }
    candidates.retain(|n| {
        wanted.contains(n)
            && !refused.iter().any(|number| number.contains(n))
            && excluded.binary_search_by(|other| compare(other, n)).is_err()
    });
    let plainest =
        candidates.into_iter().min_by_key(|n| (n.to_string().len(), n.is_f64(), float(n).abs().to_bits()));
    let is_in_reach = |point: &Json| step.is_some_and(|step| multiples_near(point, step, 0).next().is_some());
    let divides = divisors + wanted.multiple_of.len() > 0;
    match plainest {
        Some(n) => SearchResult::scalar(n),
        None if divisors > MOST_DIVISORS || (divides && !points.iter().all(is_in_reach)) => {
            SearchResult::Unknown("it depends on `multipleOf`".into())
        }
        None => SearchResult::Empty,
    }
}

/// The least step, as `digits * 10^exponent`, of which every wanted number is a multiple; 1 if any will do.
fn common_multiple(wanted: &Number) -> Option<(i128, i32)> {
    let mut steps: Vec<_> = wanted.multiple_of.iter().map(decimal).collect();
    steps.extend((wanted.integer || steps.is_empty()).then_some((1, 0)));
    let exponent = steps.iter().map(|(_, exponent)| *exponent).min()?.min(0);
    let digits = steps.into_iter().try_fold(1u128, |common, (digits, own)| {
        let digits = digits.checked_mul(10u128.checked_pow(own.abs_diff(exponent))?)?;
        let (mut a, mut b) = (common, digits);
        while b != 0 {
            (a, b) = (b, a % b);
        }
        (common / a).checked_mul(digits)
    })?;
    Some((i128::try_from(digits).ok().filter(|digits| *digits > 0)?, exponent))
}

fn multiples_near(point: &Json, (digits, exponent): (i128, i32), reach: i128) -> impl Iterator<Item = Json> {
    let scaled = match point.as_i128() {
        Some(whole) => 10i128.checked_pow(exponent.unsigned_abs()).and_then(|scale| whole.checked_mul(scale)),
        None => Some(float(point) * 10f64.powi(-exponent)).filter(|n| n.abs() < 1e37).map(|n| n as i128),
    };
    let factors =
        scaled.into_iter().flat_map(move |scaled| scaled / digits - reach..=scaled / digits + reach);
    factors.filter_map(move |factor| {
        let (mut digits, mut exponent) = (factor.checked_mul(digits)?, exponent);
        while exponent < 0 && digits % 10 == 0 {
            (digits, exponent) = (digits / 10, exponent + 1);
        }
        Json::from_i128(digits)
            .filter(|_| exponent == 0)
            .or_else(|| format!("{digits}e{exponent}").parse().ok())
    })
}

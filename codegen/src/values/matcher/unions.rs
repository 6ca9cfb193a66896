//! Unions: which variants a value can be, and which one it was meant to be when it fits none.

use super::mismatch::Doubt;
use super::{At, CheckResult, Closeness, Json, Matcher, Problem, ValuePath, View};
use crate::contract::{Shape, Union, Variant};

#[derive(Default)]
struct VariantResults<'a> {
    fitting: usize,
    /// A variant that fits unless a constraint that cannot be checked rules it out.
    doubted: Option<(&'a Shape, Doubt<'a>)>,
    /// The failed variant that came closest.
    closest: Option<(Closeness, &'a Shape)>,
    is_tied: bool,
}

impl<'a> Matcher<'a> {
    #[inline(never)]
    pub(super) fn union<J: Json>(
        &mut self,
        shape: &'a Shape,
        union: &'a Union,
        value: J,
        at: At,
    ) -> CheckResult {
        if let Some(only) = without_null(union).filter(|only| may_contain(only, value) && !value.is_null()) {
            return self.check(only, value, at);
        }
        let tag = union.tag.as_deref().filter(|_| matches!(value.view(), View::Object(_)));
        let tag_value = tag.and_then(|tag| value.member(tag));
        let tagged =
            tag_value.as_ref().and_then(Json::text).and_then(|text| self.variant_at(union, Some(text)));
        let tagged = tagged.map(|position| &union.variants[position].shape);
        let fallbacks = self.variant_at(union, None).map_or(&[][..], |first| &union.variants[first..]);
        let fallbacks =
            fallbacks.iter().filter(|variant| variant.tags.is_empty()).map(|variant| &variant.shape);
        let candidates = tagged.into_iter().chain(fallbacks.filter(|shape| may_contain(shape, value)));
        let bad_tag = tag.filter(|_| tagged.is_none());

        let mut first_two = candidates.clone();
        if let (Some(only), None, None) = (first_two.next(), first_two.next(), bad_tag) {
            return self.check(only, value, at);
        }
        let results = self.try_variants(union, candidates, value, at);
        if results.fitting > 1 && union.exclusive {
            return self.refuse(Problem::Ambiguous, shape, Some(value), at);
        } else if let Some((doubted, doubt)) =
            results.doubted.filter(|_| results.fitting == 0 || union.exclusive)
        {
            // Walking the variant again records where the doubt is, and the members that it declares.
            return if at.is_some() {
                self.check(doubted, value, at)
            } else {
                self.leave_unchecked(doubt, shape, at)
            };
        } else if results.fitting > 0 {
            return Ok(());
        }

        let (closeness, closest) = results.closest.unzip();
        let closeness = closeness.unwrap_or_default();
        let stands_out =
            closeness.known > 0 || (closeness.depth > 0 && !results.is_tied && bad_tag.is_none());
        match (tagged.or(closest.filter(|_| stands_out)), bad_tag) {
            _ if at.is_none() => Err(closeness),
            (Some(meant), _) => self.check(meant, value, at),
            (_, Some(tag)) => self.refuse(
                Problem::Tag,
                shape,
                tag_value,
                at.map(|outer| ValuePath::Member(outer, tag)).as_ref(),
            ),
            _ if closeness.depth > 0 => self.refuse(Problem::NoVariant, shape, Some(value), at),
            _ => self.refuse(Problem::Wrong, shape, Some(value), at),
        }
    }

    /// The position of the variant that has a tag, or of the first that has none.
    fn variant_at(&mut self, union: &'a Union, tag: Option<&str>) -> Option<usize> {
        let keys = |variant: &'a Variant| {
            variant.tags.iter().map(|tag| Some(tag.as_str())).chain(variant.tags.is_empty().then_some(None))
        };
        self.index.position(&union.variants, keys, tag)
    }

    fn try_variants(
        &mut self,
        union: &Union,
        candidates: impl Iterator<Item = &'a Shape>,
        value: impl Json,
        at: At,
    ) -> VariantResults<'a> {
        // Each variant that fits declares members, so each is walked again to record them.
        let wants_all = at.is_some() && matches!(value.view(), View::Array(_) | View::Object(_));
        let mut results = VariantResults::default();
        for variant in candidates {
            match (self.probe(variant, value), results.closest) {
                (Ok(Some(doubt)), _) => results.doubted = Some((variant, doubt)),
                (Ok(None), _) => {
                    results.fitting += 1;
                    if wants_all {
                        let again = self.check(variant, value, at);
                        debug_assert!(again.is_ok());
                    } else if !union.exclusive {
                        break;
                    }
                }
                (Err(closeness), Some((closest, _))) if closeness <= closest => {
                    results.is_tied |= closeness == closest
                }
                (Err(closeness), _) => {
                    (results.closest, results.is_tied) = (Some((closeness, variant)), false)
                }
            }
        }
        results
    }
}

/// `T`, if the union is `T` or `null`. Most unions in a protocol are.
fn without_null(union: &Union) -> Option<&Shape> {
    match &union.variants[..] {
        [only, Variant { shape: Shape::Null, .. }] if union.tag.is_none() => Some(&only.shape),
        _ => None,
    }
}

/// False where the JSON type alone rules a variant out, which leaves one for most unions with no tag.
#[inline]
fn may_contain(shape: &Shape, value: impl Json) -> bool {
    match (shape, value.view()) {
        (Shape::Null, View::Null)
        | (Shape::Boolean, View::Boolean(_))
        | (Shape::Number(_), View::Number(_))
        | (Shape::String(_), View::String(_))
        | (Shape::Array(_), View::Array(_))
        | (Shape::Object(_), View::Object(_))
        | (
            Shape::Any | Shape::Ref(_) | Shape::Union(_) | Shape::All(_) | Shape::Not(_) | Shape::Opaque(_),
            _,
        ) => true,
        (Shape::Enum(_), view) => !matches!(view, View::Null),
        _ => false,
    }
}

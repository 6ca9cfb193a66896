//! Probes for strings and numbers that a type checks.

use serde_json::Value;

use super::prober::{Prober, Site};
use crate::contract::syntax::{CUSTOM, KNOWN, NOT_EMPTY, Syntax};
use crate::contract::{Bound, Number, Shape, Text};

/// How far from zero a float is tried.
const FAR: i128 = 1 << 24;

/// The kinds of string that a type reads and writes. An empty list stands for any string.
pub struct Syntaxes {
    pub read: Vec<&'static Syntax>,
    pub written: Vec<&'static Syntax>,
}

impl Syntaxes {
    /// `try_string` gives `None` for a string that is refused, and else the string that is written for it, if any is.
    pub fn find(mut try_string: impl FnMut(&str) -> Option<Option<String>>) -> Self {
        let (mut read, mut outputs) = (Vec::new(), Vec::new());
        for syntax in KNOWN {
            let tried: Option<Vec<_>> = syntax.samples.iter().map(|sample| try_string(sample)).collect();
            read.extend(tried.is_some().then_some(syntax));
            outputs.extend(tried.into_iter().flatten());
        }
        if read.is_empty() {
            return Self { read: vec![CUSTOM], written: vec![CUSTOM] };
        }
        let mut read = widest(&read);
        let syntax_of = |output: Option<String>| {
            let output = output?;
            let fits = |syntax: &&Syntax| syntax.pattern().matches(&output);
            let own = read.iter().copied().find(fits);
            own.or_else(|| if try_string(&output).is_some() { Some(CUSTOM) } else { KNOWN.iter().find(fits) })
        };
        let written =
            widest(&outputs.into_iter().map(syntax_of).collect::<Option<Vec<_>>>().unwrap_or_default());
        read.extend(written.contains(&CUSTOM).then_some(CUSTOM));
        Self { read, written }
    }
}

/// Without those that another one explains, as a wide integer type does a narrow one.
fn widest(found: &[&'static Syntax]) -> Vec<&'static Syntax> {
    let is_explained =
        |syntax: &Syntax| found.iter().any(|other| syntax.is_within(other) && !other.is_within(syntax));
    KNOWN.iter().chain([CUSTOM]).filter(|syntax| found.contains(syntax) && !is_explained(syntax)).collect()
}

impl<'a> Prober<'a> {
    pub fn probe_string(&mut self, shape: &'a Shape, text: &'a Text, site: &Site<'a>) {
        let plain = "x".repeat(text.min_length.clamp(1, 1 << 10) as usize);
        // serde_with has one pattern for hexadecimal bytes of any number. An array of them refuses the empty string.
        let has_pattern = text.test(&plain) != Ok(true);
        let plain = if has_pattern { String::new() } else { plain };
        if text.test(&plain) != Ok(true) {
            return;
        }
        let may_be_checked = !has_pattern && self.may_be_checked(shape, site);
        let mut length = Some(plain.len());
        if *site.value() != plain && self.try_valid(site, plain.into()).is_err() {
            length = may_be_checked.then(|| self.accepted_length(site)).flatten();
        }
        let Some(length) = length else {
            let Syntaxes { read, written } = self.string_syntaxes(site);
            if has_pattern && read.contains(&CUSTOM) {
                return self.set_syntaxes(shape, vec![NOT_EMPTY]);
            }
            self.set_syntaxes(shape, read);
            self.written_shapes(site).into_iter().for_each(|shape| self.set_syntaxes(shape, written.clone()));
            return;
        };
        if may_be_checked {
            self.probe_own_check(shape, text, site, length);
        }
        if text.test("") == Ok(true) && self.try_valid(site, "".into()).is_err() {
            self.set_syntaxes(shape, vec![NOT_EMPTY]);
        }
    }

    pub fn string_syntaxes(&mut self, site: &Site<'a>) -> Syntaxes {
        Syntaxes::find(|sample| {
            Some(self.probe(site, sample.into()).ok()?.written().and_then(Value::as_str).map(str::to_owned))
        })
    }

    fn set_syntaxes(&mut self, shape: &Shape, syntaxes: Vec<&'static Syntax>) {
        self.facts.edit(shape, |shape| {
            if let Shape::String(text) = shape {
                text.syntaxes = syntaxes;
            }
        });
    }

    /// Tries both ends of the range, and where one is refused, finds the last whole number that is not.
    ///
    /// Only the read form is narrowed. The check may span several members, so it says little about what is written.
    pub fn probe_number(&mut self, shape: &'a Shape, number: &'a Number, site: &Site<'a>) {
        let Some(start) = site.value().as_f64() else { return };
        let mut end = |bound: &Option<Bound>, far: i128| {
            let declared = bound
                .as_ref()
                .and_then(|bound| bound.value.as_i128().or(bound.value.as_f64().map(|n| n as i128)));
            let json = |whole| serde_json::Number::from_i128(whole).filter(|whole| number.contains(whole));
            let (mut read, mut refused) =
                (site.value().as_number()?.as_i128().unwrap_or(start as i128), declared.unwrap_or(far));
            if read == refused || self.try_valid(site, json(refused)?.into()).is_ok() {
                return None;
            }
            let mut last = site.value().as_number()?.clone();
            while read.abs_diff(refused) > 1 {
                let middle = read.midpoint(refused);
                match json(middle).filter(|middle| self.probe(site, middle.clone().into()).is_ok()) {
                    Some(accepted) => (read, last) = (middle, accepted),
                    None => refused = middle,
                }
            }
            Some(Bound { value: last, exclusive: false })
        };
        let range = Number {
            minimum: end(&number.minimum, -FAR),
            maximum: end(&number.maximum, FAR),
            ..Number::default()
        };
        if range != Number::default() {
            self.facts.edit(shape, |shape| {
                if let Shape::Number(number) = shape {
                    number.enforced = Some(Box::new(range));
                }
            });
        }
    }
}

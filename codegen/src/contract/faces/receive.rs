//! From an annotated shape: the steps that fill a value in, and the shape of what they give.

use foldhash::HashSet;
use serde_json::Value;

use super::annotate::entries;
use super::{Absent, Fill, MemberFill};
use crate::contract::publish::{join, required_names};
use crate::contract::{
    About, Array, Choice, Contract, Form, Member, Object, Shape, TypeName, Union, Variant,
};

pub struct Receiver<'a> {
    pub contract: &'a Contract,
    /// Whether a type has anything to fill in.
    pub is_filled: &'a dyn Fn(&TypeName) -> bool,
    /// Whether a long integer arrives as a `bigint`, whatever its type.
    pub is_read_exactly: bool,
}

impl Receiver<'_> {
    pub fn receive(&self, shape: &Shape) -> (Shape, Fill) {
        match shape {
            Shape::Ref(name) if (self.is_filled)(name) => (shape.clone(), Fill::Type(name.clone())),
            Shape::Number(number) if self.is_read_exactly && number.is_bigint() => {
                (shape.clone(), Fill::ToBigint)
            }
            Shape::Number(number)
                if self.is_read_exactly && !number.integer && !number.is_number_or_bigint() =>
            {
                (shape.clone(), Fill::ToFloat)
            }
            Shape::Enum(choices) => choices_received(choices),
            Shape::Array(array) => self.array(array),
            Shape::Object(object) => self.object(object, &[]),
            Shape::Union(union) => self.union(union),
            Shape::All(parts) => self.parts(parts),
            _ => (shape.clone(), Fill::Nothing),
        }
    }

    fn array(&self, array: &Array) -> (Shape, Fill) {
        let (prefix, fills): (Vec<_>, Vec<_>) = array.prefix.iter().map(|item| self.receive(item)).unzip();
        let (items, rest) = self.receive(&array.items);
        let mut with_shapes = array.prefix.iter().rev().zip(array.defaults.iter().rev());
        let are_exact = with_shapes.all(|(item, value)| self.contract.holds_exactly(item, value));
        let (length, defaults) =
            (prefix.len() as u64, if are_exact { array.defaults.clone() } else { Vec::new() });
        let is_whole = array.min_items + defaults.len() as u64 >= length;
        let min_items = if is_whole { array.min_items.max(length) } else { array.min_items };
        let fill = match defaults.is_empty() && fills.iter().chain([&rest]).all(Fill::is_nothing) {
            true => Fill::Nothing,
            false => Fill::Items { prefix: fills, rest: rest.into(), defaults },
        };
        // Two items that differ may be the same once they are filled in.
        let unique = array.unique && fill.is_nothing();
        (
            Array { prefix, items, min_items, max_items: array.max_items, unique, defaults: Vec::new() }
                .into(),
            fill,
        )
    }

    /// The members in `present` are there under one of their names.
    fn object(&self, object: &Object, present: &[&str]) -> (Shape, Fill) {
        let (mut members, mut fills, mut seen) = (Vec::new(), Vec::new(), HashSet::default());
        for name in object.members.iter().map(Member::written_name).filter(|name| seen.insert(*name)) {
            let mut named: Vec<_> = object.members.iter().filter(|m| m.written_name() == name).collect();
            named.sort_by_key(|member| member.name != name);
            let (member, fill) = self.member(&named, present.contains(&name));
            members.push(member);
            fills.extend(fill);
        }
        let shapes: Vec<_> = entries(object).cloned().collect();
        let each = self.receive(&Shape::any_of(shapes)).1;
        let named: Vec<_> = members.iter().map(|member| member.name.clone()).collect();
        let received = Object {
            members,
            patterns: object.patterns.iter().map(|(p, shape)| (p.clone(), self.receive(shape).0)).collect(),
            rest: object.rest.as_ref().map(|rest| self.receive(rest).0),
            // Keys are not filled in, so they cannot refer to a received face.
            keys: match &object.keys {
                Shape::Ref(name) if (self.is_filled)(name) => self.contract.resolve(&object.keys).clone(),
                keys => keys.clone(),
            },
            min_members: 0,
            max_members: None,
        };
        let steps = [
            (!fills.is_empty()).then_some(Fill::Members(fills)),
            (!each.is_nothing()).then(|| Fill::Entries { named, each: each.into() }),
        ];
        (received.into(), Fill::steps(steps.into_iter().flatten()))
    }

    /// One member, from those that are written under its name. The first is the member itself.
    fn member(&self, named: &[&Member], is_present: bool) -> (Member, Option<MemberFill>) {
        let (own, name) = (named[0], named[0].written_name().to_owned());
        let mut loose = named[1..].iter().fold(own.shape.clone(), |shape, alias| join(&shape, &alias.shape));
        let is_present = is_present || named.iter().any(|member| member.required);
        let default = match &own.when_absent {
            Some(Absent::Value(value)) if !is_present && self.contract.holds_exactly(&loose, value) => {
                Some(value.clone())
            }
            _ => None,
        };
        let drops_null = named.iter().any(|member| member.drops_null);
        if drops_null {
            loose = loose.non_null().unwrap_or(loose);
        }
        let (shape, value) = self.receive(&loose);
        let member = Member {
            about: About { written_as: None, ..own.about.clone() },
            default: own.default.clone(),
            ..Member::new(&name, shape, (is_present || default.is_some()) && !drops_null)
        };
        let aliases: Vec<_> =
            named.iter().map(|member| member.name.clone()).filter(|own| *own != name).collect();
        let is_needed = !aliases.is_empty() || default.is_some() || drops_null || !value.is_nothing();
        (member, is_needed.then_some(MemberFill { name, aliases, default, drops_null, value }))
    }

    /// The conditions on aliases go, since only the written name is left.
    fn parts(&self, parts: &[Shape]) -> (Shape, Fill) {
        let (mut received, mut others) = (Vec::new(), Vec::from_iter(parts));
        if let Some(Shape::Object(object)) = parts.first() {
            let mut present = Vec::new();
            others = Vec::new();
            for part in &parts[1..] {
                match part {
                    Shape::Union(union) if let Some(name) = required_under_any_name(union, object) => {
                        present.push(name)
                    }
                    Shape::Not(together) if required_names(together).is_some() => {}
                    part => others.push(part),
                }
            }
            received.push(self.object(object, &present));
        }
        received.extend(others.into_iter().map(|part| self.receive(part)));
        let (mut shapes, fills): (Vec<_>, Vec<_>) = received.into_iter().unzip();
        (if shapes.len() == 1 { shapes.remove(0) } else { Shape::All(shapes) }, Fill::steps(fills))
    }

    fn union(&self, union: &Union) -> (Shape, Fill) {
        let (mut variants, mut fills) = (Vec::<Variant>::new(), Vec::new());
        for variant in &union.variants {
            let (shape, fill) = match &variant.about.written_as {
                Some(other) if let Some(received) = self.catch_all(union, variant, other) => received,
                _ if variant.is_not_finite() => continue,
                _ => self.receive(&variant.shape),
            };
            // An alias of a variant gives that variant again.
            if shape != Shape::Never
                && (fill.is_nothing() || variants.iter().all(|known| known.shape != shape))
            {
                variants.push(Variant { shape, ..variant.clone() });
            }
            fills.extend((variant.shape != Shape::Null).then_some((variant, fill)));
        }
        let may_take_null = |(variant, fill): &(&Variant, Fill)| {
            !fill.is_nothing() && self.contract.accepts(&variant.shape, Form::Published, &Value::Null)
        };
        let keeps_null = variants.iter().any(|v| v.shape == Shape::Null) && fills.iter().any(may_take_null);
        let fill = match self.contract.fill_by_variant(union, fills) {
            fill if keeps_null => Fill::UnlessNull(fill.into()),
            fill if union.variants.iter().any(Variant::is_not_finite) => {
                Fill::steps([fill, Fill::NotANumber])
            }
            fill => fill,
        };
        let received = match &variants[..] {
            [only] if only.about == About::default() => variants.remove(0).shape,
            _ => Shape::Union(Union { variants, exclusive: false, tag: union.tag.clone() }),
        };
        (received, fill)
    }

    /// `#[serde(other)]` reads any unknown name as `other`, so it adds nothing to what is received.
    fn catch_all(&self, union: &Union, variant: &Variant, other: &str) -> Option<(Shape, Fill)> {
        let name = Fill::Name(other.to_owned());
        let Some(tag) = union.tag.as_ref().filter(|_| matches!(variant.shape, Shape::Object(_))) else {
            let lists =
                |v: &Variant| matches!(&v.shape, Shape::Enum(own) if own.iter().any(|c| c.value == other));
            return union.variants.iter().any(lists).then_some((Shape::Never, name));
        };
        let known = union.variants.iter().find(|known| known.tags.iter().any(|tag| tag == other))?;
        let tag = MemberFill {
            name: tag.clone(),
            aliases: Vec::new(),
            default: None,
            drops_null: false,
            value: name,
        };
        Some((Shape::Never, Fill::steps([Fill::Members(vec![tag]), self.receive(&known.shape).1])))
    }
}

fn choices_received(choices: &[Choice]) -> (Shape, Fill) {
    let (renamed, mut kept): (Vec<_>, Vec<_>) =
        choices.iter().cloned().partition(|c| c.about.written_as.is_some());
    let mut names = Vec::new();
    for Choice { value, about } in renamed {
        let written = about.written_as.unwrap_or_default();
        if kept.iter().all(|choice| choice.value != written) {
            kept.push(Choice { value: written.as_str().into(), about: About::default() });
        }
        names.extend(value.as_str().map(|name| (name.to_owned(), written)));
    }
    (Shape::Enum(kept), if names.is_empty() { Fill::Nothing } else { Fill::Names(names) })
}

/// The member of `object` that `condition` requires, if it only says that one of that member's names is there.
pub fn required_under_any_name<'a>(condition: &Union, object: &'a Object) -> Option<&'a str> {
    let mut names = condition.variants.iter().map(|variant| match required_names(&variant.shape)? {
        [only] => object.member(&only.name).map(Member::written_name),
        _ => None,
    });
    let first = names.next()??;
    names.all(|name| name == Some(first)).then_some(first)
}

impl Fill {
    pub fn is_nothing(&self) -> bool {
        *self == Self::Nothing
    }

    pub(super) fn steps(steps: impl IntoIterator<Item = Self>) -> Self {
        let mut flat = Vec::new();
        for step in steps {
            match step {
                Self::Steps(inner) => flat.extend(inner),
                Self::Nothing => {}
                step => flat.push(step),
            }
        }
        if flat.len() > 1 { Self::Steps(flat) } else { flat.pop().unwrap_or_default() }
    }
}

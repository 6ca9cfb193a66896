//! Structs: objects with named members, and arrays with items by position.

use serde_json::Value;

use super::fault::{Cause, Fault};
use super::values::{Entries, List};
use super::{Codec, Constant, Held, Members, Outcome, Token, View, stream};

/// A struct that is an object on the wire.
pub struct Object {
    /// The members that have one value and no field.
    pub constants: &'static [(&'static str, Constant<'static>)],
    /// The name of each field, and whether it is required.
    pub fields: &'static [(&'static str, bool)],
}

impl Object {
    /// Fills in `fields`. `seen` has room for a flag for each of them and then for each constant.
    pub fn read(
        &self,
        token: Token,
        fields: &mut [&mut dyn Codec],
        seen: &mut [bool],
        mut rest: Option<&mut dyn Entries>,
    ) -> Outcome {
        let Token::Object(members) = token else { return Err(Fault::mismatch("an object", &token)) };
        if let Some(held) = members.held() {
            self.recognize(held)?;
        }
        while let Some(name) = members.name() {
            let Some((index, name)) = self.names().enumerate().find(|(_, known)| *known == name) else {
                read_undeclared(members, rest.as_deref_mut())?;
                continue;
            };
            if std::mem::replace(&mut seen[index], true) {
                return Err(Fault::new(Cause::Repeated(name)));
            }
            match (fields.get_mut(index), self.fields.get(index)) {
                (Some(field), Some((_, true))) => members.value(&mut |token| field.read(token))?,
                (Some(field), _) => members.value(&mut |token| field.read_present(token))?,
                (None, _) => {
                    let mut value = Value::Null;
                    members.value(&mut |token| value.read(token))?;
                    check_constant(self.constants[index - self.fields.len()], &value)?;
                }
            }
        }
        self.require(|index, _| seen[index])
    }

    /// The view of a struct with these fields.
    pub fn view<'a>(&self, fields: &[&'a dyn Codec], rest: Option<&'a dyn Codec>) -> View<'a> {
        let mut members = Vec::with_capacity(self.constants.len() + fields.len());
        members.extend(self.constants.iter().map(|&(name, value)| (name, View::Exact(value))));
        for (&(name, required), field) in self.fields.iter().zip(fields) {
            match field.view() {
                View::Absent if !required => {}
                view => members.push((name, view)),
            }
        }
        if let Some(rest) = rest {
            let entries = rest.view().into_members().into_iter();
            members.extend(entries.filter(|(name, _)| !self.names().any(|known| known == *name)));
        }
        View::Object(members)
    }

    fn names(&self) -> impl Iterator<Item = &'static str> {
        self.fields.iter().map(|field| field.0).chain(self.constants.iter().map(|constant| constant.0))
    }

    /// Tells an object of another kind from one with a wrong member, which an untagged union needs to know.
    fn recognize(&self, held: Held) -> Outcome {
        for &constant in self.constants {
            if let Some(member) = held.member(constant.0) {
                check_constant(constant, member.value)?;
            }
        }
        self.require(|_, name| held.member(name).is_some())
    }

    fn require(&self, is_there: impl Fn(usize, &str) -> bool) -> Outcome {
        let is_required = |index: usize| self.fields.get(index).is_none_or(|field| field.1);
        match self.names().enumerate().find(|&(index, name)| is_required(index) && !is_there(index, name)) {
            Some((_, name)) => Err(Fault::new(Cause::Missing(name))),
            None => Ok(()),
        }
    }
}

fn read_undeclared(members: &mut dyn Members, rest: Option<&mut (dyn Entries + '_)>) -> Outcome {
    let Some(rest) = rest else { return members.skip() };
    let mut name = members.name().unwrap_or_default().to_owned();
    members.value(&mut |token| rest.read_entry(std::mem::take(&mut name), token))
}

fn check_constant((name, constant): (&'static str, Constant<'static>), value: &Value) -> Outcome {
    if Constant::of(value) == Some(constant) {
        Ok(())
    } else {
        Err(Fault::new(Cause::NotConstant(name, constant)))
    }
}

/// A struct that is an array on the wire.
pub struct Array {
    /// How many of its fields are required.
    pub required: usize,
}

impl Array {
    /// Fills in `fields`.
    pub fn read(&self, token: Token, fields: &mut [&mut dyn Codec], rest: Option<&mut dyn List>) -> Outcome {
        let Token::Array(items) = token else { return Err(Fault::mismatch("an array", &token)) };
        for (index, field) in fields.iter_mut().enumerate() {
            if index >= self.required {
                items.next(&mut |token| field.read_present(token))?;
            } else if !items.next(&mut |token| field.read(token))? {
                let expected = format!("at least {} items", self.required);
                return Err(Fault::new(Cause::Mismatch { expected, found: index.to_string() }));
            }
        }
        match rest {
            Some(rest) => while items.next(&mut |token| rest.read_item(token))? {},
            None => _ = items.next(&mut |token| Err(Fault::mismatch("the end of the array", &token)))?,
        }
        Ok(())
    }

    /// The view of a struct with these fields. An absent item before a present one is `null`.
    pub fn view<'a>(&self, fields: &[&'a dyn Codec], rest: Option<&'a dyn Codec>) -> View<'a> {
        let mut items: Vec<_> = fields.iter().map(|field| field.view()).collect();
        if let Some(View::Array(rest)) = rest.map(Codec::view) {
            items.extend(rest.into_iter().map(View::present));
        }
        while items.len() > self.required && matches!(items.last(), Some(View::Absent)) {
            items.pop();
        }
        View::Array(items)
    }
}

/// The value of a member's default.
///
/// # Panics
///
/// If `json` does not fit the type. The generator leaves such a default out.
pub fn from_default<T: Codec>(json: &str) -> T {
    let mut value = T::blank();
    let filled = stream::fill(&mut value, &mut serde_json::Deserializer::from_str(json));
    filled.expect("a default fits its member");
    value
}

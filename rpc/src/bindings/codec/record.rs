//! Structs: objects with named members, and arrays with items by position.

use super::buffered::Buffered;
use super::error::{Cause, ReadError};
use super::stream;
use super::token::{Codec, Members, ReadResult, Token};
use super::values::{Entries, List};
use super::view::{Constant, View};

/// A struct that is an object on the wire.
pub struct Object {
    /// The members with a fixed value, which get no field.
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
    ) -> ReadResult {
        let Token::Object(members) = token else { return Err(token.mismatch("an object")) };
        if let Some(buffered) = members.buffered() {
            self.check_identity(buffered)?;
        }
        while let Some(name) = members.name() {
            let Some((index, name)) = self.find(name) else {
                read_undeclared(members, rest.as_deref_mut())?;
                continue;
            };
            if std::mem::replace(&mut seen[index], true) {
                return Err(ReadError::new(Cause::Repeated(name)));
            }
            match (fields.get_mut(index), self.fields.get(index)) {
                (Some(field), Some((_, true))) => members.value(&mut |token| field.read(token))?,
                (Some(field), _) => members.value(&mut |token| field.read_present(token))?,
                (None, _) => {
                    let (constant, mut checked) = (self.constants[index - self.fields.len()], Ok(()));
                    members.value(&mut |token| {
                        checked = check_constant(constant, token.constant());
                        Ok(())
                    })?;
                    checked?;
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

    /// The position of a member among the fields and then the constants, and its name.
    fn find(&self, name: &str) -> Option<(usize, &'static str)> {
        // Most names differ in their length or first letter, which is cheaper to see than to call `memcmp`.
        let is_it = |known: &str| known.as_bytes().first() == name.as_bytes().first() && known == name;
        if let Some(index) =
            self.fields.iter().position(|field| field.0.len() == name.len() && is_it(field.0))
        {
            return Some((index, self.fields[index].0));
        }
        let index = self.constants.iter().position(|constant| is_it(constant.0))?;
        Some((self.fields.len() + index, self.constants[index].0))
    }

    fn names(&self) -> impl Iterator<Item = &'static str> {
        self.fields.iter().map(|field| field.0).chain(self.constants.iter().map(|constant| constant.0))
    }

    /// Checks constants and required members first, so that an untagged enum can tell an object of another
    /// variant from one with an invalid member.
    fn check_identity(&self, buffered: Buffered) -> ReadResult {
        for &constant in self.constants {
            if let Some(member) = buffered.member(constant.0) {
                check_constant(constant, member.constant())?;
            }
        }
        self.require(|_, name| buffered.member(name).is_some())
    }

    fn require(&self, is_there: impl Fn(usize, &str) -> bool) -> ReadResult {
        for (index, &(name, is_required)) in self.fields.iter().enumerate() {
            if is_required && !is_there(index, name) {
                return Err(ReadError::new(Cause::Missing(name)));
            }
        }
        for (index, &(name, _)) in (self.fields.len()..).zip(self.constants) {
            if !is_there(index, name) {
                return Err(ReadError::new(Cause::Missing(name)));
            }
        }
        Ok(())
    }
}

fn read_undeclared(members: &mut dyn Members, rest: Option<&mut (dyn Entries + '_)>) -> ReadResult {
    let Some(rest) = rest else { return members.skip() };
    let mut name = members.name().unwrap_or_default().to_owned();
    members.value(&mut |token| rest.read_entry(std::mem::take(&mut name), token))
}

fn check_constant(
    (name, constant): (&'static str, Constant<'static>),
    found: Option<Constant>,
) -> ReadResult {
    if found == Some(constant) { Ok(()) } else { Err(ReadError::new(Cause::NotConstant(name, constant))) }
}

/// A struct that is an array on the wire.
pub struct Array {
    /// How many of its fields are required.
    pub required: usize,
}

impl Array {
    /// Fills in `fields`.
    pub fn read(
        &self,
        token: Token,
        fields: &mut [&mut dyn Codec],
        rest: Option<&mut dyn List>,
    ) -> ReadResult {
        let Token::Array(items) = token else { return Err(token.mismatch("an array")) };
        for (index, field) in fields.iter_mut().enumerate() {
            if index >= self.required {
                items.next(&mut |token| field.read_present(token))?;
            } else if !items.next(&mut |token| field.read(token))? {
                let expected = format!("at least {} items", self.required);
                return Err(ReadError::new(Cause::Mismatch { expected, found: index.to_string() }));
            }
        }
        match rest {
            Some(rest) => while items.next(&mut |token| rest.read_item(token))? {},
            None => _ = items.next(&mut |token| Err(token.mismatch("the end of the array")))?,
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
    stream::deserialize(&mut serde_json::Deserializer::from_str(json)).expect("a default fits its member")
}

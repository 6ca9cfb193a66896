//! Structs: objects with named members, and arrays with items by position.

use super::buffered::Buffered;
use super::error::{Cause, ReadError};
use super::stream;
use super::token::{Codec, Members, ReadResult, Token};
use super::values::{Entries, List};
use super::view::{Constant, Taken, View};

/// A generated struct.
pub trait Record {
    /// Calls `then` once.
    fn with_fields(&self, then: WithFields);
}

/// A callback for the views of a struct's fields, and for the field that holds all other members or items.
pub type WithFields<'a> = &'a mut dyn FnMut(&[View], Option<&dyn Codec>);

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
        let mut likely = 0;
        while let Some(name) = members.name() {
            let Some((index, name)) = self.find(name, likely) else {
                read_undeclared(members, rest.as_deref_mut())?;
                continue;
            };
            likely = index + 1;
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

    #[inline]
    pub(super) fn try_for_each_member<E>(
        &self,
        fields: &[View],
        rest: Option<&dyn Codec>,
        taken: &Taken,
        each: &mut impl FnMut(&str, &View) -> Result<(), E>,
    ) -> Result<(), E> {
        for &(name, value) in self.constants.iter().filter(|(name, _)| !taken.contains(name)) {
            each(name, &View::Exact(value))?;
        }
        for (&(name, is_required), view) in self.fields.iter().zip(fields) {
            if (is_required || !matches!(view, View::Absent)) && !taken.contains(name) {
                each(name, view)?;
            }
        }
        rest.map_or(Ok(()), |rest| rest.view().try_for_each_member(&Taken::Fields(self, taken), each))
    }

    /// The position of a member among the fields and then the constants, and its name. Members mostly come in the
    /// order of the fields, so the search starts at `likely`.
    fn find(&self, name: &str, likely: usize) -> Option<(usize, &'static str)> {
        // Most names differ in their length or first letter, which is cheaper to see than to call `memcmp`.
        let is_it = |known: &str| {
            known.len() == name.len() && known.as_bytes().first() == name.as_bytes().first() && known == name
        };
        let (before, after) = self.fields.split_at(likely.min(self.fields.len()));
        let among = |fields: &[(&str, bool)]| fields.iter().position(|field| is_it(field.0));
        if let Some(index) = among(after).map(|index| before.len() + index).or_else(|| among(before)) {
            return Some((index, self.fields[index].0));
        }
        let index = self.constants.iter().position(|constant| is_it(constant.0))?;
        Some((self.fields.len() + index, self.constants[index].0))
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &'static str> {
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

    /// An absent item before a present one is `null`.
    pub(super) fn for_each_item(
        &self,
        fields: &[View],
        rest: Option<&dyn Codec>,
        each: &mut dyn FnMut(&View),
    ) {
        let rest = rest.map_or(View::Absent, Codec::view);
        let has_rest = matches!(rest, View::List(list) if list.item(0).is_some());
        let is_written =
            |&index: &usize| has_rest || index < self.required || !matches!(fields[index], View::Absent);
        let count = (0..fields.len()).rfind(is_written).map_or(0, |last| last + 1);
        fields[..count].iter().for_each(&mut *each);
        rest.for_each_item(each);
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

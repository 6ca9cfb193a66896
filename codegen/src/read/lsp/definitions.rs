//! The named types of a meta model: structures, enumerations and aliases.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde_json::Value;

use super::inheritance::Inheritance;
use super::{about, flag, required_list};
use crate::Result;
use crate::contract::number::normalized;
use crate::contract::{Choice, Definition, Member, Shape, TypeName};
use crate::read::schema::Node;

/// How long a chain of parents or aliases may be.
pub const LONGEST_CHAIN: usize = 128;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Structure,
    Enumeration,
    Alias,
}

pub struct Definitions<'a>(pub BTreeMap<&'a str, (Kind, Node<'a>)>);

impl<'a> Definitions<'a> {
    pub fn new(root: Node<'a>) -> Result<Self> {
        let mut named = BTreeMap::new();
        let lists = [
            ("structures", Kind::Structure),
            ("enumerations", Kind::Enumeration),
            ("typeAliases", Kind::Alias),
        ];
        for (list, kind) in lists {
            for entry in root.list(list)? {
                let name = entry.need("name")?;
                if named.insert(name.string()?, (kind, entry)).is_some() {
                    return Err(declared_twice("type", &name));
                }
            }
        }
        Ok(Self(named))
    }

    /// The definition that a type of the kind `reference` names.
    pub fn target(&self, reference: &Node) -> Result<(Kind, Node<'a>)> {
        let name = reference.need("name")?.string()?;
        self.0.get(name).copied().ok_or_else(|| {
            reference
                .error(format!("there is no type `{name}`"))
                .help("add it to `structures`, `enumerations` or `typeAliases`, or fix the name")
        })
    }

    pub fn read_all(&self) -> Result<BTreeMap<TypeName, Definition>> {
        let mut inheritance = Inheritance::new(self);
        let read = |(&name, &(kind, entry)): (&&str, &(Kind, Node<'a>))| {
            let shape = match kind {
                Kind::Structure => Shape::object(inheritance.members(entry)?),
                Kind::Enumeration => self.enumeration(&entry)?,
                Kind::Alias if self.is_any_json(name, &entry.need("type")?) => Shape::Any,
                Kind::Alias => self.shape(&entry.need("type")?)?,
            };
            Ok((TypeName::root(name), Definition { shape, forms: None, about: about(&entry)? }))
        };
        self.0.iter().map(read).collect()
    }

    /// The `properties` of a structure or a literal.
    pub fn properties(&self, owner: &Node) -> Result<Vec<Member>> {
        let mut names = foldhash::HashSet::default();
        let property = |entry: &Node<'_>| {
            let name = entry.need("name")?;
            if !names.insert(name.string()?.to_owned()) {
                return Err(declared_twice("property", &name));
            }
            let shape = self.shape(&entry.need("type")?)?;
            Ok(Member {
                about: about(entry)?,
                ..Member::new(name.string()?, shape, !flag(entry, "optional")?)
            })
        };
        required_list(owner, "properties")?.iter().map(property).collect()
    }

    fn enumeration(&self, entry: &Node) -> Result<Shape> {
        let declared = entry.need("type")?;
        let base = self.shape(&declared)?;
        let (fits, expected): (fn(&Value) -> bool, _) = match declared.text("name") {
            Some("string") => (Value::is_string, "a string"),
            Some("integer") => (Value::is_i64, "an integer"),
            Some("uinteger") => (Value::is_u64, "an integer, 0 or more"),
            _ => return Err(declared.malformed("the base type `string`, `integer` or `uinteger`")),
        };
        let (mut choices, mut positions) = (Vec::<Choice>::new(), HashMap::default());
        let mut names = foldhash::HashSet::default();
        for listed in required_list(entry, "values")? {
            let (name, value, about) = (listed.need("name")?, listed.need("value")?, about(&listed)?);
            if !names.insert(name.string()?) {
                return Err(declared_twice("value", &name));
            }
            let value =
                Some(normalized(value.value)).filter(fits).ok_or_else(|| value.malformed(expected))?;
            let position = *positions.entry(value.clone()).or_insert(choices.len());
            if position == choices.len() {
                choices.push(Choice { value: value.clone(), about: about.clone() });
            }
            // Of `Delphi` and `Pascal`, which are both "pascal", the one that is like the value comes first.
            let (known, name) = (&mut choices[position].about, name.string()?);
            let is_like_value = value.as_str().is_some_and(|text| text.eq_ignore_ascii_case(name));
            known.value_names.insert(if is_like_value { 0 } else { known.value_names.len() }, name.into());
            known.deprecated &= about.deprecated;
            known.experimental &= about.experimental;
        }
        let listed = if choices.is_empty() { Shape::Never } else { Shape::Enum(choices) };
        Ok(if flag(entry, "supportsCustomValues")? { Shape::any_of([listed, base]) } else { listed })
    }
}

fn declared_twice(noun: &str, name: &Node) -> crate::Error {
    let message = format!("the {noun} `{}` is declared twice", name.value.as_str().unwrap_or_default());
    name.error(message).help("remove or rename one of them")
}

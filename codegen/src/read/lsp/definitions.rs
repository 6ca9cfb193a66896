//! The named types of a meta model: structures, enumerations and aliases.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde_json::Value;

use super::{about, flag, required_list};
use crate::Result;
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

/// The members of each definition that has been flattened, or `None` while that is under way.
type Flattened = HashMap<*const Value, Option<Vec<Member>>>;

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
        let mut flattened = Flattened::default();
        let read = |(&name, &(kind, entry)): (&&str, &(Kind, Node<'a>))| {
            let shape = match kind {
                Kind::Structure => Shape::object(self.members_of(kind, entry, 0, &mut flattened)?),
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

    /// All members of a definition, the inherited ones first. A structure's own property replaces an inherited one.
    fn members_of(
        &self,
        kind: Kind,
        entry: Node<'a>,
        depth: usize,
        done: &mut Flattened,
    ) -> Result<Vec<Member>> {
        match done.get(&entry.identity()) {
            Some(Some(members)) => return Ok(members.clone()),
            Some(None) => {
                return Err(entry
                    .error(format!("`{}` inherits from itself", entry.text("name").unwrap_or_default()))
                    .help("remove one entry of `extends` or `mixins` from the cycle"));
            }
            None => done.insert(entry.identity(), None),
        };
        let members = if kind == Kind::Alias {
            self.inherited(&[entry.need("type")?], depth, done)?
        } else {
            let parents = [entry.list("extends")?, entry.list("mixins")?].concat();
            let mut members = self.inherited(&parents, depth, done)?;
            merge(&mut members, self.properties(&entry)?, |inherited, mut own| {
                own.about.docs = own.about.docs.or(inherited.about.docs);
                own
            });
            members
        };
        done.insert(entry.identity(), Some(members.clone()));
        Ok(members)
    }

    /// The members of all `parents`. One that several of them have must be valid for each.
    fn inherited(&self, parents: &[Node<'a>], depth: usize, done: &mut Flattened) -> Result<Vec<Member>> {
        let mut members = Vec::new();
        for parent in parents {
            if depth > LONGEST_CHAIN {
                let message =
                    format!("types inherit from one another more than {LONGEST_CHAIN} times in a row");
                return Err(parent.error(message).help("copy the properties into a type of the chain"));
            }
            let theirs = match parent.need("kind")?.string()? {
                "reference" => match self.target(parent)? {
                    (Kind::Enumeration, _) => return Err(parent.malformed("a structure to inherit from")),
                    (kind, entry) => self.members_of(kind, entry, depth + 1, done)?,
                },
                "literal" => self.properties(&parent.need("value")?)?,
                "and" => self.inherited(&required_list(parent, "items")?, depth + 1, done)?,
                _ => return Err(parent.malformed("a structure to inherit from")),
            };
            merge(&mut members, theirs, |first, later| Member {
                required: first.required || later.required,
                shape: if first.shape == later.shape { first.shape } else { first.shape.and(later.shape) },
                ..first
            });
        }
        Ok(members)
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
            if !fits(value.value) {
                return Err(value.malformed(expected));
            }
            let position = *positions.entry(value.value).or_insert(choices.len());
            if position == choices.len() {
                choices.push(Choice { value: value.value.clone(), about: about.clone() });
            }
            // Of `Delphi` and `Pascal`, which are both "pascal", the one that is like the value comes first.
            let (known, name) = (&mut choices[position].about, name.string()?);
            let is_like_value = value.value.as_str().is_some_and(|text| text.eq_ignore_ascii_case(name));
            known.value_names.insert(if is_like_value { 0 } else { known.value_names.len() }, name.into());
            known.deprecated &= about.deprecated;
            known.experimental &= about.experimental;
        }
        let listed = if choices.is_empty() { Shape::Never } else { Shape::Enum(choices) };
        Ok(if flag(entry, "supportsCustomValues")? { Shape::any_of([listed, base]) } else { listed })
    }
}

/// Appends `more` to `members`, except that two of the same name are combined in the place of the first.
fn merge(members: &mut Vec<Member>, more: Vec<Member>, combine: impl Fn(Member, Member) -> Member) {
    let positions: HashMap<_, usize> = members.iter().map(|member| member.name.clone()).zip(0..).collect();
    for member in more {
        match positions.get(&member.name) {
            Some(&at) => members[at] = combine(std::mem::take(&mut members[at]), member),
            None => members.push(member),
        }
    }
}

fn declared_twice(noun: &str, name: &Node) -> crate::Error {
    let message = format!("the {noun} `{}` is declared twice", name.value.as_str().unwrap_or_default());
    name.error(message).help("remove or rename one of them")
}

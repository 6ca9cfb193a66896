//! The members of structures, with those that they inherit by `extends` and `mixins`.

use foldhash::HashMap;
use serde_json::Value;

use super::definitions::{Definitions, Kind, LONGEST_CHAIN};
use super::required_list;
use crate::Result;
use crate::contract::{Member, Shape};
use crate::read::copies::{Copies, Extent};
use crate::read::schema::Node;

/// Flattens each definition once.
pub struct Inheritance<'d, 'a> {
    definitions: &'d Definitions<'a>,
    /// The properties of each definition, or `None` while it is being flattened.
    flattened: HashMap<*const Value, Option<Properties>>,
    copies: Copies,
}

#[derive(Clone, Default)]
struct Properties {
    list: Vec<Property>,
    positions: HashMap<String, usize>,
    /// The length of the longest chain of parents that they come from.
    generations: usize,
}

#[derive(Clone)]
struct Property {
    member: Member,
    /// The other types that parents give it. They are intersected only at the end, so that one which arrives by many
    /// ways counts once.
    other_shapes: Vec<Shape>,
    /// The number of JSON values that declare it.
    size: usize,
}

impl<'d, 'a> Inheritance<'d, 'a> {
    pub fn new(definitions: &'d Definitions<'a>) -> Self {
        Self { definitions, flattened: HashMap::default(), copies: Copies::default() }
    }

    /// All members of a structure, the inherited ones first. Its own property replaces an inherited one.
    pub fn members(&mut self, structure: Node<'a>) -> Result<Vec<Member>> {
        let member = |Property { member, other_shapes, .. }| Member {
            shape: other_shapes.into_iter().fold(member.shape, Shape::and),
            ..member
        };
        Ok(self.flatten(Kind::Structure, structure, 0)?.list.into_iter().map(member).collect())
    }

    fn flatten(&mut self, kind: Kind, entry: Node<'a>, depth: usize) -> Result<Properties> {
        match self.flattened.get(&entry.identity()) {
            Some(Some(properties)) => return Ok(properties.clone()),
            Some(None) => {
                return Err(entry
                    .error(format!("`{}` inherits from itself", entry.text("name").unwrap_or_default()))
                    .help("remove one entry of `extends` or `mixins` from the cycle"));
            }
            None => self.flattened.insert(entry.identity(), None),
        };
        let properties = if kind == Kind::Alias {
            self.inherited(&[entry.need("type")?], depth)?
        } else {
            let mut properties =
                self.inherited(&[entry.list("extends")?, entry.list("mixins")?].concat(), depth)?;
            properties.merge(self.declared(&entry)?, |inherited, mut own| {
                own.member.about.docs = own.member.about.docs.or(inherited.member.about.docs.take());
                *inherited = own;
            });
            properties
        };
        self.flattened.insert(entry.identity(), Some(properties.clone()));
        Ok(properties)
    }

    /// The properties that a structure or a literal declares itself.
    fn declared(&self, owner: &Node) -> Result<Properties> {
        let members = self.definitions.properties(owner)?.into_iter().zip(owner.list("properties")?);
        let property = |(member, entry): (Member, Node)| Property {
            member,
            other_shapes: Vec::new(),
            size: Extent::of(entry.value).size,
        };
        Ok(Properties { list: members.map(property).collect(), ..Properties::default() })
    }

    /// The properties of all `parents`. One that several of them have must be valid for each.
    fn inherited(&mut self, parents: &[Node<'a>], depth: usize) -> Result<Properties> {
        let mut properties = Properties::default();
        for parent in parents {
            check_chain(parent, depth + 1)?;
            let theirs = match parent.need("kind")?.string()? {
                "reference" => match self.definitions.target(parent)? {
                    (Kind::Enumeration, _) => return Err(parent.malformed("a structure to inherit from")),
                    (kind, entry) => self.flatten(kind, entry, depth + 1)?,
                },
                "literal" => self.declared(&parent.need("value")?)?,
                "and" => self.inherited(&required_list(parent, "items")?, depth + 1)?,
                _ => return Err(parent.malformed("a structure to inherit from")),
            };
            // A parent that was flattened earlier adds nothing to `depth`.
            check_chain(parent, theirs.generations + 1)?;
            let size = theirs.list.iter().map(|property| property.size).sum();
            self.copies.add(size, "inherited properties").map_err(|error| {
                error
                    .at(parent.pointer())
                    .help("make a large structure the type of a property, instead of extending it")
            })?;
            properties.generations = properties.generations.max(theirs.generations + 1);
            properties.merge(theirs, Property::intersect);
        }
        Ok(properties)
    }
}

impl Properties {
    /// Appends `more`, except that two of the same name are combined in the place of the first.
    fn merge(&mut self, more: Self, combine: impl Fn(&mut Property, Property)) {
        for property in more.list {
            let position = *self.positions.entry(property.member.name.clone()).or_insert(self.list.len());
            match self.list.get_mut(position) {
                Some(first) => combine(first, property),
                None => self.list.push(property),
            }
        }
    }
}

impl Property {
    fn intersect(&mut self, other: Self) {
        self.member.required |= other.member.required;
        let known = self.other_shapes.len();
        for shape in [other.member.shape].into_iter().chain(other.other_shapes) {
            if shape != self.member.shape && !self.other_shapes.contains(&shape) {
                self.other_shapes.push(shape);
            }
        }
        if self.other_shapes.len() > known {
            self.size += other.size;
        }
    }
}

fn check_chain(parent: &Node, length: usize) -> Result<()> {
    if length > LONGEST_CHAIN {
        let message = format!("types inherit from one another more than {LONGEST_CHAIN} times in a row");
        return Err(parent.error(message).help("copy the properties into a type of the chain"));
    }
    Ok(())
}

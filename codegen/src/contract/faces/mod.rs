//! The two faces of a Rust type in a client: the loose one that it may send, and the strong one that it receives.
//!
//! A client validates a value against the published shape, and then fills in what serde would: defaults, the written
//! names for aliases, and NaN for a float's `null`. `annotate` copies those facts from the written and read forms onto
//! the published shape. `receive` derives from that both the steps and the shape of their result, so the two agree.

mod annotate;
mod receive;
mod variants;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use self::receive::{Receiver, required_under_any_name};
use super::walk::with_users;
use super::{Bigints, Channel, Contract, Form, Member, Method, Shape, Side, TypeName, Variant};

/// The title of the `null` that serde writes for NaN and the infinities. No Rust variant can have it.
const NOT_FINITE: &str = "not a finite number";

/// What a Rust type has for a member that is absent.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Absent {
    /// Not always the same, as with a fresh id.
    Unknown,
    Value(Value),
}

/// How a valid value becomes a received one. Each step leaves a value of another JSON type as it is.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Fill {
    #[default]
    Nothing,
    /// As for this type.
    Type(TypeName),
    /// `null` becomes NaN.
    NotANumber,
    /// A small integer becomes a `bigint`.
    ToBigint,
    /// A `bigint` becomes a float.
    ToFloat,
    /// Each first string becomes the second.
    Names(Vec<(String, String)>),
    /// Every string becomes this one.
    Name(String),
    Items {
        prefix: Vec<Fill>,
        rest: Box<Fill>,
        /// The last items of the prefix, to add first if they are absent.
        defaults: Vec<Value>,
    },
    Members(Vec<MemberFill>),
    /// For each member that is not among the named ones.
    Entries {
        named: Vec<String>,
        each: Box<Fill>,
    },
    /// One after the other.
    Steps(Vec<Fill>),
    /// `null` stays as it is.
    UnlessNull(Box<Fill>),
    /// By the value of the member `tag`.
    ByTag {
        tag: String,
        cases: Vec<(Vec<String>, Fill)>,
        otherwise: Box<Fill>,
    },
    /// By the first published shape that the value fits or, if there is none, that a lenient reader takes it for.
    ByFit(Vec<(Shape, Fill)>),
}

/// The steps for one member, in order.
#[derive(Debug, Clone, PartialEq)]
pub struct MemberFill {
    pub name: String,
    /// Its other names, which give way to `name`.
    pub aliases: Vec<String>,
    /// Its value if it is absent.
    pub default: Option<Value>,
    /// Whether it is left out if it is `null`.
    pub drops_null: bool,
    pub value: Fill,
}

/// The faces of a type that a client receives, and that may need something filled in.
#[derive(Debug)]
pub struct TwoFaces {
    /// The published shape, in which [`Variant::is_not_finite`] marks the `null` of each float.
    pub loose: Shape,
    /// Whether there is such a float in it, or in a type that it reaches.
    pub has_floats: bool,
    /// What `fill` gives. Its floats may be NaN, and its references lead to received faces.
    pub received: Shape,
    pub fill: Fill,
}

/// The types of a contract that have two faces, of which a foreign schema has none, and the steps of all parsers.
#[derive(Debug, Default)]
pub struct Faces<'a> {
    two: BTreeMap<&'a TypeName, TwoFaces>,
    /// For each type with one face whose numbers are converted to or from `bigint`, those steps.
    conversions: BTreeMap<&'a TypeName, Fill>,
    pub bigints: Bigints<'a>,
}

impl Faces<'_> {
    pub fn of(&self, name: &TypeName) -> Option<&TwoFaces> {
        self.two.get(name)
    }

    /// Whether no parser has any steps.
    pub fn is_empty(&self) -> bool {
        self.two.is_empty() && self.conversions.is_empty()
    }

    /// The steps of a type's parser, if it has any.
    pub fn fill_of(&self, name: &TypeName) -> Option<&Fill> {
        self.of(name).map(|faces| &faces.fill).or(self.conversions.get(name))
    }

    /// The steps for a payload that is received.
    pub fn fill(&self, contract: &Contract, payload: &Shape) -> Fill {
        let is_filled = &|name: &TypeName| self.fill_of(name).is_some();
        Receiver { contract, is_filled, is_read_exactly: false }.receive(payload).1
    }
}

impl Contract {
    pub fn faces(&self) -> Faces<'_> {
        let bigints = self.bigints();
        let published = |name| (name, self.shape_of(name, Form::Published));
        let converted = with_users(bigints.read_exactly.iter().copied().map(published), |shape| {
            shape.has_number(|number| number.is_bigint() || !number.integer)
        });
        let two = self.two_faces(&bigints, &converted);
        let is_filled = &|name: &TypeName| converted.contains(name);
        let converter = Receiver { contract: self, is_filled, is_read_exactly: true };
        let others = converted.iter().copied().filter(|name| !two.contains_key(name)).map(published);
        let conversions = others.map(|(name, shape)| (name, converter.receive(shape).1)).collect();
        Faces { two, conversions, bigints }
    }

    fn two_faces(&self, bigints: &Bigints, converted: &BTreeSet<&TypeName>) -> BTreeMap<&TypeName, TwoFaces> {
        // An older file does not say which names are aliases, so a default could be filled in beside one.
        if self.distinct_forms().len() == 1 || self.lacks_newer_facts {
            return BTreeMap::new();
        }
        let loose: BTreeMap<_, _> =
            self.received_types().into_iter().map(|name| (name, self.annotated(&self.types[name]))).collect();
        let shapes = || loose.iter().map(|(name, shape)| (*name, shape));
        let alone = Receiver { contract: self, is_filled: &|_| false, is_read_exactly: false };
        let filled = with_users(shapes(), |shape| alone.receive(shape).1 != Fill::Nothing);
        let with_floats = with_users(shapes(), has_float);
        let faces = loose.into_iter().filter(|(name, _)| filled.contains(name)).map(|(name, mut loose)| {
            let is_read_exactly = bigints.read_exactly.contains(name);
            let is_filled =
                &|name: &TypeName| filled.contains(name) || (is_read_exactly && converted.contains(name));
            let (received, fill) = Receiver { contract: self, is_filled, is_read_exactly }.receive(&loose);
            loose.edit(&mut give_conditions_shapes);
            (name, TwoFaces { loose, has_floats: with_floats.contains(name), received, fill })
        });
        faces.collect()
    }

    /// The types that a server sends, and the stored ones.
    pub(crate) fn received_types(&self) -> BTreeSet<&TypeName> {
        let payloads = self.methods.iter().flat_map(Method::sent_by_server).flat_map(Shape::references);
        let is_from_server = |name: &&TypeName| {
            self.is_frame_union(name) && name.channel().map(Channel::sender) == Some(Side::Server)
        };
        let frames = self.types.keys().filter(is_from_server);
        self.reachable(payloads.chain(frames).chain(&self.standalone).chain(&self.root))
    }
}

impl Method {
    fn sent_by_server(&self) -> impl Iterator<Item = &Shape> {
        self.shapes().filter(|shape| {
            let is_params = self.params.as_ref().is_some_and(|params| std::ptr::eq(params, *shape));
            is_params == (self.channel.sender() == Side::Server)
        })
    }
}

/// Where one of a member's names is required, says its shape too. To TypeScript, `{ a?: T } & { a: unknown }` may have
/// an `a` that is `undefined`, and so it does not always fit itself.
fn give_conditions_shapes(shape: &mut Shape) {
    let Shape::All(parts) = shape else { return };
    let [Shape::Object(object), others @ ..] = &mut parts[..] else { return };
    for part in others {
        let Shape::Union(condition) = part else { continue };
        if required_under_any_name(condition, object).is_some() {
            part.edit_children(&mut |variant| {
                let own = variant.only_member().and_then(|only| object.member(&only.name));
                *variant = Shape::object(own.map(|own| Member::new(&own.name, own.shape.clone(), true)));
            });
        }
    }
}

fn has_float(shape: &Shape) -> bool {
    let mut found = false;
    shape.walk(&mut |shape| {
        found |= matches!(shape, Shape::Union(u) if u.variants.iter().any(Variant::is_not_finite))
    });
    found
}

impl Variant {
    /// In a loose face, whether this is the `null` that serde writes for NaN and the infinities, and does not read.
    pub fn is_not_finite(&self) -> bool {
        self.shape == Shape::Null && self.title.as_deref() == Some(NOT_FINITE)
    }
}

impl Shape {
    /// Removes what trials found out about filling in. It does not change which values a shape has.
    pub fn drop_fill_facts(&mut self) {
        self.edit(&mut |shape| match shape {
            Self::Enum(choices) => choices.iter_mut().for_each(|choice| choice.about.written_as = None),
            Self::Array(array) => array.defaults.clear(),
            Self::Object(object) => {
                for member in &mut object.members {
                    (member.about.written_as, member.when_absent, member.drops_null) = (None, None, false);
                }
            }
            Self::Union(union) => union.variants.iter_mut().for_each(|v| v.about.written_as = None),
            _ => {}
        });
    }

    /// Whether it is a union with a `null` that does not stand for NaN.
    fn has_plain_null(&self) -> bool {
        matches!(self, Self::Union(u) if u.variants.iter().any(|v| v.shape == Self::Null && !v.is_not_finite()))
    }
}

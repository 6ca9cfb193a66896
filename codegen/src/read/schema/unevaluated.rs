//! `unevaluatedProperties` and `unevaluatedItems`, as closed objects and arrays where the cases are few.

use std::collections::BTreeSet;

use super::{Node, Schemas, Types, opaque};
use crate::Result;
use crate::contract::{Array, Member, Object, Pattern, Shape};

const MOST_BRANCHES: usize = 512;
const MOST_STEPS: usize = 4096;
/// An `anyOf` with no tag has a branch for each subset of its variants.
const MOST_OVERLAPPING_VARIANTS: usize = 4;

/// One way in which a value can pass a schema, and the members that then count as evaluated.
#[derive(Clone, Default)]
struct Branch<'a> {
    condition: Shape,
    names: BTreeSet<&'a str>,
    patterns: Vec<Pattern>,
    every_member: bool,
}

impl<'a> Branch<'a> {
    fn and(mut self, other: &Self) -> Self {
        self.names.extend(&other.names);
        self.patterns.extend(other.patterns.iter().cloned());
        self.every_member |= other.every_member;
        Self { condition: self.condition.and(other.condition.clone()), ..self }
    }

    fn given(condition: Shape) -> Self {
        Self { condition, ..Self::default() }
    }
}

/// The branches of a schema; `None` if there are too many, or they depend on an unsupported keyword.
type Branches<'a> = Option<Vec<Branch<'a>>>;

fn product<'a>(a: Branches<'a>, b: Branches<'a>) -> Branches<'a> {
    let (a, b) = a.zip(b).filter(|(a, b)| a.len() * b.len() <= MOST_BRANCHES)?;
    Some(a.iter().flat_map(|a| b.iter().map(|b| a.clone().and(b))).collect())
}

fn either<'a>(a: Branches<'a>, b: Branches<'a>) -> Branches<'a> {
    a.zip(b).map(|(a, b)| [a, b].concat())
}

impl<'a> Schemas<'a> {
    pub(super) fn unevaluated_members(&mut self, schema: &Node<'a>, known: Types) -> Result<Shape> {
        let keyword = schema.need("unevaluatedProperties")?;
        let rest = self.shared_shape(&keyword, Types::ALL)?;
        let branches = if rest == Shape::Any {
            Some(vec![Branch::default()])
        } else {
            self.branches(schema, &mut 0, 0)?
        };
        let Some(branches) = branches else { return Ok(opaque("unevaluatedProperties", schema.value)) };
        let closed = branches.into_iter().map(|branch| {
            let object = Object {
                members: branch.names.iter().map(|name| Member::new(*name, Shape::Any, false)).collect(),
                patterns: branch.patterns.into_iter().map(|pattern| (pattern, Shape::Any)).collect(),
                rest: (!branch.every_member).then(|| rest.clone()),
                ..Object::default()
            };
            branch.condition.and(object.into())
        });
        let mut variants: Vec<_> = closed.chain(known.others(Types::OBJECT)).collect();
        Ok(if variants.len() == 1 { variants.remove(0) } else { Shape::any_of(variants) })
    }

    fn branches(&mut self, schema: &Node<'a>, steps: &mut usize, depth: usize) -> Result<Branches<'a>> {
        *steps += 1;
        let is_unsupported =
            ["dependentSchemas", "extends", "$dynamicRef", "$recursiveRef"].iter().any(|k| schema.has(k));
        if *steps > MOST_STEPS || depth > 32 || is_unsupported {
            return Ok(None);
        }
        let patterns = schema.entries("patternProperties")?;
        let mut branches = Some(vec![Branch {
            condition: Shape::Any,
            names: schema.entries("properties")?.into_iter().map(|(name, _)| name).collect(),
            patterns: patterns.iter().map(|(source, node)| node.pattern(source)).collect::<Result<_>>()?,
            every_member: schema.has("additionalProperties")
                || (depth > 0 && schema.has("unevaluatedProperties")),
        }]);
        let target = if schema.has("$ref") { self.target(schema)? } else { None };
        for part in schema.list("allOf")?.into_iter().chain(target) {
            branches = product(branches, self.branches(&part, steps, depth + 1)?);
        }
        let mut passing = |schemas: &mut Self, inner: &Node<'a>| -> Result<Branches<'a>> {
            let condition = Branch::given(schemas.shared_shape(inner, Types::OBJECT)?);
            Ok(product(Some(vec![condition]), schemas.branches(inner, steps, depth + 1)?))
        };
        for keyword in ["oneOf", "anyOf"].into_iter().filter(|keyword| schema.has(keyword)) {
            let variants = schema.list(keyword)?;
            let overlaps = keyword == "anyOf" && !have_a_tag(&variants);
            if overlaps && variants.len() > MOST_OVERLAPPING_VARIANTS {
                return Ok(None);
            }
            let mut chosen = Some(Vec::new());
            for variant in &variants {
                let alone = passing(self, variant)?;
                let with_earlier =
                    if overlaps { product(chosen.clone(), alone.clone()) } else { Some(Vec::new()) };
                chosen = either(either(chosen, alone), with_earlier);
            }
            branches = product(branches, chosen);
        }
        if let Some(condition) = schema.get("if") {
            let mut passed = passing(self, &condition)?;
            let mut failed =
                Some(vec![Branch::given(self.shared_shape(&condition, Types::OBJECT)?.negated())]);
            for (keyword, branch) in [("then", &mut passed), ("else", &mut failed)] {
                if let Some(inner) = schema.get(keyword) {
                    *branch = product(branch.take(), self.branches(&inner, steps, depth + 1)?);
                }
            }
            branches = product(branches, either(passed, failed));
        }
        Ok(branches)
    }

    pub(super) fn unevaluated_items(&mut self, schema: &Node<'a>, known: Types) -> Result<Shape> {
        let keyword = schema.need("unevaluatedItems")?;
        let items = self.shape(&keyword)?;
        if items == Shape::Any || schema.get("items").is_some_and(|items| !items.value.is_array()) {
            return Ok(Shape::Any);
        }
        let others =
            ["items", "contains", "$ref", "$dynamicRef", "$recursiveRef", "allOf", "anyOf", "oneOf", "if"];
        if others.iter().any(|keyword| schema.has(keyword)) {
            return Ok(opaque("unevaluatedItems", schema.value));
        }
        let array =
            Array { prefix: vec![Shape::Any; schema.list("prefixItems")?.len()], items, ..Array::default() };
        Ok(Shape::any_of([array.into()].into_iter().chain(known.others(Types::ARRAY))))
    }
}

/// Whether the variants each require one member to be a constant of their own.
fn have_a_tag(variants: &[Node]) -> bool {
    let tag = |variant: &Node, name: &str| {
        variant.property(name)?.only_string().filter(|_| variant.requires(name)).map(str::to_owned)
    };
    let names = variants.first().and_then(|first| first.entries("properties").ok()).unwrap_or_default();
    names.iter().any(|(name, _)| {
        let tags: Option<BTreeSet<_>> = variants.iter().map(|variant| tag(variant, name)).collect();
        tags.is_some_and(|tags| tags.len() == variants.len())
    })
}

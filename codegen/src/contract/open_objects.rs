//! Objects that a schema leaves open on purpose, though it does not say so with `additionalProperties`.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::{Contract, Form, Object, Shape, TypeName};

/// MCP and ACP keep this member for extensions.
const EXTENSIONS: &str = "_meta";

impl Contract {
    /// This contract as generated code has it. It takes the same values, but says more of what they mean.
    pub fn for_code(&self) -> Cow<'_, Self> {
        Self::with_open_objects(self.with_param_types())
    }

    /// Lets the value of `_meta`, and an object that is itself a JSON Schema, have any other member. A Rust struct
    /// drops what it does not list, so none is open.
    fn with_open_objects(mut contract: Cow<'_, Self>) -> Cow<'_, Self> {
        if contract.conventions.open_objects_are_maps {
            return contract;
        }
        let extensions = contract.extension_types();
        let mut opened = Vec::new();
        for (name, definition) in &contract.types {
            let mut is_affected = extensions.contains(name);
            definition.shape.walk(&mut |shape| {
                is_affected |= matches!(shape, Shape::Object(object) if is_a_schema(object) || object.member(EXTENSIONS).is_some());
            });
            if !is_affected {
                continue;
            }
            let mut shape = definition.shape.clone();
            shape.edit(&mut |shape| {
                let Shape::Object(object) = shape else { return };
                object
                    .members
                    .iter_mut()
                    .filter(|member| member.name == EXTENSIONS)
                    .for_each(|member| open(&mut member.shape));
                if is_a_schema(object) {
                    open(shape);
                }
            });
            if extensions.contains(name) {
                open(&mut shape);
            }
            opened.extend((shape != definition.shape).then(|| (name.clone(), shape)));
        }
        for (name, shape) in opened {
            contract.to_mut().types.entry(name).and_modify(|definition| definition.shape = shape);
        }
        contract
    }

    fn extension_types(&self) -> BTreeSet<&TypeName> {
        let mut pending = Vec::new();
        for definition in self.types.values() {
            definition.shape.walk(&mut |shape| {
                if let Shape::Object(object) = shape {
                    pending.extend(object.member(EXTENSIONS).map(|member| &member.shape));
                }
            });
        }
        let mut found = BTreeSet::new();
        while let Some(shape) = pending.pop() {
            match shape {
                Shape::Ref(name) if found.insert(name) => pending.push(self.shape_of(name, Form::Published)),
                Shape::Union(union) => pending.extend(union.variants.iter().map(|variant| &variant.shape)),
                _ => {}
            }
        }
        found
    }
}

/// A source lists only some of a schema's keywords, and the others matter too.
fn is_a_schema(object: &Object) -> bool {
    object.member("type").is_some() && object.member("properties").is_some()
}

fn open(shape: &mut Shape) {
    match shape {
        Shape::Object(object) if !object.members.is_empty() => _ = object.rest.get_or_insert(Shape::Any),
        Shape::Union(union) => union.variants.iter_mut().for_each(|variant| open(&mut variant.shape)),
        _ => {}
    }
}

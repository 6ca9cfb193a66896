//! Shapes as TypeScript types. A type contains every value of its shape, and as few others as it can.

use std::collections::HashSet;
use std::fmt;

use super::exports::{ExportKind, Face, NAN_PARAMETER};
use super::module::{Runtime, TsModule};
use super::syntax::{self, docs, drop_repeats, fits_a_line, indented};
use crate::contract::{
    About, Array, Choice, Definition, Form, Member, Object, Shape, TypeName, Union, Variant,
};

/// An array of a fixed length up to this is a tuple.
const LONGEST_REPEATED_TUPLE: u64 = 8;

/// Above this many prefixes of known tags, spelling out all other strings would slow the compiler down.
const MOST_TAG_PREFIXES: usize = 128;

/// The compiler cannot take a longer tag apart.
const LONGEST_TAG: usize = 500;

#[derive(Debug, Clone, PartialEq)]
pub enum TsType {
    /// One that needs no parentheses anywhere.
    Atom(String),
    /// An intersection.
    And(String),
    /// A union: the JSDoc and the text of each alternative.
    Or(Vec<(String, String)>),
}

impl TsType {
    fn atom(text: &str) -> Self {
        Self::Atom(text.into())
    }

    fn unknown() -> Self {
        Self::atom("unknown")
    }

    /// The union of types, each after its JSDoc.
    fn any_of(types: impl IntoIterator<Item = (String, Self)>) -> Self {
        let mut flat = Vec::new();
        for (docs, alternative) in types {
            match alternative {
                Self::Or(inner) => flat.extend(inner),
                Self::And(text) => flat.push((docs, format!("({text})"))),
                Self::Atom(text) if text == "unknown" => return Self::unknown(),
                Self::Atom(text) => flat.push((docs, text)),
            }
        }
        flat.retain(|(_, text)| text != "never");
        drop_repeats(&mut flat, |(_, text)| text);
        match flat.as_slice() {
            [] => Self::atom("never"),
            [(docs, only)] if docs.is_empty() => Self::atom(only),
            _ => Self::Or(flat),
        }
    }

    fn all_of(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut parts: Vec<_> = parts.into_iter().filter(|part| *part != Self::unknown()).collect();
        match parts.len() {
            0 | 1 => parts.pop().unwrap_or_else(Self::unknown),
            _ => Self::And(parts.iter().map(Self::tight).collect::<Vec<_>>().join(" & ")),
        }
    }

    /// In parentheses, where an operator would bind more tightly.
    fn tight(&self) -> String {
        match (self, self.to_string()) {
            (Self::Atom(_), text) => text,
            (_, text) if text.starts_with('\n') => format!("({text}\n)"),
            (_, text) => format!("({text})"),
        }
    }

    /// The text to put after `:` or `=`, with the space or line break before it.
    fn spaced(&self) -> String {
        let text = self.to_string();
        if text.starts_with('\n') { text } else { format!(" {text}") }
    }
}

impl fmt::Display for TsType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let alternatives = match self {
            Self::Atom(text) | Self::And(text) => return f.write_str(text),
            Self::Or(alternatives) => alternatives,
        };
        let texts: Vec<_> = alternatives.iter().map(|(_, text)| text.clone()).collect();
        if fits_a_line(&texts) && alternatives.iter().all(|(docs, _)| docs.is_empty()) {
            return f.write_str(&texts.join(" | "));
        }
        alternatives
            .iter()
            .try_for_each(|(docs, text)| f.write_str(&indented(&format!("\n{docs}| {}", indented(text)))))
    }
}

impl TsModule<'_> {
    pub fn declare_type(&mut self, name: &TypeName, definition: &Definition) -> String {
        let identifier = self.import(name, ExportKind::Type);
        let Some(faces) = self.names.faces.of(name) else {
            return self.declare_face(name, Face::Only, &definition.about, &definition.shape);
        };
        let mut text = format!("{{@link {identifier}}} as it may be sent, before anything is filled in.");
        if faces.has_floats {
            let wire = self.named_type(name, Face::Wire);
            text += &format!("\nOn the wire it is `{wire}`, since NaN is written as `null`.");
        }
        let of_input = About { docs: Some(text), ..definition.about.clone() };
        [
            self.declare_face(name, Face::Received, &definition.about, &faces.received),
            self.declare_face(name, Face::Loose, &of_input, &faces.loose),
        ]
        .join("\n")
    }

    fn declare_face(&mut self, name: &TypeName, face: Face, about: &About, shape: &Shape) -> String {
        self.labels = self.names.labels.get(name).copied().unwrap_or_default();
        let body = self.type_as(face, shape).spaced();
        self.labels = &[];
        let mut head =
            self.import(name, if face == Face::Loose { ExportKind::Input } else { ExportKind::Type });
        let parameters = self.names.type_argument_list(name, face);
        if !parameters.is_empty() {
            head += &format!("<{} = never>", parameters.join(" = never, "));
        }
        // A parameter's only use may be in a part that became `unknown`.
        let are_used = parameters.iter().all(|parameter| body.contains(parameter));
        let for_eslint =
            if are_used { "" } else { "// eslint-disable-next-line @typescript-eslint/no-unused-vars\n" };
        format!("{}{for_eslint}export type {head} ={body};\n", docs(about, None))
    }

    /// The type of `shape`, with references that lead to `face`.
    pub fn type_as(&mut self, face: Face, shape: &Shape) -> TsType {
        let outer = std::mem::replace(&mut self.face, face);
        let declared = self.type_of(shape);
        self.face = outer;
        declared
    }

    /// Imports one face of a type, and gives its name in this file.
    pub fn named_type(&mut self, name: &TypeName, face: Face) -> String {
        let is_loose = face != Face::Received && self.names.faces.of(name).is_some();
        self.import(name, if is_loose { ExportKind::Input } else { ExportKind::Type })
            + &self.names.type_arguments(name, face)
    }

    pub fn type_of(&mut self, shape: &Shape) -> TsType {
        match shape {
            _ if is_unknown_type(shape) => TsType::unknown(),
            Shape::Any | Shape::Not(_) | Shape::Opaque(_) => TsType::unknown(),
            Shape::Never => TsType::atom("never"),
            Shape::Null => TsType::atom("null"),
            Shape::Boolean => TsType::atom("boolean"),
            Shape::Number(number) if number.is_bigint() => TsType::any_of(
                ["bigint"].into_iter().chain(self.face.number()).map(|t| (String::new(), TsType::atom(t))),
            ),
            Shape::Number(number) if number.is_number_or_bigint() => {
                TsType::any_of(["bigint", "number"].map(|t| (String::new(), TsType::atom(t))))
            }
            Shape::Number(_) => TsType::atom("number"),
            Shape::String(_) => TsType::atom("string"),
            Shape::Enum(choices) => {
                let choice = |choice: &Choice| {
                    (docs(&choice.about, None), TsType::Atom(syntax::literal_type(&choice.value)))
                };
                TsType::any_of(choices.iter().map(choice))
            }
            Shape::Array(array) => self.array_type(array),
            Shape::Object(object) => self.object_type(object),
            Shape::Ref(name) => TsType::Atom(self.named_type(name, self.face)),
            Shape::Union(union) => {
                let has_literals = self.lists_strings(shape);
                let variant = |variant: &Variant| {
                    let mut declared = self.variant_type(union, variant);
                    // Beside a bare `string` the compiler would forget the literals, and editors could not offer them.
                    if has_literals
                        && matches!(
                            self.contract.opened(&variant.shape).without_conditions(),
                            Shape::String(_)
                        )
                    {
                        declared = TsType::all_of([declared, TsType::atom("{}")]);
                    }
                    (docs(&variant.about, None), declared)
                };
                TsType::any_of(union.variants.iter().map(variant))
            }
            Shape::All(parts) => TsType::all_of(parts.iter().map(|part| self.type_of(part))),
        }
    }

    /// Whether a shape lists a string, through references and unions.
    fn lists_strings(&self, shape: &Shape) -> bool {
        let (mut seen, mut pending) = (HashSet::new(), vec![shape]);
        while let Some(shape) = pending.pop() {
            match shape {
                Shape::Ref(name) if seen.insert(name) => {
                    pending.push(self.contract.shape_of(name, Form::Published))
                }
                Shape::Union(union) => pending.extend(union.variants.iter().map(|variant| &variant.shape)),
                Shape::Enum(choices) if choices.iter().any(|choice| choice.value.is_string()) => return true,
                _ => {}
            }
        }
        false
    }

    fn variant_type(&mut self, union: &Union, variant: &Variant) -> TsType {
        if variant.is_not_finite() {
            return TsType::atom(NAN_PARAMETER);
        }
        let declared = self.type_of(&variant.shape);
        if let Some(tag) = self.contract.missing_tag(union, variant).filter(|tag| !syntax::seems_present(tag))
        {
            // Without this, the compiler would not let code read the tag.
            return TsType::all_of([declared, braced(&[format!("{}?: never", syntax::key(tag))])]);
        }
        let Some(tag) = union.tag.as_ref().filter(|_| self.contract.is_catch_all(union, variant)) else {
            return declared;
        };
        let known: Vec<_> =
            union.variants.iter().flat_map(|variant| &variant.tags).map(String::as_str).collect();
        // The variants of a `oneOf` are meant to be apart. One with members of its own does not take the others' tags.
        let is_own_kind = union.exclusive
            && matches!(&*self.contract.opened(&variant.shape), Shape::Object(object)
                if object.member(tag).is_some_and(|tag| tag.required)
                    && object.members.iter().filter(|member| member.required).count() > 1);
        let known =
            if is_own_kind { known } else { self.contract.refused_tags(&variant.shape, Some(tag), &known) };
        if known.is_empty() || known.iter().any(|tag| tag.len() > LONGEST_TAG) {
            return declared;
        }
        let prefixes: HashSet<_> =
            known.iter().flat_map(|tag| (1..=tag.len()).map(|end| &tag.as_bytes()[..end])).collect();
        let starts = if prefixes.len() > MOST_TAG_PREFIXES { ", \"\"" } else { "" };
        let known =
            TsType::any_of(known.iter().map(|tag| (String::new(), TsType::Atom(syntax::string(tag)))));
        self.uses(Runtime::Tags);
        let other = format!("{}: tags.OtherThan<{known}{starts}>", syntax::key(tag));
        TsType::all_of([declared, braced(&[other])])
    }

    fn array_type(&mut self, array: &Array) -> TsType {
        let most = array.max_items.unwrap_or(u64::MAX);
        let prefix = array.prefix.iter().take(usize::try_from(most).unwrap_or(usize::MAX));
        // The list of params comes before any list inside it. Either all its items have labels, or none.
        let labels = if array.prefix.is_empty() { &[] } else { std::mem::take(&mut self.labels) };
        let labels = syntax::labels(labels)
            .filter(|labels| labels.len() == array.prefix.len() && array.items == Shape::Never);
        let item = |(index, item): (usize, TsType)| {
            let mark = if (index as u64) < array.min_items { "" } else { "?" };
            match &labels {
                Some(labels) => format!("{}{mark}:{}", labels[index], item.spaced()),
                None if mark.is_empty() => item.to_string(),
                None => item.tight() + mark,
            }
        };
        let mut items: Vec<_> = prefix.map(|item| self.type_of(item)).enumerate().map(item).collect();
        if array.items != Shape::Never && (items.len() as u64) < most {
            let item = self.type_of(&array.items).tight();
            let is_fixed = array.min_items == most && most <= LONGEST_REPEATED_TUPLE;
            if is_fixed && fits_a_line(std::slice::from_ref(&item)) {
                items.resize(most as usize, item);
            } else if items.is_empty() {
                return TsType::Atom(item + "[]");
            } else {
                items.push(format!("...{item}[]"));
            }
        }
        TsType::Atom(syntax::array(items))
    }

    fn object_type(&mut self, object: &Object) -> TsType {
        let types: Vec<_> = object.members.iter().map(|member| self.member_type(member)).collect();
        let line = |(member, declared): (&Member, &TsType)| {
            let docs = docs(&member.about, member.default.as_ref());
            let mark = if member.required { "" } else { "?" };
            format!("{docs}{}{mark}:{}", syntax::key(&member.name), declared.spaced())
        };
        let mut lines: Vec<_> = object.members.iter().zip(&types).map(line).collect();
        if lines.is_empty() || !object.is_struct() {
            lines.push(self.index_signature(object, types));
        }
        braced(&lines)
    }

    fn member_type(&mut self, member: &Member) -> TsType {
        let declared = self.type_of(&member.shape);
        if member.required || !syntax::seems_present(&member.name) || declared == TsType::unknown() {
            return declared;
        }
        self.uses(Runtime::Json);
        let inherited = TsType::Atom(format!("json.Inherited<{}>", syntax::string(&member.name)));
        TsType::any_of([declared, inherited].map(|alternative| (String::new(), alternative)))
    }

    /// An index signature covers the named members too, so their types join that of the others.
    fn index_signature(&mut self, object: &Object, mut types: Vec<TsType>) -> String {
        let others = object
            .patterns
            .iter()
            .map(|(_, shape)| shape)
            .chain([object.rest.as_ref().unwrap_or(&Shape::Any)]);
        // Repeating a long type here would double the text at each level of nesting.
        let is_long_or_unknown =
            |member: &TsType| *member == TsType::unknown() || member.to_string().contains('\n');
        if others.clone().any(is_unknown_type) || types.iter().any(is_long_or_unknown) {
            return "[key: string]: unknown".into();
        }
        types.splice(..0, others.map(|shape| self.type_of(shape)));
        types.extend(object.members.iter().any(|member| !member.required).then(|| TsType::atom("undefined")));
        let values = TsType::any_of(types.into_iter().map(|value| (String::new(), value))).spaced();
        let is_name =
            |choice: &Choice| choice.value.as_str().is_some_and(|name| !syntax::seems_present(name));
        match self.contract.resolve(&object.keys) {
            Shape::Enum(names) if object.members.is_empty() && names.iter().all(is_name) => {
                format!("[key in{}]?:{values}", self.type_of(&object.keys).spaced())
            }
            _ => format!("[key: string]:{values}"),
        }
    }
}

/// Whether the shape's type is `unknown`. Asking first keeps a file from importing types that it then drops.
fn is_unknown_type(shape: &Shape) -> bool {
    match shape {
        Shape::Any | Shape::Not(_) | Shape::Opaque(_) => true,
        Shape::Union(union) => union.variants.iter().any(|variant| is_unknown_type(&variant.shape)),
        Shape::All(parts) => parts.iter().all(is_unknown_type),
        _ => false,
    }
}

fn braced(members: &[String]) -> TsType {
    TsType::Atom(if fits_a_line(members) {
        format!("{{ {} }}", members.join("; "))
    } else {
        format!("{{\n  {};\n}}", indented(&members.join(";\n")))
    })
}

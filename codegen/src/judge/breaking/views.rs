//! The forms of one version, each as a contract of its own for the search.

use std::borrow::Cow;

use crate::contract::{Contract, Form, Shape};

/// Comparing part by part names the type that changed, but costs the square of the parts. More are merged first.
const MOST_SEPARATE_PARTS: usize = 64;

pub struct Views<'a> {
    /// The whole contract, with all its forms.
    pub contract: Cow<'a, Contract>,
    /// What it writes and what it reads, if those differ.
    forms: Option<[Contract; 2]>,
}

impl<'a> Views<'a> {
    pub fn new(contract: &'a Contract) -> Self {
        let in_form = |form| without_wide_parts(contract.in_form(form)).into_owned();
        let forms = (contract.distinct_forms().len() > 1).then(|| [Form::Written, Form::Read].map(in_form));
        Self { contract: without_wide_parts(Cow::Borrowed(contract)), forms }
    }

    /// A contract whose published shapes are this form.
    pub fn get(&self, form: Form) -> &Contract {
        match (&self.forms, form) {
            (Some([written, _]), Form::Written) => written,
            (Some([_, read]), Form::Read) => read,
            _ => &self.contract,
        }
    }

    pub fn has_two_forms(&self) -> bool {
        self.forms.is_some()
    }
}

fn without_wide_parts(mut contract: Cow<Contract>) -> Cow<Contract> {
    let is_wide = |shape: &Shape| matches!(shape, Shape::All(parts) if parts.len() > MOST_SEPARATE_PARTS);
    let mut merged = Vec::new();
    for (name, definition) in &contract.types {
        let mut has_wide = false;
        definition.shape.walk(&mut |shape| has_wide |= is_wide(shape));
        if has_wide {
            let mut definition = definition.clone();
            definition.shape.edit(&mut |shape| {
                if is_wide(shape) {
                    *shape = contract.with_objects_merged(shape);
                }
            });
            merged.push((name.clone(), definition));
        }
    }
    if !merged.is_empty() {
        contract.to_mut().types.extend(merged);
    }
    contract
}

//! What a user says about a source's methods: which are used, which are experimental, their results, and their bigints.

use crate::contract::words::did_you_mean;
use crate::contract::{Contract, Method, ParamForm};
use crate::{Error, Result};

/// The methods, results and bigints that the config or the flags name.
#[derive(Default)]
pub struct Selection {
    /// The methods to keep. Empty keeps all.
    pub methods: Vec<Named>,
    pub experimental: Vec<Named>,
    /// The form to keep where the source allows params both by name and by position.
    pub params: Option<ParamForm>,
    /// The result type of each request whose source does not say.
    pub results: Vec<(Named, String)>,
    /// The types and members whose wide integers are `bigint` in TypeScript.
    pub bigints: Vec<Named>,
}

/// A name, which for a method may be a prefix followed by `*`, and where the user wrote it.
pub struct Named {
    pub name: String,
    /// A file and line, or a flag.
    pub place: String,
}

impl Named {
    pub fn all_at(place: &str, names: &[String]) -> Vec<Self> {
        names.iter().map(|name| Self { name: name.clone(), place: place.into() }).collect()
    }

    fn matches(&self, method: &Method) -> bool {
        method.name == self.name
            || self.name.strip_suffix('*').is_some_and(|start| method.name.starts_with(start))
    }
}

impl Selection {
    pub fn of_flags(methods: &[String]) -> Self {
        Self { methods: Named::all_at("--method", methods), ..Self::default() }
    }

    /// Refuses a name that is in none of the versions. One that only the old version has is a finding.
    pub fn verify(&self, versions: &[&Contract]) -> Result<()> {
        let methods = || versions.iter().flat_map(|contract| &contract.methods);
        let requests = self.results.iter().map(|(request, _)| request);
        let mut names = self.methods.iter().chain(&self.experimental).chain(requests);
        if let Some(unknown) = names.find(|named| !methods().any(|method| named.matches(method))) {
            let help = did_you_mean(&unknown.name, methods().map(|method| method.name.as_str()))
                .unwrap_or("write the name as it is on the wire, or remove it if the method is gone".into());
            let message = format!("the protocol has no method `{}`", unknown.name);
            return Err(Error::new(message).at(&unknown.place).help(help));
        }
        Ok(())
    }

    /// Sets the result types that the user names, for the requests that the contract has.
    pub fn name_results(&self, contract: &mut Contract) -> Result<()> {
        for (request, result) in &self.results {
            if contract.methods.iter().any(|method| request.matches(method)) {
                contract.set_result(&request.name, result).map_err(|error| error.at(&request.place))?;
            }
        }
        Ok(())
    }

    /// Fills in the results that an old version lacks, as far as it has those requests and types.
    pub fn name_unknown_results(&self, contract: &mut Contract) {
        for (request, result) in &self.results {
            if contract.methods.iter().any(|method| request.matches(method) && method.result.is_none()) {
                let _ = contract.set_result(&request.name, result);
            }
        }
    }

    pub fn mark_bigints(&self, contract: &mut Contract) -> Result<()> {
        let mut each = self.bigints.iter();
        each.try_for_each(|named| contract.mark_bigints(&named.name).map_err(|error| error.at(&named.place)))
    }

    /// The same for an old version, as far as it has those types and members.
    pub fn mark_old_bigints(&self, contract: &mut Contract) {
        for named in &self.bigints {
            let _ = contract.mark_bigints(&named.name);
        }
    }

    /// Marks the experimental methods, and drops the methods and the form of params that are not used.
    pub fn narrow(&self, contract: &mut Contract) {
        self.params.into_iter().for_each(|form| contract.keep_param_form(form));
        for method in &mut contract.methods {
            method.about.experimental |= self.experimental.iter().any(|named| named.matches(method));
        }
        if !self.methods.is_empty() {
            contract.retain_methods(|method| self.methods.iter().any(|named| named.matches(method)));
        } else if !self.experimental.is_empty() {
            contract.build_frame_unions();
        }
    }
}

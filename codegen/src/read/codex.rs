//! Codex bundles, whose results are found by name, and our own bundles, which state them.

use super::contract_file::named_types;
use super::linked::Document;
use super::schema::{Dialect, Node, Schemas};
use super::unions;
use crate::Result;
use crate::contract::{Contract, Method, Shape, TypeName};

/// Methods whose result type follows no naming rule, with that type's name without `Response`.
const IRREGULAR_RESULTS: &[(&str, &str)] = &[
    ("account/gatewayOAuth/cancel", "GatewayOAuthCancel"),
    ("account/logout", "LogoutAccount"),
    ("account/rateLimits/read", "GetAccountRateLimits"),
    ("account/securitySetup/read", "GetAccountSecuritySetup"),
    ("account/usage/read", "GetAccountTokenUsage"),
    ("account/workspaceMessages/read", "GetWorkspaceMessages"),
    ("accountSession/list", "AccountSessions"),
    ("addConversationListener", "AddConversationSubscription"),
    ("config/batchWrite", "ConfigWrite"),
    ("config/mcpServer/reload", "McpServerRefresh"),
    ("config/value/write", "ConfigWrite"),
    ("externalAgentConfig/import/readHistories", "ExternalAgentConfigImportHistoriesRead"),
    ("modelProvider/default/set", "ConfigWrite"),
    ("removeConversationListener", "RemoveConversationSubscription"),
];

pub fn read(document: &Document) -> Result<Contract> {
    let root = Node::root(document);
    let states_results = root.has("x-standalone");
    let mut contract = unions::read(document, false, |schemas, method, frame| match frame.get("x-result") {
        Some(result) => schemas.shape(&result).map(Some),
        None if states_results => Ok(None),
        None => Ok(result_by_name(schemas, method).map(Shape::Ref)),
    })?;
    if states_results {
        contract.lacks_newer_facts = true;
        let mut schemas = Schemas::new(document, Dialect::of(document));
        contract.standalone = named_types(&mut schemas, root.list("x-standalone")?)?;
        contract.standalone.retain(|name| contract.types.contains_key(name));
    }
    Ok(contract)
}

fn result_by_name(schemas: &Schemas, method: &Method) -> Option<TypeName> {
    let params = method.params.iter().flat_map(Shape::references).next();
    // Methods with a slash belong to v2, though a server request's types are in the root namespace.
    let v2 = Some("v2".to_owned());
    let usual = if method.name.contains('/') { [v2, None] } else { [None, v2] };
    let namespaces: Vec<_> = params.map(|name| name.namespace.clone()).into_iter().chain(usual).collect();
    let irregular = IRREGULAR_RESULTS.iter().find(|(name, _)| *name == method.name).map(|(_, stem)| *stem);
    let pascal_name = method.pascal_name();
    let stems = [params.and_then(|name| name.name.strip_suffix("Params")), Some(&pascal_name), irregular];
    let in_each_namespace = |stem: &str| {
        let name = format!("{stem}Response");
        namespaces.iter().map(move |namespace| TypeName { namespace: namespace.clone(), name: name.clone() })
    };
    stems.into_iter().flatten().flat_map(in_each_namespace).find(|name| schemas.defines(name))
}

//! A reference in one Markdown file: every method with an example message, then every type, all linked.

mod outline;
mod syntax;

use std::collections::{BTreeMap, HashSet};

use heck::ToKebabCase;

use self::outline::described;
use self::syntax::{code, code_block, item};
use super::MARKER;
use crate::compat::Samples;
use crate::contract::{About, Channel, Contract, Method, TypeName, free_number};

/// The whole reference.
pub fn file(contract: &Contract) -> String {
    let anchors = Anchors::new(contract);
    let title =
        if contract.name.trim().is_empty() { "Reference".into() } else { syntax::text(&contract.name) };
    let mut blocks = vec![format!("<!-- {MARKER} -->"), format!("# {title}")];
    blocks.extend(contract.docs.as_deref().map(syntax::docs));
    blocks
        .extend(contract.root.iter().map(|root| format!("The root type is {}.", anchors.link_to_type(root))));

    let channels = Channel::ALL.into_iter().filter(|&channel| contract.methods_of(channel).next().is_some());
    for channel in channels.clone() {
        let links = contract.methods_of(channel).map(|method| item(&anchors.link_to_method(method)));
        blocks.extend([format!("{}:", heading(channel)), links.collect::<Vec<_>>().join("\n")]);
    }
    let mut samples = Samples::new(contract);
    for channel in channels {
        blocks.push(format!("## {}", heading(channel)));
        contract
            .methods_of(channel)
            .for_each(|method| blocks.extend(method_section(method, &anchors, &mut samples)));
    }

    blocks.push("## Types".into());
    for (name, definition) in contract.types.iter().filter(|(name, _)| !contract.is_frame_union(name)) {
        blocks.push(section_heading(&anchors.types[name], &name.to_string()));
        blocks.push(described(&definition.about));
        blocks.push(anchors.outline(&definition.shape).under("**Shape:** ", &About::default()));
    }
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n\n") + "\n"
}

fn heading(channel: Channel) -> String {
    let kind = if channel.is_request() { "Requests" } else { "Notifications" };
    format!("{kind} from the {}", channel.sender())
}

fn section_heading(anchor: &str, name: &str) -> String {
    format!("### <a id=\"{anchor}\"></a>{}", code(name))
}

fn method_section(method: &Method, anchors: &Anchors<'_>, samples: &mut Samples<'_>) -> Vec<String> {
    let none = About::default();
    let params = match &method.params {
        Some(params) if method.params_required => anchors.outline(params).under("Params: ", &none),
        Some(params) => anchors.outline(params).under("Params (optional): ", &none),
        None => "No params.".into(),
    };
    let result = method.channel.is_request().then(|| match &method.result {
        Some(result) => anchors.outline(result).under("Result: ", &none),
        None => "Result: not stated.".into(),
    });
    let payloads: Vec<_> = [params].into_iter().chain(result).map(|line| item(&line)).collect();
    let frames = [samples.frame(method), samples.reply(method)];
    let examples = frames.into_iter().flatten().map(|frame| code_block("json", &format!("{frame:#}")));
    let heading = section_heading(&anchors.methods[&(method.channel, method.name.as_str())], &method.name);
    [heading, described(&method.about), payloads.join("\n")].into_iter().chain(examples).collect()
}

/// The id of each section. Names that differ only in case or punctuation get different ones.
struct Anchors<'a> {
    methods: BTreeMap<(Channel, &'a str), String>,
    types: BTreeMap<&'a TypeName, String>,
}

impl<'a> Anchors<'a> {
    fn new(contract: &'a Contract) -> Self {
        let mut taken = HashSet::new();
        let mut anchor = |words: String| {
            let mut id = words.to_kebab_case();
            if taken.contains(&id) {
                id = format!("{id}-{}", free_number(|number| taken.contains(&format!("{id}-{number}"))));
            }
            taken.insert(id.clone());
            id
        };
        let methods = contract.methods.iter().map(|method| {
            (
                (method.channel, method.name.as_str()),
                anchor(format!("{} {}", method.channel.sender(), method.name)),
            )
        });
        let methods = methods.collect();
        let types = contract.types.keys().filter(|name| !contract.is_frame_union(name));
        Self { methods, types: types.map(|name| (name, anchor(format!("type {name}")))).collect() }
    }

    fn link_to_method(&self, method: &Method) -> String {
        format!("[{}](#{})", code(&method.name), self.methods[&(method.channel, method.name.as_str())])
    }

    /// A union of whole frames has no section, so it gets no link.
    fn link_to_type(&self, name: &TypeName) -> String {
        let label = code(&name.to_string());
        self.types.get(name).map_or(label.clone(), |anchor| format!("[{label}](#{anchor})"))
    }
}

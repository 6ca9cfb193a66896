//! A reference in one Markdown file: every method with an example message, then every type, all linked.

mod anchors;
mod outline;

use self::anchors::Anchors;
use self::outline::described;
use super::MARKER;
use super::docs::{self, code, code_block, item};
use crate::contract::{About, Channel, Contract, Method};
use crate::values::Samples;

pub fn file(contract: &Contract) -> String {
    let anchors = Anchors::new(contract);
    let title = if contract.name.trim().is_empty() { "Reference".into() } else { docs::text(&contract.name) };
    let mut blocks = vec![format!("<!-- {MARKER} -->"), format!("# {title}")];
    blocks.extend(contract.docs.as_deref().map(|text| docs::safe(text, "")));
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

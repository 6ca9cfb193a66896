//! A reference in one Markdown file: every method with an example message, then every error and type, all linked.

mod anchors;
mod outline;

use self::anchors::Anchors;
use self::outline::described;
use super::MARKER;
use super::docs::{self, code, code_block, item};
use crate::contract::{About, Channel, Contract, DeclaredError, Method};
use crate::values::Samples;

/// A formatter would rewrite the lists and examples, and `check` would then fail.
const FORMATTERS_OFF: &str =
    "<!-- biome-ignore-all format lint: generated -->\n\n<!-- prettier-ignore-start -->";
const FORMATTERS_ON: &str = "<!-- prettier-ignore-end -->";

pub fn file(contract: &Contract) -> String {
    let anchors = Anchors::new(contract);
    let title = if contract.name.trim().is_empty() { "Reference".into() } else { docs::text(&contract.name) };
    let mut blocks = vec![format!("<!-- {MARKER} -->"), FORMATTERS_OFF.into(), format!("# {title}")];
    blocks.extend(contract.docs.as_deref().map(|text| docs::safe(text, "")));
    blocks
        .extend(contract.root.iter().map(|root| format!("The root type is {}.", anchors.link_to_type(root))));

    let channels = Channel::ALL.into_iter().filter(|&channel| contract.methods_of(channel).next().is_some());
    for channel in channels.clone() {
        let links =
            contract.methods_of(channel).map(|method| item(&anchors.link_to_method((channel, &method.name))));
        blocks.extend([format!("{}:", heading(channel)), links.collect::<Vec<_>>().join("\n")]);
    }
    let mut samples = Samples::new(contract);
    for channel in channels {
        blocks.push(format!("## {}", heading(channel)));
        contract
            .methods_of(channel)
            .for_each(|method| blocks.extend(method_section(method, &anchors, &mut samples)));
    }

    blocks.extend((!anchors.errors.is_empty()).then(|| "## Errors".into()));
    contract.errors().into_values().for_each(|error| blocks.extend(error_section(error, &anchors)));

    blocks.push("## Types".into());
    for (name, definition) in contract.types.iter().filter(|(name, _)| !contract.is_frame_union(name)) {
        blocks.push(section_heading(&anchors.types[name], &name.to_string()));
        blocks.push(described(&definition.about));
        blocks.push(anchors.outline(&definition.shape).under("**Shape:** ", &About::default()));
    }
    blocks.push(FORMATTERS_ON.into());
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
    let mut lines: Vec<_> = [params].into_iter().chain(result).collect();
    if let Some(subscription) = &method.subscription {
        let [notification, unsubscribe] = subscription.methods().map(|method| anchors.link_to_method(method));
        lines.push(format!("It starts a subscription, whose id is the result. Items come in {notification}, and {unsubscribe} ends it."));
        lines.push(anchors.outline(&subscription.item).under("Each item: ", &none));
    }
    let link = |error: &DeclaredError| format!("{} ({})", anchors.link_to_error(&error.name), error.code);
    let errors: Vec<_> = method.errors.iter().map(link).collect();
    lines.extend((!errors.is_empty()).then(|| format!("Errors: {}.", errors.join(", "))));
    let payloads: Vec<_> = lines.iter().map(|line| item(line)).collect();
    let frames = [samples.frame(method), samples.reply(method)];
    let examples = frames.into_iter().flatten().map(|frame| code_block("json", &format!("{frame:#}")));
    let heading = section_heading(&anchors.methods[&(method.channel, method.name.as_str())], &method.name);
    [heading, described(&method.about), payloads.join("\n")].into_iter().chain(examples).collect()
}

fn error_section(error: &DeclaredError, anchors: &Anchors<'_>) -> [String; 3] {
    let data = match (&error.data_value, &error.data) {
        (Some(example), _) => format!("Data, for example: {}.", code(&example.to_string())),
        (None, Some(data)) => anchors.outline(data).under("Data: ", &About::default()),
        (None, None) => "No data.".into(),
    };
    let message = code(&serde_json::json!(error.message).to_string());
    let facts = [format!("Code: {}.", error.code), format!("Message: {message}."), data];
    let heading = section_heading(&anchors.errors[error.name.as_str()], &error.name);
    [heading, described(&error.about), facts.map(|line| item(&line)).join("\n")]
}

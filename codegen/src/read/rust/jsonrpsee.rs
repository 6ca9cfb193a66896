//! The methods of a jsonrpsee trait, as its server treats them.
//!
//! Params are tried as a tuple. Only then do they get their names, and a subscription its two other methods.

use std::collections::BTreeMap;

use heck::ToUpperCamelCase;

use super::assemble::{add_payload_type, alias_of};
use super::described::{About, Jsonrpsee, ParamKind, Row};
use crate::contract::{
    self, BigintMarker, Channel, Contract, Definition, Form, Member, Number, Shape, Text, Width,
};

/// The notification and the unsubscribe request of each subscription, with no payloads yet.
pub fn subscription_rows(rows: &[Row]) -> Vec<Row> {
    let (mut notifications, mut requests) = (BTreeMap::new(), Vec::new());
    for (row, subscription) in rows.iter().filter_map(|row| Some((row, row.subscription()?))) {
        let beside = |name: &str, channel, docs| Row {
            about: About { docs, ..row.about.clone() },
            ..Row::new(name, channel)
        };
        let docs =
            format!("Ends a subscription that `{}` started, and says whether there was one.", row.name);
        requests.push(beside(&subscription.unsubscribe, Channel::ClientRequest, docs));
        let docs = "An item of a subscription, or the error that ends it.".to_owned();
        let notification = beside(&subscription.notification, Channel::ServerNotification, docs);
        // Several subscriptions may share it.
        let About { experimental, deprecated, .. } =
            &mut notifications.entry(&subscription.notification).or_insert(notification).about;
        (*experimental, *deprecated) =
            (*experimental && row.about.experimental, *deprecated && row.about.deprecated);
    }
    requests.into_iter().chain(notifications.into_values()).collect()
}

/// Gives the methods of `rows` their real params, their subscriptions' payloads and their aliases.
pub fn complete(rows: &[Row], contract: &mut Contract) {
    let mut aliases = Vec::new();
    let mut items = BTreeMap::<_, Vec<_>>::new();
    let mut id = None;
    let mut bigints = BigintMarker::default();
    for (row, details) in rows.iter().filter_map(|row| Some((row, row.jsonrpsee.as_ref()?))) {
        let Some(mut method) = contract.method(row.channel, &row.name).cloned() else { continue };
        if details.bigint {
            let item = method.subscription.as_mut().map(|subscription| &mut subscription.item);
            method.result.iter_mut().chain(item).for_each(|shape| bigints.mark(shape));
        }
        if let Some(Shape::Ref(name)) = &method.params {
            let [mut written, mut read] =
                [Form::Written, Form::Read].map(|form| params(details, contract.shape_of(name, form)));
            if details.bigint {
                bigints.mark(&mut written);
                bigints.mark(&mut read);
            }
            contract
                .types
                .insert(name.clone(), Definition::with_forms(written, read, contract::About::default()));
        }
        method.params_required = details.params.iter().any(|param| !param.is_optional);
        if details.param_kind != ParamKind::Map {
            method.positions = details.params.iter().map(|param| param.name.clone()).collect();
        }
        if let Some((subscription, names)) = method.subscription.as_ref().zip(row.subscription()) {
            let id =
                id.get_or_insert_with(|| add_payload_type(contract, "SubscriptionId", subscription_id()));
            items.entry(&names.notification).or_default().push(subscription.item.clone());
            method.result = Some(id.clone());
            let params = Shape::by_position(&[Member::new("subscription", id.clone(), true)]);
            let params = add_payload_type(contract, "UnsubscribeParams", params.into());
            let result = add_payload_type(contract, "UnsubscribeResult", Shape::Boolean.into());
            if let Some(end) = contract.method_mut(Channel::ClientRequest, &names.unsubscribe) {
                (end.params, end.params_required, end.result) = (Some(params), true, Some(result));
                aliases.extend(names.unsubscribe_aliases.iter().map(|alias| alias_of(end, alias.clone())));
            }
        }
        aliases.extend(details.aliases.iter().map(|alias| alias_of(&method, alias.clone())));
        contract.method_mut(row.channel, &row.name).into_iter().for_each(|slot| slot.clone_from(&method));
    }
    for (name, items) in items {
        let id = Member::new("subscription", id.clone().unwrap_or_default(), true);
        let with = |name, shape| Shape::object([id.clone(), Member::new(name, shape, true)]);
        let params = Shape::any_of([with("result", Shape::any_of(items)), with("error", Shape::Any)]);
        let params =
            add_payload_type(contract, &format!("{}Notification", name.to_upper_camel_case()), params.into());
        if let Some(notification) = contract.method_mut(Channel::ServerNotification, name) {
            (notification.params, notification.params_required) = (Some(params), true);
        }
    }
    bigints.finish(contract);
    contract.methods.append(&mut aliases);
    contract.build_frame_unions();
}

/// What clients send. The server takes more, which `Contract::with_params_as_read` adds.
fn params(details: &Jsonrpsee, tuple: &Shape) -> Shape {
    let Shape::Array(tuple) = tuple else { return tuple.clone() };
    let members = details.params.iter().zip(&tuple.prefix);
    let members: Vec<_> =
        members.map(|(param, shape)| Member::new(&param.name, shape.clone(), !param.is_optional)).collect();
    match details.param_kind {
        ParamKind::Array => Shape::by_position(&members),
        ParamKind::Map => Shape::object(members),
        ParamKind::Either => Shape::any_of([Shape::by_position(&members), Shape::object(members)]),
    }
}

fn subscription_id() -> Definition {
    let shape = Shape::any_of([Shape::from(Number::of_width(Width::Uint64)), Text::default().into()]);
    let docs = Some("What pairs an item with its subscription.".into());
    Definition { about: contract::About { docs, ..contract::About::default() }, ..shape.into() }
}

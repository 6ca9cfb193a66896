//! The subscriptions that a recording has started, so that each item is validated against its own type.

use foldhash::HashMap;
use foldhash::quality::RandomState;

use crate::contract::{Channel, Json, Method, Shape, fingerprint};
use crate::values::MethodFrames;

/// Past this many, the earlier ones are forgotten, and their items only need to fit the notification.
const MOST_KEPT: usize = 1 << 16;

/// The shape of each subscription's notification, by that notification's name and a hash of the subscription's id.
#[derive(Default)]
pub struct Subscriptions<'c> {
    hasher: RandomState,
    started: HashMap<(&'c str, u64), &'c Shape>,
}

impl<'c> Subscriptions<'c> {
    /// Notes the result of a request, if that starts a subscription.
    pub fn start(&mut self, request: &'c MethodFrames<'c>, id: impl Json) {
        let Some((subscription, frame)) = request.method.subscription.as_ref().zip(request.item.as_ref())
        else {
            return;
        };
        if self.started.len() == MOST_KEPT {
            self.started.clear();
        }
        self.started.insert((&subscription.notification, fingerprint(id, &self.hasher)), frame);
    }

    /// The shape that a frame of `method` must have, if it is an item of a subscription that was started.
    pub fn item_frame(&self, method: &'c Method, frame: impl Json) -> Option<&'c Shape> {
        if self.started.is_empty() || method.channel != Channel::ServerNotification {
            return None;
        }
        let params = frame.member("params").filter(|params| params.member("result").is_some())?;
        self.started
            .get(&(method.name.as_str(), fingerprint(params.member("subscription")?, &self.hasher)))
            .copied()
    }
}

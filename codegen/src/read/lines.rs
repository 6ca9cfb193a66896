//! The line that a JSON pointer leads to. Parsed values keep no positions, so an error reads its file again.

use foldhash::HashMap;
use saphyr_parser::{Event, Parser, Span};
use serde_json::value::RawValue;

use crate::contract::name_of_step;

fn steps(pointer: &str) -> impl Iterator<Item = String> {
    pointer.split('/').skip(1).map(name_of_step)
}

/// The line on which the value starts, from 1.
pub fn in_json(text: &str, pointer: &str) -> Option<usize> {
    let mut json = text.trim_start();
    for step in steps(pointer) {
        let inner: &RawValue = if json.starts_with('[') {
            serde_json::from_str::<Vec<_>>(json).ok()?.into_iter().nth(step.parse().ok()?)?
        } else {
            serde_json::from_str::<HashMap<String, _>>(json).ok()?.remove(&step)?
        };
        json = inner.get();
    }
    let start = json.as_ptr().addr() - text.as_ptr().addr();
    Some(text[..start].matches('\n').count() + 1)
}

/// The line of the value's key, or of the value if it is an item. For a value that an alias or a merge key copied, it
/// is the line of the nearest value around the copy.
pub fn in_yaml(text: &str, pointer: &str) -> Option<usize> {
    let events = &mut Parser::new_from_str(text).map_while(Result::ok);
    let (mut value, span) = events.find(|(event, _)| is_start(event))?;
    let mut line = span.start.line();
    for step in steps(pointer) {
        let Some(inner) = enter(events, &value, &step) else { break };
        (value, line) = inner;
    }
    Some(line)
}

/// Moves from the `start` of a collection to the start of one of its values.
fn enter<'t>(
    events: &mut impl Iterator<Item = (Event<'t>, Span)>,
    start: &Event,
    step: &str,
) -> Option<(Event<'t>, usize)> {
    let wanted = match start {
        Event::SequenceStart(..) => Some(step.parse::<usize>().ok()?),
        Event::MappingStart(..) => None,
        _ => return None,
    };
    for index in 0.. {
        let (first, span) = events.next().filter(|(event, _)| !is_end(event))?;
        let is_found = match wanted {
            Some(wanted) => index == wanted,
            None => matches!(&first, Event::Scalar(key, ..) if key == step),
        };
        let value = if wanted.is_some() { first } else { events.next()?.0 };
        if is_found {
            return Some((value, span.start.line()));
        }
        let mut depth = usize::from(is_start(&value));
        while depth > 0 {
            let (event, _) = events.next()?;
            depth = depth + usize::from(is_start(&event)) - usize::from(is_end(&event));
        }
    }
    None
}

fn is_start(event: &Event) -> bool {
    matches!(event, Event::MappingStart(..) | Event::SequenceStart(..))
}

fn is_end(event: &Event) -> bool {
    matches!(event, Event::MappingEnd | Event::SequenceEnd)
}

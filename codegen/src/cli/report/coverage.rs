//! What a command read of a protocol, how much of that it judged, and what it did not.

use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::contract::{Channel, Contract, Method, Shape};

/// One line of the report, and one entry of `coverage` in JSON.
pub struct Coverage {
    protocol: String,
    source: &'static str,
    /// What was judged, in words.
    words: String,
    judged: Vec<(&'static str, usize)>,
    not_judged: Vec<(Gap, usize)>,
}

/// A kind of thing that was not judged: its key in JSON, and the words for one and for several.
#[derive(Clone, Copy, PartialEq)]
pub struct Gap(pub &'static str, pub &'static str, pub &'static str);

const UNTYPED: Gap = Gap("untyped_results", "method with no typed result", "methods with no typed result");
const UNLISTED: Gap =
    Gap("unlisted_methods", "method left out by `methods`", "methods left out by `methods`");
const EXPERIMENTAL_METHODS: Gap =
    Gap("experimental_methods", "method left out as experimental", "methods left out as experimental");
const EXPERIMENTAL_PARTS: Gap = Gap(
    "experimental_parts",
    "member or variant left out as experimental",
    "members or variants left out as experimental",
);
const EXPERIMENTAL_TYPES: Gap =
    Gap("experimental_types", "type left out as experimental", "types left out as experimental");
const UNREACHED: Gap = Gap("unreached_types", "type that no method reaches", "types that no method reaches");
const UNREACHED_FROM_ROOT: Gap =
    Gap("unreached_types", "type that the root does not reach", "types that the root does not reach");
const ROUNDED: Gap = Gap(
    "rounded_numbers",
    "number beyond 64 bits that is rounded",
    "numbers beyond 64 bits that are rounded",
);

impl Coverage {
    /// Nothing of `contract` yet. `protocol` is its name in the config, or empty.
    pub fn new(protocol: &str, contract: &Contract) -> Self {
        let (words, judged) = Default::default();
        let not_judged = vec![(ROUNDED, contract.rounded_numbers())];
        Self { protocol: protocol.into(), source: contract.source_kind.0, words, judged, not_judged }
    }

    /// Says what was judged, in words and as numbers.
    pub fn judged(&mut self, words: String, numbers: &[(&'static str, usize)]) {
        (self.words, self.judged) = (words, numbers.into());
    }

    /// Counts something that was not judged. The last line of a run that passes repeats it.
    pub fn not_judged(&mut self, gap: Gap, number: usize) {
        self.not_judged.push((gap, number));
    }

    /// Counts the methods that a `methods` list took from `contract`, which had `methods_before`.
    pub fn left_out_by_list(&mut self, methods_before: usize, contract: &Contract) {
        self.not_judged(UNLISTED, methods_before - contract.methods.len());
    }

    /// Counts what is experimental in `contract`, before that is dropped.
    pub fn left_out_as_experimental(&mut self, contract: &Contract) {
        let mut parts = 0;
        for (_, definition) in contract.types.iter().filter(|(name, _)| !contract.is_frame_union(name)) {
            definition.shape.walk(&mut |shape| {
                parts += match shape {
                    Shape::Object(object) => object.members.iter().filter(|m| m.about.experimental).count(),
                    Shape::Enum(choices) => choices.iter().filter(|c| c.about.experimental).count(),
                    Shape::Union(union) => union.variants.iter().filter(|v| v.about.experimental).count(),
                    _ => 0,
                }
            });
        }
        let stored = contract.standalone.iter().filter_map(|name| contract.types.get(name));
        let stored = stored.filter(|definition| definition.about.experimental).count();
        self.not_judged(
            EXPERIMENTAL_METHODS,
            contract.methods.iter().filter(|m| m.about.experimental).count(),
        );
        self.not_judged(EXPERIMENTAL_PARTS, parts);
        self.not_judged(EXPERIMENTAL_TYPES, stored);
    }

    /// Says that `verb`, such as "generated", holds for every method and type of `contract`.
    pub fn whole(&mut self, contract: &Contract, verb: &str) {
        self.methods_and_types(contract, own_types(contract), verb);
    }

    /// The same for only the types that a method, the root or a stored type reaches.
    pub fn reached(&mut self, contract: &Contract, verb: &str) {
        let used = contract.used_types();
        let unused = contract.types.iter().filter(|(name, _)| !used.contains(name));
        let unreached =
            unused.filter(|(_, definition)| !declares_method(contract, &definition.shape)).count();
        let gap = if contract.root.is_some() { UNREACHED_FROM_ROOT } else { UNREACHED };
        self.not_judged.insert(0, (gap, unreached));
        self.methods_and_types(contract, own_types(contract) - unreached, verb);
    }

    fn methods_and_types(&mut self, contract: &Contract, types: usize, verb: &str) {
        let methods = contract.methods.len();
        let start =
            if methods == 0 { String::new() } else { format!("{} and ", super::count(methods, "method")) };
        let words = format!("{start}{} {verb}", super::count(types, "type"));
        self.judged(words, &[("methods", methods), ("types", types)]);
        let is_untyped = |method: &&Method| method.channel.is_request() && method.result.is_none();
        self.not_judged(UNTYPED, contract.methods.iter().filter(is_untyped).count());
    }

    /// `MCP: 31 methods and 145 types compared, 2 types that no method reaches`.
    pub(super) fn line(&self) -> String {
        let from = if self.protocol.is_empty() { String::new() } else { format!("{} from ", self.protocol) };
        let parts = [self.words.clone()].into_iter().chain(not_judged(std::slice::from_ref(self)));
        format!("{from}{}: {}", self.source, Vec::from_iter(parts).join(", "))
    }
}

fn own_types(contract: &Contract) -> usize {
    contract.types.keys().filter(|name| !contract.is_frame_union(name)).count()
}

/// Whether a type is the frame that one of the methods was read from, such as MCP's `CallToolRequest`.
fn declares_method(contract: &Contract, shape: &Shape) -> bool {
    let Shape::Object(frame) = shape else { return false };
    let Some(Shape::Enum(names)) = frame.member("method").map(|member| &member.shape) else { return false };
    let is_method = |name| Channel::ALL.iter().any(|channel| contract.method(*channel, name).is_some());
    names.iter().all(|name| name.value.as_str().is_some_and(is_method))
}

/// Each kind of thing that was not judged, counted over all protocols.
pub(super) fn not_judged(coverage: &[Coverage]) -> Vec<String> {
    let mut totals: Vec<(Gap, usize)> = Vec::new();
    for &(gap, number) in coverage.iter().flat_map(|one| &one.not_judged).filter(|(_, number)| *number > 0) {
        match totals.iter_mut().find(|(known, _)| *known == gap) {
            Some((_, total)) => *total += number,
            None => totals.push((gap, number)),
        }
    }
    let words = |(Gap(_, one, several), total)| format!("{total} {}", if total == 1 { one } else { several });
    totals.into_iter().map(words).collect()
}

impl Serialize for Coverage {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut members = serializer.serialize_map(None)?;
        if !self.protocol.is_empty() {
            members.serialize_entry("protocol", &self.protocol)?;
        }
        members.serialize_entry("source", self.source)?;
        self.judged.iter().try_for_each(|(key, number)| members.serialize_entry(key, number))?;
        let gaps = self.not_judged.iter().filter(|(_, number)| *number > 0);
        let gaps = serde_json::Value::from_iter(gaps.map(|(Gap(key, ..), number)| (*key, *number)));
        members.serialize_entry("not_judged", &gaps)?;
        members.end()
    }
}

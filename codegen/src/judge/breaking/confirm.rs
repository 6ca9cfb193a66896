//! Checks every message of one version against the other, and confirms each cause with a whole message.

use std::cell::OnceCell;
use std::collections::VecDeque;

use foldhash::HashMap;
use serde_json::{Map, Value};

use super::blame::{self, Blame, Cause, Difference, Location, READ, READ_BACK, WRITTEN, Wrapper};
use super::rules;
use crate::contract::{Contract, Form, Member, Method, Object, Shape, TypeName};
use crate::finding::{Affected, Level, Part, Version};
use crate::values::search::{Demand, Search, SearchResult};

/// Something that is sent or stored as a whole.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Message {
    Method(Affected),
    Standalone(TypeName),
}

/// A cause that is confirmed to affect one message.
pub struct Confirmed {
    pub cause: Cause,
    pub writer: Version,
    pub subject: Message,
    pub example: Option<Value>,
}

/// All that goes wrong when `writing` sends to `reading`.
pub fn judge(writer: Version, writing: &Contract, reading: &Contract) -> Vec<Confirmed> {
    let (written, read_back) = (writing.in_form(Form::Written), writing.in_form(Form::Read));
    let (read, written_back) = (reading.in_form(Form::Read), reading.in_form(Form::Written));
    let blame = Blame::new(writer, [&written, &read_back, &read], &written_back);
    let mut judge = Judge { blame, found: Vec::new(), without_fallbacks: OnceCell::new() };

    for ours in &writing.methods {
        let Some(theirs) = reading.method(ours.channel, &ours.name) else { continue };
        let subject = |part| {
            Message::Method(Affected { method: ours.name.clone(), sender: ours.channel.sender(), part })
        };
        let (sent, wanted) = frames_to_compare((writing, ours), (reading, theirs));
        judge.subject(subject(Part::Params), &sent, &wanted, &|frame| writing.example_call(ours, frame));
        match (&ours.result, &theirs.result) {
            (Some(sent), Some(wanted)) => {
                judge.subject(subject(Part::Result), sent, wanted, &|result| {
                    writing.example_reply(ours, result)
                });
            }
            (None, Some(_)) => {
                let why = format!("the {writer} version does not say what the result of `{}` is", ours.name);
                let cause = blame::undecided(&Location::default().member("result"), &why);
                judge.found.push(Confirmed { cause, writer, subject: subject(Part::Result), example: None });
            }
            _ => {}
        }
    }

    for (ours, theirs) in standalone_pairs(writing, reading) {
        let subject = Message::Standalone(if writer == Version::New { ours } else { theirs }.clone());
        judge.subject(subject, &Shape::Ref(ours.clone()), &Shape::Ref(theirs.clone()), &|value| value);
    }
    judge.found
}

/// The stored types of both versions. Pairs the roots, and the others by name. If a protocol has exactly one removed
/// and one added, treats that as a rename.
fn standalone_pairs<'a>(ours: &'a Contract, theirs: &'a Contract) -> Vec<(&'a TypeName, &'a TypeName)> {
    let roots = ours.root.as_ref().zip(theirs.root.as_ref());
    let is_root = |name: &&TypeName| roots.is_some_and(|(ours, theirs)| [ours, theirs].contains(name));
    let is_in_both = |name: &&TypeName| ours.types.contains_key(name) && theirs.types.contains_key(name);
    let shared = ours.standalone.union(&theirs.standalone).filter(is_in_both).filter(|name| !is_root(name));
    let mut pairs: Vec<_> = roots.into_iter().chain(shared.map(|name| (name, name))).collect();
    let unpaired =
        |contract: &'a Contract| Vec::from_iter(contract.standalone.iter().filter(|name| !is_in_both(name)));
    if let (None, [ours], [theirs]) = (roots, &unpaired(ours)[..], &unpaired(theirs)[..]) {
        pairs.push((ours, theirs));
    }
    pairs
}

/// The frames of a method, without `id`, `jsonrpc` and the members that only the writer's envelope has.
fn frames_to_compare(ours: (&Contract, &Method), theirs: (&Contract, &Method)) -> (Shape, Shape) {
    let (mut sent, mut wanted) = (ours.0.frame(ours.1), theirs.0.frame(theirs.1));
    if let (Shape::Object(sent), Shape::Object(wanted)) = (&mut sent, &mut wanted) {
        wanted.members.retain(|member| member.name != "id" && member.name != "jsonrpc");
        let is_compared = |name: &str| name == "params" || wanted.member(name).is_some();
        sent.members.retain(|member| member.required || is_compared(&member.name));
        wanted.members.extend(
            sent.members
                .iter()
                .filter(|member| !is_compared(&member.name))
                .map(|member| Member::new(&member.name, Shape::Any, false))
                .collect::<Vec<_>>(),
        );
        if let (Some(sent), Some(wanted)) = (params(sent), params(wanted)) {
            equate_empty_params((ours.0, sent), (theirs.0, wanted));
        }
    }
    (sent, wanted)
}

fn params(frame: &mut Object) -> Option<&mut Member> {
    frame.members.iter_mut().find(|member| member.name == "params")
}

/// Leaving params out is one more way to send empty ones.
fn equate_empty_params(
    (writing, sent): (&Contract, &mut Member),
    (reading, wanted): (&Contract, &mut Member),
) {
    let empty = Value::Object(Map::new());
    let reads_empty = reading.accepts(&wanted.shape, Form::Read, &empty);
    if reads_empty && reading.conventions.absent_params_are_empty {
        wanted.required = false;
        if writing.accepts(&sent.shape, Form::Written, &Value::Null) {
            wanted.shape = Shape::any_of([wanted.shape.clone(), Shape::Null]);
        }
    }
    // If the reader refuses `{}`, report only the member that it lacks, and not the absent params as well.
    let writes_empty =
        [Form::Written, Form::Read].iter().all(|&form| writing.accepts(&sent.shape, form, &empty));
    sent.required |= wanted.required && writes_empty && !reads_empty;
}

struct Judge<'a> {
    blame: Blame<'a>,
    found: Vec<Confirmed>,
    /// The reading contract without its catch-all variants that keep every member, if it has any.
    without_fallbacks: OnceCell<Option<Contract>>,
}

impl Judge<'_> {
    fn subject(&mut self, subject: Message, sent: &Shape, wanted: &Shape, as_frame: &dyn Fn(Value) -> Value) {
        let search = &mut self.blame.search;
        let [written, read_back] = [WRITTEN, READ_BACK].map(|view| search.node(view, sent));
        let mut demands = vec![Demand::Written(written), Demand::Refused(search.node(READ, wanted))];
        demands.extend((read_back != written).then_some(Demand::Fits(read_back)));
        let verdict = search.find(&demands);

        let skipped_before = self.blame.skipped_pairs;
        let root = self.blame.pair(sent, wanted, &Location::default());
        let mut causes = root.map(|root| self.reached(root)).unwrap_or_default();
        causes.retain(|(cause, example)| match (cause.rule.level, example) {
            (Level::Unknown, _) => !verdict.is_empty(),
            (_, None) => false,
            (Level::Break, Some(example)) => verdict.value().is_some() && self.breaks(example, sent, wanted),
            _ if cause.rule == rules::MEMBER_NOT_WRITTEN => true,
            (_, Some(example)) => self.has_ignored_member(example, sent, wanted),
        });
        let has = |level| causes.iter().any(|(cause, _)| cause.rule.level == level);
        let location = || Location::default().entering(self.blame.by_writer([sent, wanted], [wanted, sent]));
        let unexplained = match &verdict {
            SearchResult::Found(_) if has(Level::Break) => None,
            SearchResult::Found(example) if self.breaks(example.value(), sent, wanted) => {
                let mismatch = self.blame.views[READ].check(wanted, Form::Published, example.value()).err();
                let path = mismatch.map(|mismatch| mismatch.pointer()).unwrap_or_default();
                let rule = self.blame.by_writer(rules::CONSTRAINT_LOOSENED, rules::CONSTRAINT_TIGHTENED);
                let cause = Cause { rule, location: location().at(path), change: "changed".to_owned() };
                Some((cause, Some(example.value().clone())))
            }
            _ if has(Level::Unknown) => None,
            SearchResult::Found(_) => {
                Some((blame::undecided(&location(), "its example could not be confirmed"), None))
            }
            SearchResult::Unknown(why) => Some((blame::undecided(&location(), why), None)),
            SearchResult::Empty if self.blame.skipped_pairs > skipped_before => Some((
                blame::undecided(&location(), "the search for lost members used up the work budget"),
                None,
            )),
            SearchResult::Empty => None,
        };
        for (cause, example) in causes.into_iter().chain(unexplained) {
            let example = example.filter(|_| cause.rule.level != Level::Note).map(as_frame);
            self.found.push(Confirmed {
                cause,
                writer: self.blame.writer,
                subject: subject.clone(),
                example,
            });
        }
    }

    /// Checks an example with the matcher, which shares no code with the search.
    fn breaks(&self, example: &Value, sent: &Shape, wanted: &Shape) -> bool {
        let accepts = |view, shape| self.blame.accepts(view, shape, example);
        accepts(WRITTEN, sent) && accepts(READ_BACK, sent) && !accepts(READ, wanted)
    }

    /// Whether the writer declares every member of the example, and the reader does not.
    fn has_ignored_member(&mut self, example: &Value, sent: &Shape, wanted: &Shape) -> bool {
        let search = &mut self.blame.search;
        let is_example = Demand::Fits(search.node(WRITTEN, &Shape::constant(example.clone())));
        let [ours, theirs] = [(WRITTEN, sent), (READ, wanted)].map(|(view, shape)| {
            let declared = Demand::Written(search.node(view, shape));
            search.find(&[declared, is_example])
        });
        !ours.is_empty() && (theirs.is_empty() || self.is_ignored_before_fallback(example, wanted))
    }

    /// A fallback would keep every member, but it never gets a value that an earlier variant takes.
    fn is_ignored_before_fallback(&self, example: &Value, wanted: &Shape) -> bool {
        let reader = self.without_fallbacks.get_or_init(|| without_fallbacks(self.blame.views[READ]));
        reader.as_ref().filter(|reader| reader.accepts(wanted, Form::Published, example)).is_some_and(
            |reader| {
                let mut search = Search::new(vec![reader]);
                let [declared, example] =
                    [wanted, &Shape::constant(example.clone())].map(|s| search.node(0, s));
                search.find(&[Demand::Written(declared), Demand::Fits(example)]).is_empty()
            },
        )
    }

    /// Every cause under `root`, with its example wrapped into a value of `root` along the shortest path.
    fn reached(&self, root: usize) -> Vec<(Cause, Option<Value>)> {
        let mut parents: HashMap<usize, Option<(usize, &Wrapper)>> = HashMap::from_iter([(root, None)]);
        let mut queue = VecDeque::from([root]);
        let mut causes = Vec::new();
        while let Some(pair) = queue.pop_front() {
            for difference in &self.blame.pairs[pair] {
                match difference {
                    Difference::Inside(inner, wrapper) => {
                        parents.entry(*inner).or_insert_with(|| {
                            queue.push_back(*inner);
                            Some((pair, wrapper))
                        });
                    }
                    Difference::Here(cause, value) => {
                        let outward = std::iter::successors(parents[&pair], |(outer, _)| parents[outer]);
                        let value = value.clone();
                        causes.push((
                            cause.clone(),
                            value.map(|v| outward.fold(v, |v, (_, wrapper)| wrapper.around(v))),
                        ));
                    }
                }
            }
        }
        causes
    }
}

fn without_fallbacks(contract: &Contract) -> Option<Contract> {
    let keeps_all = |shape: &Shape| match contract.resolve(shape) {
        Shape::Object(object) => object.rest == Some(Shape::Any),
        shape => *shape == Shape::Any,
    };
    let has_fallback = |shape: &Shape| match shape {
        Shape::Union(union) => union
            .variants
            .last()
            .is_some_and(|last| keeps_all(&last.shape) && contract.is_catch_all(union, last)),
        _ => false,
    };
    contract.types.values().find(|definition| has_fallback(&definition.shape))?;
    let mut stripped = contract.clone();
    for definition in stripped.types.values_mut().filter(|definition| has_fallback(&definition.shape)) {
        if let Shape::Union(union) = &mut definition.shape {
            union.variants.pop();
        }
    }
    Some(stripped)
}

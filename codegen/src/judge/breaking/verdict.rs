//! Asks the search about one message, and keeps the causes that a whole message confirms.

use std::cell::OnceCell;
use std::rc::Rc;

use foldhash::HashMap;

use super::blame::{self, Blame, Cause, READ, READ_BACK, WRITTEN};
use super::confirm::{Compared, Confirmed};
use super::examples::{Candidate, Example, Examples};
use super::rules;
use crate::contract::{Contract, Form, Json, Shape};
use crate::finding::Level;
use crate::values::Matcher;
use crate::values::search::{Demand, Search, SearchResult};

pub struct Judge<'a> {
    blame: Blame<'a>,
    examples: Examples,
    /// For the values of `examples`.
    matchers: Matchers<'a>,
    /// Whether the writer and the reader declare all members of a value, by a pair of shapes and the value's identity.
    declared: HashMap<(usize, usize), [bool; 2]>,
    /// The reading contract without its catch-all variants that keep every member, if it has any.
    without_fallbacks: OnceCell<Option<Contract>>,
}

/// What goes wrong with one message.
#[derive(Default)]
pub struct Verdict {
    pub causes: Vec<Confirmed>,
    /// What the search found, or could not decide, and no cause explains.
    unexplained: Option<Confirmed>,
}

impl Verdict {
    pub fn into_all(mut self) -> Vec<Confirmed> {
        self.causes.extend(self.unexplained);
        self.causes
    }
}

/// Checks examples with the matcher, which shares no code with the search.
struct Matchers<'a>([Matcher<'a>; 3]);

impl<'a> Matchers<'a> {
    fn is_written(&mut self, message: &'a Compared, value: impl Json) -> bool {
        self.0[WRITTEN].may_accept(&message.sent, value)
    }

    fn is_read(&mut self, message: &'a Compared, value: impl Json) -> bool {
        self.0[READ].may_accept(&message.wanted, value)
    }

    fn breaks(&mut self, message: &'a Compared, value: impl Json) -> bool {
        self.is_written(message, value)
            && self.0[READ_BACK].may_accept(&message.sent, value)
            && !self.is_read(message, value)
    }
}

impl<'a> Judge<'a> {
    pub fn new(blame: Blame<'a>) -> Self {
        let matchers = Matchers(blame.views.map(|view| Matcher::of_lasting_values(view, Form::Published)));
        let (examples, declared, without_fallbacks) = Default::default();
        Self { blame, examples, matchers, declared, without_fallbacks }
    }

    /// Whether the writer's own version may refuse a value of `sent` that it writes.
    pub fn may_refuse_itself(&mut self, sent: &Shape) -> bool {
        let search = &mut self.blame.search;
        let [written, read_back] = [WRITTEN, READ_BACK].map(|view| search.node(view, sent));
        !search.find(&[Demand::Written(written), Demand::Refused(read_back)]).is_empty()
    }

    pub fn verdict(&mut self, message: &'a Compared) -> Verdict {
        let Compared { subject, sent, wanted, location } = message;
        if self.is_unchanged_frame(message) {
            return Verdict::default();
        }
        let search = &mut self.blame.search;
        let [written, read_back] = [WRITTEN, READ_BACK].map(|view| search.node(view, sent));
        let mut demands = vec![Demand::Written(written), Demand::Refused(search.node(READ, wanted))];
        demands.extend((read_back != written).then_some(Demand::Fits(read_back)));
        let refusal = search.find(&demands);
        if refusal.is_empty() && !self.blame.finds_losses {
            return Verdict::default();
        }

        let skipped_before = self.blame.skipped_pairs;
        let root = self.blame.pair(sent, wanted, location);
        let mut causes = root.map(|root| self.examples.causes_under(&self.blame, root)).unwrap_or_default();
        causes.retain(|candidate| self.confirms(candidate, message, &refusal));

        let has = |level| causes.iter().any(|found| found.cause.rule.level == level);
        let is_cut_short = self.blame.skipped_pairs > skipped_before;
        let location = || location.entering(self.blame.by_writer([sent, wanted], [wanted, sent]));
        let undecided = |why| Some((Rc::new(blame::undecided(&location(), why)), None));
        let matchers = || Matchers(self.blame.views.map(|view| Matcher::new(view, Form::Published)));
        let unexplained = match &refusal {
            // Accepting the causes that were named must not excuse those that were not.
            SearchResult::Found(_) if has(Level::Break) && is_cut_short => {
                undecided("it has more changes than the work budget can name")
            }
            SearchResult::Found(_) if has(Level::Break) => None,
            SearchResult::Found(example) if matchers().breaks(message, example.value()) => {
                let mismatch = self.blame.views[READ].check(wanted, Form::Published, example.value()).err();
                let path = mismatch.map(|mismatch| mismatch.pointer()).unwrap_or_default();
                let rule = self.blame.by_writer(rules::CONSTRAINT_LOOSENED, rules::CONSTRAINT_TIGHTENED);
                let cause = Cause { rule, location: location().at(path), change: "changed".to_owned() };
                Some((Rc::new(cause), Some(Example::whole(example.value().clone()))))
            }
            _ if has(Level::Unknown) => None,
            SearchResult::Found(_) => undecided("its example could not be confirmed"),
            SearchResult::Unknown(why) => undecided(why),
            SearchResult::Empty if is_cut_short => {
                undecided("the search for lost members used up the work budget")
            }
            SearchResult::Empty => None,
        };
        let confirmed = |(cause, example): (Rc<Cause>, Option<Example>)| Confirmed {
            example: example.filter(|_| cause.rule.level != Level::Note),
            cause,
            writer: self.blame.writer,
            subject: subject.clone(),
        };
        Verdict {
            causes: causes.into_iter().map(|found| confirmed((found.cause, found.example))).collect(),
            unexplained: unexplained.map(confirmed),
        }
    }

    /// Whether the reader takes each member of a frame just as it is written. Most methods end here.
    fn is_unchanged_frame(&mut self, message: &Compared) -> bool {
        let Some([sent, wanted]) = message.frames() else { return false };
        let search = &mut self.blame.search;
        sent.members.len() == wanted.members.len()
            && sent.members.iter().all(|ours| {
                wanted.member(&ours.name).is_some_and(|theirs| {
                    (ours.required || !theirs.required)
                        && (theirs.shape == Shape::Any
                            || search.node(WRITTEN, &ours.shape) == search.node(READ, &theirs.shape))
                })
            })
    }

    /// Whether a cause holds for the whole message. `refusal` is the search's answer for that message.
    fn confirms(&mut self, candidate: &Candidate, message: &'a Compared, refusal: &SearchResult) -> bool {
        let rule = candidate.cause.rule;
        let example = match (rule.level, &candidate.example) {
            (Level::Unknown, _) => return !refusal.is_empty(),
            _ if rule == rules::FORMAT_CHANGED => return self.blame.finds_losses,
            (Level::Break, _) if !refusal.is_found() => return false,
            (Level::Break, Some(example)) => return self.matchers.breaks(message, example.0.as_json()),
            (_, Some(example)) if self.blame.finds_losses => example,
            _ => return false,
        };
        match example.0.as_json() {
            _ if rule == rules::MEMBER_NOT_WRITTEN => true,
            value if !self.matchers.is_written(message, value) => false,
            // Another change may make the reader refuse every example.
            value if rule == rules::VARIANT_LOST => {
                refusal.is_found() || self.matchers.is_read(message, value)
            }
            _ => self.has_ignored_member(candidate, example, &message.wanted),
        }
    }

    /// Whether the writer declares every member of the example, and the reader does not. Only another variant or part
    /// can declare a member that an object lacks, so this looks no further out than the outermost of those.
    fn has_ignored_member(&mut self, candidate: &Candidate, example: &Example, wanted: &Shape) -> bool {
        let Some((pair, part)) = &candidate.composite else { return true };
        let [by_writer, by_reader] =
            *self.declared.entry((*pair, part.as_json().identity())).or_insert_with(|| {
                let search = &mut self.blame.search;
                let is_example = Demand::Fits(search.node(WRITTEN, &Shape::constant(part.to_value())));
                self.blame.pairs[*pair]
                    .nodes
                    .map(|node| !search.find(&[Demand::Written(node), is_example]).is_empty())
            });
        by_writer && (!by_reader || self.is_ignored_before_fallback(example, wanted))
    }

    /// A fallback would keep every member, but it never gets a value that an earlier variant takes.
    fn is_ignored_before_fallback(&self, example: &Example, wanted: &Shape) -> bool {
        let reader = self.without_fallbacks.get_or_init(|| without_fallbacks(self.blame.views[READ]));
        let Some(reader) = reader else { return false };
        let example = example.value();
        reader.accepts(wanted, Form::Published, &example) && {
            let mut search = Search::new(vec![reader]);
            let [declared, example] = [wanted, &Shape::constant(example)].map(|shape| search.node(0, shape));
            search.find(&[Demand::Written(declared), Demand::Fits(example)]).is_empty()
        }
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

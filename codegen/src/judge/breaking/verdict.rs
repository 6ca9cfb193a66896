//! Asks the search about one message, and keeps the causes that a whole message confirms.

use std::cell::OnceCell;
use std::rc::Rc;

use serde_json::Value;

use super::blame::{self, Blame, Cause, READ, READ_BACK, WRITTEN};
use super::confirm::{Compared, Confirmed};
use super::examples::{Example, causes_under};
use super::rules;
use crate::contract::{Contract, Form, Shape};
use crate::finding::Level;
use crate::values::Matcher;
use crate::values::search::{Demand, Search, SearchResult};

pub struct Judge<'a> {
    blame: Blame<'a>,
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
struct Matchers<'m> {
    views: [Matcher<'m>; 3],
    message: &'m Compared,
}

impl Matchers<'_> {
    fn is_written(&mut self, value: &Value) -> bool {
        self.views[WRITTEN].may_accept(&self.message.sent, value)
    }

    fn is_read(&mut self, value: &Value) -> bool {
        self.views[READ].may_accept(&self.message.wanted, value)
    }

    fn breaks(&mut self, value: &Value) -> bool {
        self.is_written(value)
            && self.views[READ_BACK].may_accept(&self.message.sent, value)
            && !self.is_read(value)
    }
}

impl<'a> Judge<'a> {
    pub fn new(blame: Blame<'a>) -> Self {
        Self { blame, without_fallbacks: OnceCell::new() }
    }

    /// Whether the writer's own version may refuse a value of `sent` that it writes.
    pub fn may_refuse_itself(&mut self, sent: &Shape) -> bool {
        let search = &mut self.blame.search;
        let [written, read_back] = [WRITTEN, READ_BACK].map(|view| search.node(view, sent));
        !search.find(&[Demand::Written(written), Demand::Refused(read_back)]).is_empty()
    }

    pub fn verdict(&mut self, message: &Compared) -> Verdict {
        let Compared { subject, sent, wanted, location } = message;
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
        let mut causes = root.map(|root| causes_under(&self.blame, root)).unwrap_or_default();
        let mut matchers =
            Matchers { views: self.blame.views.map(|view| Matcher::new(view, Form::Published)), message };
        causes.retain_mut(|(cause, example)| self.confirms(cause, example.as_mut(), &refusal, &mut matchers));

        let has = |level| causes.iter().any(|(cause, _)| cause.rule.level == level);
        let is_cut_short = self.blame.skipped_pairs > skipped_before;
        let location = || location.entering(self.blame.by_writer([sent, wanted], [wanted, sent]));
        let undecided = |why| Some((Rc::new(blame::undecided(&location(), why)), None));
        let unexplained = match &refusal {
            // Accepting the causes that were named must not excuse those that were not.
            SearchResult::Found(_) if has(Level::Break) && is_cut_short => {
                undecided("it has more changes than the work budget can name")
            }
            SearchResult::Found(_) if has(Level::Break) => None,
            SearchResult::Found(example) if matchers.breaks(example.value()) => {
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
            causes: causes.into_iter().map(confirmed).collect(),
            unexplained: unexplained.map(confirmed),
        }
    }

    /// Whether `cause` holds for the whole message. `refusal` is the search's answer for that message.
    fn confirms(
        &mut self,
        cause: &Cause,
        example: Option<&mut Example>,
        refusal: &SearchResult,
        matchers: &mut Matchers,
    ) -> bool {
        let example = match (cause.rule.level, example) {
            (Level::Unknown, _) => return !refusal.is_empty(),
            _ if cause.rule == rules::FORMAT_CHANGED => return self.blame.finds_losses,
            (Level::Break, _) if !refusal.is_found() => return false,
            (Level::Break, Some(example)) => example,
            (_, Some(example)) if self.blame.finds_losses => example,
            _ => return false,
        };
        let value = example.value();
        let holds = match cause.rule {
            rule if rule.level == Level::Break => matchers.breaks(&value),
            rule if rule == rules::MEMBER_NOT_WRITTEN => true,
            _ if !matchers.is_written(&value) => false,
            // Another change may make the reader refuse every example.
            rule if rule == rules::VARIANT_LOST => matchers.is_read(&value) || refusal.is_found(),
            _ => self.has_ignored_member(example, &value, &matchers.message.wanted),
        };
        example.length = if holds { value.to_string().len() } else { 0 };
        holds
    }

    /// Whether the writer declares every member of the example, and the reader does not. Only another variant or part
    /// can declare a member that an object lacks, so this looks no further out than the outermost of those.
    fn has_ignored_member(&mut self, example: &Example, value: &Value, wanted: &Shape) -> bool {
        let Some((pair, part)) = example.outermost(|pair| self.blame.pairs[pair].is_composite) else {
            return true;
        };
        let search = &mut self.blame.search;
        let is_example = Demand::Fits(search.node(WRITTEN, &Shape::constant(part)));
        let [ours, theirs] =
            self.blame.pairs[pair].nodes.map(|node| search.find(&[Demand::Written(node), is_example]));
        !ours.is_empty() && (theirs.is_empty() || self.is_ignored_before_fallback(value, wanted))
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

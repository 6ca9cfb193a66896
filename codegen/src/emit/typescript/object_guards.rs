//! The parts of a guard that look at an object's members.

use foldhash::HashSet;

use super::condition::Condition;
use super::guards::{VALUE, is_any, is_tagged, limits};
use super::module::{Runtime, TsModule};
use super::switch;
use super::syntax::{self, indented, is_inherited, own_member};
use crate::contract::{Member, Object, Shape, Union, Variant};

/// The parameter, once it is known to be an object.
const OBJECT: &str = "object";

/// The members that one function tests. The compiler gives up on a function with some thousand tests.
pub const MOST_MEMBERS: usize = 100;

/// With this many members that are often absent, a loop over those that are there is faster than a test for each.
const FEWEST_FOR_A_LOOP: usize = 8;

impl TsModule<'_> {
    /// Statements that refuse all but an object, and go on with `rest`.
    pub fn with_object(&mut self, rest: &str) -> String {
        self.uses(Runtime::Json);
        // Not `json.isObject`: an engine inlines calls only on its hottest paths.
        format!(
            "if (typeof {VALUE} !== \"object\" || {VALUE} === null || Array.isArray({VALUE})) return false;\n\
             const {OBJECT} = {VALUE} as json.JsonObject;\n{rest}"
        )
    }

    /// The conditions on an object, apart from those on the member `checked`. They go inside [`Self::with_object`].
    pub fn object(&mut self, object: &Object, checked: Option<&str>) -> Vec<Condition> {
        let mut groups = object.members.chunks(MOST_MEMBERS);
        let members = groups.next().into_iter().flatten().filter(|member| Some(&*member.name) != checked);
        let mut conditions = self.members(members.collect());
        conditions.extend(
            groups.map(|group| self.call_test(&Shape::object(group.to_vec()), OBJECT, "more members")),
        );
        let size = limits(object.min_members, object.max_members);
        conditions.extend(size.map(|limits| self.call("hasSize", OBJECT, &limits)));
        if object.keys != Shape::Any {
            let test = self.test(&object.keys, "name");
            conditions.push(self.call("everyName", OBJECT, &[test]));
        }
        for (pattern, shape) in object.patterns.iter().filter(|(_, shape)| *shape != Shape::Any) {
            let tests = [self.pattern(pattern), self.test(shape, "match")];
            conditions.push(self.call("everyMatch", OBJECT, &tests));
        }
        if let Some(rest) = object.rest.as_ref().filter(|rest| **rest != Shape::Any) {
            let mut arguments = vec![
                self.test(rest, "entry"),
                syntax::strings(object.members.iter().map(|member| &member.name)),
                syntax::array(object.patterns.iter().map(|(pattern, _)| self.pattern(pattern))),
            ];
            while arguments.pop_if(|last| last == "[]").is_some() {}
            conditions.push(self.call("everyMember", OBJECT, &arguments));
        }
        conditions
    }

    fn members(&mut self, members: Vec<&Member>) -> Vec<Condition> {
        let (sparse, others): (Vec<_>, Vec<_>) =
            members.iter().partition(|member| self.is_often_absent(member));
        let has_loop = sparse.len() >= FEWEST_FOR_A_LOOP;
        let direct = if has_loop { others } else { members };
        let mut conditions: Vec<_> = direct.into_iter().filter_map(|member| self.member(member)).collect();
        conditions.extend(has_loop.then(|| self.loop_over(&sparse)));
        conditions
    }

    /// An optional member that can be `null` is mostly there, since that is how serde writes `None`.
    fn is_often_absent(&self, member: &Member) -> bool {
        let is_nullable = matches!(self.contract.resolve(&member.shape), Shape::Union(union)
            if union.variants.iter().any(|variant| variant.shape == Shape::Null));
        !member.required && !is_nullable && !is_any(&member.shape) && !is_inherited(&member.name)
    }

    fn member(&mut self, member: &Member) -> Option<Condition> {
        let subject = own_member(OBJECT, &member.name);
        let is_absent = Condition::Plain(format!("{subject} === undefined"));
        match &member.shape {
            shape if member.required => Some(self.condition(shape, &subject, &member.name)),
            shape if is_any(shape) => None,
            Shape::Never => Some(is_absent),
            shape => Some(Condition::any([is_absent, self.condition(shape, &subject, &member.name)])),
        }
    }

    /// Tests those of the optional `members` that the object has.
    fn loop_over(&mut self, members: &[&Member]) -> Condition {
        let case = |member: &&Member| {
            let fits = self.condition(&member.shape, "member", &member.name).to_string();
            let name = syntax::string(&member.name);
            format!(
                "\n      case {name}:\n        if ({}) continue;\n        return false;",
                fits.replace('\n', "\n          ")
            )
        };
        let cases: String = members.iter().map(case).collect();
        let names = indented(&syntax::strings(members.iter().map(|member| &member.name)));
        let rest = format!(
            "({VALUE}: json.JsonObject): boolean {{\n  \
               const {OBJECT} = json.enumerable({VALUE}, {names});\n  \
               for (const name in {OBJECT}) {{\n    \
                 const member = {OBJECT}[name];\n    \
                 if (member === undefined) continue;\n    \
                 switch (name) {{{cases}\n    }}\n  \
               }}\n  \
               return true;\n}}"
        );
        Condition::Call(self.local("function", "fitsOptionalMembers".into(), rest), OBJECT.into())
    }

    /// Statements that test for the variants that have tags, in a value that must also meet `others`.
    pub fn switch(&mut self, tag: &str, union: &Union, others: &[Condition]) -> String {
        let variants = union.variants.iter().filter(|variant| is_tagged(variant));
        let cases: Vec<_> = variants.map(|variant| (&*variant.tags, self.case(tag, variant))).collect();
        let refusals: String = others.iter().map(|call| format!("if (!{call}) return false;\n")).collect();
        self.with_object(&(refusals + &switch::on(&own_member(OBJECT, tag), &cases)))
    }

    fn case(&mut self, tag: &str, variant: &Variant) -> Condition {
        let is_checked = |member: &Member| match &member.shape {
            Shape::Enum(choices) => {
                let listed: HashSet<_> = choices.iter().filter_map(|choice| choice.value.as_str()).collect();
                variant.tags.iter().all(|tag| listed.contains(tag.as_str()))
            }
            _ => false,
        };
        let hint = &variant.tags[0];
        self.all_parts(&variant.shape, hint, |module, shape| match shape {
            Shape::Object(object) if object.member(tag).is_some_and(is_checked) => {
                Condition::all(module.object(object, Some(tag)))
            }
            _ => module.call_test(shape, VALUE, hint),
        })
    }
}

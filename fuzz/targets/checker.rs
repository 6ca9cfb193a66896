//! Takes two sources, a line each. The example of each break must be one.

#![no_main]

mod json_mutator;

use wiredrift::internals::contract::{Contract, Form, Shape};
use wiredrift::internals::judge::breaking::{Options, compare};
use wiredrift::internals::read;
use wiredrift::{Level, Version};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Some((old, new)) = text.split_once('\n') else { return };
    let [Ok(old), Ok(new)] = [old, new].map(|source| read::from_slice(source.as_bytes())) else { return };
    // A schema of only definitions has its examples for those, and not for its root.
    let has_only_roots = old.standalone.len() == 1 && new.standalone.len() == 1;
    for finding in compare(&old, &new, &Options::default()) {
        assert!(
            !finding.message.contains("could not be confirmed")
                || old.first_opaque().or(new.first_opaque()).is_some()
        );
        let (Level::Break, Some(example), Some(_), Some(_), true) =
            (finding.level, &finding.example, &old.root, &new.root, has_only_roots)
        else {
            continue;
        };
        // A constraint that cannot be checked may let the writer write the example, but cannot make the reader refuse it.
        let holds = |contract: &Contract, form| {
            contract.may_accept(&Shape::Ref(contract.root.clone().unwrap()), form, example)
        };
        let (writer, reader) = if finding.writer == Some(Version::Old) { (&old, &new) } else { (&new, &old) };
        assert!(holds(writer, Form::Written) && !holds(reader, Form::Read));
    }
});

//! The parsers deliver and refuse what the checker takes a lenient reader to.

use wiredrift_tests::lenient::{self, Case};

use crate::project::{Project, Question};

fn check(cases: &[Case]) {
    let project = Project::empty();
    cases.iter().for_each(|case| project.generate(&case.name, &case.contract).unwrap());
    project.compile(&["--noCheck"]);
    lenient::check(cases, |values| {
        let questions =
            values.iter().map(|&(case, value)| Question::new(&case.name, &case.type_name, value.clone()));
        project.ask(&Vec::from_iter(questions)).iter().map(|answer| answer.lenient.is_none()).collect()
    });
}

#[test]
fn the_parsers_agree_with_the_table_of_cases() {
    check(&lenient::table());
}

#[test]
fn the_parsers_deliver_all_that_the_checker_says_they_do() {
    check(&[lenient::random_case()]);
}

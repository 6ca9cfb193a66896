//! The bindings deliver and refuse what the checker takes a lenient reader to.

use wiredrift_tests::lenient::{self, Case};

use crate::project::Project;

fn check(name: &str, cases: &[Case]) {
    let path = |case: &Case| format!("{}::{}", case.name, case.type_name);
    let modules: Vec<_> = cases.iter().map(|case| (case.name.as_str(), &case.contract)).collect();
    let project = Project::new(name, &modules, &cases.iter().map(path).collect());
    lenient::check(cases, |values| {
        let questions: Vec<_> = values.iter().map(|(case, value)| (path(case), value.to_string())).collect();
        project.ask(&questions).iter().map(Result::is_ok).collect()
    });
}

#[test]
fn the_bindings_agree_with_the_table_of_cases() {
    let mut cases = lenient::table();
    cases.iter_mut().for_each(|case| case.refuses.append(&mut case.varies));
    check("lenient-table", &cases);
}

#[test]
fn the_bindings_deliver_all_that_the_checker_says_they_do() {
    check("lenient-random", &[lenient::random_case()]);
}

//! The models deliver and refuse what the checker takes a lenient reader to.

use wiredrift_tests::lenient::{self, Case};

use crate::project::Project;

fn check(cases: &[Case]) {
    let names: Vec<_> = cases.iter().map(|case| format!("case_{}", case.name)).collect();
    let project = Project::new(names.iter().zip(cases).map(|(name, case)| (name.as_str(), &case.contract)));
    lenient::check(cases, |values| {
        let path = |case: &Case| format!("case_{}.{}", case.name, case.type_name);
        let questions: Vec<_> = values.iter().map(|(case, value)| (path(case), value.to_string())).collect();
        project.ask(&questions).iter().map(Result::is_ok).collect()
    });
}

#[test]
fn the_models_agree_with_the_table_of_cases() {
    let mut cases = lenient::table();
    cases.iter_mut().for_each(|case| case.refuses.append(&mut case.varies));
    check(&cases);
}

#[test]
fn the_models_deliver_all_that_the_checker_says_they_do() {
    check(&[lenient::random_case()]);
}

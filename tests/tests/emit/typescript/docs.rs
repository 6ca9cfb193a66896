//! The examples of `docs/typescript.md` and `docs/mocks.md`.

use pretty_assertions::assert_eq;
use wiredrift_tests::{node, shapes};

use crate::project::{Project, STRICTEST, notes};

/// Each example compiles, and prints what its `// →` comments say.
#[test]
fn examples_print_what_they_say() {
    let read = |page| std::fs::read_to_string(wiredrift_tests::repository().join(page)).unwrap();
    let page = ["docs/typescript.md", "docs/mocks.md"].map(read).concat();
    let examples: Vec<_> = page.split("```").filter_map(|block| block.strip_prefix("ts")).collect();
    assert!(!examples.is_empty());
    let project = Project::of(&notes());
    project.generate("from-rust", &shapes::contract("after")).unwrap();
    project.generate("ledger", &shapes::contract("ledger")).unwrap();
    for (index, example) in examples.iter().enumerate() {
        project.write(&format!("example{index}.ts"), example);
    }
    project.compile(STRICTEST);
    for (index, example) in examples.iter().enumerate() {
        let said: Vec<_> = example.lines().filter_map(|line| Some(line.split_once("// → ")?.1)).collect();
        let printed = node::run(project.path(), &format!("import './example{index}.js';"));
        assert_eq!(printed.lines().collect::<Vec<_>>(), said);
    }
}

//! The pages that build a real jsonrpsee server.

use std::fs;
use std::sync::Mutex;

use wiredrift_tests::write_file;
use wiredrift_tests::{node, scratch};

use crate::guide::{play, run};
use crate::pages::{copy_example, play_example};

/// Both tests build a copy of one crate. Cargo would take a copy as built if the other had been built after it was made.
static ONE_COPY: Mutex<()> = Mutex::new(());

#[test]
fn the_verdicts_on_a_jsonrpsee_trait_are_those_of_its_server() {
    let _alone = ONE_COPY.lock();
    play_example("scores");
}

/// The server behind the page's trait is that of `examples/scores`, without what `init` adds.
#[test]
fn getting_started_leads_to_a_working_client_and_a_real_break() {
    let _alone = ONE_COPY.lock();
    let copy = copy_example("scores");
    let folder = copy.path();
    run(folder, "rm -r wiredrift.toml examples client && git init -qb main");
    run(folder, r#"sed -i '/^schemars/d; /dev-dependencies/d; /"export"/d' Cargo.toml"#);
    play("docs/getting-started.md", folder);

    let client = fs::read_to_string(folder.join("main.ts")).unwrap();
    let shown = client.lines().filter_map(|line| Some(format!("{}\n", line.split_once("// → ")?.1)));
    write_file(
        &folder.join("main.ts"),
        &client.replace("\"ws://127.0.0.1:9944\"", "`ws://${process.argv[2]}`"),
    );
    node::tsc(folder, &["--types", "node", "--outDir", "dist"]).unwrap();

    let _turn = scratch::turn();
    let failure = run(folder, "! ./demo 2>&1");
    assert!(failure.contains("InvalidPayloadError") && failure.contains("/total"), "{failure}");
    assert_eq!(run(folder, "git checkout -q src/lib.rs && ./demo"), shown.collect::<String>());
}

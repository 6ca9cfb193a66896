//! Bindings of real protocols, on real messages.

use wiredrift_tests::messages::{self, Message};

use crate::project::Project;

#[test]
fn every_source_compiles_cleanly_and_real_messages_lose_nothing() {
    let contracts = messages::contracts();
    let mut messages = messages::all(&contracts);
    // The bindings write `jsonrpc` in every frame.
    for message in messages.iter_mut().filter(|message| message.type_name.channel().is_some()) {
        message.value["jsonrpc"] = "2.0".into();
    }
    // Rust takes the names of these types as they are.
    let path = |message: &Message| format!("{}/{}", message.module, message.type_name).replace('/', "::");

    let modules: Vec<_> = contracts.iter().map(|(module, contract)| (module.as_str(), contract)).collect();
    let project = Project::new("corpus", &modules, &messages.iter().map(path).collect());
    project.lint();
    let answers = project.ask(&Vec::from_iter(messages.iter().map(|m| (path(m), m.value.to_string()))));
    let judged = |echo: crate::project::Echo| (echo.json(), echo.debug.contains("Unknown("));
    messages::assert_written_back(&messages, answers.into_iter().map(|answer| answer.map(judged)));
}

//! The client and the router, against a scripted other side.

mod client;
mod policy;
mod routing;

#[test]
fn the_manual_quotes_the_example() {
    assert!(include_str!("../../../docs/approvals.md").contains(include_str!("../../examples/ask.rs")));
}

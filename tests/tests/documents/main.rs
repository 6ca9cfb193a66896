//! The Markdown reference, the OpenRPC document, and the pages of the manual about the command.

mod checks;
#[cfg(feature = "corpus")]
mod corpus;
mod guide;
mod manual;
mod outputs;

//! The pages of the manual about the command, run as a reader would.

#[cfg(feature = "corpus")]
mod corpus;
mod guide;
mod links;
mod pages;
mod signatures;
mod start_typescript;

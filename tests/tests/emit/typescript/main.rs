//! The generated TypeScript types, guards and parsers, judged by the compiler, Node and another validator.

mod bigints;
#[cfg(feature = "corpus")]
mod corpus;
mod docs;
mod ergonomics;
mod examples;
mod faces;
mod hostile;
mod large;
mod lenient;
mod output;
mod parse;
mod patterns;
mod project;
mod properties;
mod shortcuts;
mod types;

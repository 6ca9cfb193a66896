//! The values of a shape.

#[cfg(feature = "corpus")]
mod corpus;
mod examples;
mod samples;

//! The values of a shape.

mod samples;

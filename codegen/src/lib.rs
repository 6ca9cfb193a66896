//! The wiredrift library.

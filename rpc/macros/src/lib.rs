//! The macros of `wiredrift-rpc`.

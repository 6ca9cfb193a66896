//! Runs shell commands and asks the host before each program starts.

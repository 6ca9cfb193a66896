//! Approval policies for clients, approval routing for servers, and a reference host.

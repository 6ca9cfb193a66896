//! JSON-RPC frames, the method table and a typed two-way peer.

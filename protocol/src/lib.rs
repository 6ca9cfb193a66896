//! The bundled approval and sidecar protocols.

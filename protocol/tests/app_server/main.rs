//! The wire form of the app-server protocol.

mod approval_id;
mod items;
mod notification_message;
mod wire_form;

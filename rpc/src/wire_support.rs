//! What the expansions of `#[wire]` and `export;` name. Without the `export` feature it all does nothing.

#[cfg(feature = "export")]
pub use crate::export::transforms::{list_names, note_content};

#[cfg(not(feature = "export"))]
pub use {ignore as list_names, ignore as note_content};

#[cfg(not(feature = "export"))]
pub fn ignore<S>(_schema: &mut S) {}

#[cfg(feature = "export")]
#[doc(hidden)]
#[macro_export]
macro_rules! __if_export {
    ($item:item) => {
        $item
    };
}

#[cfg(not(feature = "export"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __if_export {
    ($item:item) => {};
}

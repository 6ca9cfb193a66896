//! The macro that the expansion of `export;` names. Without the `export` feature it drops its item.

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

//! Any source is read or refused. What is read can be emitted, and its contract file reads again.

#![no_main]

use wiredrift::internals::{emit, read};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(contract) = read::from_slice(bytes) else { return };
    let again = read::from_slice(emit::schema::contract_file(&contract).as_bytes()).unwrap();
    assert!(contract.types.keys().eq(again.types.keys()));
    let _ =
        (emit::schema::files(&contract), emit::typescript::files(&contract), emit::rust::files(&contract));
});

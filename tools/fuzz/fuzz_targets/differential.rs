//! Both implementations against the specification, with mutations inside real encryption.

#![no_main]

use std::hash::{DefaultHasher, Hash, Hasher};

libfuzzer_sys::fuzz_target!(
    init: kemtls_fuzz::write_seeds("differential", (0..64).map(arbitrary_case)),
    |input: &[u8]| {
        if let Err(disagreement) = kemtls_tester::difftest::fuzz(input) {
            panic!("{disagreement}");
        }
    }
);

/// Any 256 bytes are a case.
fn arbitrary_case(number: u32) -> Vec<u8> {
    let mut hasher = DefaultHasher::new();
    let bytes = (0..256).map(|_| {
        number.hash(&mut hasher);
        hasher.finish() as u8
    });
    bytes.collect()
}

//! A host program's own use of liboqs. It sets global state, so it has a process to itself.

#![allow(unsafe_code)]

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use kemtls_oqs::Kem;

static DRAWS: AtomicUsize = AtomicUsize::new(0);

unsafe extern "C" fn counting_source(output: *mut u8, length: usize) {
    let draw = DRAWS.fetch_add(1, SeqCst);
    // SAFETY: liboqs lends `length` writable bytes.
    unsafe { output.write_bytes(draw as u8, length) };
}

#[test]
fn the_random_source_of_the_host_stays_in_place_and_is_used() {
    // SAFETY: no other thread of this process uses liboqs.
    unsafe { oqs::ffi::rand::OQS_randombytes_custom_algorithm(Some(counting_source)) };
    let kem = Kem::MlKem768;
    let (public_key, secret_key) = kem.key_pair_from_seed(&[1; 64]).unwrap();
    for draws in 1..=2 {
        let (ciphertext, sent) = kem.encapsulate(&public_key).unwrap();
        assert_eq!(kem.decapsulate(secret_key.expose(), &ciphertext), Ok(sent));
        assert_eq!(DRAWS.load(SeqCst), draws);
    }
}

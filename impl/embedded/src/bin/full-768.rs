//! ML-KEM-768, with certificates from an ML-DSA-65 CA.

#![no_std]
#![no_main]

use kemtls_embedded::certificates::{MlDsa65, Verifier};
use kemtls_embedded::kem::mlkem768::ROLES;

#[cortex_m_rt::entry]
fn main() -> ! {
    kemtls_embedded::start_heap();
    kemtls_embedded::run(ROLES, Verifier::new(MlDsa65, ROLES.1))
}

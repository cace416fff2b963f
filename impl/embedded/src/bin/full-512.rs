//! ML-KEM-512, with certificates from an ML-DSA-44 CA.

#![no_std]
#![no_main]

use kemtls_embedded::certificates::{MlDsa44, Verifier};
use kemtls_embedded::kem::mlkem512::ROLES;

#[cortex_m_rt::entry]
fn main() -> ! {
    kemtls_embedded::start_heap();
    kemtls_embedded::run(ROLES, Verifier::new(MlDsa44, ROLES.1))
}

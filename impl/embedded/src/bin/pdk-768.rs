//! ML-KEM-768, with a stored server key only.

#![no_std]
#![no_main]

use kemtls_embedded::certificates::{MlDsa65, NoCertificates, Signature};
use kemtls_embedded::kem::mlkem768::ROLES;

#[cortex_m_rt::entry]
fn main() -> ! {
    kemtls_embedded::start_heap();
    kemtls_embedded::run(ROLES, NoCertificates(MlDsa65::SCHEMES))
}

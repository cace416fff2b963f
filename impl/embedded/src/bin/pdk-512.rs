//! ML-KEM-512, with a stored server key only.

#![no_std]
#![no_main]

use kemtls_embedded::certificates::{MlDsa44, NoCertificates, Signature};
use kemtls_embedded::kem::mlkem512::ROLES;

#[cortex_m_rt::entry]
fn main() -> ! {
    kemtls_embedded::start_heap();
    kemtls_embedded::run(ROLES, NoCertificates(MlDsa44::SCHEMES))
}

//! The liboqs boundary against NIST's vectors and on generated keys.

#[cfg(feature = "seeded-encapsulation")]
mod acvp;
mod generated;

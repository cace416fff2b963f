//! The liboqs boundary against NIST's vectors and on generated keys.

mod acvp;
mod generated;
mod precomputed;

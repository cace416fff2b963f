//! KEMTLS test vectors, generated from the specification.

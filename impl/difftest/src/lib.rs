//! Differential testing against the KEMTLS specification.

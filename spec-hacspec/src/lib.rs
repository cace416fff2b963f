//! Executable hacspec specification of KEMTLS.

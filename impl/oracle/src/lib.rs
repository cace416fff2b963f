//! The KEMTLS specification with real cryptography.

//! The liboqs boundary of kemtls.
